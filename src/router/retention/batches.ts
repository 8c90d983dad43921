import type { Records } from "../../store/records.ts";
import type { Tables } from "../../store/schema/index.ts";
import type { Background } from "../../support/background.ts";

/** Which of a workspace's rows are due. */
export interface Selection {
  readonly table: keyof Tables;
  /** SQL, in which `:beforeMs` and `:workspace` are bound. */
  readonly where: string;
  readonly beforeMs: number;
}

/** A reply waits for one batch at most, so these bound what retention can add to it. */
const ROWS_LOOKED_AT = 2000;
const ROWS_HANDLED = 5;
const ROWS_DELETED = 200;
const PAUSE_MS = 10;

/**
 * Works through tables in short transactions, with a pause after each. It walks row ids, so that no table
 * needs an index by time, which every message would pay for. Each method returns how many rows were due.
 */
export class Batches {
  readonly #records: Records;
  readonly #background: Background;

  constructor(records: Records, background: Background) {
    this.#records = records;
    this.#background = background;
  }

  /** `handle` runs in the transaction that found its row to be due. */
  forEach(selection: Selection, handle: (rowId: number) => void): Promise<number> {
    return this.#walk(selection, ROWS_HANDLED, handle);
  }

  delete(selection: Selection): Promise<number> {
    const deletion = this.#records.store.statement(`DELETE FROM ${selection.table} WHERE rowid = ?`);
    return this.#walk(selection, ROWS_DELETED, (rowId) => deletion.run(rowId));
  }

  /** For the small tables that have no row ids. `key` lists the columns of the primary key. */
  async deleteByKey({ table, where, beforeMs }: Selection, key: string): Promise<number> {
    const { store, id: workspace } = this.#records;
    const deletion = store.statement(`DELETE FROM ${table} WHERE (${key}) IN (
      SELECT ${key} FROM ${table} WHERE workspace = :workspace AND (${where}) LIMIT ${ROWS_DELETED})`);
    for (let count = 0; ; ) {
      const { changes } = await store.commit(() => deletion.run({ workspace, beforeMs }));
      count += changes;
      if (changes < ROWS_DELETED) return count;
      await this.#background.sleep(PAUSE_MS);
    }
  }

  async #walk(selection: Selection, limit: number, handle: (rowId: number) => void): Promise<number> {
    const { table, where, beforeMs } = selection;
    const { store, id: workspace } = this.#records;
    const next = store.statement<{ id: number }>(
      `SELECT rowid AS id FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT 1`,
    );
    const due = store.statement<{ id: number }>(`
      SELECT rowid AS id FROM ${table} NOT INDEXED
      WHERE rowid BETWEEN :first AND :last AND workspace = :workspace AND (${where})
      ORDER BY rowid LIMIT ${limit}`);

    let count = 0;
    for (let start = next.get(0); start; ) {
      const range = { first: start.id, last: start.id + ROWS_LOOKED_AT };
      const rows = await store.commit(() => {
        const found = due.all({ ...range, workspace, beforeMs });
        for (const row of found) handle(row.id);
        return found;
      });
      count += rows.length;
      await this.#background.sleep(PAUSE_MS);
      // A full batch may have stopped short of the range's end.
      start = next.get(rows[limit - 1]?.id ?? range.last);
    }
    return count;
  }
}
