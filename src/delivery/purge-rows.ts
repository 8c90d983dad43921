import { sql } from "kysely";
import type { Condition, DueRows } from "../store/due-rows.ts";
import { db } from "../store/query.ts";
import type { Transaction } from "../store/store.ts";

/** About an entry. */
export const AWAITS_DELIVERY: Condition = sql`EXISTS (SELECT 1 FROM outbox WHERE entry = entries.id)`;

export function purgeReleases(due: DueRows): Promise<number> {
  return due.delete("releases", sql`${due.isOld("expires_ms")} AND state NOT IN ('pending', 'performing')`);
}

export function forgetCards(tx: Transaction, names: readonly string[]): void {
  tx.run(db.deleteFrom("cards").where("workspace", "=", tx.workspace).where("name", "in", names));
}
