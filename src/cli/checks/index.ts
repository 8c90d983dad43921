import { type Config, loadConfig } from "../../config/load.ts";
import { SetupError } from "../../support/errors.ts";
import type { Finding } from "../../support/finding.ts";
import { checkData } from "./data.ts";
import { checkModels } from "./model.ts";
import { checkOutside } from "./outside.ts";
import { checkPlatforms } from "./platforms.ts";
import { checkProcess } from "./process.ts";

/** The slowest come last. None changes anything, so they can run beside Hilo. */
const CHECKS = [checkProcess, checkData, checkPlatforms, checkOutside, checkModels];

export async function* checkAll(): AsyncGenerator<Finding> {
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
