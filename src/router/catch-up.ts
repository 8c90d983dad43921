import type { Workspace } from "../agent/workspace.ts";
import type { ChatMessage, Place } from "../chat/types.ts";
import { Background } from "../support/background.ts";
import { DAY_MS, MINUTE_MS } from "../support/clock.ts";

/** Every message before this time has been stored. */
export const HEARD_UNTIL = "heard-until";

/** A socket can be dead for a while before that is noticed, and clocks differ. */
const MARGIN_MS = 5 * MINUTE_MS;
export const MAX_GAP_MS: number = 30 * DAY_MS;
const ACTIVE_THREAD_MS = 7 * DAY_MS;
const MAX_ACTIVE_THREADS = 200;
const BATCH_MESSAGES = 200;
const RECHECKED_THREADS = 20;
const RECHECKED_ENTRIES = 30;

/** Fetches what was written while Hilo was not listening. The mark stays put until that is done. */
export class CatchUp {
  readonly #workspace: Workspace;
  readonly #take: (message: ChatMessage) => void;
  readonly #background: Background;
  /** Undefined while there is a gap. */
  #heardUntilMs: number | undefined;
  #gaps = 0;
  #isFetching = false;

  /** `take` is called inside a commit. */
  constructor(workspace: Workspace, take: (message: ChatMessage) => void) {
    this.#workspace = workspace;
    this.#take = take;
    this.#background = new Background(workspace.clock, workspace.logger);
  }

  /** Inside the commit of a live event. */
  heard(): void {
    const { settings, clock } = this.#workspace;
    const untilMs = clock.now() - MARGIN_MS;
    if (this.#heardUntilMs === undefined || untilMs - this.#heardUntilMs < MINUTE_MS) return;
    this.#heardUntilMs = untilMs;
    settings.set(HEARD_UNTIL, String(untilMs));
  }

  /** Events may have been missed. Nothing is fetched from before Hilo's first connection. */
  openGap(): void {
    const { store, settings, clock } = this.#workspace;
    this.#heardUntilMs = undefined;
    this.#gaps++;
    if (this.#isFetching) return;
    this.#isFetching = true;

    this.#background.insist("catching up", async () => {
      for (let handled = 0; handled !== this.#gaps; ) {
        handled = this.#gaps;
        const heardUntil = settings.get(HEARD_UNTIL);
        if (heardUntil) await this.#fetch(Math.max(Number(heardUntil), clock.now() - MAX_GAP_MS));
        else await store.commit(() => settings.set(HEARD_UNTIL, String(clock.now())));
      }
      this.#heardUntilMs = Number(settings.get(HEARD_UNTIL));
      this.#isFetching = false;
    });
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }

  async #fetch(sinceMs: number): Promise<void> {
    const { chat, threads, store } = this.#workspace;
    const active = threads.activeSince(sinceMs - ACTIVE_THREAD_MS, MAX_ACTIVE_THREADS);
    let stored: Promise<void>[] = [];
    for await (const message of chat.history.missed(sinceMs, active)) {
      this.#background.signal.throwIfAborted();
      if (message.from === "self") continue;
      const storing = store.commit(() => this.#take(message));
      // It is awaited below; this only keeps an early failure from counting as unhandled.
      storing.catch(() => {});
      if (stored.push(storing) < BATCH_MESSAGES) continue;
      await Promise.all(stored);
      stored = [];
    }
    await Promise.all(stored);
    for (const place of active.slice(0, RECHECKED_THREADS)) await this.#dropDeleted(place);
  }

  /** History may lag, so the very latest messages are not judged by it. */
  async #dropDeleted(place: Place): Promise<void> {
    const { chat, log, store, clock } = this.#workspace;
    const entries = log.inThread(place, RECHECKED_ENTRIES, clock.now() - MINUTE_MS);
    const messages = entries.flatMap((entry) => (entry.kind === "message" && entry.message) || []);
    if (messages.length === 0) return;
    const gone = (await chat.history.deleted?.(place, messages)) ?? [];
    this.#background.signal.throwIfAborted();
    await Promise.all(
      gone.map((id) => store.commit(() => log.removeMessage(place.conversation, id, clock.now()))),
    );
  }
}
