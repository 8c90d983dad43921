import { startOfDayMs } from "../../agent/budget.ts";
import { PAGE_CHARS, pageOf } from "../../agent/paging.ts";
import { ChatError } from "../../chat/errors.ts";
import { MB } from "../../files/limits.ts";
import type { Skimmable, Skimmer } from "../../files/skimmer.ts";
import { entryById } from "../../store/entries.ts";
import { setSetting, setting } from "../../store/settings.ts";
import type { Store, Transaction } from "../../store/store.ts";
import type { Background } from "../../support/background.ts";
import { DAY_MS, MINUTE_MS } from "../../support/clock.ts";
import { Drain } from "../../support/drain.ts";
import { RequestError } from "../../support/errors.ts";
import {
  countTry,
  firstWaitingFile,
  lineUpDueFiles,
  takeWaitingFile,
  type WaitingFile,
} from "./file-rows.ts";
import type { Indexer } from "./indexer.ts";

const MAX_PAGES = 25;
const MAX_TRIES = 3;
const RETRY_MS = 30 * MINUTE_MS;
const DOWNLOAD_BYTES_A_DAY = 200 * MB;
/** The setting that holds a day's start, and the bytes that were downloaded in it. */
const DOWNLOADED = "search:downloaded";

interface Needs {
  readonly store: Store;
  readonly background: Background;
  readonly indexer: Indexer;
  readonly skimmer: Skimmer;
}

/** Puts the contents of attachments and of Tasks' files into the index, one file at a time. */
export class FileIndexer {
  readonly #needs: Needs;
  readonly #drain: Drain<null, WaitingFile>;

  constructor(needs: Needs) {
    const { store, background, indexer } = needs;
    this.#needs = needs;
    this.#drain = new Drain(background, {
      what: "indexing a file",
      next: () => firstWaitingFile(store),
      handle: ({ due_ms }) => this.#handleNext(due_ms),
    });
    indexer.filesWait.listen(() => this.#drain.wake(null));
  }

  start(): void {
    this.#drain.start([null]);
  }

  async #handleNext(dueMs: number): Promise<void> {
    const { store, background, skimmer } = this.#needs;
    const waitMs = dueMs - background.clock.now();
    // A newer file may fall due first.
    if (waitMs > 0) return background.sleep(Math.min(waitMs, MINUTE_MS));

    await store.commit(lineUpDueFiles);
    const waiting = firstWaitingFile(store);
    if (waiting?.due_ms !== 0) return;
    const entry = entryById(store, waiting.entry);
    const file = entry && waiting.tries < MAX_TRIES ? skimmer.find(entry, waiting.ref) : undefined;
    if (!file) return this.#giveUp(waiting);
    if (!(await store.commit((tx) => begin(tx, waiting, file)))) return;
    try {
      await this.#index(waiting, file);
    } catch (error) {
      if (!(error instanceof RequestError || error instanceof ChatError)) throw error;
      // The next try has been set already.
      if (error instanceof ChatError && error.kind !== "rejected") return;
      await this.#giveUp(waiting);
    }
  }

  async #index(waiting: WaitingFile, file: Skimmable): Promise<void> {
    const { store, background, indexer } = this.#needs;
    const whole = await file.text(background.signal);
    const length = Math.min(Math.ceil(whole.length / PAGE_CHARS), MAX_PAGES);
    // The index must be given the same text later, and SQLite would change half a surrogate pair.
    const texts = Array.from({ length }, (_, index) => pageOf(whole, index + 1).text.toWellFormed());
    const about = { ref: waiting.ref, name: file.name, label: file.label };
    const pages = texts.map((text, index) => ({ ...about, number: index + 1, text }));
    await store.commit((tx) => takeWaitingFile(tx, waiting) && indexer.addPages(tx, waiting.entry, pages));
  }

  async #giveUp(waiting: WaitingFile): Promise<void> {
    await this.#needs.store.commit((tx) => takeWaitingFile(tx, waiting));
  }
}

/**
 * Counts a try before it is made, so that not even a crash repeats it for ever. False if today's downloads leave
 * no room for it. That counts as a try too, so a long history is given up after a few days' worth.
 */
function begin(tx: Transaction, waiting: WaitingFile, { downloadBytes }: Skimmable): boolean {
  const todayMs = startOfDayMs(tx.nowMs);
  const [dayMs, bytes = 0] = setting(tx, DOWNLOADED)?.split(" ").map(Number) ?? [];
  const total = (dayMs === todayMs ? bytes : 0) + downloadBytes;
  const hasRoom = total <= DOWNLOAD_BYTES_A_DAY;
  if (hasRoom) setSetting(tx, DOWNLOADED, `${todayMs} ${total}`);
  countTry(tx, waiting, hasRoom ? tx.nowMs + RETRY_MS : todayMs + DAY_MS);
  return hasRoom;
}
