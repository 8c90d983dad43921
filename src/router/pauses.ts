import { MAX_PAUSE_MS, type Pause } from "../agent/pause.ts";
import { storedTurn } from "../agent/run-rows.ts";
import type { Spend } from "../agent/spend.ts";
import { type Place, WAITING_MARK } from "../chat/types.ts";
import type { Outbox } from "../delivery/outbox.ts";
import { placeKey } from "../store/entry.ts";
import type { Input, Mailbox } from "../store/mailbox.ts";
import type { Store, Transaction } from "../store/store.ts";
import type { Background } from "../support/background.ts";
import { MINUTE_MS } from "../support/clock.ts";
import { Drain } from "../support/drain.ts";
import { within } from "../support/within.ts";
import { PAUSE_NOTICES, withPointers } from "./notices.ts";

/** A provider that hangs is given up much later than a person gives up. */
export const TELL_OF_WAIT_AFTER_MS: number = 3 * MINUTE_MS;

interface Needs {
  readonly store: Store;
  readonly mailbox: Mailbox;
  readonly outbox: Outbox;
  readonly spend: Spend;
  readonly background: Background;
}

export interface PausedTurn {
  readonly pause: Pause;
  readonly place: Place;
  readonly inputs: readonly Input[];
  /** Where the notice goes. */
  readonly outlet: Place | undefined;
  /** The turn that met the pause, if one had begun. */
  readonly run?: string;
}

interface WaitingThread {
  readonly place: Place;
  /** Of the entries that wait. */
  readonly ids: Set<number>;
  readonly lifted: AbortController;
}

/**
 * Inputs that wait for the model or the budget. They stay in the mailbox and hold no lane. After a restart they
 * are simply tried again, and their rows say that the notice has gone out.
 */
export class Pauses {
  readonly #needs: Needs;
  readonly #waiting = new Map<string, WaitingThread>();
  /** Watches each thread in which one input waits behind another. */
  readonly #queues: Drain<Place, { place: Place; inputs: Input[] }>;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#queues = new Drain(needs.background, {
      what: "telling of a wait",
      idOf: placeKey,
      next(place) {
        const inputs = needs.mailbox.inputs(place);
        return inputs.length > 1 ? { place, inputs } : undefined;
      },
      handle: ({ place, inputs }) => this.#tellThoseBehind(place, inputs),
    });
    needs.mailbox.woken.listen((place) => {
      // A new message is always tried at once, and what waited in its thread goes with it.
      this.lift(place);
      this.#queues.wake(place);
    });
  }

  start(places: readonly Place[]): void {
    this.#queues.start(places);
  }

  get places(): Place[] {
    return Array.from(this.#waiting.values(), ({ place }) => place);
  }

  isWaiting({ entry }: Input): boolean {
    return this.#waiting.get(placeKey(entry))?.ids.has(entry.id) === true;
  }

  /** A thread is told of each kind of pause once. */
  tell(
    tx: Transaction,
    { pause, place, inputs, outlet }: Omit<PausedTurn, "pause"> & { pause: Pause | "behind" },
  ): void {
    const { mailbox, outbox } = this.#needs;
    const stored = mailbox.inputs(place);
    const wasTold = stored.some(({ paused }) => paused?.for.includes(pause));
    if (!wasTold) outbox.notice(tx, outlet, withPointers(`${WAITING_MARK} ${PAUSE_NOTICES[pause]}`, inputs));
    const ids = new Set(inputs.map(({ entry }) => entry.id));
    for (const { entry, paused } of stored)
      if (ids.has(entry.id) && !paused?.for.includes(pause))
        mailbox.setPaused(tx, entry, { for: [...(paused?.for ?? []), pause], sinceMs: tx.nowMs });
  }

  /** `behind` wait as well, but the notice is not for them. */
  begin(tx: Transaction, paused: PausedTurn, behind: readonly Input[] = []): void {
    const { inputs } = paused;
    this.tell(tx, paused);
    const sinceMs = Math.max(...inputs.map((input) => waitingSinceMs(input, paused.pause, tx.nowMs)));
    tx.afterCommit(() =>
      this.#wait({ ...paused, inputs: [...inputs, ...behind] }, sinceMs + MAX_PAUSE_MS - tx.nowMs),
    );
  }

  lift(place: Place): void {
    this.#waiting.get(placeKey(place))?.lifted.abort();
    this.#waiting.delete(placeKey(place));
  }

  /**
   * A diverted turn could choose whether it pauses, and why. So those who wait behind one are told by the clock alone,
   * in words that name no cause. That shows only that the turn has not ended, which its thread sees anyway.
   */
  async #tellThoseBehind(place: Place, earlier: readonly Input[]): Promise<void> {
    const { store, mailbox, background } = this.#needs;
    await background.sleep(TELL_OF_WAIT_AFTER_MS);
    await store.commit((tx) => {
      const ahead = storedTurn(tx, place)?.divertedInputs ?? [];
      const isUntold = ({ kind, entry: { id }, paused }: Input): boolean =>
        kind === "request" && !paused && !ahead.includes(id) && earlier.some(({ entry }) => entry.id === id);
      const inputs = ahead.length > 0 ? mailbox.inputs(place).filter(isUntold) : [];
      if (inputs.length > 0) this.tell(tx, { pause: "behind", place, inputs, outlet: place });
    });
  }

  #wait({ pause, place, inputs, run = "" }: PausedTurn, longestMs: number): void {
    const { mailbox, spend, background } = this.#needs;
    const waiting = this.#waiting.get(placeKey(place)) ?? {
      place,
      ids: new Set(),
      lifted: new AbortController(),
    };
    this.#waiting.set(placeKey(place), waiting);
    for (const { entry } of inputs) waiting.ids.add(entry.id);

    const signal = AbortSignal.any([background.signal, waiting.lifted.signal]);
    background.run("waiting for the model", async () => {
      const resumed = spend.untilResumed(pause, run, signal).catch(() => {});
      await within(background.clock, longestMs, resumed);
      if (!signal.aborted) mailbox.woken.emit(place);
    });
  }
}

export function hasWaitedTooLong(input: Input, pause: Pause, nowMs: number): boolean {
  return nowMs - waitingSinceMs(input, pause, nowMs) >= MAX_PAUSE_MS;
}

/** A new kind of pause gets a day of its own, so that waiting for midnight leaves time to wait out an outage. */
function waitingSinceMs({ paused }: Input, pause: Pause, nowMs: number): number {
  return paused?.for.includes(pause) ? paused.sinceMs : nowMs;
}
