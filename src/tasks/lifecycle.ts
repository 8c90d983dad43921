import type { Labelled } from "../agent/feature.ts";
import type { Message } from "../agent/model.ts";
import type { RunState } from "../agent/runs.ts";
import type { Workspace } from "../agent/workspace.ts";
import type { Place } from "../chat/types.ts";
import type { Delivery } from "../delivery/feature.ts";
import { addExchange } from "../directory/streams.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Wait } from "../store/schema/tasks.ts";
import { DAY_MS } from "../support/clock.ts";
import { RequestError } from "../support/errors.ts";
import { History } from "./history.ts";
import { TaskRows } from "./rows.ts";
import { isOpen, type Task } from "./task.ts";

const MAX_OPEN_PER_PERSON = 1000;
const MAX_VERSIONS = 50;
/** Work that lay still for this long asks before it acts. */
const OLD_AFTER_MS = 3 * DAY_MS;
const KEEP_STEPS_MS = 7 * DAY_MS;
const FORGET_AT_ONCE = 10;

export interface NewTask {
  readonly goal: string;
  readonly brief: Message;
  readonly place: Place;
  readonly inherited: RunState;
  readonly depth: number;
  readonly wantedAtMs: number;
  readonly schedule?: number;
  readonly awaitedBy?: string | undefined;
}

/** Runs inside the transaction that changes a Task's state or version. A new Task has no `before`. */
export type TaskListener = (after: Task, before: Task | undefined) => void;

/**
 * Every move of a Task. Each method belongs in a commit and reads the Task anew there, so of two moves that
 * race, the second sees the first.
 */
export class Lifecycle {
  readonly rows: TaskRows;
  readonly history: History;
  readonly #workspace: Workspace;
  readonly #delivery: Delivery;
  readonly #listeners = new Set<TaskListener>();

  constructor(workspace: Workspace, delivery: Delivery) {
    this.rows = new TaskRows(workspace);
    this.history = new History(workspace);
    this.#workspace = workspace;
    this.#delivery = delivery;
    workspace.runs.onNotify((run) => {
      const task = this.rows.ofRun(run);
      if (task?.state === "waiting" && task.waitsFor !== "go_ahead") this.#move(task, { state: "queued" });
    });
  }

  /** Returns how to stop listening. */
  onChange(listener: TaskListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  create({ brief, inherited, wantedAtMs, schedule, awaitedBy, ...rest }: NewTask): Task {
    const { runs, threads, clock } = this.#workspace;
    const { label, requesters } = inherited;
    const [requester] = requesters;
    if (!requester) throw new RequestError("A Task needs a person to work for.");
    if (this.rows.countOpenOf(requester) >= MAX_OPEN_PER_PERSON) {
      throw new RequestError(`The requester has ${MAX_OPEN_PER_PERSON} open Tasks. Some must end first.`);
    }
    const row = { ...rest, label, requester, requesters, schedule, awaitedBy, activeAtMs: wantedAtMs };
    const task = this.rows.insert(row);
    runs.save({ id: task.run, kind: "worker", place: task.place, state: inherited }, [brief]);
    // A follow-up under the card needs no mention.
    threads.touch(task.place, clock.now());
    this.#forgetOldSteps();
    this.#announce(task, undefined);
    return task;
  }

  /** Gives the Task to a Worker, unless it is no longer to run. */
  claim(id: string): Task | undefined {
    const task = this.rows.current(id);
    const nowMs = this.#workspace.clock.now();
    if (task.state !== "queued" && task.state !== "running") return undefined;
    if (nowMs - task.activeAtMs < OLD_AFTER_MS)
      return this.#move(task, { state: "running", activeAtMs: nowMs });

    const days = Math.floor((nowMs - task.activeAtMs) / DAY_MS);
    const choice = `Use \`/hilo task ${task.id} resume\` if it is still wanted, or \`/hilo cancel ${task.id}\`.`;
    this.#delivery.outbox.notice(task.place, `${task.id} has not been worked on for ${days} days. ${choice}`);
    this.#move(task, { state: "waiting", waitsFor: "go_ahead" });
    return undefined;
  }

  /** Whether the Worker has yet to be shown a change or other news. */
  hasNews(task: Task): boolean {
    return task.version > task.seenVersion || this.#workspace.runs.hasNews(task.run);
  }

  /** News that came during the Worker's last step found it running, so it is looked for here. */
  wait(id: string, waitsFor: Wait): void {
    const task = this.rows.current(id);
    this.#leaveSlot(task, this.hasNews(task) ? { state: "queued" } : { state: "waiting", waitsFor });
  }

  resume(id: string): void {
    const task = this.rows.current(id);
    if (task.waitsFor !== "go_ahead") throw new RequestError(`${task.id} is not waiting for a go-ahead.`);
    this.#move(task, { state: "queued", activeAtMs: this.#workspace.clock.now() });
  }

  /** Stores a result, unless the Task has changed since the Worker last looked. */
  finish(id: string, result: Labelled): "accepted" | "set_aside" {
    const task = this.rows.current(id);
    if (task.state !== "running") throw new RequestError(`${task.id} is ${task.state}. It takes no result.`);
    if (task.seenVersion < task.version) {
      this.history.add(task, { kind: "set_aside", version: task.seenVersion, text: "", label: task.label });
      return "set_aside";
    }
    this.#end(task, "done", result);
    return "accepted";
  }

  fail(id: string, report: Labelled): void {
    const task = this.rows.current(id);
    if (task.state === "running") this.#end(task, "failed", report);
  }

  /** Raises the version. The Worker is shown the change before its next step. */
  change(id: string, { text, label }: Labelled, people: readonly PersonId[]): Task {
    const task = this.rows.current(id);
    const version = task.version + 1;
    if (version > MAX_VERSIONS)
      throw new RequestError(`${task.id} has been changed too often. Start a new Task.`);
    if (!isOpen(task)) this.#takeBackResult(task);

    this.history.add(task, { kind: "change", version, person: people[0], text, label });
    // What was asked for under the old version may no longer be wanted.
    this.#delivery.releases.cancelFrom(task.run);
    const steerers = [...new Set([...task.steerers, ...people])];
    const changed = { version, steerers, resultEntry: undefined };
    if (task.state === "running") return this.#move(task, { ...changed, state: "running" });
    return this.#move(task, { ...changed, state: "queued", activeAtMs: this.#workspace.clock.now() });
  }

  /** Undefined if it had already ended. */
  cancel(id: string, person: PersonId | undefined): { droppedPosts: number } | undefined {
    const task = this.rows.current(id);
    if (!isOpen(task)) return undefined;
    this.history.add(task, { kind: "cancelled", version: task.version, person, text: "", label: task.label });
    this.#leaveSlot(task, { state: "cancelled" });
    this.#retire(task);
    return { droppedPosts: this.#delivery.outbox.cancelFrom(task.run) };
  }

  /** Whether it has ended and its result has yet to reach its thread, or its requester's DM. */
  isUnreported(task: Task): boolean {
    return this.rows.waitingResult(task) !== undefined;
  }

  #takeBackResult(task: Task): void {
    const { log } = this.#workspace;
    const mayReopen = task.state === "done" && this.isUnreported(task) && this.rows.workerState(task);
    if (!mayReopen) {
      throw new RequestError(
        `${task.id} has ended (${task.state}). Start a new Task with ${task.id} as a source.`,
      );
    }
    for (const id of new Set([task.resultEntry, this.rows.waitingResult(task)])) {
      const entry = id === undefined ? undefined : log.byId(id);
      if (entry) log.remove(entry);
    }
    this.history.add(task, { kind: "set_aside", version: task.version, text: "", label: task.label });
  }

  #end(task: Task, state: "done" | "failed", result: Labelled): void {
    const { log, mailbox, clock } = this.#workspace;
    const entry = log.append({
      ...task.place,
      ...result,
      kind: "result",
      author: task.id,
      atMs: clock.now(),
    });
    addExchange(this.#workspace, entry);
    mailbox.append({ entry, kind: "result", requester: task.requester });
    this.#retire(task);
    this.#leaveSlot(task, { state, resultEntry: entry.id });
  }

  #retire({ run }: Task): void {
    this.#delivery.releases.cancelFrom(run);
    this.#workspace.runs.retire(run);
  }

  /** A running Task became active when it was claimed. */
  #leaveSlot(task: Task, changes: Move): void {
    const nowMs = this.#workspace.clock.now();
    const stintMs = task.state === "running" ? Math.max(0, nowMs - task.activeAtMs) : 0;
    this.#move(task, { ...changes, runningMs: task.runningMs + stintMs, activeAtMs: nowMs });
  }

  #move(before: Task, changes: Move): Task {
    const after = { ...before, waitsFor: undefined, ...changes };
    this.rows.save(after);
    this.#announce(after, before);
    return after;
  }

  #announce(after: Task, before: Task | undefined): void {
    for (const listener of this.#listeners) listener(after, before);
  }

  /** Each new Task clears up after a few old ones, so no timer is needed. Results and histories stay. */
  #forgetOldSteps(): void {
    const { runs, clock } = this.#workspace;
    for (const task of this.rows.endedWithRun(clock.now() - KEEP_STEPS_MS, FORGET_AT_ONCE)) {
      runs.forget(task.run);
      this.rows.setFlag(task, "has_run", false);
    }
  }
}

type Move = Partial<Task> & Pick<Task, "state">;
