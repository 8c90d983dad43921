import type { Step } from "../agent/runs.ts";
import type { Workspace } from "../agent/workspace.ts";
import { type Place, UNTHREADED } from "../chat/types.ts";
import type { Delivery } from "../delivery/feature.ts";
import { mayRead, type Reader } from "../ifc/flow.ts";
import { type Label, union } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Entry } from "../store/entry.ts";
import { RequestError } from "../support/errors.ts";
import { cancelReport, effectsOf } from "./effects.ts";
import type { TaskEvent } from "./history.ts";
import type { Lifecycle } from "./lifecycle.ts";
import type { Stage } from "./rows.ts";
import { stateInWords, type Task } from "./task.ts";

export const MAX_CHANGE_CHARS = 4000;
const MAX_STOPPED_AT_ONCE = 1000;

export interface ListedTask extends Task {
  /** Its state in words. These tell a result that is on its way from one that has arrived. */
  readonly status: string;
}

/** A Task with those of its parts that one reader may read. */
export interface ShownTask extends ListedTask {
  readonly history: readonly TaskEvent[];
  readonly result: Entry | undefined;
  readonly tokens: number;
}

/** Tasks as readers see them and as people handle them. To anyone who may not read its card, a Task does not exist. */
export class Desk {
  readonly #workspace: Workspace;
  readonly #delivery: Delivery;
  readonly #lifecycle: Lifecycle;

  constructor(workspace: Workspace, delivery: Delivery, lifecycle: Lifecycle) {
    this.#workspace = workspace;
    this.#delivery = delivery;
    this.#lifecycle = lifecycle;
  }

  /** The newest of each sort first. */
  async list(reader: Reader, limit: number): Promise<{ open: ListedTask[]; ended: ListedTask[] }> {
    const { rows } = this.#lifecycle;
    const labels = await this.#workspace.directory.readable(reader, rows.labels("all"));
    return {
      open: rows.labelled(labels, "open", limit).map((task) => this.#listed(task)),
      ended: rows.labelled(labels, "ended", limit).map((task) => this.#listed(task)),
    };
  }

  async counts(reader: Reader): Promise<Record<Stage, number>> {
    const counts = { queued: 0, running: 0, waiting: 0, reporting: 0, done: 0, failed: 0, cancelled: 0 };
    const groups = await this.#workspace.directory.readable(reader, this.#lifecycle.rows.counts());
    for (const { stage, count } of groups) counts[stage] += count;
    return counts;
  }

  async show(reader: Reader, id: string): Promise<ShownTask> {
    const { directory, log, spend } = this.#workspace;
    const task = await this.find(reader, id);
    const history = await directory.readable(reader, this.#lifecycle.history.of(task));
    const entry = task.resultEntry === undefined ? undefined : log.byId(task.resultEntry);
    const [result] = await directory.readable(reader, entry ? [entry] : []);
    return { ...this.#listed(task), history, result, tokens: spend.tokensOfTask(task.id) };
  }

  /** The Worker's brief, calls and results. None, unless the reader may read all that the Worker has seen. */
  async steps(reader: Reader, id: string): Promise<readonly Step[]> {
    const { directory, runs } = this.#workspace;
    const run = runs.load((await this.find(reader, id)).run);
    return run && (await directory.allows(reader, run.state.label)) ? run.steps : [];
  }

  /** A person chooses their own words for the card's readers, so these need no release. */
  async steer(person: PersonId, id: string, change: string): Promise<string> {
    const text = change.trim();
    if (text === "" || text.length > MAX_CHANGE_CHARS) {
      throw new RequestError(`Say what should change, in at most ${MAX_CHANGE_CHARS} characters.`);
    }
    const changed = await this.#handle(person, id, (task) =>
      this.#lifecycle.change(task.id, { text, label: task.label }, [person]),
    );
    return `${changed.id} is now at version ${changed.version}.`;
  }

  resume(person: PersonId, id: string): Promise<string> {
    return this.#handle(person, id, (task) => {
      this.#lifecycle.resume(task.id);
      return `${task.id} goes on.`;
    });
  }

  /** Returns Markdown: what had already happened. */
  cancel(person: PersonId, id: string): Promise<string> {
    return this.#handle(person, id, (task) => this.cancelFor([person], task, { people: [person] }).text);
  }

  /** Cancels a thread's open Tasks, or outside a thread the person's own in the conversation. */
  async stopIn(person: PersonId, place: Place): Promise<string[]> {
    const { rows } = this.#lifecycle;
    const open =
      place.thread === UNTHREADED
        ? rows.openOf(person).filter((task) => task.place.conversation === place.conversation)
        : rows.openInThread(place, MAX_STOPPED_AT_ONCE);
    const visible = await this.#workspace.directory.readable({ people: [person] }, open);
    return Promise.all(visible.map((task) => this.cancel(person, task.id).catch(messageOf)));
  }

  async find(reader: Reader, id: string): Promise<Task> {
    const task = this.#lifecycle.rows.byId(id);
    if (task && (await this.#workspace.directory.allows(reader, task.label))) return task;
    throw new RequestError("There is no Task with that id that you may read. Ids look like T-12.");
  }

  /** Reads the rosters that `checkControl` and `cancelFor` rest on. */
  resolveFor(task: Task): Promise<void> {
    const effects = effectsOf(this.#workspace, task).flatMap((effect) => effect.label);
    return this.#workspace.directory.resolve([...this.#workerLabel(task), ...effects]);
  }

  /** Whoever reads the card may steer or cancel a Task, unless it uses its requester's own access. */
  checkControl(people: readonly PersonId[], task: Task): void {
    const others = people.filter((person) => !task.requesters.includes(person));
    if (others.length === 0) return;
    const usesOwnAccess =
      this.#lifecycle.rows.workerState(task)?.hasReadWider ||
      task.waitsFor === "login" ||
      !mayRead({ people: others }, this.#workerLabel(task), this.#workspace.directory);
    if (usesOwnAccess) {
      throw new RequestError(
        `${task.id} uses its requester's own access, so only they can change or cancel it.`,
      );
    }
  }

  /** Inside a commit: cancels, and tells `reader` what had already happened. */
  cancelFor(people: readonly PersonId[], task: Task, reader: Reader): { text: string; label: Label } {
    const { directory } = this.#workspace;
    const cancelled = this.#lifecycle.cancel(task.id, people[0]);
    if (!cancelled) {
      return { text: `${task.id} had already ended: it is ${this.#listed(task).status}.`, label: task.label };
    }
    const workerLabel = this.#workerLabel(task);
    const effects = effectsOf(this.#workspace, task).filter(({ label }) => mayRead(reader, label, directory));
    const hasDropped = cancelled.droppedPosts > 0 && mayRead(reader, workerLabel, directory);
    const label = effects.map((effect) => effect.label).reduce(union, hasDropped ? workerLabel : task.label);
    return { text: cancelReport(task, effects, hasDropped), label };
  }

  async #handle<T>(person: PersonId, id: string, act: (task: Task) => T): Promise<T> {
    const found = await this.find({ people: [person] }, id);
    await this.resolveFor(found);
    return this.#workspace.store.commit(() => {
      const task = this.#lifecycle.rows.current(found.id);
      this.checkControl([person], task);
      return act(task);
    });
  }

  #workerLabel(task: Task): Label {
    return this.#lifecycle.rows.workerState(task)?.label ?? task.label;
  }

  #listed(task: Task): ListedTask {
    if (!this.#lifecycle.isUnreported(task)) return { ...task, status: stateInWords(task) };
    const ended = task.state === "done" ? "finished" : "failed";
    const isHeld = this.#delivery.releases.isAwaitedIn(task.place);
    const report = isHeld ? "to be reported once its thread's release is answered" : "being reported";
    return { ...task, status: `${ended}, and ${report}` };
  }
}

function messageOf(error: unknown): string {
  if (error instanceof RequestError) return error.message;
  throw error;
}
