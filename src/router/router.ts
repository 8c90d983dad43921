import PQueue from "p-queue";
import type { Feature } from "../agent/feature.ts";
import type { Place } from "../chat/types.ts";
import type { PersonId } from "../ifc/readers.ts";
import { placeKey, placeOf } from "../store/entry.ts";
import type { LogChange } from "../store/log.ts";
import { Background } from "../support/background.ts";
import { NOTICES } from "./notices.ts";
import { failureNotice } from "./outcome.ts";
import { screenInputs } from "./screen.ts";
import { staySilentTool, withdrawTool } from "./tools.ts";
import { dueInputs, type RouterParts, Turn } from "./turn.ts";

/** A quicker answer needs no sign that one is coming. */
const SHOW_WORKING_AFTER_MS = 1500;
/** With the waits between them, about two minutes. */
const MAX_FAILURES = 8;
const PEOPLE_FIRST = 1;

/** A thread that has inputs. It takes one turn at a time. */
interface Lane {
  readonly place: Place;
  failures: number;
  current?: { readonly turn: Turn; readonly abort: AbortController } | undefined;
}

/** Gives each thread of a workspace its turns. Threads run side by side; the store orders what they commit. */
export class Router implements Feature {
  readonly tools: Feature["tools"] = { turn: [staySilentTool, withdrawTool] };
  readonly #parts: RouterParts;
  readonly #queue: PQueue;
  readonly #background: Background;
  readonly #lanes = new Map<string, Lane>();

  constructor(parts: RouterParts, options: { concurrency: number }) {
    const { workspace } = parts;
    this.#parts = parts;
    this.#queue = new PQueue({ concurrency: options.concurrency });
    this.#background = new Background(workspace.clock, workspace.logger);
    workspace.log.onChange((change) => this.#notice(change));
  }

  /** The threads that are being answered or wait to be. */
  get busy(): Place[] {
    return [...this.#lanes.values()].map((lane) => lane.place);
  }

  start(): void {
    const { mailbox } = this.#parts.workspace;
    mailbox.onWake((place) => this.#wake(place));
    for (const place of mailbox.places()) this.#wake(place);
  }

  /** The inputs of the turns that are cut short stay in the mailbox. */
  async stop(): Promise<void> {
    const stopped = this.#background.stop();
    for (const lane of this.#lanes.values()) lane.current?.abort.abort();
    await stopped;
  }

  /** Inside a commit: drops a thread's requests and its turn, which commits nothing after this. */
  abandon(place: Place, stoppedBy: PersonId): void {
    const { workspace, delivery } = this.#parts;
    const inputs = workspace.mailbox.inputs(place, Number.MAX_SAFE_INTEGER);
    const requests = inputs.filter(({ kind }) => kind === "request");
    for (const { entry } of requests) workspace.mailbox.remove(entry);
    this.#dropTurn(place);
    // Only the one who stopped it sees the command's reply.
    if (requests.some(({ requester }) => requester !== stoppedBy))
      delivery.outbox.notice(place, NOTICES.stopped);
  }

  #dropTurn(place: Place): void {
    const { runs } = this.#parts.workspace;
    this.#lanes.get(placeKey(place))?.current?.abort.abort();
    const stored = runs.interrupted("turn", place);
    if (stored) runs.forget(stored.id);
  }

  #notice(change: LogChange): void {
    const entry = change.after ?? change.before;
    if (!entry) return;
    this.#lanes.get(placeKey(entry))?.current?.turn.news.note(change);
    const hasNothingLeft = !change.after && this.#parts.workspace.mailbox.inputs(entry, 1).length === 0;
    if (hasNothingLeft) this.#dropTurn(placeOf(entry));
  }

  #wake(place: Place): void {
    const { directory } = this.#parts.workspace;
    const key = placeKey(place);
    if (this.#lanes.has(key)) return;
    const lane: Lane = { place, failures: 0 };
    this.#lanes.set(key, lane);

    this.#background.insist("a turn", async () => {
      // No await stands between the last look at the mailbox and the lane's end, so no input slips by.
      for (let due = dueInputs(this.#parts, place); due.length > 0; due = dueInputs(this.#parts, place)) {
        // An outage is waited out: giving up would lose the inputs, and the notice could go no sooner.
        if (!directory.isConnected) lane.failures = 0;
        const isForPerson = due.some((input) => input.kind === "request");
        if (++lane.failures > MAX_FAILURES) await this.#giveUp(place);
        else await this.#queueTurn(lane, isForPerson);
        lane.failures = 0;
      }
      this.#lanes.delete(key);
    });
  }

  async #queueTurn(lane: Lane, isForPerson: boolean): Promise<void> {
    const { chat, clock } = this.#parts.workspace;
    let stopShowing: (() => void) | undefined;
    const cancel = clock.after(SHOW_WORKING_AFTER_MS, () => {
      if (isForPerson) stopShowing = chat.poster.showWorking(lane.place);
    });
    try {
      await this.#queue.add(() => this.#takeTurn(lane), { priority: isForPerson ? PEOPLE_FIRST : 0 });
    } finally {
      cancel();
      stopShowing?.();
    }
  }

  async #takeTurn(lane: Lane): Promise<void> {
    const { workspace, delivery } = this.#parts;
    this.#background.signal.throwIfAborted();
    const abort = new AbortController();
    const turn = new Turn(this.#parts, lane.place, abort.signal);
    lane.current = { turn, abort };
    try {
      const inputs = dueInputs(this.#parts, lane.place);
      if (await screenInputs(workspace, delivery.outbox, inputs)) await turn.take(inputs);
    } catch (error) {
      if (!abort.signal.aborted || this.#background.signal.aborted) throw error;
    } finally {
      lane.current = undefined;
    }
  }

  #giveUp(place: Place): Promise<void> {
    const { workspace, delivery } = this.#parts;
    return workspace.store.commit(() => {
      const inputs = dueInputs(this.#parts, place);
      for (const { entry } of inputs) workspace.mailbox.remove(entry);
      this.#dropTurn(place);
      delivery.outbox.notice(place, failureNotice(NOTICES.broken, inputs));
      const detail = "No turn could be taken, after several tries, and a notice went out.";
      workspace.audit.record({ event: "ignored", detail, label: [place.conversation], place });
    });
  }
}
