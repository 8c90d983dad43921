import { DueRows } from "../store/due-rows.ts";
import type { Log } from "../store/log.ts";
import { setSetting, setting } from "../store/settings.ts";
import type { Store } from "../store/store.ts";
import type { Background } from "../support/background.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../support/clock.ts";
import { MAX_GAP_MS } from "./catch-up.ts";

/** No message from before this time may be stored: its tombstone, which would stop it, may be gone. */
const HORIZON = "retention:horizon";
const FIRST_PASS_MS = MINUTE_MS;
const BETWEEN_PASSES_MS = 6 * HOUR_MS;

/** Deletes what is older than `days`. The `purges` run in their order, and each returns a count for the log. */
export function createRetention(
  { store, log, background }: { store: Store; log: Log; background: Background },
  days: number | undefined,
  purges: Record<string, (due: DueRows) => Promise<number>>,
): { start(): void } {
  // This is needed without `days` too, since what an earlier setting deleted must stay deleted.
  log.horizonMs = Number(setting(store, HORIZON) ?? 0);

  async function runPasses(keepMs: number): Promise<void> {
    for (let waitMs = FIRST_PASS_MS; ; waitMs = BETWEEN_PASSES_MS) {
      await background.sleep(waitMs);
      const nowMs = background.clock.now();
      // Within the reach of catching up, only a tombstone tells a purged message from one that was missed.
      log.horizonMs = Math.max(log.horizonMs, nowMs - Math.max(keepMs, MAX_GAP_MS + DAY_MS));
      await store.commit((tx) => setSetting(tx, HORIZON, String(log.horizonMs)));

      const due = new DueRows(store, background, nowMs - keepMs);
      const counts: Record<string, number> = {};
      for (const [name, purge] of Object.entries(purges)) counts[name] = await purge(due);
      background.logger.info(counts, "retention has run");
    }
  }
  return { start: () => days && background.insist("retention", () => runPasses(days * DAY_MS)) };
}
