import type { ConversationId } from "../../chat/types.ts";
import { decodeLabel, encodeLabel, type Label } from "../../ifc/label.ts";
import type { Records } from "../../store/records.ts";

/** The documents of one conversation under one label: a reader may have all of them or none. */
export interface Scope {
  readonly id: number;
  readonly conversation: ConversationId;
  readonly label: Label;
  /** About how many documents it has. It guides how the index is read, and never what is found. */
  readonly size: number;
}

/** The `conversation` of memory's scopes. */
export const NO_CONVERSATION: ConversationId = "";

const CHANGES_BETWEEN_READS = 5000;

/** The scopes of one workspace. */
export class Scopes {
  readonly #records: Records;
  #all: readonly Scope[] = [];
  #hasNew = true;
  #changes = 0;

  constructor(records: Records) {
    this.#records = records;
  }

  /** The same list until there is a new scope, or the sizes have drifted. */
  get all(): readonly Scope[] {
    if (!this.#hasNew) return this.#all;
    const { store, id } = this.#records;
    // The plus makes SQLite go by id, past the scopes that are known already.
    const sql =
      "SELECT id, conversation, label, size FROM search_scopes WHERE id > ? AND +workspace = ? ORDER BY id";
    const rows = store
      .statement<Omit<Scope, "label"> & { label: string }>(sql)
      .all(this.#all.at(-1)?.id ?? 0, id);
    this.#all = this.#all.concat(rows.map((row) => ({ ...row, label: decodeLabel(row.label) })));
    this.#hasNew = false;
    return this.#all;
  }

  /** Inside a commit: counts a document in or out, and gives the id of its scope. */
  count(conversation: ConversationId, label: Label, change: 1 | -1): number {
    const { store, id: workspace } = this.#records;
    const identity = [workspace, conversation, encodeLabel(label)];
    if (++this.#changes % CHANGES_BETWEEN_READS === 0) {
      this.#all = [];
      this.#hasNew = true;
    }

    const find = "SELECT id FROM search_scopes WHERE workspace = ? AND conversation = ? AND label = ?";
    const found = store.statement<{ id: number }>(find).get(identity);
    if (found) {
      store.statement("UPDATE search_scopes SET size = size + ? WHERE id = ?").run(change, found.id);
      return found.id;
    }
    this.#hasNew = true;
    const insert = "INSERT INTO search_scopes (workspace, conversation, label, size) VALUES (?, ?, ?, 1)";
    return Number(store.statement(insert).run(identity).lastInsertRowid);
  }
}
