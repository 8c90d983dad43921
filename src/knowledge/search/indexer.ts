import type { ConversationId } from "../../chat/types.ts";
import { filesOfTask } from "../../files/rows.ts";
import { unseal } from "../../ifc/sealed.ts";
import { entryById } from "../../store/entries.ts";
import type { Entry, Envelope, SealedEntry } from "../../store/entry.ts";
import type { LogChanges } from "../../store/log.ts";
import type { Queryable, Transaction } from "../../store/store.ts";
import { DAY_MS, MINUTE_MS } from "../../support/clock.ts";
import { Signal } from "../../support/signal.ts";
import { addPage, addWaitingFile, type Page, takePages } from "./file-rows.ts";
import { dayAt, type Key, keyOf, MEMORY_DAY } from "./keys.ts";
import * as rows from "./rows.ts";
import { type Document, TermIndex } from "./terms.ts";
import { VectorIndex } from "./vectors.ts";

/** The `conversation` of memory's scopes. */
export const NO_CONVERSATION: ConversationId = "";

const CHANGES_BETWEEN_READS = 5000;
/** The files of older messages, as an import or a backfill brings them, are not downloaded. */
const FILES_SINCE_MS = 30 * DAY_MS;
/** Whoever sent a file is likely to be waiting for Hilo to read it, and goes first. */
const FILE_DELAY_MS = MINUTE_MS;
const FILES_PER_RESULT = 20;

/** Keeps the index in step with a workspace's log, in the same transactions, from the moment it is made. */
export class Indexer {
  readonly store: Queryable;
  readonly terms: TermIndex;
  readonly vectors: VectorIndex;
  /** These are emitted after the commit. */
  readonly grew: Signal<[]> = new Signal();
  readonly filesWait: Signal<[]> = new Signal();
  #scopes: readonly rows.Scope[] = [];
  #hasUnreadScopes = true;
  #changes = 0;

  constructor(store: Queryable, changes: LogChanges) {
    this.store = store;
    this.terms = new TermIndex(store);
    this.vectors = new VectorIndex(store);
    changes.listen((tx, { before, after }) => {
      const [old, current] = [searchable(before), searchable(after)];
      if (old) this.#countEntry(tx, old, -1);
      if (current) this.#countEntry(tx, current, 1);
      if (filesMarkOf(old) === filesMarkOf(current)) return;
      if (old) for (const page of takePages(tx, old.id)) this.#countPage(tx, old, page.id, unseal(page), -1);
      if (current) this.#addWaitingFiles(tx, current);
    });
  }

  /** This stays the same array until there is a new scope, or until the sizes are due to be read again. */
  get scopes(): readonly rows.Scope[] {
    if (!this.#hasUnreadScopes) return this.#scopes;
    this.#scopes = this.#scopes.concat(rows.scopesAfter(this.store, this.#scopes.at(-1)?.id ?? 0));
    this.#hasUnreadScopes = false;
    return this.#scopes;
  }

  /** Adds an item, or replaces the one with its ref. */
  putItem(tx: Transaction, item: rows.SearchItem): void {
    this.removeItem(tx, item.ref);
    this.#count(tx, keyOf(MEMORY_DAY, rows.addSearchItem(tx, item)), NO_CONVERSATION, item, 1);
  }

  removeItem(tx: Transaction, ref: string): void {
    const item = rows.takeSearchItem(tx, ref);
    if (item) this.#count(tx, keyOf(MEMORY_DAY, item.id), NO_CONVERSATION, unseal(item), -1);
  }

  addPages(tx: Transaction, entryId: number, pages: readonly Page[]): void {
    const entry = entryById(tx, entryId);
    if (entry) for (const page of pages) this.#countPage(tx, entry, addPage(tx, entryId, page), page, 1);
  }

  /**
   * A Task's files are indexed as they stand at its result. If search followed each change, a Worker could signal
   * to anyone who searches by removing the files that it had made before it read a secret.
   */
  #addWaitingFiles(tx: Transaction, { id, ref, kind, author, atMs, attachments = [] }: Entry): void {
    if (atMs < tx.nowMs - FILES_SINCE_MS) return;
    const refs =
      kind === "result"
        ? filesOfTask(tx, author)
            .slice(-FILES_PER_RESULT)
            .map((file) => unseal(file).ref)
        : attachments.map((_, index) => `${ref}.${index + 1}`);
    const waiting = { entry: id, at_ms: atMs, due_ms: tx.nowMs + FILE_DELAY_MS };
    for (const fileRef of refs) addWaitingFile(tx, { ...waiting, ref: fileRef });
    tx.afterCommit(() => this.filesWait.emit());
  }

  #countEntry(tx: Transaction, entry: Entry, change: 1 | -1): void {
    const fileNames = (entry.attachments ?? []).map((file) => file.name);
    const document = { ...entry, text: [...fileNames, entry.text].join("\n") };
    this.#count(tx, keyOf(dayAt(entry.atMs), entry.id), entry.conversation, document, change);
  }

  #countPage(tx: Transaction, entry: Envelope, id: number, page: Page, change: 1 | -1): void {
    const document = { label: page.label, author: entry.author, text: `${page.name}\n${page.text}` };
    this.#count(tx, keyOf(dayAt(entry.atMs), id), entry.conversation, document, change);
  }

  /** Counts a document into its scope and the index, or out of them. */
  #count(tx: Transaction, key: Key, conversation: string, document: Document, change: 1 | -1): void {
    const isReadDue = ++this.#changes % CHANGES_BETWEEN_READS === 0;
    if (isReadDue) this.#scopes = [];
    const scope = rows.resizeScope(tx, conversation, document.label, change);
    if (isReadDue || scope.isNew) this.#hasUnreadScopes = true;
    this.terms.write(tx, key, scope.id, document, change);
    this.vectors.write(tx, key, scope.id, change);
    if (change === 1) tx.afterCommit(() => this.grew.emit());
  }
}

function searchable(entry: SealedEntry | undefined): Entry | undefined {
  if (!entry || entry.isFetched) return undefined;
  const isPostedReply = entry.kind === "reply" && entry.message !== undefined;
  return entry.kind === "message" || entry.kind === "result" || isPostedReply ? unseal(entry) : undefined;
}

/** While this stays the same, so do the pages of an entry's files. Undefined if it can have none. */
function filesMarkOf(entry: Entry | undefined): string | undefined {
  const hasFiles = entry?.kind === "result" || (entry?.kind === "message" && entry.attachments);
  return hasFiles
    ? JSON.stringify([entry.label, entry.attachments?.map(({ locator }) => locator)])
    : undefined;
}
