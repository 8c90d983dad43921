import { entryById } from "../store/entries.ts";
import { db } from "../store/query.ts";
import { setSetting, setting } from "../store/settings.ts";
import type { Transaction } from "../store/store.ts";
import { DAY_MS } from "../support/clock.ts";
import { forgetVersions, versionsOf } from "./summaries/rows.ts";

/** For each stream: since when its summary has held something from a purged entry. */
const OUTLIVING_SINCE = "retention:summary:";
const REWRITE_AFTER_MS = 30 * DAY_MS;

/**
 * Removing an entry of a stream discards the summaries that cover it, and the next turn pays to write them
 * again. Something is due every day, so the entry first leaves its stream, except once in 30 days.
 */
export function spareSummary(tx: Transaction, entry: number): void {
  const { stream, position } = entryById(tx, entry) ?? {};
  if (stream === undefined || position === undefined) return;
  // These cover nothing newer. They must also go because an emptied stream numbers its entries from 1 again.
  forgetVersions(tx, stream, "<=", position);

  const key = OUTLIVING_SINCE + stream;
  const sinceMs = Number(setting(tx, key) ?? tx.nowMs);
  const [summary] = versionsOf(tx, stream);
  if (!summary || tx.nowMs - sinceMs >= REWRITE_AFTER_MS) return setSetting(tx, key, undefined);
  setSetting(tx, key, String(sinceMs));
  tx.run(db.updateTable("entries").set({ stream: null, position: null }).where("id", "=", entry));
}
