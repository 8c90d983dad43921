import { rmSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { blobFolder } from "../store/blobs.ts";
import type { Basics } from "../store/records.ts";
import { MINUTE_MS } from "../support/clock.ts";

/** A blob is written before the row that points at it, so a young one is never swept. */
export const BLOB_GRACE_MS: number = 5 * MINUTE_MS;

/** Every place that can point at a blob, in any workspace. A run's state holds its latest refused effect. */
const IS_IN_USE = `SELECT 1 WHERE EXISTS (SELECT 1 FROM files WHERE blob = :blob)
  OR EXISTS (SELECT 1 FROM task_inputs WHERE blob = :blob)
  OR EXISTS (SELECT 1 FROM outbox WHERE instr(proposal, :blob))
  OR EXISTS (SELECT 1 FROM releases WHERE instr(proposal, :blob))
  OR EXISTS (SELECT 1 FROM runs WHERE instr(state, :blob))`;

/** Deletes the blobs that nothing points at, and what a crash left half written. Returns how many. */
export async function sweepBlobs(
  { store, dataDir, clock }: Pick<Basics, "store" | "dataDir" | "clock">,
  signal?: AbortSignal,
): Promise<number> {
  const folder = blobFolder(dataDir);
  if (!statSync(folder, { throwIfNoEntry: false })) return 0;

  let swept = 0;
  for (const blob of await readdir(folder)) {
    await setImmediate(undefined, { signal });
    // From here to the removal nothing is awaited, so no commit can come between.
    if (store.statement(IS_IN_USE).get({ blob })) continue;
    const path = join(folder, blob);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats || clock.now() - stats.mtimeMs < BLOB_GRACE_MS) continue;
    rmSync(path, { force: true });
    swept++;
  }
  return swept;
}
