import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { startOfDayMs } from "../../agent/spend.ts";
import type { Config } from "../../config/load.ts";
import { listWorkspaces } from "../../store/records.ts";
import type { Store } from "../../store/store.ts";
import { systemClock } from "../../support/clock.ts";
import { SetupError } from "../../support/errors.ts";
import type { Finding } from "../../support/finding.ts";
import { checkIntegrity, hasDatabase, withStore } from "../database.ts";
import { examine } from "./examine.ts";

const MEGABYTE = 1_000_000;
const MIN_FREE_MEGABYTES = 200;

export async function checkData({ dataDir, env }: Config): Promise<Finding[]> {
  const disk = await examine("Disk", () => diskState(dataDir));
  if (!hasDatabase(dataDir)) {
    return [disk, { check: "Database", ok: true, detail: "There is none yet. `hilo start` makes it." }];
  }
  const database = await examine("Database", () => {
    checkIntegrity(dataDir);
    return "It is sound.";
  });
  if (!database.ok) return [disk, database];
  return [disk, database, ...withStore(dataDir, (store) => budgets(store, env.HILO_DAILY_TOKENS))];
}

function diskState(dataDir: string): string {
  let folder = dataDir;
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    accessSync(folder, constants.W_OK | constants.X_OK);
  } catch {
    throw new SetupError(`Cannot write to ${folder}. Mend its permissions, or set HILO_DATA_DIR.`);
  }
  const { bavail, bsize } = statfsSync(folder);
  const freeMegabytes = Math.floor((bavail * bsize) / MEGABYTE);
  const state = `${dataDir} has ${freeMegabytes.toLocaleString("en")} MB free.`;
  if (freeMegabytes >= MIN_FREE_MEGABYTES) return state;
  throw new SetupError(`${state} Make room, and set retention_days to stop the growth.`);
}

function budgets(store: Store, dailyTokens: number): Finding[] {
  const spentSince = store.statement<{ tokens: number }>(
    "SELECT total(input_tokens + output_tokens) AS tokens FROM usage WHERE workspace = ? AND at_ms >= ?",
  );
  return listWorkspaces(store).map(({ id, name }) => {
    const tokens = spentSince.get(id, startOfDayMs(systemClock.now()))?.tokens ?? 0;
    const ok = tokens < dailyTokens;
    const spent = `${tokens.toLocaleString("en")} of ${dailyTokens.toLocaleString("en")} tokens are spent today.`;
    const fix = "Raise HILO_DAILY_TOKENS and restart, or wait for midnight UTC.";
    return { check: `Budget of ${name}`, ok, detail: ok ? spent : `${spent} ${fix}` };
  });
}
