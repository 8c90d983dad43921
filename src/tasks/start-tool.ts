import { hash } from "node:crypto";
import { z } from "zod";
import type { Run } from "../agent/run.ts";
import { defineTool, type Tool, type ToolResult } from "../agent/tool.ts";
import { cite, sourcesSchema } from "../delivery/sources.ts";
import { RequestError } from "../support/errors.ts";
import type { Lifecycle, NewTask } from "./lifecycle.ts";
import { inheritedFrom, stateInWords, type Task } from "./task.ts";
import type { TaskView } from "./view.ts";
import { briefOf, readSources } from "./worker/brief.ts";
import { countModelCalls } from "./worker/condense.ts";

/** A result may lead to a further Task, but not without end. */
const MAX_DEPTH = 3;
const MAX_INPUTS = 100;

export const goalSchema: z.ZodType<string> = z.string().trim().min(1).max(4000);

const schema = z.object({
  goal: goalSchema,
  context: z.string().max(20_000).default(""),
  deliverable: z.string().max(4000).default(""),
  sources: sourcesSchema,
  wait: z
    .boolean()
    .optional()
    .describe("true: wait briefly for a short job, and else its result comes later"),
});

export function startTool(lifecycle: Lifecycle, view: TaskView, awaitMs: number): Tool {
  async function describe(args: z.infer<typeof schema>, run: Run): Promise<NewTask> {
    const { directory, clock } = run.workspace;
    const depth = depthFor(run, lifecycle);
    const citations = await cite(run, args.sources);
    const sources = await readSources(run, citations);
    await directory.resolve([...run.label, run.place.conversation]);
    const inherited = { ...inheritedFrom(run), given: citations.map(({ ref }) => ref) };
    const brief = briefOf(directory, run.requesters, args, sources);
    return { goal: args.goal, brief, place: run.place, inherited, depth, wantedAtMs: clock.now() };
  }

  function started(run: Run, digest: string, task: Task): ToolResult {
    run.state.started = { ...run.state.started, [digest]: { task: task.id, step: countModelCalls(run) } };
    view.show(run, task);
    if (task.resultEntry !== undefined)
      return { text: `${task.id} has ended. Its result comes to you next.` };
    run.state.answered = "here";
    const card =
      "Its card is posted here, so you need say no more. Its result will come to you in this thread.";
    return { text: `Started ${task.id}, which is ${stateInWords(task)}. ${card}` };
  }

  /** The open call is stored with the Task, so after a restart the same call finds it and starts no second one. */
  function startAwaited(run: Run, wanted: NewTask): Promise<Task> {
    return run.workspace.store.commit(() => {
      run.signal.throwIfAborted();
      const task = lifecycle.create({ ...wanted, awaitedBy: run.id });
      run.save();
      return task;
    });
  }

  return defineTool({
    name: "task_start",
    description: "Give longer work to a Worker. It sees only these fields, and the sources (refs) verbatim.",
    schema,
    async run(args, run) {
      const digest = digestOf(run, args);
      const earlier = startedEarlier(run, digest, lifecycle);
      if (earlier)
        return { text: `You have already started this, as ${earlier.id}.`, end: { kind: "answered" } };

      if (!args.wait) {
        const wanted = await describe(args, run);
        return run.commit(() => started(run, digest, lifecycle.create(wanted)));
      }
      const { id } = lifecycle.rows.awaitedBy(run.id) ?? (await startAwaited(run, await describe(args, run)));
      await whileWorking(run, lifecycle, id, awaitMs);
      return run.commit(() => {
        const task = { ...lifecycle.rows.current(id), awaitedBy: undefined };
        lifecycle.rows.save(task);
        return started(run, digest, task);
      });
    },
  });
}

/** The same words make another Task once a person has written again. */
function digestOf({ workspace, place }: Run, args: z.infer<typeof schema>): string {
  const request = workspace.mailbox.inputs(place, MAX_INPUTS).findLast(({ kind }) => kind === "request");
  return hash("sha256", JSON.stringify([request?.entry.id, args]), "base64url");
}

/** A model that makes an earlier step's call again has lost track. It may try a Task again that came to nothing. */
function startedEarlier(run: Run, digest: string, { rows }: Lifecycle): Task | undefined {
  const started = run.state.started?.[digest];
  if (!started || started.step === countModelCalls(run)) return undefined;
  const task = rows.current(started.task);
  return task.state === "failed" || task.state === "cancelled" ? undefined : task;
}

/** Only a person's own message carries authority. A turn's inputs stay in the mailbox until it ends. */
export function isForPerson({ workspace, place }: Run): boolean {
  return workspace.mailbox.inputs(place, MAX_INPUTS).some((input) => input.kind === "request");
}

function depthFor(run: Run, { rows }: Lifecycle): number {
  if (isForPerson(run)) return 0;
  const results = run.workspace.mailbox.inputs(run.place, MAX_INPUTS).filter(({ kind }) => kind === "result");
  const depth = 1 + Math.max(0, ...results.map(({ entry }) => rows.byId(entry.author)?.depth ?? 0));
  if (depth <= MAX_DEPTH) return depth;
  throw new RequestError("Too many Tasks have followed from one request. Report what you have, and ask.");
}

/** Resolves when the Task ends or waits, when the time is up, or when the turn is aborted. */
async function whileWorking(run: Run, lifecycle: Lifecycle, id: string, limitMs: number): Promise<void> {
  const isWorking = ({ state }: Task): boolean => state === "queued" || state === "running";
  if (run.signal.aborted || !isWorking(lifecycle.rows.current(id))) return;

  const { promise, resolve } = Promise.withResolvers<void>();
  const giveUp = (): void => resolve();
  const cancelTimer = run.workspace.clock.after(limitMs, giveUp);
  const stopListening = lifecycle.onChange((task) => {
    if (task.id === id && !isWorking(task)) resolve();
  });
  run.signal.addEventListener("abort", giveUp);
  await promise;
  run.signal.removeEventListener("abort", giveUp);
  stopListening();
  cancelTimer();
}
