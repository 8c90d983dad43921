import { rmSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { blobFolder } from "../store/blobs.ts";
import type { Queryable } from "../store/store.ts";
import type { Background } from "../support/background.ts";
import { MINUTE_MS } from "../support/clock.ts";
import { isBlobInUse } from "./rows.ts";

/** A blob is written before the row that points at it, so a young one is never swept. */
export const BLOB_GRACE_MS: number = 5 * MINUTE_MS;

/** Deletes the blobs that nothing points at, and what a crash left half written. Returns how many. */
export async function sweepBlobs(
  store: Queryable,
  dataDir: string,
  { clock, signal }: Pick<Background, "clock" | "signal">,
): Promise<number> {
  const folder = blobFolder(dataDir);
  if (!statSync(folder, { throwIfNoEntry: false })) return 0;

  let swept = 0;
  for (const blob of await readdir(folder)) {
    await setImmediate(undefined, { signal });
    // From here to the removal nothing is awaited, so no commit can come between.
    if (isBlobInUse(store, blob)) continue;
    const path = join(folder, blob);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats || clock.now() - stats.mtimeMs < BLOB_GRACE_MS) continue;
    rmSync(path, { force: true });
    swept++;
  }
  return swept;
}
