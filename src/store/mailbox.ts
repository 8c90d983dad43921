import type { Place } from "../chat/types.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Clock } from "../support/clock.ts";
import { type Entry, placeOf } from "./entry.ts";
import type { Log } from "./log.ts";
import type { InputKind } from "./schema/log.ts";
import type { Store } from "./store.ts";

export interface Input {
  readonly entry: Entry;
  readonly kind: InputKind;
  readonly requester: PersonId;
  /** Since when it has waited. */
  readonly atMs: number;
}

/**
 * The entries that still want a turn. Any part may append; the Router takes one out in the transaction that
 * ends its turn. An entry that is deleted leaves the mailbox with it. Writes belong in a commit.
 */
export class Mailbox {
  readonly #store: Store;
  readonly #workspace: string;
  readonly #log: Log;
  readonly #clock: Clock;
  readonly #removalListeners: ((entry: Entry) => void)[] = [];
  #wake: (place: Place) => void = () => {};

  constructor(store: Store, workspace: string, log: Log, clock: Clock) {
    this.#store = store;
    this.#workspace = workspace;
    this.#log = log;
    this.#clock = clock;
    log.onChange(({ before, after }) => {
      if (before && !after) this.remove(before);
    });
  }

  onWake(wake: (place: Place) => void): void {
    this.#wake = wake;
  }

  /** Has the Router look at a thread once the current transaction is on disk. */
  wake(place: Place): void {
    this.#store.afterCommit(() => this.#wake(placeOf(place)));
  }

  /** The turn takes place in the entry's own thread. */
  append({ entry, kind, requester }: Omit<Input, "atMs">, atMs: number = this.#clock.now()): void {
    const sql = `INSERT OR IGNORE INTO mailbox (entry, workspace, conversation, thread, kind, requester, at_ms)
                 VALUES (?, ?, ?, ?, ?, ?, ?)`;
    const { conversation, thread } = entry;
    const row = [entry.id, this.#workspace, conversation, thread, kind, requester, atMs];
    this.#store.statement(sql).run(row);
    this.wake(entry);
  }

  /** The listener runs inside the transaction that takes an entry out. */
  onRemove(listener: (entry: Entry) => void): void {
    this.#removalListeners.push(listener);
  }

  remove(entry: Entry): void {
    const { changes } = this.#store.statement("DELETE FROM mailbox WHERE entry = ?").run(entry.id);
    if (changes === 0) return;
    for (const listener of this.#removalListeners) listener(entry);
  }

  has(entry: Pick<Entry, "id">): boolean {
    return this.#store.statement("SELECT 1 FROM mailbox WHERE entry = ?").get(entry.id) !== undefined;
  }

  /** Oldest first. */
  inputs({ conversation, thread }: Place, limit: number): Input[] {
    const sql = `SELECT entry, kind, requester, at_ms AS atMs FROM mailbox
                 WHERE workspace = ? AND conversation = ? AND thread = ? ORDER BY entry LIMIT ?`;
    const rows = this.#store
      .statement<{ entry: number; kind: InputKind; requester: string; atMs: number }>(sql)
      .all(this.#workspace, conversation, thread, limit);
    return rows.flatMap((row) => {
      const entry = this.#log.byId(row.entry);
      return entry ? [{ ...row, entry }] : [];
    });
  }

  /** The threads that have inputs, longest waiting first. */
  places(): Place[] {
    return this.#store.all(
      this.#store.db
        .selectFrom("mailbox")
        .select(["conversation", "thread"])
        .where("workspace", "=", this.#workspace)
        .groupBy(["conversation", "thread"])
        .orderBy((row) => row.fn.min("at_ms")),
    );
  }
}
