import { printable } from "../printable.ts";
import { RequestError, SetupError } from "../../support/errors.ts";
import type { Finding } from "../../support/finding.ts";

/** `look` says what it found, or throws an error that names the fix. */
export async function examine(check: string, look: () => string | Promise<string>): Promise<Finding> {
  try {
    return { check, ok: true, detail: await look() };
  } catch (error) {
    if (!(error instanceof SetupError || error instanceof RequestError)) throw error;
    return { check, ok: false, detail: error.message };
  }
}

export function describeFinding({ check, ok, detail }: Finding): string {
  return printable(`${ok ? "ok " : "FIX"}  ${check}: ${detail}`);
}
