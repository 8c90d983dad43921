import type { ConversationId, Place } from "../../chat/types.ts";
import { entryById } from "../../store/entries.ts";
import type { Envelope, SealedEntry } from "../../store/entry.ts";
import { db } from "../../store/query.ts";
import type { Queryable, Transaction } from "../../store/store.ts";

const MAX_BATCH_SIZE = 30;

/** The messages of one channel that a Triage Worker reads together. */
export interface Batch {
  /** The same after a restart, so that a run that had begun to act goes on and does not act twice. */
  readonly run: string;
  /** The thread of its latest message. */
  readonly place: Place;
  /** Without those that have been deleted. */
  readonly entries: readonly SealedEntry[];
}

export function queueForTriage(tx: Transaction, { id: entry, conversation, thread }: Envelope): void {
  const row = { entry, workspace: tx.workspace, conversation, thread, is_taken: 0 } as const;
  tx.run(db.insertInto("triage_queue").orIgnore().values(row));
}

export function queuedConversations(store: Queryable): ConversationId[] {
  const query = db.selectFrom("triage_queue").select("conversation").distinct();
  return store.all(query.where("workspace", "=", store.workspace)).map((row) => row.conversation);
}

/** The batch that was cut short, or else the oldest messages. */
export function takeBatch(tx: Transaction, conversation: ConversationId): Batch | undefined {
  const queued = db.selectFrom("triage_queue").selectAll().where("workspace", "=", tx.workspace);
  const oldest = tx.all(
    queued.where("conversation", "=", conversation).orderBy("entry").limit(MAX_BATCH_SIZE),
  );
  const rows = oldest[0]?.is_taken ? oldest.filter((row) => row.is_taken) : oldest;
  const latest = rows.at(-1);
  if (!latest) return undefined;

  const ids = rows.map((row) => row.entry);
  tx.run(db.updateTable("triage_queue").set({ is_taken: 1 }).where("entry", "in", ids));
  return {
    run: `${tx.workspace}:triage-${latest.entry}`,
    place: { conversation, thread: latest.thread },
    entries: ids.flatMap((id) => entryById(tx, id) ?? []),
  };
}

export function removeBatch(tx: Transaction, { place }: Batch): void {
  const query = db.deleteFrom("triage_queue").where("workspace", "=", tx.workspace);
  tx.run(query.where("conversation", "=", place.conversation).where("is_taken", "=", 1));
}
