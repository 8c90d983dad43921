import type { Cost } from "../agent/cost.ts";
import { quotedRefs, withoutQuote } from "../agent/quotes.ts";
import { inheritanceOf, loadRun } from "../agent/run-rows.ts";
import type { Step } from "../agent/run-state.ts";
import { costOfTask } from "../agent/usage-rows.ts";
import { type Place, UNTHREADED } from "../chat/types.ts";
import { whoSees } from "../directory/names.ts";
import type { Viewer } from "../directory/viewer.ts";
import { askedBy } from "../ifc/authority.ts";
import { OPEN } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import { strictestPolicy } from "../ifc/release.ts";
import { audit } from "../store/audit.ts";
import { entryById, entryByRef } from "../store/entries.ts";
import type { Entry } from "../store/entry.ts";
import type { Committer, Queryable, Transaction } from "../store/store.ts";
import type { Clock } from "../support/clock.ts";
import { ChangedMeanwhile, RequestError } from "../support/errors.ts";
import { inline } from "../support/inline.ts";
import { cancelReport, effectsOf } from "./effects.ts";
import { awaitedBy } from "./groups.ts";
import { isHeld } from "./held.ts";
import type { Lifecycle } from "./lifecycle.ts";
import { isOpenResearch } from "./research/briefs.ts";
import * as rows from "./rows.ts";
import { type HistoryLine, isOpen, stateInWords, type Task } from "./task.ts";
import type { Move } from "./transition.ts";

export const MAX_CHANGE_CHARS = 4000;
const MAX_STOPPED_AT_ONCE = 1000;

/** A Task whose card has been opened. */
export interface ListedTask extends Omit<Task, "goal"> {
  readonly goal: string;
  /** Its state in words. These tell a result that is on its way from one that has arrived. */
  readonly status: string;
  /** A change to it can reach any page that it visits. */
  readonly isOpenResearch: boolean;
}

/** A Task with those of its parts that one viewer may read. */
export interface ShownTask extends ListedTask {
  /** Of its plans, this has only the latest. */
  readonly history: readonly HistoryLine[];
  readonly result: Entry | undefined;
  readonly cost: Cost;
}

/** A person, with the viewer that opens things for them and the store that takes their change. */
export interface Actor {
  readonly person: PersonId;
  readonly viewer: Viewer;
  readonly store: Committer;
  /** The version of the Task that their form showed. */
  readonly seen?: number | undefined;
  readonly timeZone?: string | undefined;
}

export function noSuchTask(): RequestError {
  return new RequestError("There is no Task with that id that you may read. Ids look like T-12.");
}

/** Whoever reads the card may steer or cancel a Task, unless it uses its requester's own access. */
export function mayControl(store: Queryable, people: readonly PersonId[], task: Omit<Task, "goal">): boolean {
  return (
    people.every((person) => task.requesters.includes(person)) ||
    !inheritanceOf(store, task.run)?.usesOwnAccess
  );
}

export function checkControl(store: Queryable, people: readonly PersonId[], task: Omit<Task, "goal">): void {
  if (mayControl(store, people, task)) return;
  throw new RequestError(`${task.id} uses its requester's own access, so only they can change or cancel it.`);
}

/** Tasks as viewers see them and as people handle them. To anyone who may not read its card, a Task does not exist. */
export class TaskAccess {
  readonly #store: Queryable;
  readonly #lifecycle: Lifecycle;
  readonly #clock: Clock;

  constructor(store: Queryable, lifecycle: Lifecycle, clock: Clock) {
    this.#clock = clock;
    this.#store = store;
    this.#lifecycle = lifecycle;
  }

  async open(viewer: Viewer, tasks: readonly Task[]): Promise<ListedTask[]> {
    return (await viewer.readable(tasks)).flatMap((task) =>
      viewer.openNow([task.goal]).map((goal) => ({
        ...task,
        goal,
        status: this.#statusOf(task, viewer),
        isOpenResearch: (isOpen(task) || task.isUnreported) && isOpenResearch(this.#store, task),
      })),
    );
  }

  /** The newest of each sort first. */
  async list(viewer: Viewer, limit: number): Promise<{ open: ListedTask[]; ended: ListedTask[] }> {
    const labels = await viewer.readable(rows.taskLabels(this.#store, "all"));
    return {
      open: await this.open(viewer, rows.tasksWithLabels(this.#store, labels, "open", limit)),
      ended: await this.open(viewer, rows.tasksWithLabels(this.#store, labels, "ended", limit)),
    };
  }

  /** Someone's open Tasks, the newest first. */
  openFor(viewer: Viewer, requester: PersonId): Promise<ListedTask[]> {
    return this.open(viewer, rows.openTasks(this.#store, requester).reverse());
  }

  async counts(viewer: Viewer): Promise<Record<rows.Stage, number>> {
    const counts = { queued: 0, running: 0, waiting: 0, reporting: 0, done: 0, failed: 0, cancelled: 0 };
    for (const { stage, count } of await viewer.readable(rows.taskCounts(this.#store)))
      counts[stage] += count;
    return counts;
  }

  async find(viewer: Viewer, id: string): Promise<ListedTask> {
    const stored = rows.taskById(this.#store, id);
    const [task] = await this.open(viewer, stored ? [stored] : []);
    if (!task) throw noSuchTask();
    return task;
  }

  async show(viewer: Viewer, id: string): Promise<ShownTask> {
    const task = await this.find(viewer, id);
    const lines = await viewer.open(rows.historyOf(this.#store, task));
    const plan = lines.findLast(({ kind }) => kind === "plan");
    const history = lines.filter((line) => line.kind !== "plan" || line === plan);
    const result = await viewer.openOne(entryById(this.#store, task.resultEntry));
    return { ...task, history, result, cost: costOfTask(this.#store, task.id) };
  }

  /** The Worker's brief, calls and results. None, unless the viewer may read all that the Worker has seen. */
  async steps(viewer: Viewer, id: string): Promise<readonly Step[]> {
    const { run } = await this.find(viewer, id);
    const steps = (await viewer.openOne(loadRun(this.#store, run)))?.steps ?? [];
    // It may have read a public channel without citing it. If that has since turned private, its quotes follow.
    const refs = [...new Set(steps.flatMap(quotedRefs))];
    const quoted = refs.flatMap((ref) => entryByRef(this.#store, ref) ?? []);
    const hidden = [...new Set(quoted).difference(new Set(await viewer.readable(quoted)))];
    return steps.map((step) => hidden.reduce((rest, { ref }) => withoutQuote(rest, ref, "hidden"), step));
  }

  /** A person chooses their own words for the card's readers, so these need no release. They are told who those are. */
  async steer(actor: Actor, id: string, change: string): Promise<string> {
    const { person, viewer } = actor;
    const text = checkedChange(change);
    const found = await this.find(viewer, id);
    if (found.isOpenResearch) {
      throw new RequestError(
        `Nothing has changed yet. ${found.id} browses the open web, so any site that it visits could learn your words. To approve that, send them as \`/hilo task ${found.id} publish TEXT\`.`,
      );
    }
    const by = askedBy(person);
    const task = await this.#move(actor, id, ({ label }) => ({
      kind: "changed",
      change: { text, label },
      by,
    }));
    const readers = inline(viewer.withNames(whoSees(viewer.directory, task.label)));
    return `${task.id} will follow your change, which can be read by ${readers}.`;
  }

  /**
   * Changes open research, for a person who has been told that any site could learn their words. They could paste
   * those anywhere, so typing them is their release, unless a policy of the Task or of `typedIn` demands more.
   */
  async publish(actor: Actor, id: string, change: string, typedIn: readonly string[]): Promise<string> {
    const { person, viewer } = actor;
    const text = checkedChange(change);
    const task = await this.#move(actor, id, (task, tx) => {
      if (!isOpenResearch(tx, task))
        throw new RequestError(
          `${task.id} does not browse freely. Use \`/hilo task ${task.id} change TEXT\`.`,
        );
      const { label, place, run } = task;
      if (strictestPolicy([...label, ...typedIn], viewer.directory) !== "requester")
        throw new RequestError(
          `A policy does not let you approve this alone. Tell me the change in ${task.id}'s thread.`,
        );
      const detail = `A typed change to ${task.id} was approved for the open web.`;
      audit(tx, { event: "release", detail, label, person, place, run });
      return { kind: "changed", change: { text, label: OPEN }, by: askedBy(person) };
    });
    return `${task.id} will follow your change, which any site that it visits could learn.`;
  }

  /** For a Task that has failed, or that waits for a go-ahead. */
  async resume(actor: Actor, id: string): Promise<string> {
    const task = await this.#move(actor, id, ({ id, authority }) => {
      if (actor.viewer.directory.people.isServed(authority.people[0]))
        return { kind: "resumed", person: actor.person };
      throw new RequestError(
        `I no longer work for whoever asked for ${id}, so it cannot go on. Ask me for it yourself.`,
      );
    });
    return `${task.id} goes on from its last step.`;
  }

  /** Returns Markdown: what had already happened. */
  async cancel(actor: Actor, id: string): Promise<string> {
    const { person, viewer } = actor;
    const before = await this.find(viewer, id);
    const task = await this.#move(actor, id, () => ({ kind: "cancelled", person }));
    if (!isOpen(before) || task.state !== "cancelled")
      return `${task.id} had already ended: it is ${this.#statusOf(task, viewer)}.`;
    return this.#cancelReport(viewer, task);
  }

  /**
   * Cancels a thread's open Tasks, or outside a thread the person's own in the conversation. `stopTurns` shares
   * the transaction, so that no turn can start another meanwhile.
   */
  async stopIn(actor: Actor, place: Place, stopTurns: (tx: Transaction) => void): Promise<string[]> {
    const { person, viewer, store } = actor;
    const cancel = (tx: Transaction, task: Task): Task | string => {
      try {
        checkControl(tx, [person], task);
      } catch (error) {
        return messageOf(error);
      }
      return this.#lifecycle.move(tx, task.id, { kind: "cancelled", person });
    };
    await viewer.readable(this.#openIn(place, person));
    const outcomes = await store.commit((tx) => {
      stopTurns(tx);
      const visible = this.#openIn(place, person).filter((task) => viewer.allowsNow(task.label));
      return visible.map((task) => cancel(tx, task));
    });
    return Promise.all(
      outcomes.map(async (each) => (typeof each === "string" ? each : this.#cancelReport(viewer, each))),
    );
  }

  #openIn(place: Place, person: PersonId): Task[] {
    const isHere = (task: Task): boolean =>
      [task.place, task.diversion?.dm].some((each) => each?.conversation === place.conversation);
    return place.thread === UNTHREADED
      ? rows.openTasks(this.#store, person).filter(isHere)
      : rows.openInThread(this.#store, place, rows.taskLabels(this.#store, "open"), MAX_STOPPED_AT_ONCE);
  }

  async #cancelReport(viewer: Viewer, task: Task): Promise<string> {
    return cancelReport(task.id, await viewer.open(effectsOf(this.#store, task)), viewer);
  }

  async #move(
    { person, viewer, store, seen }: Actor,
    id: string,
    moveFor: (task: Task, tx: Transaction) => Move,
  ): Promise<Task> {
    const found = await this.find(viewer, id);
    return store.commit((tx) => {
      const task = rows.currentTask(tx, found.id);
      // It may have been diverted since it was found.
      if (task.diversion && !found.diversion && !viewer.allowsNow(task.label)) throw noSuchTask();
      checkControl(tx, [person], task);
      if (seen !== undefined && seen !== task.version)
        throw new ChangedMeanwhile(`${task.id} was changed meanwhile.`, task.version);
      return this.#lifecycle.move(tx, task.id, moveFor(task, tx));
    });
  }

  #statusOf(task: Task, { directory }: Viewer): string {
    if (!task.isUnreported) return stateInWords(task);
    const ending = task.state === "done" ? "finished" : "failed";
    if (awaitedBy(this.#store, task, this.#clock.now()).length > 0)
      return `${ending}, to be answered together with the Tasks that started with it`;
    const report = isHeld(this.#store, directory, task)
      ? "answer held until the approval in its thread is settled"
      : "answer on its way";
    return `${ending}, ${report}`;
  }
}

function checkedChange(change: string): string {
  const text = change.trim();
  if (text !== "" && text.length <= MAX_CHANGE_CHARS) return text;
  throw new RequestError(`Say what should change, in at most ${MAX_CHANGE_CHARS} characters.`);
}

function messageOf(error: unknown): string {
  if (error instanceof RequestError) return error.message;
  throw error;
}
