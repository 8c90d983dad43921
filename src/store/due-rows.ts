import { type Expression, sql } from "kysely";
import type { Background } from "../support/background.ts";
import { db } from "./query.ts";
import type { Tables } from "./schema/index.ts";
import type { Store, Transaction } from "./store.ts";

type Table = keyof Tables;
/** A `Condition` is SQL about one row of a table. `Ids` is a subquery in brackets. */
export type Condition = Expression<unknown>;
export type Ids = Expression<string>;
export type RowHandler = (tx: Transaction, rowId: number) => void;

/** A reply waits for one transaction at most, so these bound what retention can add to it. */
const ROWS_LOOKED_AT = 2000;
const ROWS_HANDLED = 5;
const ROWS_DELETED = 200;
const PAUSE_MS = 10;

/**
 * Works through a workspace's rows in short transactions, with pauses between. It walks row ids, so that no
 * table needs an index by time, which every message would pay for. Each walk returns how many rows were due.
 */
export class DueRows {
  readonly #store: Store;
  readonly #background: Background;
  readonly #cutoffMs: number;

  constructor(store: Store, background: Background, cutoffMs: number) {
    this.#store = store;
    this.#background = background;
    this.#cutoffMs = cutoffMs;
  }

  isOld(column: "at_ms" | "active_ms" | "expires_ms"): Condition {
    return sql`${sql.id(column)} < ${this.#cutoffMs}`;
  }

  /** `handle` runs in the transaction that found its row to be due. */
  async forEach(table: Table, isDue: Condition, handle: RowHandler, limit = ROWS_HANDLED): Promise<number> {
    const idsWhere = (condition: Condition, count: number) => {
      const query = sql<{ id: number }>`
        SELECT rowid AS id FROM ${sql.id(table)} NOT INDEXED WHERE ${condition} ORDER BY rowid LIMIT ${count}`;
      return { compile: () => query.compile(db) };
    };
    const isOurs = sql`workspace = ${this.#store.workspace} AND (${isDue})`;
    for (let after = 0, count = 0; ; await this.#background.sleep(PAUSE_MS)) {
      const first = this.#store.get(idsWhere(sql`rowid > ${after}`, 1))?.id;
      if (first === undefined) return count;
      const last = first + ROWS_LOOKED_AT;
      await this.#store.commit((tx) => {
        const rows = tx.all(idsWhere(sql`rowid BETWEEN ${first} AND ${last} AND ${isOurs}`, limit));
        for (const { id } of rows) handle(tx, id);
        count += rows.length;
        // A full batch may have stopped short of the range's end.
        after = rows[limit - 1]?.id ?? last;
      });
    }
  }

  delete(table: Table, isDue: Condition): Promise<number> {
    const remove: RowHandler = (tx, id) => tx.run(db.deleteFrom(table).where(sql`rowid`, "=", id));
    return this.forEach(table, isDue, remove, ROWS_DELETED);
  }

  /** For the small tables that have no row ids. `key` lists the columns of the primary key. */
  async deleteByKey(table: Table, key: string, isDue: Condition): Promise<number> {
    const deletion = db.deleteFrom(table).where(sql<boolean>`(${sql.raw(key)}) IN (
      SELECT ${sql.raw(key)} FROM ${sql.id(table)}
      WHERE workspace = ${this.#store.workspace} AND (${isDue}) LIMIT ${ROWS_DELETED})`);
    for (let count = 0; ; await this.#background.sleep(PAUSE_MS)) {
      const { changes } = await this.#store.commit((tx) => tx.run(deletion));
      count += changes;
      if (changes < ROWS_DELETED) return count;
    }
  }
}
