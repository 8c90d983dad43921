import { type Insertable, sql } from "kysely";
import type { Place } from "../chat/types.ts";
import type { Authority } from "../ifc/authority.ts";
import { Signal } from "../support/signal.ts";
import { entryById } from "./entries.ts";
import { type Envelope, placeOf, type SealedEntry } from "./entry.ts";
import { compiled, db } from "./query.ts";
import type { InputKind, LogTables, Waited } from "./schema/log.ts";
import type { Store, Transaction } from "./store.ts";

/** An entry that wants a turn. */
export interface Input {
  readonly entry: SealedEntry;
  readonly kind: InputKind;
  readonly authority: Authority;
  /** Since when it has waited. */
  readonly atMs: number;
  /** Set once it has had to wait for the model or the budget. */
  readonly paused?: Waited | undefined;
  /** An earlier turn had it too, or drew on it, and did not say that it had answered it. */
  readonly wasPassedOver?: boolean;
}

const insertInput = compiled((row: Insertable<LogTables["mailbox"]>) =>
  db.insertInto("mailbox").orIgnore().values(row),
);
const deleteInput = compiled((entry: number) => db.deleteFrom("mailbox").where("entry", "=", entry));
const rowOf = (entry: number) => db.updateTable("mailbox").where("entry", "=", entry);
const addSend = compiled((entry: number) => rowOf(entry).set({ sends: sql`sends + 1` }));
const selectSends = compiled((entry: number) =>
  db.selectFrom("mailbox").select("sends").where("entry", "=", entry),
);
const selectInputs = compiled((workspace: string, { conversation, thread }: Place, limit: number) =>
  db
    .selectFrom("mailbox")
    .selectAll()
    .where((row) => row.and({ workspace, conversation, thread }))
    .orderBy("entry")
    .limit(limit),
);

/** How lower layers reach the Router. It takes an input out in the transaction that ends that input's turn. */
export class Mailbox {
  /** A thread may have an input that is due. */
  readonly woken: Signal<[Place]> = new Signal();
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Has the Router look at a thread once the transaction is on disk. */
  wake(tx: Transaction, place: Place): void {
    tx.afterCommit(() => this.woken.emit(placeOf(place)));
  }

  /** The turn takes place in the entry's own thread. */
  append(tx: Transaction, { entry, kind, authority }: Omit<Input, "atMs">, atMs: number = tx.nowMs): void {
    const row = { workspace: tx.workspace, entry: entry.id, kind, at_ms: atMs };
    tx.run(insertInput({ ...row, ...placeOf(entry), authority: JSON.stringify(authority) }));
    this.wake(tx, entry);
  }

  /** Returns whether it was still there. */
  remove(tx: Transaction, entry: Envelope): boolean {
    return tx.run(deleteInput(entry.id)).changes > 0;
  }

  setPaused(tx: Transaction, { id }: Pick<Envelope, "id">, paused: Waited | undefined): void {
    tx.run(rowOf(id).set({ paused_for: paused?.for.join() ?? null, paused_ms: paused?.sinceMs ?? null }));
  }

  markPassedOver(tx: Transaction, { id }: Envelope): void {
    tx.run(rowOf(id).set({ was_passed_over: 1 }));
  }

  /** Undefined once the input has left the mailbox. */
  sendsFor({ id }: Envelope): number | undefined {
    return this.#store.get(selectSends(id))?.sends;
  }

  countSend(tx: Transaction, { id }: Envelope): void {
    tx.run(addSend(id));
  }

  /** Oldest first. */
  inputs(place: Place, limit: number = Number.MAX_SAFE_INTEGER): Input[] {
    const store = this.#store;
    return store.all(selectInputs(store.workspace, place, limit)).flatMap((row) => {
      const entry = entryById(store, row.entry);
      if (!entry) return [];
      return {
        entry,
        kind: row.kind,
        authority: JSON.parse(row.authority),
        atMs: row.at_ms,
        paused:
          row.paused_for === null
            ? undefined
            : { for: row.paused_for.split(","), sinceMs: row.paused_ms ?? 0 },
        wasPassedOver: row.was_passed_over === 1,
      };
    });
  }

  /** The threads that have inputs, longest waiting first. */
  places(): Place[] {
    return this.#store.all(
      db
        .selectFrom("mailbox")
        .select(["conversation", "thread"])
        .where("workspace", "=", this.#store.workspace)
        .groupBy(["conversation", "thread"])
        .orderBy((row) => row.fn.min("at_ms")),
    );
  }
}
