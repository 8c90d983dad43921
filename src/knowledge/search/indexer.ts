import { decodeLabel, encodeLabel, type Label, union } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Entry } from "../../store/entry.ts";
import type { Records } from "../../store/records.ts";
import { dayAt, keyOf, MEMORY_DAY } from "./keys.ts";
import { NO_CONVERSATION, Scopes } from "./scopes.ts";
import { type Document, TermIndex } from "./terms.ts";

/** Something from memory. */
export interface SearchItem {
  readonly ref: string;
  readonly label: Label;
  readonly text: string;
  readonly author: PersonId;
  readonly atMs: number;
}

/** Keeps the index in step with a workspace's log, in the same transactions, from the moment it is made. */
export class Indexer {
  readonly scopes: Scopes;
  readonly terms: TermIndex;
  readonly #records: Records;

  constructor(records: Records) {
    this.#records = records;
    this.scopes = new Scopes(records);
    this.terms = new TermIndex(records);
    records.log.onChange(({ before, after }) => {
      if (before && isSearchable(before)) this.terms.remove(this.#countEntry(before, -1));
      if (after && isSearchable(after)) this.terms.add(this.#countEntry(after, 1));
    });
  }

  /** Inside a commit: adds an item, or replaces the one with its ref. */
  putItem(item: SearchItem): void {
    const { store, id: workspace } = this.#records;
    const { ref, text, author } = item;
    this.removeItem(ref);
    const row = { workspace, ref, text, author, label: encodeLabel(item.label), at_ms: item.atMs };
    const { id } = store.run(store.db.insertInto("search_items").values(row));
    this.terms.add(this.#countItem(id, item, 1));
  }

  /** Belongs in a commit. */
  removeItem(ref: string): void {
    const { store, id: workspace } = this.#records;
    const ofWorkspace = store.db.selectFrom("search_items").where("workspace", "=", workspace);
    const id = store.get(ofWorkspace.select("id").where("ref", "=", ref))?.id;
    const item = id === undefined ? undefined : this.item(id);
    if (id === undefined || !item) return;
    this.terms.remove(this.#countItem(id, item, -1));
    store.run(store.db.deleteFrom("search_items").where("id", "=", id));
  }

  item(id: number): SearchItem | undefined {
    const { store, id: workspace } = this.#records;
    const sql =
      "SELECT ref, label, text, author, at_ms AS atMs FROM search_items WHERE id = ? AND workspace = ?";
    const row = store.statement<Omit<SearchItem, "label"> & { label: string }>(sql).get(id, workspace);
    return row && { ...row, label: decodeLabel(row.label) };
  }

  #countEntry(entry: Entry, change: 1 | -1): Document {
    const fileNames = (entry.attachments ?? []).map((file) => file.name);
    return {
      key: keyOf(dayAt(entry.atMs), entry.id),
      scope: this.scopes.count(entry.conversation, labelAsHit(entry), change),
      author: entry.author,
      text: [...fileNames, entry.text].join("\n"),
    };
  }

  #countItem(id: number, { label, author, text }: SearchItem, change: 1 | -1): Document {
    return {
      key: keyOf(MEMORY_DAY, id),
      scope: this.scopes.count(NO_CONVERSATION, label, change),
      author,
      text,
    };
  }
}

/** A hit tells where it was written, so its reader must also be one of that conversation's. */
export function labelAsHit(entry: Entry): Label {
  return union(entry.label, [entry.conversation]);
}

/** A reply counts once it has been posted. */
function isSearchable({ kind, message }: Entry): boolean {
  return kind === "message" || kind === "result" || (kind === "reply" && message !== undefined);
}
