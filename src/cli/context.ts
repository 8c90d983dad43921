import { type Config, loadConfig } from "../config/load.ts";
import { Directory } from "../directory/directory.ts";
import { storedRosters } from "../directory/stored.ts";
import { openStore, openStoreReadOnly } from "../store/open.ts";
import { listWorkspaces, openRecords, type Records, saveWorkspace } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { systemClock } from "../support/clock.ts";
import { SetupError } from "../support/errors.ts";
import { createLogger } from "../support/logger.ts";
import { secureRandom } from "../support/random.ts";

export { loadConfig };

export interface Access {
  /** A verb that writes is refused while Hilo runs. */
  readonly write: boolean;
  readonly workspace?: string | undefined;
  /** The workspace to use, which need not exist yet. */
  readonly create?: { readonly id: string; readonly name: string } | undefined;
}

export interface Context {
  readonly config: Config;
  readonly records: Records;
  /** It knows readers as they were when Hilo last ran. */
  readonly directory: Directory;
}

/** Opens one workspace's records for a verb, with no platform and no model. */
export async function withRecords<T>(access: Access, work: (context: Context) => Promise<T>): Promise<T> {
  const config = loadConfig();
  const { dataDir } = config;
  const store = access.write ? await openStore(dataDir) : openStoreReadOnly(dataDir);
  try {
    const logger = createLogger("error", process.stderr);
    const basics = { store, dataDir, clock: systemClock, random: secureRandom, logger };
    const records = openRecords(basics, await chooseWorkspace(store, access));
    const directory = new Directory(records, storedRosters(records), []);
    return await work({ config, records, directory }).finally(() => directory.stop());
  } finally {
    store.close();
  }
}

async function chooseWorkspace(store: Store, { workspace, create }: Access): Promise<string> {
  const all = listWorkspaces(store);
  if (create) {
    if (!all.some(({ id }) => id === create.id))
      await store.commit(() => saveWorkspace(store, create.id, create.name));
    return create.id;
  }
  // The console's trial workspace does not count beside a real one.
  const real = all.length > 1 ? all.filter(({ id }) => id !== "local") : all;
  const [chosen, ...others] = workspace ? all.filter(({ id }) => id === workspace) : real;
  if (chosen && others.length === 0) return chosen.id;
  if (all.length === 0)
    throw new SetupError("There is no workspace yet. Run `hilo start` or `hilo import` first.");
  const choices = all.map(({ id, name }) => `${id} (${name})`).join(", ");
  throw new SetupError(`Choose a workspace with --workspace ID. There are: ${choices}.`);
}
