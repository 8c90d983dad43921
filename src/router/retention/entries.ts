import type { Entry } from "../../store/entry.ts";
import type { Records } from "../../store/records.ts";
import { DAY_MS } from "../../support/clock.ts";
import type { Batches } from "./batches.ts";
import { IS_OPEN_TASKS_INPUT } from "./work.ts";

/** For each stream: since when its summary has held something from a purged entry. */
const OUTLIVING_SINCE = "retention:summary:";
const REWRITE_SUMMARY_AFTER_MS = 30 * DAY_MS;

/** A thread that awaits a turn is left for a later pass: the turn would take a deletion for news. */
const IS_DUE = `kind != 'deleted' AND at_ms < :beforeMs
  AND NOT EXISTS (SELECT 1 FROM mailbox WHERE mailbox.workspace = :workspace
                  AND mailbox.conversation = entries.conversation AND mailbox.thread = entries.thread)
  AND NOT EXISTS (SELECT 1 FROM triage_queue WHERE entry = entries.id)
  AND NOT EXISTS (SELECT 1 FROM outbox WHERE entry = entries.id)
  AND NOT EXISTS (SELECT 1 FROM files WHERE entry = entries.id AND ${IS_OPEN_TASKS_INPUT})`;

/** Goes through the log, so that the index and the attachments follow. */
export function purgeEntries(records: Records, batches: Batches, beforeMs: number): Promise<number> {
  return batches.forEach({ table: "entries", where: IS_DUE, beforeMs }, (id) => {
    const entry = records.log.byId(id);
    if (!entry) return;
    spareSummary(records, entry);
    records.log.remove(entry);
  });
}

/** A typed command's row is its message's tombstone. */
export async function purgeTombstones(batches: Batches, beforeMs: number): Promise<void> {
  await batches.delete({ table: "entries", where: "kind = 'deleted' AND at_ms < :beforeMs", beforeMs });
  await batches.deleteByKey(
    { table: "commands", where: "text IS NULL AND at_ms < :beforeMs", beforeMs },
    "workspace, conversation, message",
  );
}

/**
 * Removing an entry of a stream discards the summaries that cover it, and the next turn pays to write them
 * again. As something is due every day, the entry first leaves its stream, except once in a long while.
 */
function spareSummary(records: Records, { id: entry, stream, position }: Entry): void {
  if (stream === undefined || position === undefined) return;
  const { store, settings, clock, id } = records;
  const summaries = store.db.deleteFrom("summaries").where("workspace", "=", id).where("stream", "=", stream);
  // These cover nothing newer. They must also go because an emptied stream numbers its entries from 1 again.
  store.run(summaries.where("through", "<=", position));

  const key = OUTLIVING_SINCE + stream;
  const sinceMs = Number(settings.get(key) ?? clock.now());
  const hasSummary = store
    .statement("SELECT 1 FROM summaries WHERE workspace = ? AND stream = ?")
    .get(id, stream);
  if (!hasSummary || clock.now() - sinceMs >= REWRITE_SUMMARY_AFTER_MS) return settings.set(key, undefined);
  settings.set(key, String(sinceMs));
  store.run(store.db.updateTable("entries").set({ stream: null, position: null }).where("id", "=", entry));
}
