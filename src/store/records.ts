import type { Clock } from "../support/clock.ts";
import type { Logger } from "../support/logger.ts";
import type { Random } from "../support/random.ts";
import { Audit } from "./audit.ts";
import { Log } from "./log.ts";
import { Mailbox } from "./mailbox.ts";
import { Settings } from "./settings.ts";
import type { Store } from "./store.ts";
import { Threads } from "./threads.ts";

/** What all the workspaces of a process have in common. */
export interface Basics {
  readonly store: Store;
  readonly dataDir: string;
  readonly clock: Clock;
  readonly random: Random;
  readonly logger: Logger;
}

/** One workspace's part of the store. It needs no platform and no model. */
export interface Records extends Basics {
  /** The workspace's id. */
  readonly id: string;
  readonly log: Log;
  readonly mailbox: Mailbox;
  readonly threads: Threads;
  readonly settings: Settings;
  readonly audit: Audit;
}

export function openRecords(basics: Basics, id: string): Records {
  const { store, clock } = basics;
  const log = new Log(store, id, basics.random);
  return {
    ...basics,
    id,
    logger: basics.logger.child({ workspace: id }),
    log,
    mailbox: new Mailbox(store, id, log, clock),
    threads: new Threads(store, id),
    settings: new Settings(store, id),
    audit: new Audit(store, id, clock),
  };
}

export function listWorkspaces(store: Store): { id: string; name: string }[] {
  return store.all(store.db.selectFrom("workspaces").selectAll());
}

/** Belongs in a commit. */
export function saveWorkspace(store: Store, id: string, name: string): void {
  store.run(store.db.replaceInto("workspaces").values({ id, name }));
}
