import { sql } from "kysely";
import { compiled, db } from "./query.ts";
import type { Queryable, Transaction } from "./store.ts";

// A citation says that a Task or an item, its holder, rests on a source. A holder is named by an item's ref or
// by the id of a Task's run.

/** An attachment, `e2b7kq9x.1`, goes when its message does, and so counts as that message. */
const ATTACHMENT_NUMBER = /(?<=^e\w{7})\.\d+$/;

const selectEdited = compiled((holder: string) =>
  db.selectFrom("citations").select("ref").where("holder", "=", holder).where("is_edited", "=", sql.lit(1)),
);

export function addCitations(tx: Transaction, holder: string, refs: readonly string[]): void {
  const rows = refs.map((ref) => ({ holder, ref: ref.replace(ATTACHMENT_NUMBER, "") }));
  if (rows.length > 0) tx.run(db.insertInto("citations").orIgnore().values(rows));
}

export function forgetCitations(tx: Transaction, holder: string): void {
  tx.run(db.deleteFrom("citations").where("holder", "=", holder));
}

/** Notes that a source no longer has the words that its holders were given. Returns whether it has any holder. */
export function markEdited(tx: Transaction, ref: string): boolean {
  // The mark goes on all of a holder's citations, so that it outlasts the one of a source that is deleted.
  const holders = db.selectFrom("citations").select("holder").where("ref", "=", ref);
  return tx.run(db.updateTable("citations").set({ is_edited: 1 }).where("holder", "in", holders)).changes > 0;
}

export function hasEditedSource(store: Queryable, holder: string): boolean {
  return store.get(selectEdited(holder)) !== undefined;
}

/** Forgets a source that was deleted, and returns the holders that now have none left. */
export function dropSource(tx: Transaction, ref: string): string[] {
  const dropped = tx.all(db.deleteFrom("citations").where("ref", "=", ref).returning("holder"));
  const hasSource = (holder: string): boolean =>
    tx.get(db.selectFrom("citations").select("ref").where("holder", "=", holder)) !== undefined;
  return dropped.map(({ holder }) => holder).filter((holder) => !hasSource(holder));
}
