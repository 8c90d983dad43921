import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { type Migration, Migrator } from "kysely/migration";
import { SetupError } from "../support/errors.ts";
import { MIGRATIONS } from "./schema/index.ts";
import { Store } from "./store.ts";

export const DATABASE_FILE = "hilo.sqlite";

/** Opens the data folder for its one writer, and brings its format up to date. */
export async function openStore(dataDir: string): Promise<Store> {
  const lock = lockFolder(dataDir);
  const sqlite = new Database(join(dataDir, DATABASE_FILE));
  const store = new Store(sqlite, () => lock.close());
  try {
    // A commit changes a little in each of many indexes, and writes every such page whole.
    sqlite.pragma("page_size = 2048");
    sqlite.pragma("journal_mode = WAL");
    sqlite.pragma("synchronous = FULL");
    // What people delete must not linger in free pages.
    sqlite.pragma("secure_delete = ON");
    await migrate(store);
    return store;
  } catch (error) {
    store.close();
    throw error;
  }
}

/** Works beside a running Hilo. */
export function openStoreReadOnly(dataDir: string): Store {
  const file = join(dataDir, DATABASE_FILE);
  if (!existsSync(file)) {
    throw new SetupError(`There is no database in ${dataDir}. Set HILO_DATA_DIR to Hilo's data folder.`);
  }
  return new Store(new Database(file, { readonly: true }), () => {});
}

/** The system drops a file lock when its process dies, so no stale lock outlives a crash. */
function lockFolder(dataDir: string): Database.Database {
  let lock: Database.Database | undefined;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    lock = new Database(join(dataDir, "hilo.lock"), { timeout: 500 });
    lock.pragma("journal_mode = MEMORY");
    return lock.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    lock?.close();
    const { code } = error as { code?: string };
    throw new SetupError(
      code === "SQLITE_BUSY"
        ? `Another Hilo is using ${dataDir}. Stop it first, or set HILO_DATA_DIR to another folder.`
        : `Cannot write to ${dataDir} (${code}). Mend its permissions, or set HILO_DATA_DIR to another folder.`,
    );
  }
}

async function migrate(store: Store): Promise<void> {
  const migrations: Record<string, Migration> = {};
  for (const [name, script] of Object.entries(MIGRATIONS)) {
    migrations[name] = { up: async () => void store.sqlite.exec(script) };
  }
  const migrator = new Migrator({ db: store.db, provider: { getMigrations: async () => migrations } });

  // Kysely opens no transaction on SQLite, and a crash must not leave half a migration.
  store.sqlite.exec("BEGIN");
  const { error } = await migrator.migrateToLatest();
  if (!error) return void store.sqlite.exec("COMMIT");
  if (error instanceof Error && error.message.includes("previously executed migration")) {
    throw new SetupError("This data folder was written by a newer Hilo. Upgrade Hilo, or restore a backup.");
  }
  throw error;
}
