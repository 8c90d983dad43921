import type { ConversationId, Place } from "../../chat/types.ts";
import type { Entry } from "../../store/entry.ts";
import type { Records } from "../../store/records.ts";

const MAX_BATCH_SIZE = 30;

export interface Batch {
  /** The same after a restart, so that a run that had begun to act goes on and does not act twice. */
  readonly run: string;
  /** The thread of its latest message. */
  readonly place: Place;
  /** Without those that have been deleted. */
  readonly entries: readonly Entry[];
}

/** The messages that wait for triage. Writes belong in a commit. */
export class Batches {
  readonly #records: Records;

  constructor(records: Records) {
    this.#records = records;
  }

  add({ id: entry, conversation, thread }: Entry): void {
    const { store, id } = this.#records;
    const sql = `INSERT OR IGNORE INTO triage_queue (entry, workspace, conversation, thread, is_taken)
                 VALUES (?, ?, ?, ?, 0)`;
    store.statement(sql).run(entry, id, conversation, thread);
  }

  conversations(): ConversationId[] {
    const { store, id } = this.#records;
    const query = store.db.selectFrom("triage_queue").select("conversation").distinct();
    return store.all(query.where("workspace", "=", id)).map((row) => row.conversation);
  }

  /** The batch that was cut short, or else the oldest messages. */
  take(conversation: ConversationId): Batch | undefined {
    const { store, id, log } = this.#records;
    const query = store.db.selectFrom("triage_queue").selectAll().where("workspace", "=", id);
    const oldest = store.all(
      query.where("conversation", "=", conversation).orderBy("entry").limit(MAX_BATCH_SIZE),
    );
    const rows = oldest[0]?.is_taken ? oldest.filter((row) => row.is_taken) : oldest;
    const latest = rows.at(-1);
    if (!latest) return undefined;

    const ids = rows.map((row) => row.entry);
    store.run(store.db.updateTable("triage_queue").set({ is_taken: 1 }).where("entry", "in", ids));
    return {
      run: `${id}:triage-${latest.entry}`,
      place: { conversation, thread: latest.thread },
      entries: ids.flatMap((entry) => log.byId(entry) ?? []),
    };
  }

  finish({ place }: Batch): void {
    const { store, id } = this.#records;
    const query = store.db.deleteFrom("triage_queue").where("workspace", "=", id);
    store.run(query.where("conversation", "=", place.conversation).where("is_taken", "=", 1));
  }
}
