import type { Feature } from "../agent/feature.ts";
import type { Workspace } from "../agent/workspace.ts";
import type { Delivery } from "../delivery/feature.ts";
import { SECOND_MS } from "../support/clock.ts";
import { Cards } from "./cards.ts";
import { Desk } from "./desk.ts";
import { Lifecycle } from "./lifecycle.ts";
import type { TasksOptions } from "./options.ts";
import { createLocalQueue } from "./queue.ts";
import { startTool } from "./start-tool.ts";
import { changeExecutor, steeringTools } from "./steering.ts";
import { TaskView } from "./view.ts";
import { workerTools } from "./worker/tools.ts";
import { createWork } from "./worker/work.ts";

type ForPeople = "list" | "counts" | "show" | "steps" | "steer" | "resume" | "cancel" | "stopIn";

export interface Tasks extends Feature, Pick<Desk, ForPeople> {
  /** For schedules. It checks no readers. */
  readonly lifecycle: Lifecycle;
}

export function createTasks(workspace: Workspace, delivery: Delivery, options: TasksOptions): Tasks {
  const lifecycle = new Lifecycle(workspace, delivery);
  const desk = new Desk(workspace, delivery, lifecycle);
  const view = new TaskView(lifecycle.rows, desk);
  const cards = new Cards(workspace, delivery.outbox, lifecycle);
  const queue = createLocalQueue(workspace, options.concurrency, createWork(workspace, lifecycle, options));

  return {
    lifecycle,
    list: desk.list.bind(desk),
    counts: desk.counts.bind(desk),
    show: desk.show.bind(desk),
    steps: desk.steps.bind(desk),
    steer: desk.steer.bind(desk),
    resume: desk.resume.bind(desk),
    cancel: desk.cancel.bind(desk),
    stopIn: desk.stopIn.bind(desk),

    tools: {
      turn: [
        startTool(lifecycle, view, options.await_seconds * SECOND_MS),
        ...steeringTools(lifecycle, desk, view),
      ],
      worker: workerTools(lifecycle, cards),
    },
    executors: [changeExecutor(workspace, lifecycle, desk)],
    section: async (run) => (run.kind === "turn" ? view.section(run) : undefined),
    find: (ref, run) => view.source(ref, run),

    start() {
      // A Task has one job at a time: it gets one here, or else as it becomes queued.
      for (const task of lifecycle.rows.unfinished()) queue.add(task.id, task.requester);
      lifecycle.onChange((task, before) => {
        if (task.state !== "queued" || before?.state === "queued") return;
        workspace.store.afterCommit(() => queue.add(task.id, task.requester));
      });
      cards.start();
    },
    async stop() {
      await Promise.all([queue.stop(), cards.stop()]);
    },
  };
}
