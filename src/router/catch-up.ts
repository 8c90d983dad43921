import type { HistorySource } from "../chat/port.ts";
import { type ChatMessage, type ConversationId, type Place, UNTHREADED } from "../chat/types.ts";
import { HEARD_UNTIL, heardUntilMs } from "../store/heard.ts";
import { setSetting } from "../store/settings.ts";
import type { Transaction } from "../store/store.ts";
import { takesPartIn } from "../store/threads.ts";
import { MINUTE_MS, SECOND_MS } from "../support/clock.ts";
import { Drain } from "../support/drain.ts";
import { forgetGaps, noteAsker, planFirstDms } from "./readings/first-dms.ts";
import { planBackfill, planBackfills, planCatchUp, planChecks } from "./readings/plan.ts";
import { Reader, type ReaderNeeds, type Takers } from "./readings/reader.ts";
import {
  addReading,
  endAllRests,
  latestStoredMs,
  NEVER_MS,
  takeNewsInBackfills,
  takeNoNewsBefore,
  URGENCY,
} from "./readings/rows.ts";

/** Events can come this much out of order, as when the platform sends one again. */
const MARGIN_MS = 6 * MINUTE_MS;
const PULSE_MS = 30 * SECOND_MS;

/** Notices when events may have been missed, and has history read for them. */
export class CatchUp {
  readonly #needs: ReaderNeeds;
  readonly #reader: Reader;
  readonly #drain: Drain<"gap", object>;
  /** Set until its readings are queued. Meanwhile `HEARD_UNTIL` stands still, so a crash loses nothing. */
  #gap: { readonly isBrief: boolean } | undefined;
  #isConnected = false;
  /** When the connection was last known to be up, by this machine's clock. */
  #listeningAtMs = -Infinity;
  /** The brief breaks whose events may still be on their way: when the first began, and when the last ended. */
  #breaks = { fromMs: -Infinity, untilMs: -Infinity };

  constructor(needs: ReaderNeeds, take: Takers) {
    this.#needs = needs;
    this.#reader = new Reader(needs, {
      ...take,
      missed: (tx, message, ageMs) => {
        // A first DM can be found weeks after its gap has ended.
        const sinceHeardMs = (heardUntilMs(tx) ?? 0) - (message.editedAtMs ?? message.sentAtMs);
        take.missed(tx, message, Math.max(ageMs, sinceHeardMs));
        this.#noteAsker(tx, message);
      },
    });
    this.#drain = new Drain(needs.background, {
      what: "catching up",
      next: () => this.#gap,
      handle: () => this.#close(),
    });
    this.#drain.start([]);
    if (needs.history.redeliveryMs) needs.background.run("watching the connection", () => this.#pulse());
  }

  get isIdle(): boolean {
    return this.#gap === undefined && this.#reader.isIdle;
  }

  connected(isResumed: boolean): void {
    const { history, background } = this.#needs;
    const nowMs = background.clock.now();
    // A break can swallow the last try at an event that an earlier one missed, so close breaks count as one.
    const isClose = this.#listeningAtMs < this.#breaks.untilMs + MARGIN_MS;
    const fromMs = isClose ? Math.min(this.#breaks.fromMs, this.#listeningAtMs) : this.#listeningAtMs;
    // A second `connected` in a row means that the platform has dropped events.
    const isBrief = !this.#isConnected && nowMs >= fromMs && nowMs - fromMs < (history.redeliveryMs ?? 0);
    this.#breaks = { fromMs, untilMs: isBrief ? nowMs : -Infinity };
    this.#isConnected = true;
    this.#listeningAtMs = nowMs;
    if (!isResumed) this.openGap(isBrief);
  }

  disconnected(): void {
    this.#isConnected = false;
  }

  /** Events may have been missed. */
  openGap(isBrief = false): void {
    this.#gap = { isBrief: isBrief && (this.#gap?.isBrief ?? true) };
    this.#drain.wake("gap");
  }

  /** For each live message. Only a person's new one tells the platform's time. */
  heard(tx: Transaction, message: ChatMessage): void {
    const { from, sentAtMs, editedAtMs } = message;
    this.#noteAsker(tx, message);
    const untilMs = heardUntilMs(tx);
    if (this.#gap || untilMs === undefined || from !== "person" || editedAtMs !== undefined) return;
    if (sentAtMs - MARGIN_MS > untilMs + MINUTE_MS) setSetting(tx, HEARD_UNTIL, String(sentAtMs - MARGIN_MS));
  }

  joined(tx: Transaction, conversation: ConversationId): void {
    planBackfill(tx, conversation, NEVER_MS);
    this.#reader.wake(tx);
  }

  checkForDeletions(tx: Transaction, place: Place): void {
    addReading(tx, place, { purpose: "check", urgency: URGENCY.used, sinceMs: NEVER_MS });
    this.#reader.wake(tx);
  }

  #noteAsker(tx: Transaction, message: ChatMessage): void {
    const dm = this.#needs.history.unlistedDm?.(message.author);
    if (!dm || message.from !== "person") return;
    const isAsking =
      message.mentionsHilo || message.isDm || (message.thread !== UNTHREADED && takesPartIn(tx, message));
    if (isAsking && noteAsker(tx, message.author, dm)) this.#reader.wake(tx);
  }

  /** A machine that slept learns only afterwards that its socket is dead. A beat that comes late gives that away. */
  async #pulse(): Promise<void> {
    const { background } = this.#needs;
    for (;;) {
      const beforeMs = background.clock.now();
      await background.sleep(PULSE_MS);
      const nowMs = background.clock.now();
      const isRegular = Math.abs(nowMs - beforeMs) < 3 * PULSE_MS;
      if (this.#isConnected) this.#listeningAtMs = isRegular ? nowMs : -Infinity;
    }
  }

  async #close(): Promise<void> {
    const { history, store, background } = this.#needs;
    const gap = this.#gap;
    const endMs = await history.now();
    // Without this, a list that cannot be read for an hour would move the first connection by an hour.
    const isFirst = heardUntilMs(store) === undefined;
    if (isFirst) await store.commit((tx) => this.#begin(tx, endMs));
    const sources = await history.sources();
    background.signal.throwIfAborted();

    await store.commit((tx) => {
      const sinceMs = startOfGapMs(tx, sources, endMs);
      if (!isFirst) planCatchUp(tx, sources, { sinceMs, isBrief: gap?.isBrief ?? false });
      // After a restore or an import the log holds messages, and they may have been deleted since.
      else
        planChecks(
          tx,
          sources.filter(({ conversation }) => latestStoredMs(tx, conversation)),
          sinceMs,
        );
      if (!isFirst && history.unlistedDm) planFirstDms(tx, sources, sinceMs);
      planBackfills(tx, sources, sinceMs);
      takeNewsInBackfills(tx, sinceMs);
      endAllRests(tx);
      this.#reader.startAfterGap(tx, endMs);
    });
    if (this.#gap === gap) this.#gap = undefined;
  }

  /** Nothing from before Hilo's first connection is answered, and nothing that a restored backup had yet to read. */
  #begin(tx: Transaction, nowMs: number): void {
    setSetting(tx, HEARD_UNTIL, String(nowMs));
    takeNoNewsBefore(tx, nowMs);
    forgetGaps(tx);
  }
}

/** An older Hilo took its mark from the machine's clock. If that was ahead, the latest message has to do. */
function startOfGapMs(tx: Transaction, sources: readonly HistorySource[], endMs: number): number {
  const untilMs = heardUntilMs(tx) ?? endMs;
  if (untilMs <= endMs + MINUTE_MS) return untilMs;
  const latestMs = Math.max(0, ...sources.map(({ conversation }) => latestStoredMs(tx, conversation) ?? 0));
  const sinceMs = latestMs === 0 ? endMs : Math.min(latestMs, endMs);
  setSetting(tx, HEARD_UNTIL, String(sinceMs));
  return sinceMs;
}
