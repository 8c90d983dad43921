import type { Place } from "../chat/types.ts";
import type { Store } from "./store.ts";

/** The threads that Hilo takes part in, where a follow-up needs no mention. */
export class Threads {
  readonly #store: Store;
  readonly #workspace: string;

  constructor(store: Store, workspace: string) {
    this.#store = store;
    this.#workspace = workspace;
  }

  has({ conversation, thread }: Place): boolean {
    const sql = "SELECT 1 FROM threads WHERE workspace = ? AND conversation = ? AND thread = ?";
    return this.#store.statement(sql).get(this.#workspace, conversation, thread) !== undefined;
  }

  /** Belongs in a commit. */
  touch({ conversation, thread }: Place, atMs: number): void {
    const sql = "REPLACE INTO threads (workspace, conversation, thread, active_ms) VALUES (?, ?, ?, ?)";
    this.#store.statement(sql).run(this.#workspace, conversation, thread, atMs);
  }

  /** The most recently active first. */
  activeSince(sinceMs: number, limit: number): Place[] {
    return this.#store.all(
      this.#store.db
        .selectFrom("threads")
        .select(["conversation", "thread"])
        .where("workspace", "=", this.#workspace)
        .where("active_ms", ">=", sinceMs)
        .orderBy("active_ms", "desc")
        .limit(limit),
    );
  }
}
