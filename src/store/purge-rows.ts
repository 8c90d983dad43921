import { sql } from "kysely";
import type { Condition, DueRows, RowHandler } from "./due-rows.ts";
import type { Log } from "./log.ts";

/** A thread that awaits a turn is left for a later pass: the turn would take a deletion for news. */
const AWAITS_TURN: Condition = sql`(workspace, conversation, thread) IN (
  SELECT workspace, conversation, thread FROM mailbox)`;

/** Goes through the log, so that the index and the attachments follow. What cites an entry stays. */
export function purgeEntries(due: DueRows, log: Log, keep: Condition[], first: RowHandler): Promise<number> {
  const isKept = sql.join([sql`kind = 'deleted'`, AWAITS_TURN, ...keep], sql` OR `);
  return due.forEach("entries", sql`${due.isOld("at_ms")} AND NOT (${isKept})`, (tx, id) => {
    first(tx, id);
    log.remove(tx, id);
  });
}

export function purgeTombstones(due: DueRows, log: Log): Promise<number> {
  return due.delete("entries", sql`kind = 'deleted' AND at_ms < ${log.horizonMs}`);
}

export function purgeAudit(due: DueRows): Promise<number> {
  return due.delete("audit", due.isOld("at_ms"));
}

export function purgeThreads(due: DueRows, keep: Condition): Promise<number> {
  const isIdle = sql`${due.isOld("active_ms")} AND NOT ${keep}`;
  return due.deleteByKey("threads", "workspace, conversation, thread", isIdle);
}
