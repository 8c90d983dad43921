import { type Selectable, type SqlBool, sql } from "kysely";
import { decodeLabel, encodeLabel, type Label } from "../../ifc/label.ts";
import { type Sealed, seal } from "../../ifc/sealed.ts";
import { addCitations, forgetCitations } from "../../store/citations.ts";
import { entryByRef } from "../../store/entries.ts";
import { db } from "../../store/query.ts";
import type { ItemKind, ItemTables } from "../../store/schema/items.ts";
import type { Queryable, Transaction } from "../../store/store.ts";
import { randomToken } from "../../support/random.ts";
import type { Author, Item, ItemEnvelope, ItemSource, Revision, SealedItem } from "./item.ts";

type RevisionRow = Selectable<ItemTables["item_revisions"]>;
type ItemRow = Selectable<ItemTables["items"]> & RevisionRow & { is_in_doubt: SqlBool };

export type SealedRevision<C> = Sealed<Omit<Revision<C>, "sources">, { sources: Sealed<ItemSource>[] }>;

const withContent = ({ workspace }: Queryable) =>
  db
    .selectFrom("items")
    .innerJoin("item_revisions", (join) =>
      join.onRef("item_revisions.ref", "=", "items.ref").onRef("number", "=", "revision"),
    )
    .selectAll()
    .select((row) => {
      const cited = row.selectFrom("citations").select("holder").whereRef("holder", "=", "items.ref");
      return row.exists(cited.where("is_edited", "=", 1)).as("is_in_doubt");
    })
    .where("workspace", "=", workspace);
const current = (store: Queryable, kind: ItemKind) =>
  withContent(store).where("kind", "=", kind).where("is_removed", "=", 0);
const ROW_ID = db.dynamic.ref("items.rowid");

/** Finds a removed one too. */
export function itemByRef<C>(store: Queryable, kind: ItemKind, ref: string): SealedItem<C> | undefined {
  const row = store.get(withContent(store).where("items.ref", "=", ref).where("kind", "=", kind));
  return row && sealItem<C>(row);
}

/** Oldest first. */
export function itemsNamed<C>(store: Queryable, kind: ItemKind, name: string): SealedItem<C>[] {
  return store.all(current(store, kind).where("name", "=", name).orderBy(ROW_ID)).map(sealItem<C>);
}

/** Oldest first. Only what `pick` takes from each item is kept, since a whole skill can be large. */
export function itemsInHome<C, Part>(
  store: Queryable,
  kind: ItemKind,
  home: string,
  pick: (item: Item<C>) => Part,
): Sealed<Part, ItemEnvelope>[] {
  const rows = store.all(current(store, kind).where("home", "=", home).orderBy(ROW_ID));
  return rows.map((row) => sealPart(row, pick));
}

/** Narrows a list before its rows are read. */
export interface Narrowing {
  readonly limit?: number | undefined;
  /** Runs of ASCII letters and digits. SQLite folds no other case, so content that is not all ASCII passes too. */
  readonly mayHold?: readonly string[];
}

/** Latest change first. SQLite takes a limit of -1 for none. */
export function itemsUnder<C>(
  store: Queryable,
  kind: ItemKind,
  labels: Label[],
  { limit = -1, mayHold = [] }: Narrowing = {},
): SealedItem<C>[] {
  const json = JSON.stringify(labels.map(encodeLabel));
  const query = current(store, kind)
    .where("label", "in", sql<string>`(SELECT value FROM json_each(${json}))`)
    .where((row) =>
      row.or([
        row.and(mayHold.map((run) => row("content", "like", `%${run}%`))),
        sql<boolean>`length(content) < octet_length(content)`,
      ]),
    )
    .orderBy("changed_ms", "desc")
    .orderBy(ROW_ID, "desc");
  return store.all(query.limit(limit)).map(sealItem<C>);
}

/** The latest to be removed first. */
export function removedItems<C>(store: Queryable, kind: ItemKind): SealedItem<C>[] {
  const removed = withContent(store).where("kind", "=", kind).where("is_removed", "=", 1);
  return store.all(removed.orderBy("changed_ms", "desc")).map(sealItem<C>);
}

/** How many current items there are of each home and label. */
export function census(
  store: Queryable,
  kind: ItemKind,
  home?: string,
): { home: string; label: Label; count: number }[] {
  const query = db
    .selectFrom("items")
    .select((row) => ["home", "label", row.fn.countAll<number>().as("count")])
    .where((row) => row.and({ workspace: store.workspace, kind, is_removed: 0, home }))
    .groupBy(["home", "label"]);
  return store.all(query).map((row) => ({ ...row, label: decodeLabel(row.label) }));
}

/** Newest first, without deleted sources. Revisions after `item` are left out: its label may not cover them. */
export function revisionsOf<C>(store: Queryable, item: ItemEnvelope, limit: number): SealedRevision<C>[] {
  const query = db.selectFrom("item_revisions").selectAll().where("ref", "=", item.ref);
  const rows = store.all(query.where("number", "<=", item.revision).orderBy("number", "desc").limit(limit));
  return rows.map((row) => {
    const sources = (JSON.parse(row.sources) as ItemSource[])
      .filter(({ ref }) => !isDeleted(store, ref))
      .map((source) => seal(source.label, source));
    const revision = { ...stampOf(row), number: row.number, content: JSON.parse(row.content) };
    return seal(item.label, revision, { sources });
  });
}

/** Retention removes entries too, but their messages are still in the chat, and it leaves their citations. */
export function isDeleted(store: Queryable, source: string): boolean {
  const ref = /^e\w{7}(?=$|\.\d+$)/.exec(source)?.[0];
  if (ref === undefined || entryByRef(store, ref)) return false;
  return !store.get(db.selectFrom("citations").select("ref").where("ref", "=", ref));
}

export function hasContent(store: Queryable, { ref, revision }: ItemEnvelope, content: unknown): boolean {
  const same = { ref, number: revision, content: JSON.stringify(content) };
  const query = db.selectFrom("item_revisions").select("ref");
  return store.get(query.where((row) => row.and(same))) !== undefined;
}

export function newItemRef(tx: Transaction): string {
  for (;;) {
    const ref = `k${randomToken(tx.random, 7)}`;
    if (!tx.get(db.selectFrom("items").select("ref").where("ref", "=", ref))) return ref;
  }
}

/** Stores an item as it now is, with the revision that made it so. */
export function saveItem(
  tx: Transaction,
  kind: ItemKind,
  item: Item<unknown>,
  sources: readonly ItemSource[],
): void {
  const { ref, home, name, creator, revision } = item;
  const state = {
    label: encodeLabel(item.label),
    name,
    revision,
    changed_ms: tx.nowMs,
    is_removed: 0,
  } as const;
  const row = { ref, workspace: tx.workspace, kind, home, creator, ...state };
  const insert = db.insertInto("items").values(row);
  tx.run(insert.onConflict((conflict) => conflict.column("ref").doUpdateSet(state)));
  addRevision(tx, { ref, number: revision, content: JSON.stringify(item.content) }, item.author, sources);
}

/** Ends an item's history with who removed it. Returns false if there is no such current item. */
export function markRemoved(tx: Transaction, ref: string, author: Author): boolean {
  const row = tx.get(withContent(tx).where("items.ref", "=", ref).where("is_removed", "=", 0));
  if (!row) return false;
  const revision = row.revision + 1;
  const state = { revision, is_removed: 1, changed_ms: tx.nowMs } as const;
  tx.run(db.updateTable("items").set(state).where("ref", "=", ref));
  addRevision(tx, { ref, number: revision, content: row.content }, author, []);
  return true;
}

export function eraseItem(tx: Transaction, ref: string): void {
  forgetCitations(tx, ref);
  tx.run(db.deleteFrom("item_revisions").where("ref", "=", ref));
  tx.run(db.deleteFrom("items").where("ref", "=", ref));
}

function addRevision(
  tx: Transaction,
  row: Pick<RevisionRow, "ref" | "number" | "content">,
  { person, run }: Author,
  sources: readonly ItemSource[],
): void {
  const stamp = { author: person, run: run ?? null, at_ms: tx.nowMs };
  tx.run(db.insertInto("item_revisions").values({ ...row, ...stamp, sources: JSON.stringify(sources) }));
  // An item that cited itself could never lose its last source.
  const cited = sources.map(({ ref }) => ref).filter((ref) => ref !== row.ref);
  forgetCitations(tx, row.ref);
  addCitations(tx, row.ref, cited);
}

function stampOf(row: RevisionRow): Pick<ItemEnvelope, "author" | "atMs"> {
  return { author: { person: row.author, run: row.run ?? undefined }, atMs: row.at_ms };
}

function sealPart<C, Part>(row: ItemRow, pick: (item: Item<C>) => Part): Sealed<Part, ItemEnvelope> {
  const { ref, home, creator, revision } = row;
  const label = decodeLabel(row.label);
  const state = { isRemoved: row.is_removed === 1, isInDoubt: Boolean(row.is_in_doubt) };
  const envelope = { ref, home, creator, revision, label, ...state, ...stampOf(row) };
  return seal(label, pick({ ...envelope, name: row.name, content: JSON.parse(row.content) }), envelope);
}

function sealItem<C>(row: ItemRow): SealedItem<C> {
  return sealPart(row, (item: Item<C>) => item);
}
