import { existsSync } from "node:fs";
import { chmod, mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Config, loadConfig } from "../../config/load.ts";
import { blobFolder } from "../../store/blobs.ts";
import { DATABASE_FILE } from "../../store/open.ts";
import { systemClock } from "../../support/clock.ts";
import { SetupError } from "../../support/errors.ts";
import { checkIntegrity, readDatabase } from "../database.ts";
import { hiloVersion } from "../version.ts";
import {
  CREDENTIALS_FOLDER,
  copyDurably,
  copyFiles,
  explainFailure,
  filesIn,
  KEY_FILE,
  keyFileOf,
  MANIFEST_FILE,
  makeDurable,
  manifestSchema,
} from "./files.ts";

/** Returns the lines to show. */
export async function backUp(folder: string, options: { withKey: boolean }): Promise<string[]> {
  const config = loadConfig();
  const { dataDir } = config;
  await checkIntegrity(dataDir);
  try {
    await makeEmptyFolder(folder);
    // A blob never changes. It is written before its row, and deleted after it. So each blob that the
    // snapshot names exists just before the snapshot or just after it, and copying twice gets them all.
    await copyNewBlobs(dataDir, folder);
    const made = new Date(systemClock.now()).toISOString();
    await snapshot(dataDir, folder);
    await copyNewBlobs(dataDir, folder);
    const credentialNotes = await copyCredentials(config, folder, options.withKey);

    const blobs = await filesIn(blobFolder(folder));
    const manifest = JSON.stringify({ hilo: hiloVersion(), made, blobs }, null, 2);
    await writeFile(join(folder, MANIFEST_FILE), manifest, { flush: true });
    return [
      `Backed up the database and ${blobs.length} files to ${folder}.`,
      ...credentialNotes,
      "It holds private conversations: keep it as you keep the data folder. It holds neither .env nor hilo.yaml.",
    ];
  } catch (error) {
    return explainFailure(error);
  }
}

async function makeEmptyFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if ((await readdir(folder)).length > 0) throw new SetupError(`${folder} is not empty. Name a new folder.`);
  await chmod(folder, 0o700);
}

/** One read transaction, which holds up no writer. */
async function snapshot(dataDir: string, folder: string): Promise<void> {
  const file = join(folder, DATABASE_FILE);
  await readDatabase(dataDir, ({ sqlite }) => sqlite.prepare("VACUUM INTO ?").run(file));
  await makeDurable(file);
}

async function copyNewBlobs(dataDir: string, folder: string): Promise<void> {
  const copied = new Set(await filesIn(blobFolder(folder)));
  const blobs = (await filesIn(blobFolder(dataDir))).filter((blob) => !copied.has(blob) && isBlobName(blob));
  await copyFiles(blobFolder(dataDir), blobFolder(folder), blobs);
}

function isBlobName(name: string): boolean {
  return manifestSchema.shape.blobs.element.safeParse(name).success;
}

async function copyCredentials(config: Config, folder: string, withKey: boolean): Promise<string[]> {
  const from = join(config.dataDir, CREDENTIALS_FOLDER);
  const names = await filesIn(from);
  if (names.length === 0) return [];
  await copyFiles(from, join(folder, CREDENTIALS_FOLDER), names);

  const keyFile = keyFileOf(config);
  if (!existsSync(keyFile))
    return [`The credentials' key, ${keyFile}, is missing. They cannot be read without it.`];
  if (!withKey)
    return [`The credentials are in it, encrypted. Their key is not: keep a copy of ${keyFile} elsewhere.`];
  await copyDurably(keyFile, join(folder, KEY_FILE));
  return ["The credentials are in it, with their key: whoever has the backup can read them."];
}
