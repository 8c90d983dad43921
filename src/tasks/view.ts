import type { Source } from "../agent/feature.ts";
import { pageOf } from "../agent/paging.ts";
import { formatTime, quote, renderEntry } from "../agent/render.ts";
import type { Run } from "../agent/run.ts";
import type { Directory } from "../directory/directory.ts";
import { personName } from "../directory/names.ts";
import type { Label } from "../ifc/label.ts";
import { mayFind } from "../knowledge/search/reach.ts";
import { placeKey } from "../store/entry.ts";
import type { Desk, ShownTask } from "./desk.ts";
import type { TaskEvent } from "./history.ts";
import type { TaskRows } from "./rows.ts";
import { stateInWords, type Task } from "./task.ts";

const MAX_IN_THREAD = 20;
const MAX_ELSEWHERE = 10;
const MAX_GOAL_CHARS = 200;

const HOW_TO_STEER =
  "When someone answers a Task's question, or adds to what it should do, pass that on with task_update.";

/** Tasks as runs are shown them. */
export class TaskView {
  readonly #rows: TaskRows;
  readonly #desk: Desk;
  readonly #shown = new WeakMap<Run, Map<string, Task>>();

  constructor(rows: TaskRows, desk: Desk) {
    this.#rows = rows;
    this.#desk = desk;
  }

  /** The open Tasks of a turn's own conversation and of the main one. */
  async section(run: Run): Promise<string | undefined> {
    const inThread = await inView(run, this.#rows.openInThread(run.place, MAX_IN_THREAD));
    const latest = this.#rows.labelled(await inView(run, this.#rows.labels("open")), "open", MAX_ELSEWHERE);
    const tasks = [...inThread, ...latest.filter((task) => placeKey(task.place) !== placeKey(run.place))];
    if (tasks.length === 0) return undefined;

    const lines = tasks.map((task) => this.line(run, task, stateInWords(task)));
    return ["## Open Tasks", HOW_TO_STEER, ...lines].join("\n");
  }

  /** The caller has checked that the run may read the card. */
  line(run: Run, task: Task, status: string, maxGoalChars = MAX_GOAL_CHARS): string {
    this.show(run, task);
    const header = [
      `[${task.id}] ${status}`,
      `version ${task.version}`,
      `for ${personName(run.workspace.directory, task.requester)}`,
      ...(placeKey(task.place) === placeKey(run.place) ? ["in this thread"] : []),
    ];
    return `${header.join(" · ")}\n${quote(task.goal.slice(0, maxGoalChars).toWellFormed())}`;
  }

  /** The run sees the card. From now on a send that cites the Task is held if the Task has changed since. */
  show(run: Run, task: Task): void {
    run.see(task.label);
    const known = this.#shown.get(run);
    const shown = known ?? new Map<string, Task>();
    this.#shown.set(run, shown.set(task.id, task));
    if (!known) run.watches.push((sources) => this.#changesSince(shown, sources));
  }

  source(ref: string, run: Run): Source | undefined {
    const task = ref.startsWith("T-") ? this.#rows.byId(ref) : undefined;
    if (!task) return undefined;
    return {
      label: task.label,
      place: task.place,
      read: async (reader, page) => {
        const { text, footer } = pageOf(this.#render(run, await this.#desk.show(reader, task.id)), page);
        return { text: text + footer };
      },
    };
  }

  #render(run: Run, task: ShownTask): string {
    const lines = [this.line(run, task, task.status, task.goal.length)];
    if (task.result) lines.push(renderEntry(run, task.result, task.result.text.length));
    for (const event of task.history) {
      run.see(event.label);
      lines.push(`${formatTime(event.atMs)} · ${eventInWords(run.workspace.directory, event)}`);
      if (event.text !== "") lines.push(quote(event.text));
    }
    return lines.join("\n");
  }

  #changesSince(shown: Map<string, Task>, sources: readonly string[]): string | undefined {
    const changes = [];
    for (const before of sources.flatMap((ref) => shown.get(ref) ?? [])) {
      const now = this.#rows.byId(before.id) ?? before;
      shown.set(now.id, now);
      if (now.state === "cancelled" && before.state !== "cancelled") changes.push(`${now.id} was cancelled.`);
      else if (now.version > before.version) changes.push(`${now.id} was changed. Read it to see how.`);
    }
    return changes.length > 0 ? changes.join("\n") : undefined;
  }
}

/** What is last known narrows first, so that a turn never waits for the roster of someone else's conversation. */
async function inView<T extends { label: Label }>(run: Run, items: readonly T[]): Promise<T[]> {
  const { directory } = run.workspace;
  const viewer = { reader: run.here, viewOf: run.place.conversation };
  const likely = items.filter(({ label }) => mayFind(viewer, label, directory.lastKnown));
  await directory.resolve(likely.flatMap(({ label }) => label));
  return likely.filter(({ label }) => mayFind(viewer, label, directory));
}

/** What kind of event it is and who caused it, without its text. */
export function eventInWords(directory: Directory, { kind, version, person }: TaskEvent): string {
  const by = person === undefined ? "" : ` by ${personName(directory, person)}`;
  switch (kind) {
    case "change":
      return `changed to version ${version}${by}`;
    case "set_aside":
      return `the result for version ${version} was set aside`;
    case "cancelled":
      return `cancelled${by}`;
    case "progress":
    case "question":
      return kind;
  }
}
