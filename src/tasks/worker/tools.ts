import { z } from "zod";
import { newsFor } from "../../agent/inbox-rows.ts";
import type { Run } from "../../agent/run.ts";
import { outletOf, titleOf, type WorkerState } from "../../agent/run-state.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { Effects } from "../../delivery/effects.ts";
import type { Post } from "../../delivery/post.ts";
import { cite, sourcesSchema } from "../../delivery/sources.ts";
import type { Directory } from "../../directory/directory.ts";
import { addCitations } from "../../store/citations.ts";
import type { Transaction } from "../../store/store.ts";
import { RequestError } from "../../support/errors.ts";
import type { Lifecycle } from "../lifecycle.ts";
import { checklistOf, planSchema } from "../plan.ts";
import { currentTask } from "../rows.ts";
import type { Noted } from "../transition.ts";
import { type Result, resultText } from "./result.ts";

/** A Worker can also name its own files by path, which means nothing to whoever gets the result. */
const FILE_REF = /^(f[2-9a-hjkmnp-z]{7}|e\w{7}\.\d+)$/;
const SET_ASIDE = "Set aside: the Task has changed. Read the change, and finish again.";

const sentence = z.string().trim().min(1).max(2000);
const sentences = z.array(sentence).max(20).default([]);

const resultSchema = z.object({
  summary: z.string().trim().min(1).max(20_000).describe("The answer to the goal, in Markdown"),
  goal_reached: z
    .boolean()
    .default(true)
    .describe("false: something that the goal needs was refused, down or missing"),
  nothing_to_say: z
    .boolean()
    .optional()
    .describe("true: this run of a schedule or trigger should post nothing"),
  findings: z
    .array(z.object({ text: sentence, sources: sourcesSchema.describe("Refs or URLs that support it") }))
    .max(50)
    .default([]),
  assumptions: sentences,
  open_questions: sentences,
  files: sourcesSchema.describe("Refs of the files that you deliver"),
});

export function workerTools(
  directory: Directory,
  effects: Effects,
  lifecycle: Lifecycle,
): Tool<WorkerState>[] {
  const note = (tx: Transaction, run: Run<WorkerState>, as: Noted, text: string): unknown =>
    lifecycle.move(tx, run.state.task, { kind: "noted", as, note: { text, label: run.keptLabel } });

  const progress = defineTool({
    name: "task_progress",
    description: "Put one line on the Task's card: what you have found so far, and what comes next.",
    schema: z.object({
      text: sentence,
      plan: planSchema
        .optional()
        .describe("All your steps, a few words each. It replaces the card's checklist"),
    }),
    run: ({ text, plan = [] }, run: Run<WorkerState>) =>
      run.commit((tx) => {
        if (plan.length > 0) note(tx, run, "plan", checklistOf(plan));
        note(tx, run, "progress", text);
        return { text: "Noted." };
      }),
  });

  const ask = defineTool({
    name: "task_ask",
    description: "Ask the requester something that you cannot go on without, and wait for the answer.",
    schema: z.object({ question: sentence }),
    async run({ question }, run: Run<WorkerState>) {
      const id = run.state.task;
      const place = outletOf(run.origin);
      if (!place)
        throw new RequestError("The requester cannot be reached. Go on with an assumption, or finish.");
      const { triggered } = run.inheritance;
      const asker = `**${id}**${triggered ? `, a run of ${titleOf(triggered)},` : ""}`;
      const effect: Post = { kind: "post", role: "reply", place, text: `${asker} asks: ${question}` };
      const intent = { effect, destination: [place.conversation], writesIn: place.conversation };
      return effects.attempt(run, effects.post, intent, {
        hold(tx) {
          const task = currentTask(tx, id);
          if (task.version === task.seenVersion && newsFor(tx, run.id).length === 0) return undefined;
          return { text: "Not asked: there is news, which may answer it. Read that first.", isError: true };
        },
        done(tx) {
          note(tx, run, "question", question);
          return { text: "Asked. The answer comes as a change.", end: { kind: "waiting", for: "question" } };
        },
      });
    },
  });

  const finish = defineTool({
    name: "task_finish",
    description: "Complete the Task with its result.",
    schema: resultSchema,
    async run(args, run: Run<WorkerState>) {
      const found = await withCitations(run, args);
      await directory.resolve(run.keptLabel);

      return run.commit((tx) => {
        const task = currentTask(tx, run.state.task);
        const outcome = args.goal_reached ? { isSilent: args.nothing_to_say } : { whyFailed: args.summary };
        const result = { text: resultText(task, run.state.goal, found), label: run.keptLabel, ...outcome };
        const as = args.goal_reached ? "done" : "not_reached";
        const { state } = lifecycle.move(tx, task.id, { kind: "ended", as, result });
        if (state === "running") return { text: SET_ASIDE, isError: true };
        const cited = found.findings.flatMap(({ citations }) => citations.map(({ ref }) => ref));
        addCitations(tx, run.id, cited);
        return { text: "Accepted.", end: { kind: "finished" } };
      });
    },
  });

  return [progress, ask, finish];
}

async function withCitations(run: Run<WorkerState>, args: z.infer<typeof resultSchema>): Promise<Result> {
  const findings = [];
  for (const { text, sources } of args.findings) findings.push({ text, citations: await cite(run, sources) });
  const files = await cite(run, args.files);
  const other = files.find(({ ref, file }) => !file || !FILE_REF.test(ref));
  if (other)
    throw new RequestError(`${JSON.stringify(other.ref)} is not a file's ref. Give refs, not paths.`);
  const { wasRefusedLink = false } = run.state;
  const { open_questions: openQuestions, goal_reached: isReached } = args;
  const named = files.map(async ({ ref, file }) => `${ref} ${JSON.stringify((await file?.())?.name)}`);
  return { ...args, findings, files: await Promise.all(named), openQuestions, isReached, wasRefusedLink };
}
