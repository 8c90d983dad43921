import type { Selectable } from "kysely";
import { decodeLabel, encodeLabel, type Label } from "../../ifc/label.ts";
import { type Sealed, seal } from "../../ifc/sealed.ts";
import { compiled, db } from "../../store/query.ts";
import type { SearchTables } from "../../store/schema/search.ts";
import type { Queryable, Transaction } from "../../store/store.ts";

/** A file whose contents are not yet in the index. */
export type WaitingFile = Selectable<SearchTables["search_files"]>;

/** One page of a file, as `read` counts them. */
export interface Page {
  /** The file's. */
  readonly ref: string;
  readonly name: string;
  readonly number: number;
  readonly label: Label;
  readonly text: string;
}

type SealedPage = Sealed<Page, { id: number; entry: number; ref: string }>;

const selectPage = compiled((workspace: string, id: number) =>
  db
    .selectFrom("search_pages")
    .selectAll()
    .where((row) => row.and({ workspace, id })),
);

export function addWaitingFile(tx: Transaction, file: Omit<WaitingFile, "id" | "workspace" | "tries">): void {
  tx.run(db.insertInto("search_files").values({ ...file, workspace: tx.workspace }));
}

/** One that is due, if any is. */
export function firstWaitingFile(store: Queryable): WaitingFile | undefined {
  const waiting = db.selectFrom("search_files").selectAll().where("workspace", "=", store.workspace);
  return store.get(waiting.orderBy("due_ms").orderBy("at_ms", "desc").limit(1));
}

/** Gives all that are due the same time. The latest entry's then go first, so history never holds up today's files. */
export function lineUpDueFiles(tx: Transaction): void {
  const all = db.updateTable("search_files").set({ due_ms: 0 }).where("workspace", "=", tx.workspace);
  tx.run(all.where("due_ms", ">", 0).where("due_ms", "<=", tx.nowMs));
}

export function countTry(tx: Transaction, { id, tries }: WaitingFile, dueMs: number): void {
  const changes = { tries: tries + 1, due_ms: dueMs };
  tx.run(db.updateTable("search_files").set(changes).where("id", "=", id));
}

/** False if it no longer waits, because its entry has changed or gone. */
export function takeWaitingFile(tx: Transaction, { id }: WaitingFile): boolean {
  return tx.run(db.deleteFrom("search_files").where("id", "=", id)).changes === 1;
}

export function pageById(store: Queryable, id: number): SealedPage | undefined {
  const row = store.get(selectPage(store.workspace, id));
  return row && sealPage(row);
}

export function addPage(tx: Transaction, entry: number, page: Page): number {
  const row = { ...page, workspace: tx.workspace, entry, label: encodeLabel(page.label) };
  return tx.run(db.insertInto("search_pages").values(row)).id;
}

/** Forgets an entry's files. Returns the pages that it deleted, which the index needs in order to forget them. */
export function takePages(tx: Transaction, entry: number): SealedPage[] {
  tx.run(db.deleteFrom("search_files").where("entry", "=", entry));
  return tx.all(db.deleteFrom("search_pages").where("entry", "=", entry).returningAll()).map(sealPage);
}

function sealPage(row: Selectable<SearchTables["search_pages"]>): SealedPage {
  const { id, entry, ref, name, number, text } = row;
  const label = decodeLabel(row.label);
  return seal(label, { ref, name, number, label, text }, { id, entry, ref });
}
