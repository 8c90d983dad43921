import { unseal } from "../../ifc/sealed.ts";
import type { Entry, Envelope } from "../../store/entry.ts";
import type { LogChanges } from "../../store/log.ts";
import type { Queryable, Transaction } from "../../store/store.ts";
import { dayAt, keyOf, MEMORY_DAY } from "./keys.ts";
import { addSearchItem, type SearchItem, takeSearchItem } from "./rows.ts";
import { NO_CONVERSATION, Scopes } from "./scopes.ts";
import { type Document, TermIndex } from "./terms.ts";

/** Keeps the index in step with a workspace's log, in the same transactions, from the moment it is made. */
export class Indexer {
  readonly store: Queryable;
  readonly scopes: Scopes;
  readonly terms: TermIndex;

  constructor(store: Queryable, changes: LogChanges) {
    this.store = store;
    this.scopes = new Scopes(store);
    this.terms = new TermIndex(store);
    changes.listen((tx, { before, after }) => {
      if (before && isSearchable(before)) this.terms.remove(tx, this.#countEntry(tx, unseal(before), -1));
      if (after && isSearchable(after)) this.terms.add(tx, this.#countEntry(tx, unseal(after), 1));
    });
  }

  /** Adds an item, or replaces the one with its ref. */
  putItem(tx: Transaction, item: SearchItem): void {
    this.removeItem(tx, item.ref);
    this.terms.add(tx, this.#countItem(tx, addSearchItem(tx, item), item, 1));
  }

  removeItem(tx: Transaction, ref: string): void {
    const item = takeSearchItem(tx, ref);
    if (item) this.terms.remove(tx, this.#countItem(tx, item.id, unseal(item), -1));
  }

  #countEntry(tx: Transaction, entry: Entry, change: 1 | -1): Document {
    const fileNames = (entry.attachments ?? []).map((file) => file.name);
    return {
      key: keyOf(dayAt(entry.atMs), entry.id),
      scope: this.scopes.count(tx, entry.conversation, entry.label, change),
      author: entry.author,
      text: [...fileNames, entry.text].join("\n"),
    };
  }

  #countItem(tx: Transaction, id: number, { label, author, text }: SearchItem, change: 1 | -1): Document {
    const scope = this.scopes.count(tx, NO_CONVERSATION, label, change);
    return { key: keyOf(MEMORY_DAY, id), scope, author, text };
  }
}

/** A reply counts once it has been posted. */
function isSearchable({ kind, message }: Envelope): boolean {
  return kind === "message" || kind === "result" || (kind === "reply" && message !== undefined);
}
