import { sql } from "kysely";
import type { DueRows } from "../store/due-rows.ts";

/** A typed command's row is its message's tombstone. */
export function purgeCommands(due: DueRows, horizonMs: number): Promise<number> {
  const isDue = sql`text IS NULL AND at_ms < ${horizonMs}`;
  return due.deleteByKey("commands", "workspace, conversation, message", isDue);
}
