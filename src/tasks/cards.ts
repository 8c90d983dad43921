import { inheritanceOf } from "../agent/run-rows.ts";
import { outletOf } from "../agent/run-state.ts";
import type { Button, MessageId, Place } from "../chat/types.ts";
import type { Outbox } from "../delivery/outbox.ts";
import { cardMessage } from "../delivery/outbox-rows.ts";
import type { Directory } from "../directory/directory.ts";
import { type Label, OPEN, union } from "../ifc/label.ts";
import { unseal } from "../ifc/sealed.ts";
import type { Queryable, Store, Transaction } from "../store/store.ts";
import type { Background } from "../support/background.ts";
import { SECOND_MS } from "../support/clock.ts";
import { Drain } from "../support/drain.ts";
import { inline } from "../support/inline.ts";
import { isHeld } from "./held.ts";
import { checklistInShort } from "./plan.ts";
import { currentTask, groupOf, historyOf, setFlag, withStaleCard } from "./rows.ts";
import { changesInWords, isOpen, stateInWords, type Task } from "./task.ts";

/** Whatever happens to a Task within this time makes one edit. */
const EDIT_DELAY_MS = 2 * SECOND_MS;
const MAX_LINE_CHARS = 300;
/** A group's card must fit one message, which on Discord has 2,000 characters. */
const GROUP = { maxRows: 8, maxChars: 1200 };

/** One way to show a card. The gate chooses among them. */
interface Face {
  readonly lines: readonly string[];
  readonly label: Label;
}

interface Needs {
  readonly store: Store;
  readonly directory: Directory;
  readonly outbox: Outbox;
  readonly background: Background;
}

/** One message for each Task or group, edited in place. A Task that is diverted gets its own, in the requester's DM. */
export class Cards {
  readonly #needs: Needs;
  readonly #drain: Drain<number, Task>;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#drain = new Drain(needs.background, {
      what: "editing a Task's card",
      next: (number) => withStaleCard(needs.store, number)[0],
      handle: ({ id }) => this.#edit(id),
    });
  }

  start(): void {
    this.#drain.start(withStaleCard(this.#needs.store).map(({ number }) => number));
  }

  post(tx: Transaction, task: Task): void {
    if (!this.#show(tx, task, this.#faces(task), this.#buttons(task))) this.refreshSoon(tx, task);
  }

  refreshSoon(tx: Transaction, task: Task): void {
    setFlag(tx, task, { is_card_stale: 1 });
    tx.afterCommit(() => this.#drain.wake(task.number));
  }

  /** The last edit that a Task makes in its thread, as it is diverted. */
  close(tx: Transaction, task: Task): void {
    const group = this.#sharers(task);
    if (group.length > 1 && this.#show(tx, task, this.#faces(task), this.#buttons(task))) return;
    if (group.some(({ id, diversion }) => id !== task.id && !diversion)) return;
    const heading = group.slice(0, GROUP.maxRows).map(divertedRow).join("\n\n");
    const withGoal = { lines: [heading, inline(unseal(task.goal), MAX_LINE_CHARS)], label: task.label };
    this.#show(tx, task, [withGoal, { lines: [heading], label: OPEN }], []);
  }

  async #edit(id: string): Promise<void> {
    const { directory, store, background } = this.#needs;
    await background.sleep(EDIT_DELAY_MS);
    await directory.require(this.#faces(currentTask(store, id)).flatMap((face) => face.label));
    await store.commit((tx) => {
      const task = currentTask(tx, id);
      // If its readers may not read even its state, the card stays as it is: each edit would tell them something.
      const isShown = this.#show(tx, task, this.#faces(task), this.#buttons(task));
      if (isShown || directory.isKnown(task.label)) setFlag(tx, task, { is_card_stale: 0 });
    });
  }

  /** Posts the first face that the gate admits. */
  #show(tx: Transaction, task: Task, faces: readonly Face[], buttons: readonly Button[]): boolean {
    const place = outletOf(task);
    if (!place) return false;
    const card = cardName(tx, task);
    // A schedule's run has no card, unless an earlier version of Hilo posted one.
    if (task.trigger !== undefined && !cardMessage(tx, card)) return true;
    const cause = inheritanceOf(tx, task.run)?.cause;
    const post = { kind: "post", role: "aside", card, place, buttons, cause } as const;
    const { outbox } = this.#needs;
    return faces.some(({ lines, label }) => outbox.post(tx, { ...post, text: lines.join("\n\n") }, label));
  }

  /** The Tasks on this one's card. */
  #sharers(task: Task): Task[] {
    return task.diversion ? [task] : groupOf(this.#needs.store, task);
  }

  #buttons(task: Task): Button[] {
    const group = this.#sharers(task);
    if (group.length === 1) return buttonsOf(task);
    const shown = group.slice(0, GROUP.maxRows).filter(({ diversion }) => !diversion);
    return shown.flatMap((each) =>
      buttonsOf(each).map((button) => ({ ...button, label: `${button.label} ${each.id}` })),
    );
  }

  /** The one with the latest progress comes first, and the one with none last. */
  #faces(task: Task): Face[] {
    const group = this.#sharers(task);
    if (group.length === 1) return this.#facesOfOne(task, MAX_LINE_CHARS);
    const shown = group.slice(0, GROUP.maxRows);
    const maxChars = Math.floor(GROUP.maxChars / 2 / shown.length);
    const rows = shown.map((each) =>
      each.diversion ? [{ lines: [divertedRow(each)], label: OPEN }] : this.#facesOfOne(each, maxChars),
    );
    const more = group.length - shown.length;
    const footer = more > 0 ? [`And ${more} more, which \`/hilo tasks\` lists.`] : [];
    // The label covers the rows that are left out too, since their number shows.
    const label = group.map((each) => (each.diversion ? task.label : each.label)).reduce(union);
    // Two faces: every row with its latest progress, and then every row with none.
    return [0, -1].map((which) => {
      const faces = rows.flatMap((row) => row.at(which) ?? []);
      return {
        lines: [...faces.map(({ lines }) => lines.join("\n")), ...footer],
        label: faces.map((face) => face.label).reduce(union, label),
      };
    });
  }

  #facesOfOne(task: Task, maxChars: number): Face[] {
    const isShared = this.#sharers(task).length > 1;
    const lines = [
      [`**${task.id}**`, this.#state(task, isShared), ...changesInWords(task)].join(" · "),
      inline(unseal(task.goal), maxChars),
    ];
    const history = isOpen(task) ? historyOf(this.#needs.store, task) : [];
    const faces = [{ lines, label: task.label }];
    let plan: Face = { lines: [], label: OPEN };
    // A plan is noted just before the progress that it came with.
    for (const line of history.filter(({ version }) => version === task.version)) {
      const { text, label } = unseal(line);
      if (line.kind === "plan") plan = { lines: [isShared ? checklistInShort(text) : text], label };
      if (line.kind !== "progress") continue;
      faces.push({
        lines: [...lines, ...plan.lines, `Latest: ${inline(text, maxChars)}`],
        label: union(task.label, union(plan.label, label)),
      });
    }
    return faces.reverse();
  }

  /** A thread has been told of each release that can hold a result there, so this is no news to its readers. */
  #state(task: Task, isShared: boolean): string {
    if (task.state !== "done" || !task.isUnreported) return stateInWords(task);
    if (isHeld(this.#needs.store, this.#needs.directory, task))
      return "finished, answer held until the approval is settled";
    return isShared ? "finished, answer to follow" : "finished, answer on its way";
  }
}

/** Where a Task's card stands, once it is posted. */
export function cardOf(store: Queryable, id: string): { place: Place; message: MessageId } | undefined {
  const task = currentTask(store, id);
  const [place, message] = [outletOf(task), cardMessage(store, cardName(store, task))];
  return place && message ? { place, message } : undefined;
}

function cardName(store: Queryable, task: Task): string {
  return task.diversion ? `${task.id}:dm` : (groupOf(store, task)[0] ?? task).id;
}

function divertedRow({ id }: Task): string {
  return `**${id}** · continues by DM`;
}

function buttonsOf(task: Task): Button[] {
  if (task.state === "failed") return [{ label: "Retry", command: `retry ${task.id}` }];
  if (!isOpen(task)) return [];
  const stop: Button = { label: "Stop", command: `cancel ${task.id}`, style: "danger" };
  const resume: Button = { label: "Resume", command: `task ${task.id} resume`, style: "primary" };
  return task.waitsFor === "go_ahead" ? [resume, stop] : [stop];
}
