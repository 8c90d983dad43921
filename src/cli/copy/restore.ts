import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename } from "node:fs/promises";
import { join } from "node:path";
import Database from "better-sqlite3";
import type { z } from "zod";
import { type Config, loadConfig } from "../../config/load.ts";
import { Credentials } from "../../outside/credentials/credentials.ts";
import { Vault } from "../../outside/credentials/vault.ts";
import { HEARD_UNTIL } from "../../router/catch-up.ts";
import { blobFolder, readBlob } from "../../store/blobs.ts";
import { DATABASE_FILE, formatOf } from "../../store/open.ts";
import { SetupError } from "../../support/errors.ts";
import { checkIntegrity, readDatabase } from "../database.ts";
import { invocation } from "../invocation.ts";
import {
  CREDENTIALS_FOLDER,
  copyDurably,
  copyFiles,
  explainFailure,
  filesIn,
  KEY_FILE,
  keyFileOf,
  MANIFEST_FILE,
  manifestSchema,
} from "./files.ts";

/** It overwrites no database and no key. Returns the lines to show. */
export async function restore(folder: string, options: { catchUp: boolean }): Promise<string[]> {
  const config = loadConfig();
  const { dataDir } = config;
  const database = join(dataDir, DATABASE_FILE);
  // SQLite would play an old write-ahead log into the restored file.
  if (existsSync(database) || existsSync(`${database}-wal`)) {
    throw new SetupError(
      `${dataDir} already has a database. Stop Hilo and move that folder away, or set HILO_DATA_DIR to a new one.`,
    );
  }
  try {
    const { made, blobs } = await readManifest(folder);
    await checkIntegrity(folder);
    if ((await readDatabase(folder, formatOf)) === "newer")
      throw new SetupError(`The backup in ${folder} was written by a newer Hilo. Upgrade Hilo first.`);
    await checkBlobs(folder, blobs);

    await copyFiles(blobFolder(folder), blobFolder(dataDir), blobs);
    const credentialNotes = await copyCredentials(config, folder);
    // The database comes last and in one step, so a restore that was cut short can be run again.
    const partial = `${database}.partial`;
    await copyDurably(join(folder, DATABASE_FILE), partial);
    if (!options.catchUp) forgetWhatWasHeard(partial);
    await rename(partial, database);

    const since = options.catchUp
      ? "Hilo will answer what was written since then."
      : "Hilo will not answer what was written since then.";
    return [
      `Restored the backup of ${made} into ${dataDir}. ${since}`,
      ...credentialNotes,
      `Next: ${invocation("start")}`,
    ];
  } catch (error) {
    return explainFailure(error);
  }
}

async function readManifest(folder: string): Promise<z.output<typeof manifestSchema>> {
  try {
    return manifestSchema.parse(JSON.parse(await readFile(join(folder, MANIFEST_FILE), "utf8")));
  } catch {
    throw new SetupError(
      `${folder} has no readable ${MANIFEST_FILE}. Name a folder that \`hilo backup\` finished.`,
    );
  }
}

async function checkBlobs(folder: string, blobs: readonly string[]): Promise<void> {
  for (const blob of blobs) {
    const bytes = await readBlob(folder, blob).catch(() => undefined);
    if (bytes && createHash("sha256").update(bytes).digest("hex") === blob) continue;
    throw new SetupError(`${join(blobFolder(folder), blob)} is missing or damaged. Restore another backup.`);
  }
}

async function copyCredentials(config: Config, folder: string): Promise<string[]> {
  const from = join(folder, CREDENTIALS_FOLDER);
  await copyFiles(from, join(config.dataDir, CREDENTIALS_FOLDER), await filesIn(from));
  const keyFile = keyFileOf(config);
  const savedKey = join(folder, KEY_FILE);
  if (existsSync(savedKey) && !existsSync(keyFile)) await copyDurably(savedKey, keyFile);

  const problems = new Credentials(new Vault(config.dataDir, keyFile)).problems();
  return problems.length === 0 ? [] : [...problems, `The key belongs at ${keyFile}.`];
}

/** Catching up from the backup's mark would answer again all that the lost database had answered. */
function forgetWhatWasHeard(file: string): void {
  const database = new Database(file);
  try {
    database.prepare("DELETE FROM settings WHERE key = ?").run(HEARD_UNTIL);
  } finally {
    database.close();
  }
}
