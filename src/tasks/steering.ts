import { z } from "zod";
import type { Executor } from "../agent/feature.ts";
import type { Run } from "../agent/run.ts";
import { defineTool, type Tool } from "../agent/tool.ts";
import type { Workspace } from "../agent/workspace.ts";
import { attempt } from "../delivery/attempt.ts";
import { labelAtDestination } from "../ifc/gate.ts";
import { placeKey } from "../store/entry.ts";
import { RequestError } from "../support/errors.ts";
import { type Desk, MAX_CHANGE_CHARS } from "./desk.ts";
import type { Lifecycle } from "./lifecycle.ts";
import { isForPerson } from "./start-tool.ts";
import { isOpen, type Task } from "./task.ts";
import type { TaskView } from "./view.ts";

const MAX_LISTED = 20;

/** The card's readers can read a change, so it is an effect. */
interface Change {
  readonly kind: "task_change";
  readonly task: string;
  readonly text: string;
}

export function changeExecutor({ directory }: Workspace, lifecycle: Lifecycle, desk: Desk): Executor<Change> {
  return {
    kind: "task_change",
    title: ({ task }) => `change ${task}`,
    content: ({ text }) => ({ text }),
    apply(admitted) {
      const { effect, requesters } = admitted.proposal;
      desk.checkControl(requesters, lifecycle.rows.current(effect.task));
      const label = labelAtDestination(admitted.proposal, directory);
      const task = lifecycle.change(effect.task, { text: effect.text, label }, requesters);
      return `${task.id} is now at version ${task.version}. Its result will be for this version.`;
    },
  };
}

/** The Router's tools for the Tasks that exist. */
export function steeringTools({ rows }: Lifecycle, desk: Desk, view: TaskView): Tool[] {
  /** Every requester must be able to read the card, and in a confined turn everyone here as well. */
  async function findControlled(run: Run, id: string): Promise<Task> {
    if (run.state.isConfined) await desk.find(run.here, id);
    const task = await desk.find({ people: run.requesters }, id);
    if (!(await run.workspace.directory.allows(run.here, task.label))) run.state.hasReadWider = true;
    view.show(run, task);
    await desk.resolveFor(task);
    desk.checkControl(run.requesters, task);
    return task;
  }

  /** The card tells its thread what happened. */
  function noteOwnMove(run: Run, id: string): void {
    const task = rows.current(id);
    view.show(run, task);
    if (placeKey(task.place) === placeKey(run.place)) run.state.answered = "here";
  }

  const update = defineTool({
    name: "task_update",
    description: "Change what a Task should do, or answer its question.",
    schema: z.object({ task: z.string(), change: z.string().trim().min(1).max(MAX_CHANGE_CHARS) }),
    async run(args, run) {
      const task = await findControlled(run, args.task);
      if (!isOpen(task) && !isForPerson(run)) {
        throw new RequestError(`${task.id} has ended, and only a person can reopen it. Report its result.`);
      }
      const effect: Change = { kind: "task_change", task: task.id, text: args.change };
      return attempt(
        run,
        { effect, destination: task.label },
        {
          done(text) {
            noteOwnMove(run, task.id);
            return { text };
          },
        },
      );
    },
  });

  const cancel = defineTool({
    name: "task_cancel",
    description: "Stop a Task. This undoes nothing.",
    schema: z.object({ task: z.string() }),
    async run(args, run) {
      const { id } = await findControlled(run, args.task);
      return run.commit(() => {
        const task = rows.current(id);
        desk.checkControl(run.requesters, task);
        const { text, label } = desk.cancelFor(run.requesters, task, run.here);
        run.see(label);
        noteOwnMove(run, id);
        return { text };
      });
    },
  });

  const list = defineTool({
    name: "task_list",
    description: "The latest Tasks, ended ones too. Read an id for its result.",
    schema: z.object({ scope: z.enum(["here", "requester"]).optional() }),
    async run({ scope }, run) {
      const { open, ended } = await desk.list(run.reader(scope), MAX_LISTED);
      const lines = [...open, ...ended].map((task) => view.line(run, task, task.status));
      return { text: lines.join("\n") || "There are no Tasks." };
    },
  });

  return [update, cancel, list];
}
