import { existsSync } from "node:fs";
import { copyFile, mkdir, open, readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Config } from "../../config/load.ts";
import { SetupError } from "../../support/errors.ts";

// A backup has the layout of a data folder, and a manifest.
export const CREDENTIALS_FOLDER = "credentials";
export const KEY_FILE = "credentials.key";
/** It is written last, so a backup that was cut short has none. */
export const MANIFEST_FILE = "backup.json";

export const manifestSchema = z.object({
  hilo: z.string(),
  made: z.iso.datetime(),
  blobs: z.array(z.hash("sha256")),
});

export function keyFileOf({ env, dataDir }: Config): string {
  return env.HILO_SECRET_KEY_FILE ?? join(dataDir, KEY_FILE);
}

/** The finished files of a folder, which need not exist. */
export async function filesIn(folder: string): Promise<string[]> {
  const names = existsSync(folder) ? await readdir(folder) : [];
  return names.filter((name) => !name.endsWith(".partial"));
}

/** Passes over a file that the running Hilo deletes meanwhile. */
export async function copyFiles(from: string, to: string, names: readonly string[]): Promise<void> {
  await mkdir(to, { recursive: true, mode: 0o700 });
  for (const name of names) {
    await copyDurably(join(from, name), join(to, name)).catch((error: unknown) => {
      if (existsSync(join(from, name))) throw error;
    });
  }
}

export async function copyDurably(from: string, to: string): Promise<void> {
  await copyFile(from, to);
  await makeDurable(to);
}

/** Only its owner may read it, and it outlasts a power cut. */
export async function makeDurable(file: string): Promise<void> {
  const handle = await open(file, "r");
  try {
    await handle.chmod(0o600);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Turns a failure of the file system into one line. */
export function explainFailure(error: unknown): never {
  const { syscall, code, path } = error as NodeJS.ErrnoException;
  if (syscall === undefined) throw error;
  const what = path === undefined ? syscall : `${syscall} ${path}`;
  throw new SetupError(
    `The copy failed (${what}: ${code}). Check the folders, their permissions and the free space.`,
  );
}
