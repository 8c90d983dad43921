import { sql } from "kysely";
import type { DueRows, Ids } from "../store/due-rows.ts";

/** An open Task's usage stays, because it counts toward that Task's limit. */
export function purgeUsage(due: DueRows, openTasks: Ids): Promise<number> {
  return due.delete("usage", sql`${due.isOld("at_ms")} AND (task IS NULL OR task NOT IN ${openTasks})`);
}
