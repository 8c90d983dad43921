import { createHash } from "node:crypto";
import type { PersonId } from "../../ifc/readers.ts";
import type { Records } from "../../store/records.ts";
import type { Store } from "../../store/store.ts";
import { fits, idOf, type Key, keyOf, rowIdOf, SCOPE_BITS } from "./keys.ts";
import type { Reach } from "./reach.ts";
import { termsOf } from "./words.ts";

export interface Document {
  readonly key: Key;
  readonly scope: number;
  readonly author: PersonId;
  readonly text: string;
}

/** The part of the index that a search reads. */
export interface Bounds {
  readonly reach: Reach;
  readonly authors: readonly PersonId[] | undefined;
  readonly firstDay: number;
  readonly lastDay: number;
}

/** The mask is tested before the limit, so what is out of reach takes nobody's place. */
const LATEST_KEYS = `
  SELECT json_group_array(key) AS keys FROM (
    SELECT rowid >> ${SCOPE_BITS} AS key FROM search_terms
    WHERE search_terms MATCH ? AND rowid >= ? AND rowid <= ?
      AND substr(?, (rowid & ${2 ** SCOPE_BITS - 1}) + 1, 1) = x'01'
    ORDER BY rowid DESC LIMIT ? + 0
  )`;

/** Every document has this term. */
export const ANY_TERM = "_";

/** Each commit adds a segment to the index, and each lookup visits them all, so they are merged early. */
const COMMITS_BETWEEN_MERGES = 2;
const MERGE_PAGES = 8;

/** Which documents have which terms, in one workspace. Writes belong in a commit. */
export class TermIndex {
  readonly #store: Store;
  /** Starts each term, so that no search wades through another workspace's lists. Scopes keep them apart. */
  readonly #prefix: string;
  #commits = 0;
  #isCounted = false;

  constructor({ store, id }: Records) {
    this.#store = store;
    this.#prefix = createHash("sha256").update(id).digest("hex").slice(0, 3);
  }

  add(document: Document): void {
    this.#mergeWhenDue();
    this.#write("INSERT INTO search_terms (rowid, terms) VALUES (?, ?)", document);
  }

  /** The document must be just as it was added. */
  remove(document: Document): void {
    this.#write("INSERT INTO search_terms (search_terms, rowid, terms) VALUES ('delete', ?, ?)", document);
  }

  /** Merges the whole index, which makes lookups quickest. It is too slow to do while people wait. */
  compact(): void {
    this.#store.statement("INSERT INTO search_terms (search_terms) VALUES ('optimize')").run();
  }

  /** The latest documents that have all the terms, latest first. */
  latest(terms: readonly string[], { reach, authors, firstDay, lastDay }: Bounds, limit: number): Key[] {
    if (reach.scopes.length === 0 || authors?.length === 0) return [];
    const conditions = terms.map((term) => `"${this.#prefix}${term}"`);
    if (authors) conditions.push(anyOf(authors.map(authorMark)));
    if (reach.isNarrow) conditions.push(anyOf(reach.scopes.map((scope) => scopeMark(scope.id))));
    const rowIds = [rowIdOf(keyOf(firstDay, 0), 0), rowIdOf(keyOf(lastDay + 1, 0), 0) - 1n];
    const statement = this.#store.statement<{ keys: string }>(LATEST_KEYS);
    return JSON.parse(statement.get(conditions.join(" AND "), rowIds, reach.mask, limit)?.keys ?? "[]");
  }

  #write(sql: string, { key, scope, author, text }: Document): void {
    if (!fits(idOf(key), scope)) return;
    let terms = `${scopeMark(scope)} ${authorMark(author)} ${this.#prefix}${ANY_TERM}`;
    for (const term of termsOf(text)) terms += ` ${this.#prefix}${term}`;
    this.#store.statement(sql).run(rowIdOf(key, scope), terms);
  }

  #mergeWhenDue(): void {
    if (this.#isCounted) return;
    this.#isCounted = true;
    // A commit is synchronous, so this runs once it has ended, whether it was kept or undone.
    queueMicrotask(() => (this.#isCounted = false));
    if (++this.#commits % COMMITS_BETWEEN_MERGES !== 0) return;
    this.#store
      .statement(`INSERT INTO search_terms (search_terms, rank) VALUES ('merge', ${MERGE_PAGES})`)
      .run();
  }
}

/** No word has an underscore, so no text can pass for a mark. */
function scopeMark(scope: number): string {
  return `_s${scope}`;
}

function authorMark(author: PersonId): string {
  return `_a${Buffer.from(author).toString("hex")}`;
}

function anyOf(marks: readonly string[]): string {
  return `(${marks.join(" OR ")})`;
}
