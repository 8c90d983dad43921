import { z } from "zod";
import type { Run } from "../../agent/run.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { type Place, UNTHREADED } from "../../chat/types.ts";
import { attempt } from "../../delivery/attempt.ts";
import type { Post } from "../../delivery/effects.ts";
import { cite, sourcesSchema } from "../../delivery/sources.ts";
import { obstacles } from "../../ifc/flow.ts";
import { RequestError } from "../../support/errors.ts";
import type { Cards } from "../cards.ts";
import type { Lifecycle } from "../lifecycle.ts";
import type { Task } from "../task.ts";
import { type Result, resultText } from "./result.ts";

/** A Worker can also name its own files by path, which means nothing to whoever gets the result. */
const FILE_REF = /^(f[2-9a-hjkmnp-z]{7}|e\w{7}\.\d+)$/;

const sentence = z.string().trim().min(1).max(2000);
const sentences = z.array(sentence).max(20).default([]);

const resultSchema = z.object({
  summary: z.string().trim().min(1).max(20_000).describe("The answer to the goal, in Markdown"),
  findings: z
    .array(z.object({ text: sentence, sources: sourcesSchema.describe("Refs or URLs that support it") }))
    .max(50)
    .default([]),
  assumptions: sentences,
  open_questions: sentences,
  files: sourcesSchema.describe("Refs of the files that you deliver"),
});

export function workerTools(lifecycle: Lifecycle, cards: Cards): Tool[] {
  return [progressTool(lifecycle, cards), askTool(lifecycle), finishTool(lifecycle)];
}

function progressTool({ rows, history }: Lifecycle, cards: Cards): Tool {
  return defineTool({
    name: "task_progress",
    description: "Put one line on the Task's card: what you have found so far, and what comes next.",
    schema: z.object({ text: sentence }),
    run: ({ text }, run) =>
      run.commit(() => {
        const task = rows.current(run.task);
        history.add(task, { kind: "progress", version: task.seenVersion, text, label: run.label });
        // The card asks the gate, and leaves out what is refused.
        cards.markStale(task);
        return { text: "Noted." };
      }),
  });
}

function askTool(lifecycle: Lifecycle): Tool {
  const { rows, history } = lifecycle;
  return defineTool({
    name: "task_ask",
    description: "Ask the requester something that you cannot go on without, and wait for the answer.",
    schema: z.object({ question: sentence }),
    async run({ question }, run) {
      const task = rows.current(run.task);
      const place = await placeToAsk(run, task);
      const effect: Post = { kind: "post", role: "reply", place, text: `**${task.id}** asks: ${question}` };
      return attempt(
        run,
        { effect, destination: [place.conversation], writesIn: place.conversation },
        {
          hold() {
            if (!lifecycle.hasNews(rows.current(task.id))) return undefined;
            return { text: "Not asked: there is news, which may answer it. Read that first.", isError: true };
          },
          done() {
            history.add(task, {
              kind: "question",
              version: task.seenVersion,
              text: question,
              label: run.label,
            });
            return {
              text: "Asked. The answer will come as a change.",
              end: { kind: "waiting", for: "question" },
            };
          },
        },
      );
    },
  });
}

/** The Task's thread, or the requester's DM if not everyone in the thread may read what the Worker has seen. */
async function placeToAsk(
  { workspace: { directory }, label }: Run,
  { place, requester }: Task,
): Promise<Place> {
  await directory.resolve([...label, place.conversation]);
  if (obstacles(label, [place.conversation], directory).length === 0) return place;
  return { conversation: await directory.conversations.dmWith(requester), thread: UNTHREADED };
}

function finishTool(lifecycle: Lifecycle): Tool {
  return defineTool({
    name: "task_finish",
    description: "Complete the Task with its result.",
    schema: resultSchema,
    async run(args, run) {
      const result = await withCitations(run, args);
      await run.workspace.directory.resolve([...run.label, run.place.conversation]);

      return run.commit(() => {
        const task = lifecycle.rows.current(run.task);
        const verdict = lifecycle.finish(task.id, { text: resultText(task, result), label: run.label });
        if (verdict === "accepted") return { text: "Accepted.", end: { kind: "finished" } };
        return { text: "Set aside: the Task has changed. Read the change, and finish again.", isError: true };
      });
    },
  });
}

async function withCitations(run: Run, args: z.infer<typeof resultSchema>): Promise<Result> {
  const findings = [];
  for (const { text, sources } of args.findings) findings.push({ text, citations: await cite(run, sources) });
  const files = await cite(run, args.files);
  const other = files.find(({ ref, file }) => !file || !FILE_REF.test(ref));
  if (other)
    throw new RequestError(`${JSON.stringify(other.ref)} is not a file's ref. Give refs, not paths.`);
  return { ...args, findings, files, openQuestions: args.open_questions };
}
