import { limitsOf } from "../agent/budget.ts";
import { WorkerInbox } from "../agent/inbox-rows.ts";
import type { Model } from "../agent/model.ts";
import type { EmbeddingModel } from "../agent/providers/embedding.ts";
import type { Transcribe } from "../agent/providers/transcription.ts";
import { eraseQuotes } from "../agent/run-rows.ts";
import { Sieve } from "../agent/sieve.ts";
import { Spend } from "../agent/spend.ts";
import type { Chat } from "../chat/port.ts";
import type { Services } from "../commands/services.ts";
import type { Config } from "../config/load.ts";
import { Directory } from "../directory/directory.ts";
import type { Sandbox } from "../files/shell/job.ts";
import type { Outside } from "../outside/outside.ts";
import type { Jobs } from "../sandbox/jobs.ts";
import { eraseCalls } from "../store/audit.ts";
import type { Database } from "../store/database.ts";
import { Log, type LogChanges } from "../store/log.ts";
import { Mailbox } from "../store/mailbox.ts";
import type { Store } from "../store/store.ts";
import { Background } from "../support/background.ts";
import type { Clock } from "../support/clock.ts";
import { CorrectedClock } from "../support/corrected-clock.ts";
import { Health } from "../support/health.ts";
import type { Logger } from "../support/logger.ts";
import type { Random } from "../support/random.ts";

/** What the process gives to each of its workspaces. */
export interface Needs extends Pick<Services, "signIns" | "consoleUrl"> {
  readonly config: Config;
  readonly database: Database;
  readonly model: Model;
  readonly transcribe?: Transcribe | undefined;
  readonly embedding?: EmbeddingModel | undefined;
  readonly outside: Outside;
  readonly jobs: Jobs;
  readonly sandbox: Sandbox;
  /** That of the process. */
  readonly health: Health;
  readonly clock: Clock;
  readonly random: Random;
  readonly logger: Logger;
}

/** None of these is a power, so any part may have them. */
interface Common {
  readonly store: Store;
  readonly directory: Directory;
  readonly background: Background;
  readonly clock: CorrectedClock;
  readonly logChanges: LogChanges;
  readonly health: Health;
}

export interface Base {
  readonly needs: Needs;
  readonly platform: Chat;
  /** The platform, without the means to post or to read history. */
  readonly chat: Services["chat"];
  readonly common: Common;
  readonly logger: Logger;
  readonly log: Log;
  readonly mailbox: Mailbox;
  readonly workerInbox: WorkerInbox;
  readonly spend: Spend;
  readonly sieve: Sieve;
}

/** What every other part stands on: the workspace's store, its people and its budget. */
export function wireBase(needs: Needs, platform: Chat): Base {
  const { database, model, random } = needs;
  const { env } = needs.config;
  const { workspace, name, history, rosters } = platform;
  const chat = { name, link: platform.link.bind(platform), messageAt: platform.messageAt.bind(platform) };
  const logger = needs.logger.child({ workspace });
  const health = new Health(needs.health, logger);
  const clock = new CorrectedClock(needs.clock, () => history.now(), health);
  const background = new Background(clock, logger);

  const store = database.storeOf(workspace, { clock, random });
  const log = new Log();
  const logChanges = log.changes;
  logChanges.listen(eraseQuotes);
  logChanges.listen(eraseCalls);
  const mailbox = new Mailbox(store);
  const workerInbox = new WorkerInbox();
  const directory = new Directory(store, rosters, background, env.HILO_OWNERS?.split(/[\s,]+/) ?? [], health);
  const spend = new Spend({ store, background, health, model }, limitsOf(env));
  const sieve = new Sieve(store, directory, spend);

  const common = { store, directory, background, clock, logChanges, health };
  return { needs, platform, chat, common, logger, log, mailbox, workerInbox, spend, sieve };
}
