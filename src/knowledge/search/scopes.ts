import type { ConversationId } from "../../chat/types.ts";
import type { Label } from "../../ifc/label.ts";
import type { Queryable, Transaction } from "../../store/store.ts";
import { addScope, resizeScope, type Scope, scopesAfter } from "./rows.ts";

/** The `conversation` of memory's scopes. */
export const NO_CONVERSATION: ConversationId = "";

const CHANGES_BETWEEN_READS = 5000;

/** The scopes of one workspace. */
export class Scopes {
  readonly #store: Queryable;
  #all: readonly Scope[] = [];
  #hasNew = true;
  #changes = 0;

  constructor(store: Queryable) {
    this.#store = store;
  }

  /** This stays the same array until there is a new scope, or until the sizes are due to be read again. */
  get all(): readonly Scope[] {
    if (!this.#hasNew) return this.#all;
    this.#all = this.#all.concat(scopesAfter(this.#store, this.#all.at(-1)?.id ?? 0));
    this.#hasNew = false;
    return this.#all;
  }

  /** Counts a document in or out, and returns the id of its scope. */
  count(tx: Transaction, conversation: ConversationId, label: Label, change: 1 | -1): number {
    if (++this.#changes % CHANGES_BETWEEN_READS === 0) {
      this.#all = [];
      this.#hasNew = true;
    }
    const id = resizeScope(tx, conversation, label, change);
    if (id === undefined) this.#hasNew = true;
    return id ?? addScope(tx, conversation, label);
  }
}
