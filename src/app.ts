import type { Feature } from "./agent/feature.ts";
import type { Model } from "./agent/model.ts";
import { Runs } from "./agent/runs.ts";
import { Spend } from "./agent/spend.ts";
import type { Workspace } from "./agent/workspace.ts";
import type { Chat, Host, Inbox } from "./chat/port.ts";
import { runCommand } from "./commands/dispatch.ts";
import type { Services } from "./commands/services.ts";
import { COMMANDS } from "./commands/table.ts";
import { TypedCommands } from "./commands/typed.ts";
import type { Config } from "./config/load.ts";
import { configuredModel } from "./config/models.ts";
import { serveConsole } from "./console/server.ts";
import { createDelivery } from "./delivery/feature.ts";
import { Directory } from "./directory/directory.ts";
import { createKnowledge } from "./knowledge/feature.ts";
import { createBackfill } from "./knowledge/import/backfill.ts";
import { reading } from "./knowledge/reading.ts";
import { createSearch } from "./knowledge/search/feature.ts";
import { Summaries } from "./knowledge/summaries/summaries.ts";
import { type Outside, openOutside } from "./outside/feature.ts";
import { createFiles } from "./outside/files/feature.ts";
import { createSandbox } from "./outside/sandbox/feature.ts";
import { Connections, type PlatformMaker } from "./platforms/connections.ts";
import { Intake } from "./router/intake.ts";
import { Router } from "./router/router.ts";
import { openStore } from "./store/open.ts";
import { type Basics, openRecords, saveWorkspace } from "./store/records.ts";
import { Settings } from "./store/settings.ts";
import { type Clock, MINUTE_MS, systemClock } from "./support/clock.ts";
import { SetupError } from "./support/errors.ts";
import { createLogger, type Logger } from "./support/logger.ts";
import { type Random, secureRandom } from "./support/random.ts";
import { createTasks } from "./tasks/feature.ts";
import { createSchedules } from "./tasks/schedules/feature.ts";
import { createTriage } from "./tasks/triage/feature.ts";

export interface App {
  readonly workspaces: ReadonlyMap<string, Services>;
  readonly url: string;
  /** Rejects once no platform is left. */
  readonly failed: Promise<never>;
  stop(): Promise<void>;
}

/** What the tour and simulations put in the place of the real thing. */
export interface Overrides {
  readonly platforms?: readonly PlatformMaker[];
  readonly model?: Model;
  readonly clock?: Clock;
  readonly random?: Random;
  readonly logger?: Logger;
}

/** What the workspaces of a process share. */
interface Shared extends Pick<Services, "consoleUrl" | "problems"> {
  readonly config: Config;
  readonly basics: Basics;
  readonly model: Model;
  readonly outside: Outside;
}

interface Served {
  readonly services: Services;
  readonly inbox: Inbox;
  stop(): Promise<void>;
}

export async function startApp(config: Config, overrides: Overrides = {}): Promise<App> {
  // Whatever has been opened is closed in reverse, on stopping and on a failed start alike.
  const closers: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    for (const close of closers.splice(0).reverse()) await close();
  };
  try {
    return { ...(await wire(config, overrides, (close) => closers.push(close))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function wire(
  config: Config,
  overrides: Overrides,
  onStop: (close: () => unknown) => void,
): Promise<Omit<App, "stop">> {
  const {
    clock = systemClock,
    random = secureRandom,
    logger = createLogger(config.env.HILO_LOG_LEVEL),
  } = overrides;
  const model = overrides.model ?? (await configuredModel(config, clock, logger));
  const platforms = overrides.platforms ?? (await configuredPlatforms(config, clock, logger));

  const store = await openStore(config.dataDir);
  onStop(() => store.close());
  const basics = { store, dataDir: config.dataDir, clock, random, logger };
  const consoleUrl = (): string => config.env.HILO_URL?.replace(/\/$/, "") ?? server.url;
  const outside = openOutside(basics, { ...config.options, publicUrl: consoleUrl });
  onStop(() => outside.stop());
  const connections = new Connections(clock, logger);
  const problems = (): string[] => [...connections.problems(), ...outside.problems()];
  const shared = { config, basics, model, outside, consoleUrl, problems };

  const served = new Map<string, Served>();
  const workspaces = new Map<string, Services>();
  const close = async (id: string): Promise<void> => {
    const closing = served.get(id);
    served.delete(id);
    workspaces.delete(id);
    await closing?.stop();
  };
  onStop(() => Promise.all([...served.keys()].map(close)));

  const isHealthy = (): boolean =>
    connections.isAnyConnected &&
    (workspaces.size === 0 || workspaces.values().some(({ workspace }) => workspace.directory.isConnected));
  const address = { host: config.env.HILO_HOST, port: config.env.HILO_PORT };
  const server = await serveConsole({ address, isHealthy });
  onStop(() => server.close());

  const memo = new Settings(store, "platforms");
  const host: Omit<Host, "fail"> = {
    commands: COMMANDS,
    open(chat) {
      // A platform that connects anew brings a new Chat. Stopping aborts the old parts at once.
      void close(chat.workspace);
      const opening = openWorkspace(shared, chat);
      served.set(chat.workspace, opening);
      workspaces.set(chat.workspace, opening.services);
      return opening.inbox;
    },
    close,
    recall: (key) => memo.get(key),
    remember: (key, value) => store.commit(() => memo.set(key, value)),
  };
  onStop(() => connections.stop());
  await connections.start(platforms, host);

  return { workspaces, url: consoleUrl(), failed: connections.allFailed };
}

function openWorkspace({ config, basics, model, outside, consoleUrl, problems }: Shared, chat: Chat): Served {
  const { env, options } = config;
  const records = openRecords(basics, chat.workspace);
  const features: Feature[] = [];
  const workspace: Workspace = {
    ...records,
    chat,
    directory: new Directory(records, chat.rosters, env.HILO_OWNERS?.split(/[\s,]+/) ?? []),
    spend: new Spend(records, model, env.HILO_DAILY_TOKENS),
    runs: new Runs(records),
    features,
  };

  const delivery = createDelivery(workspace, {
    releaseLifetimeMs: options.router.release_minutes * MINUTE_MS,
  });
  const summaries = new Summaries(workspace);
  const router = new Router({ workspace, delivery, summaries }, options.router);
  const search = createSearch(workspace);
  const backfill = createBackfill(workspace);
  const knowledge = createKnowledge(workspace, search, options.knowledge);
  const tasks = createTasks(workspace, delivery, options.tasks);
  const schedules = createSchedules(workspace, delivery, tasks);
  const triage = createTriage(workspace, delivery, options.tasks);
  const files = createFiles(workspace);
  const sandbox = createSandbox(workspace, files, options.sandbox);
  // Tools and prompt sections come in this order: what changes least goes first.
  features.push(delivery, router, reading, knowledge, tasks, schedules, triage, search, backfill, summaries);
  features.push(files, sandbox, ...outside.forWorkspace(workspace, delivery, files));

  const parts = { delivery, router, tasks, schedules, triage, search, knowledge, files };
  const services: Services = { workspace, ...parts, consoleUrl, problems };
  const typed = new TypedCommands(services);
  const intake = new Intake(workspace, {
    takeCommand: (message) => typed.take(message),
    overheard: (entry) => triage.offer(entry),
    joined: (conversation) => backfill.request(conversation),
  });
  features.push(typed, intake);

  let hasStarted = false;
  const inbox: Inbox = {
    async receive(event) {
      const stored = intake.receive(event);
      if (event.kind === "connected" && !hasStarted) {
        hasStarted = true;
        for (const feature of features) feature.start?.();
        await records.store.commit(() => saveWorkspace(records.store, chat.workspace, chat.name));
      }
      await stored;
    },
    command: (request) => runCommand(services, request),
  };
  const stop = async (): Promise<void> => {
    await Promise.all([workspace.directory.stop(), ...features.map(async (feature) => feature.stop?.())]);
  };
  return { services, inbox, stop };
}

/** A platform's library is loaded only if it is configured. */
async function configuredPlatforms(
  { env, options }: Config,
  clock: Clock,
  logger: Logger,
): Promise<PlatformMaker[]> {
  const platforms: PlatformMaker[] = [];
  if (env.SLACK_BOT_TOKEN || env.SLACK_APP_TOKEN) {
    const { createSlack } = await import("./platforms/slack/index.ts");
    const tokens = { botToken: env.SLACK_BOT_TOKEN ?? "", appToken: env.SLACK_APP_TOKEN ?? "" };
    platforms.push(() => createSlack({ ...tokens, apiUrl: env.SLACK_API_URL, clock, logger }));
  }
  const token = env.DISCORD_TOKEN;
  if (token) {
    const { createDiscord } = await import("./platforms/discord/index.ts");
    const memberRoles = options.discord.member_roles;
    platforms.push(() => createDiscord({ token, apiUrl: env.DISCORD_API_URL, memberRoles, clock, logger }));
  }
  if (platforms.length === 0)
    throw new SetupError("Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_TOKEN.");
  return platforms;
}
