import type { Feature } from "../../agent/feature.ts";
import type { Workspace } from "../../agent/workspace.ts";
import { sweepBlobs } from "../../files/sweep.ts";
import { Background } from "../../support/background.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../support/clock.ts";
import { MAX_GAP_MS } from "../catch-up.ts";
import { Batches } from "./batches.ts";
import { purgeEntries, purgeTombstones } from "./entries.ts";
import { purgeRecords, purgeTasks } from "./work.ts";

/** No message from before this time may be stored: its tombstone, which would stop it, may be gone. */
const HORIZON = "retention:horizon";

const FIRST_PASS_MS = MINUTE_MS;
const BETWEEN_PASSES_MS = 6 * HOUR_MS;

/** Deletes what is older than `retention_days`. Memory, facts, skills, schedules and open work stay. */
export class Retention implements Feature {
  readonly #workspace: Workspace;
  readonly #days: number | undefined;
  readonly #background: Background;

  /** It is needed without `days` too, since what an earlier setting deleted must stay deleted. */
  constructor(workspace: Workspace, days: number | undefined) {
    this.#workspace = workspace;
    this.#days = days;
    this.#background = new Background(workspace.clock, workspace.logger);
    workspace.log.refuseBefore(this.#horizonMs());
  }

  start(): void {
    const days = this.#days;
    if (days === undefined) return;
    this.#background.insist("retention", async () => {
      await this.#background.sleep(FIRST_PASS_MS);
      for (;;) {
        await this.#pass(days);
        await this.#background.sleep(BETWEEN_PASSES_MS);
      }
    });
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }

  async #pass(days: number): Promise<void> {
    const workspace = this.#workspace;
    const { clock, store, settings, log, logger } = workspace;
    const batches = new Batches(workspace, this.#background);
    const cutoffMs = clock.now() - days * DAY_MS;

    const tasks = await purgeTasks(workspace, batches, cutoffMs);
    const entries = await purgeEntries(workspace, batches, cutoffMs);
    const records = await purgeRecords(batches, cutoffMs);

    // Within the reach of catching up, only a tombstone tells a purged message from one that was missed.
    const outOfReachMs = Math.min(cutoffMs, clock.now() - MAX_GAP_MS - DAY_MS);
    const horizonMs = Math.max(outOfReachMs, this.#horizonMs());
    await store.commit(() => settings.set(HORIZON, String(horizonMs)));
    log.refuseBefore(horizonMs);
    await purgeTombstones(batches, horizonMs);

    const blobs = await sweepBlobs(workspace, this.#background.signal);
    logger.info({ entries, tasks, records, blobs }, "retention has run");
  }

  #horizonMs(): number {
    return Number(this.#workspace.settings.get(HORIZON) ?? 0);
  }
}
