import { purgeUsage } from "../agent/purge-rows.ts";
import { purgeCommands } from "../commands/rows.ts";
import { AWAITS_DELIVERY, purgeReleases } from "../delivery/purge-rows.ts";
import { hasFileCopiedBy, purgeFiles } from "../files/purge-rows.ts";
import { sweepBlobs } from "../files/sweep.ts";
import { spareSummary } from "../knowledge/purge-rows.ts";
import { createRetention } from "../router/retention.ts";
import { purgeAudit, purgeEntries, purgeThreads, purgeTombstones } from "../store/purge-rows.ts";
import { hasOpenTask, isNeededByWorker, keptTasks, purgeTasks } from "../tasks/purge-rows.ts";
import type { Base } from "./base.ts";

/** Each feature says what of its own is due, and what it still needs of the others'. */
export function wireRetention({ needs, platform, common, log }: Base): { start(): void } {
  const { store, background } = common;
  const { options, dataDir } = needs.config;

  const openTasks = keptTasks(store.workspace);
  const keptEntries = [AWAITS_DELIVERY, hasFileCopiedBy(openTasks), isNeededByWorker(store.workspace)];
  const platformTime = (): Promise<number> => platform.history.now();
  return createRetention({ store, log, background, platformTime }, options.retention_days, {
    tasks: purgeTasks,
    entries: (due) => purgeEntries(due, log, keptEntries, spareSummary),
    audit: purgeAudit,
    usage: (due) => purgeUsage(due, openTasks),
    releases: purgeReleases,
    files: (due) => purgeFiles(due, openTasks, keptTasks(store.workspace, due)),
    threads: (due) => purgeThreads(due, hasOpenTask(store.workspace)),
    tombstones: (due) => purgeTombstones(due, log),
    commands: (due) => purgeCommands(due, log.horizonMs),
    blobs: () => sweepBlobs(store, dataDir, background),
  });
}
