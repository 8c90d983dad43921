import { createHash } from "node:crypto";
import type { PersonId } from "../../ifc/readers.ts";
import { raw } from "../../store/query.ts";
import type { Queryable, Transaction } from "../../store/store.ts";
import type { Moments } from "../chat/period.ts";
import {
  dayAt,
  FIRST_PAGE_ID,
  fits,
  ID_RANGE,
  idOf,
  type Key,
  keyOf,
  MEMORY_DAY,
  rowIdOf,
  SCOPE_BITS,
} from "./keys.ts";
import type { SearchItem } from "./rows.ts";
import type { ScopeSet } from "./scope-sets.ts";
import { formsOf, termsOf } from "../../support/words.ts";

export type Document = Pick<SearchItem, "label" | "author" | "text">;

/** The part of the index that a search reads. */
export interface Bounds {
  readonly within: ScopeSet;
  readonly authors: readonly PersonId[] | undefined;
  /** Memory belongs to no day, so any period leaves it out. */
  readonly period: Moments | undefined;
  /** Whether pages of files count. */
  readonly hasFiles?: boolean;
}

const SCOPE = `(rowid & ${2 ** SCOPE_BITS - 1})`;
const ID = `(search_terms.rowid >> ${SCOPE_BITS}) % ${ID_RANGE}`;
const IS_IN_MASK = `substr(+?, ${SCOPE} + 1, 1) = x'01'`;

/**
 * The mask is tested before the limit, so a hidden document never takes the place of a readable one. A row id tells
 * only the day in UTC, so on a period's first and last day the entry's own time is looked up. For `+?`, see query.ts.
 */
const LATEST_KEYS = `
  SELECT json_group_array(key) AS keys FROM (
    SELECT rowid >> ${SCOPE_BITS} AS key FROM search_terms
    WHERE search_terms MATCH +? AND rowid >= +? AND rowid <= +? AND ${IS_IN_MASK} AND ${ID} < +?
      AND (rowid BETWEEN +? AND +? OR EXISTS (
        SELECT 1 FROM entries
        WHERE id = ifnull((SELECT entry FROM search_pages WHERE id = ${ID}), ${ID}) AND at_ms >= +? AND at_ms < +?
      ))
    ORDER BY rowid DESC LIMIT +?
  )`;

const BEFORE = `
  SELECT rowid >> ${SCOPE_BITS} AS key, ${SCOPE} AS scope FROM search_terms
  WHERE search_terms MATCH +? AND rowid <= +? AND ${IS_IN_MASK} ORDER BY rowid DESC LIMIT +?`;

const ADD = "INSERT INTO search_terms (rowid, terms) VALUES (?, ?)";
const REMOVE = "INSERT INTO search_terms (search_terms, rowid, terms) VALUES ('delete', ?, ?)";

/** Every document has this term. */
export const ANY_TERM = "_";

/** Each commit adds a segment to the index, and each lookup visits them all, so they are merged early. */
const COMMITS_BETWEEN_MERGES = 2;
const MERGE_PAGES = 8;

/** Which documents have which terms, in one workspace. */
export class TermIndex {
  readonly #store: Queryable;
  /** Starts each term, so that a search need not skip other workspaces' documents. Scopes enforce the split. */
  readonly #prefix: string;
  #commits = 0;
  #isCounted = false;

  constructor(store: Queryable) {
    this.#store = store;
    this.#prefix = createHash("sha256").update(store.workspace).digest("hex").slice(0, 3);
  }

  /** Adds a document, or with -1 removes it. To be removed, it must be just as it was added. */
  write(tx: Transaction, key: Key, scope: number, document: Document, change: 1 | -1): void {
    if (change === 1) this.#mergeWhenDue(tx);
    if (!fits(idOf(key), scope)) return;
    let terms = `${scopeMark(scope)} ${authorMark(document.author)} ${this.#prefix}${ANY_TERM}`;
    for (const term of termsOf(document.text)) terms += ` ${this.#prefix}${term}`;
    tx.run(raw(change === 1 ? ADD : REMOVE, rowIdOf(key, scope), terms));
  }

  /** Merges the whole index, which makes lookups quickest. It is too slow to do while people wait. */
  compact(tx: Transaction): void {
    tx.run(raw("INSERT INTO search_terms (search_terms) VALUES ('optimize')"));
  }

  /** The latest documents that have all the words, latest first. */
  latest(words: readonly string[], { within, authors, period, hasFiles }: Bounds, limit: number): Key[] {
    if (within.scopes.length === 0 || authors?.length === 0) return [];
    const conditions = words.map((word) => anyOf(formsOf(word).map((form) => `"${this.#prefix}${form}"`)));
    if (authors) conditions.push(anyOf(authors.map(authorMark)));
    if (within.isNarrow) conditions.push(anyOf(within.scopes.map((scope) => scopeMark(scope.id))));
    const { sinceMs = 0, untilMs = Infinity } = period ?? {};
    const [firstDay, lastDay] = [dayAt(sinceMs), period ? dayAt(untilMs - 1) : MEMORY_DAY];
    const days = rowIdsOf(firstDay, lastDay);
    const wholeDays = period ? rowIdsOf(firstDay + 1, lastDay - 1) : days;
    const parameters = [
      conditions.join(" AND "),
      ...days,
      within.mask,
      hasFiles ? ID_RANGE : FIRST_PAGE_ID,
      ...wholeDays,
      sinceMs,
      untilMs,
      limit,
    ];
    const query = raw<{ keys: string }>(LATEST_KEYS, ...parameters);
    return JSON.parse(this.#store.get(query)?.keys ?? "[]");
  }

  /** For walking through every document, the latest first. */
  before(key: Key, { mask }: ScopeSet, limit: number): { key: Key; scope: number }[] {
    return this.#store.all(raw(BEFORE, `"${this.#prefix}${ANY_TERM}"`, rowIdOf(key, 0) - 1n, mask, limit));
  }

  #mergeWhenDue(tx: Transaction): void {
    if (this.#isCounted) return;
    this.#isCounted = true;
    // A commit is synchronous, so this runs once it has ended, whether it was kept or undone.
    queueMicrotask(() => (this.#isCounted = false));
    if (++this.#commits % COMMITS_BETWEEN_MERGES !== 0) return;
    tx.run(raw(`INSERT INTO search_terms (search_terms, rank) VALUES ('merge', ${MERGE_PAGES})`));
  }
}

/** The first and the last row id that a document of these days can have. */
function rowIdsOf(firstDay: number, lastDay: number): bigint[] {
  return [rowIdOf(keyOf(firstDay, 0), 0), rowIdOf(keyOf(lastDay + 1, 0), 0) - 1n];
}

/** No word has an underscore, so no text can pass for a mark. */
function scopeMark(scope: number): string {
  return `_s${scope}`;
}

function authorMark(author: PersonId): string {
  return `_a${Buffer.from(author).toString("hex")}`;
}

function anyOf(terms: readonly string[]): string {
  return `(${terms.join(" OR ")})`;
}
