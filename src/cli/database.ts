import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { DATABASE_FILE, openStoreReadOnly } from "../store/open.ts";
import type { Store } from "../store/store.ts";
import { SetupError } from "../support/errors.ts";

export function hasDatabase(folder: string): boolean {
  return existsSync(join(folder, DATABASE_FILE));
}

/** Reads the database of a data folder or a backup, all workspaces at once. */
export function withStore<T>(folder: string, read: (store: Store) => T): T {
  let store: Store | undefined;
  try {
    store = openStoreReadOnly(folder);
    return read(store);
  } catch (error) {
    if (!(error instanceof Database.SqliteError)) throw error;
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(error.code)) throw damaged(folder);
    throw new SetupError(
      `The database in ${folder} could not be used (${error.message}). Check the permissions and the free space.`,
    );
  } finally {
    store?.close();
  }
}

export function checkIntegrity(folder: string): void {
  const verdict = withStore(folder, (store) => store.sqlite.pragma("quick_check(1)", { simple: true }));
  // To SQLite, a file that was cut to nothing is a sound database.
  if (verdict !== "ok" || statSync(join(folder, DATABASE_FILE)).size === 0) throw damaged(folder);
}

function damaged(folder: string): SetupError {
  return new SetupError(
    `The database in ${folder} is damaged. Restore a sound backup with \`hilo restore\`.`,
  );
}
