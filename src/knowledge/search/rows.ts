import { type Selectable, sql } from "kysely";
import type { ConversationId } from "../../chat/types.ts";
import { decodeLabel, encodeLabel, type Label } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { type Sealed, seal } from "../../ifc/sealed.ts";
import { hasEditedSource } from "../../store/citations.ts";
import { compiled, db } from "../../store/query.ts";
import type { SearchTables } from "../../store/schema/search.ts";
import type { Queryable, Transaction } from "../../store/store.ts";

/** The documents of one conversation under one label: a reader may have all of them or none. */
export interface Scope {
  readonly id: number;
  readonly conversation: ConversationId;
  readonly label: Label;
  /** About how many documents it has. It guides how the index is read, and never what is found. */
  readonly size: number;
}

/** Something from memory. */
export interface SearchItem {
  readonly ref: string;
  readonly label: Label;
  readonly text: string;
  readonly author: PersonId;
  readonly atMs: number;
  /** See `ItemEnvelope`. It is looked up when the item is found. */
  readonly isInDoubt?: boolean;
}

const selectScope = compiled((workspace: string, conversation: string, label: string) =>
  db
    .selectFrom("search_scopes")
    .select(["id", "size"])
    .where((row) => row.and({ workspace, conversation, label })),
);
const setSize = compiled((id: number, size: number) =>
  db.updateTable("search_scopes").set({ size }).where("id", "=", id),
);
const selectItem = compiled((id: number) => db.selectFrom("search_items").selectAll().where("id", "=", id));

export function scopesAfter(store: Queryable, id: number): Scope[] {
  const query = db.selectFrom("search_scopes").select(["id", "conversation", "label", "size"]);
  // The plus makes SQLite go by id, past the scopes that are known already.
  const rows = store.all(
    query.where("id", ">", id).where(sql`+workspace`, "=", store.workspace).orderBy("id"),
  );
  return rows.map((row) => ({ ...row, label: decodeLabel(row.label) }));
}

/** Changes the size of a scope, and makes the scope if there is none yet. */
export function resizeScope(
  tx: Transaction,
  conversation: string,
  label: Label,
  change: number,
): { id: number; isNew: boolean } {
  const row = { workspace: tx.workspace, conversation, label: encodeLabel(label) };
  // One UPDATE with RETURNING would make FTS write out its buffer for each document, which slows imports.
  const scope = tx.get(selectScope(row.workspace, conversation, row.label));
  if (scope) tx.run(setSize(scope.id, scope.size + change));
  const id = scope?.id ?? tx.run(db.insertInto("search_scopes").values({ ...row, size: 1 })).id;
  return { id, isNew: !scope };
}

export function searchItem(store: Queryable, id: number): Sealed<SearchItem> | undefined {
  const row = store.get(selectItem(id));
  return row?.workspace === store.workspace ? sealItem(row, hasEditedSource(store, row.ref)) : undefined;
}

export function addSearchItem(tx: Transaction, { ref, label, text, author, atMs }: SearchItem): number {
  const row = { workspace: tx.workspace, ref, text, author, label: encodeLabel(label), at_ms: atMs };
  return tx.run(db.insertInto("search_items").values(row)).id;
}

/** Returns what it deleted, which the index needs in order to forget it. */
export function takeSearchItem(tx: Transaction, ref: string): Sealed<SearchItem, { id: number }> | undefined {
  const query = db.deleteFrom("search_items").where("workspace", "=", tx.workspace).where("ref", "=", ref);
  const row = tx.get(query.returningAll());
  return row && sealItem(row);
}

function sealItem(
  row: Selectable<SearchTables["search_items"]>,
  isInDoubt = false,
): Sealed<SearchItem, { id: number }> {
  const { id, ref, text, author } = row;
  const label = decodeLabel(row.label);
  return seal(label, { ref, label, text, author, atMs: row.at_ms, isInDoubt }, { id });
}
