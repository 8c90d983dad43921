import { setImmediate as nextTick } from "node:timers/promises";
import Database from "better-sqlite3";
import PQueue from "p-queue";
import { Run } from "../../agent/run.ts";
import type { Workspace } from "../../agent/workspace.ts";
import { union } from "../../ifc/label.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { effectsOf } from "../effects.ts";
import type { Lifecycle } from "../lifecycle.ts";
import type { TasksOptions } from "../options.ts";
import type { Work } from "../queue.ts";
import type { Task } from "../task.ts";
import { failureText, TaskFailed, type TaskFailure } from "./result.ts";
import { Worker } from "./worker.ts";

/** Workers' steps share the event loop with people's messages, which must not wait behind all of them. */
const STEPS_PER_TICK = 3;
const CANCELLED = new Error("The Task was cancelled.");

/** What a slot of the queue does: it claims a Task, runs its Worker under a watchdog, and reports a failure. */
export function createWork(workspace: Workspace, lifecycle: Lifecycle, options: TasksOptions): Work {
  const { store, clock, logger } = workspace;
  const controllers = new Map<string, AbortController>();
  const pace = new PQueue({ concurrency: STEPS_PER_TICK });

  // Inside the transaction, so that no later step of the Worker can be stored.
  lifecycle.onChange(({ id, state }) => {
    if (state === "cancelled") controllers.get(id)?.abort(CANCELLED);
  });

  /** It settles as soon as the run is aborted, even if a tool hangs. Such a run can store nothing more. */
  async function supervise(task: Task, controller: AbortController): Promise<void> {
    const { signal } = controller;
    signal.throwIfAborted();
    const run = restoreRun(workspace, lifecycle, task, signal);
    const aborted = new Promise<never>((_, reject) =>
      signal.addEventListener("abort", () => reject(signal.reason)),
    );
    const failAfter = (delayMs: number, failure: TaskFailure): (() => void) =>
      clock.after(delayMs, () => controller.abort(new TaskFailed(failure)));

    const cancelDeadline = failAfter(options.max_minutes * MINUTE_MS - task.runningMs, "time_limit");
    let cancelWatchdog = (): void => {};
    const feedWatchdog = (): void => {
      cancelWatchdog();
      if (!signal.aborted) cancelWatchdog = failAfter(options.stall_minutes * MINUTE_MS, "stalled");
    };
    const onStep = (): Promise<void> => {
      feedWatchdog();
      return pace.add(() => nextTick());
    };
    try {
      feedWatchdog();
      await Promise.race([new Worker(run, lifecycle, options, onStep).work(), aborted]);
    } finally {
      cancelDeadline();
      cancelWatchdog();
    }
  }

  return async function work(id, stopping): Promise<void> {
    stopping.throwIfAborted();
    const controller = new AbortController();
    const stop = (): void => controller.abort(stopping.reason);
    stopping.addEventListener("abort", stop);
    controllers.set(id, controller);
    try {
      const task = await store.commit(() => lifecycle.claim(id));
      if (task) await supervise(task, controller);
    } catch (error) {
      if (stopping.aborted || error instanceof Database.SqliteError) throw error;
      // A second claim finds it cancelled, unless the transaction that cancelled it was undone.
      if (error === CANCELLED) return await work(id, stopping);
      if (!(error instanceof TaskFailed)) logger.error({ err: error, task: id }, "a Worker failed");
      await reportFailure(workspace, lifecycle, id, error instanceof TaskFailed ? error.failure : "internal");
    } finally {
      stopping.removeEventListener("abort", stop);
      if (controllers.get(id) === controller) controllers.delete(id);
    }
  };
}

function restoreRun(workspace: Workspace, lifecycle: Lifecycle, task: Task, signal: AbortSignal): Run {
  const stored = workspace.runs.load(task.run);
  if (!stored) throw new Error(`${task.id} has no stored run.`);
  return new Run(workspace, {
    ...stored,
    kind: "worker",
    place: task.place,
    task: task.id,
    signal,
    onEnd(ending) {
      if (ending.kind === "waiting") lifecycle.wait(task.id, ending.for);
      else if (ending.kind !== "finished") throw new Error(`A Worker cannot end as "${ending.kind}".`);
    },
  });
}

async function reportFailure(
  workspace: Workspace,
  lifecycle: Lifecycle,
  id: string,
  failure: TaskFailure,
): Promise<void> {
  const task = lifecycle.rows.current(id);
  const effects = effectsOf(workspace, task);
  const workerLabel = lifecycle.rows.workerState(task)?.label ?? task.label;
  const label = effects.map((effect) => effect.label).reduce(union, workerLabel);
  await workspace.directory.resolve([...label, task.place.conversation]);
  await workspace.store.commit(() =>
    lifecycle.fail(id, { text: failureText(task, failure, effects), label }),
  );
}
