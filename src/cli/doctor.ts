import { type Config, loadConfig } from "../config/load.ts";
import { SetupError } from "../support/errors.ts";
import type { Finding } from "../support/finding.ts";
import { checkApprovers } from "./checks/approvers.ts";
import { checkData } from "./checks/data.ts";
import { describeFinding } from "./checks/examine.ts";
import { checkModels } from "./checks/model.ts";
import { checkOutside } from "./checks/outside.ts";
import { checkPlatforms } from "./checks/platforms.ts";
import { checkProcess } from "./checks/process.ts";
import { checkRunners } from "./checks/runners.ts";
import { checkSandbox } from "./checks/sandbox.ts";

/** The slowest come last. None changes anything, so they can run beside Hilo. */
const CHECKS = [
  checkProcess,
  checkData,
  checkSandbox,
  checkRunners,
  checkPlatforms,
  checkApprovers,
  checkOutside,
  checkModels,
];

export async function doctor({ json }: { json?: boolean }): Promise<void> {
  let faults = 0;
  for await (const finding of checkAll()) {
    console.log(json ? JSON.stringify(finding) : describeFinding(finding));
    if (!finding.ok) faults++;
  }
  if (faults > 0) process.exitCode = 1;
  const allWell = "Nothing to fix. If one message got no answer, write `@Hilo /hilo why` in its thread.";
  if (!json) console.log(faults > 0 ? `\n${faults} to fix.` : `\n${allWell}`);
}

async function* checkAll(): AsyncGenerator<Finding> {
  let config: Config;
  try {
    config = loadConfig();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return yield { check: "Settings", ok: false, detail: error.message };
  }
  yield { check: "Settings", ok: true, detail: "They are well formed." };
  for (const check of CHECKS) yield* await check(config);
}
