import assert from "node:assert";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Feature } from "./agent/feature.ts";
import type { Model } from "./agent/model.ts";
import { Runs } from "./agent/runs.ts";
import { Spend } from "./agent/spend.ts";
import type { Workspace } from "./agent/workspace.ts";
import { LOCAL_WORKSPACE } from "./chat/local.ts";
import type { Chat, Inbox } from "./chat/port.ts";
import { runCommand } from "./commands/dispatch.ts";
import { Hosting, type Served } from "./commands/hosting.ts";
import type { Services } from "./commands/services.ts";
import { TypedCommands } from "./commands/typed.ts";
import { type Config, loadConfig } from "./config/load.ts";
import { ModelSlot } from "./config/model-slot.ts";
import { configuredModel } from "./config/models.ts";
import { serveConsole } from "./console/server.ts";
import type { Tour } from "./console/tour/tour.ts";
import { Trial } from "./console/trial.ts";
import { createDelivery } from "./delivery/feature.ts";
import { Directory } from "./directory/directory.ts";
import { createKnowledge } from "./knowledge/feature.ts";
import { createBackfill } from "./knowledge/import/backfill.ts";
import { reading } from "./knowledge/reading.ts";
import { createSearch } from "./knowledge/search/feature.ts";
import { Summaries } from "./knowledge/summaries/summaries.ts";
import { Outside } from "./outside/outside.ts";
import { Files } from "./files/files.ts";
import { createShell } from "./files/shell/tool.ts";
import { Connections, type PlatformMaker } from "./platforms/connections.ts";
import type { LocalOptions, LocalWorkspace } from "./platforms/local/index.ts";
import { Intake } from "./router/intake.ts";
import { Retention } from "./router/retention/retention.ts";
import { Router } from "./router/router.ts";
import { createSandboxQueues, type SandboxQueues } from "./sandbox/queues.ts";
import { openStore } from "./store/open.ts";
import { type Basics, openRecords, saveWorkspace } from "./store/records.ts";
import { SignIns } from "./store/sign-ins.ts";
import { type Clock, MINUTE_MS, systemClock } from "./support/clock.ts";
import { type OnStop, stoppable } from "./support/closing.ts";
import { createLogger, type Logger } from "./support/logger.ts";
import { type Random, secureRandom } from "./support/random.ts";
import { createTasks } from "./tasks/feature.ts";
import { createSchedules } from "./tasks/schedules/feature.ts";
import { createTriage } from "./tasks/triage/feature.ts";

export interface App {
  readonly workspaces: ReadonlyMap<string, Services>;
  readonly url: string;
  /** Set when no platform is configured: the way into the local workspace. It works once. */
  readonly signInLink: string | undefined;
  /** Rejects once no platform is left. */
  readonly failed: Promise<never>;
  stop(): Promise<void>;
}

/** What tests and simulations put in the place of the real thing. */
export interface Overrides {
  readonly platforms?: readonly PlatformMaker[];
  readonly model?: Model;
  readonly clock?: Clock;
  readonly random?: Random;
  readonly logger?: Logger;
}

/** What the core is given. */
interface Setting extends Pick<Basics, "clock" | "random" | "logger">, Pick<Services, "consoleUrl"> {
  readonly config: Config;
  readonly model: Model;
}

/** What the workspaces of a process share. */
interface Shared extends Pick<Setting, "config" | "model" | "consoleUrl">, Pick<Services, "problems"> {
  readonly basics: Basics;
  readonly outside: Outside;
  readonly queues: SandboxQueues;
}

/** All of Hilo but its platforms and its console. */
interface Core extends Pick<Shared, "basics" | "outside">, Pick<App, "workspaces" | "failed"> {
  readonly isHealthy: () => boolean;
  connect(platforms: readonly PlatformMaker[]): Promise<void>;
}

export function startApp(config: Config, overrides: Overrides = {}): Promise<App> {
  const { env, dataDir } = config;
  const { clock = systemClock, random = secureRandom, logger = createLogger(env.HILO_LOG_LEVEL) } = overrides;

  return stoppable(async (onStop) => {
    const publicUrl = env.HILO_URL?.replace(/\/$/, "");
    const consoleUrl = (): string => publicUrl ?? server.url;
    const platforms = overrides.platforms ?? (await configuredPlatforms(config, clock, logger));
    const local =
      platforms.length === 0 ? await openLocal({ dataDir, consoleUrl, clock, random }) : undefined;

    // Only the local workspace can start without a model, and get one from the console.
    const firstModel =
      overrides.model ??
      (local && !env.HILO_MODEL ? undefined : await configuredModel(config, clock, logger));
    const model = new ModelSlot(firstModel, { config, clock, logger });
    const core = await openCore({ config, model, clock, random, logger, consoleUrl }, onStop);

    const trial = local && new Trial({ chat: local, model, startTour: () => startTour(consoleUrl) });
    onStop(() => trial?.endTour());
    const address = { host: env.HILO_HOST, port: env.HILO_PORT };
    const server = await serveConsole({ ...core, address, publicUrl, trial });
    onStop(() => server.close());
    await core.connect(local ? [() => local] : platforms);

    const owner = local?.people.find((person) => person.isOwner);
    const identity = owner && { workspace: LOCAL_WORKSPACE, person: owner.id };
    const signInLink = identity && (await new SignIns(core.basics).link(consoleUrl(), identity));
    return { workspaces: core.workspaces, url: consoleUrl(), signInLink, failed: core.failed };
  });
}

/** A second Hilo in a throwaway folder. It has no part in this one's settings, keys or data. */
export async function startTour(consoleUrl: () => string): Promise<Tour> {
  const { ScriptedModel, Tour } = await import("./console/tour/tour.ts");
  const theatre = await stoppable(async (onStop) => {
    const folder = await mkdtemp(join(tmpdir(), "hilo-tour-"));
    onStop(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
    const config = loadConfig({}, folder);
    const model = new ScriptedModel();
    const setting = { clock: systemClock, random: secureRandom, logger: createLogger("silent"), consoleUrl };
    const core = await openCore({ ...setting, config, model }, onStop);
    const chat = await openLocal({ ...setting, dataDir: config.dataDir });
    await core.connect([() => chat]);
    const services = core.workspaces.get(LOCAL_WORKSPACE);
    assert(services, "The local workspace opens as it connects.");
    return { chat, services, model };
  });
  return new Tour(theatre);
}

async function openCore(setting: Setting, onStop: OnStop): Promise<Core> {
  const { config, model, clock, random, logger, consoleUrl } = setting;
  const { env, options, dataDir } = config;
  const store = await openStore(dataDir);
  onStop(() => store.close());
  const basics = { store, dataDir, clock, random, logger };
  const queues = createSandboxQueues(options.sandbox);
  const secrets = { braveKey: env.BRAVE_API_KEY, secretKeyFile: env.HILO_SECRET_KEY_FILE };
  const outside = new Outside(basics, { ...options, ...secrets, queues, publicUrl: consoleUrl });
  onStop(() => outside.stop());

  const connections = new Connections(clock, logger);
  const problems = (): string[] => [...connections.problems(), ...outside.problems()];
  const shared = { config, basics, model, outside, queues, consoleUrl, problems };
  const hosting = new Hosting(store, (chat) => openWorkspace(shared, chat));
  onStop(() => hosting.stop());
  onStop(() => connections.stop());

  return {
    basics,
    outside,
    workspaces: hosting.workspaces,
    failed: connections.allFailed,
    isHealthy: () => connections.isAnyConnected && hosting.isHearing,
    connect: (platforms) => connections.start(platforms, hosting.host),
  };
}

function openWorkspace(
  { config, basics, model, outside, queues, consoleUrl, problems }: Shared,
  chat: Chat,
): Served {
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
  const files = new Files(workspace, queues.documents);
  const shell = createShell(workspace, files, options.sandbox, queues.commands);
  // Tools and prompt sections come in this order: what changes least goes first.
  features.push(delivery, router, reading, knowledge, tasks, schedules, triage, search, backfill, summaries);
  features.push(files, shell, ...outside.forWorkspace(workspace, delivery, files));

  const parts = { delivery, router, tasks, schedules, triage, search, knowledge, files };
  const services: Services = { workspace, ...parts, handoffs: outside.handoffs, consoleUrl, problems };
  const typed = new TypedCommands(services);
  const intake = new Intake(workspace, {
    takeCommand: (message) => typed.take(message),
    overheard: (entry) => triage.offer(entry),
    joined: (conversation) => backfill.request(conversation),
  });
  features.push(typed, intake, new Retention(workspace, options.retention_days));

  let hasStarted = false;
  const inbox: Inbox = {
    async receive(event) {
      const stored = intake.receive(event);
      if (event.kind === "connected" && !hasStarted) {
        hasStarted = true;
        for (const feature of features) feature.start?.();
        const saved = records.store.commit(() => saveWorkspace(records.store, chat.workspace, chat.name));
        await Promise.all([stored, saved]);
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
  return platforms;
}

async function openLocal(options: LocalOptions): Promise<LocalWorkspace> {
  const { LocalWorkspace } = await import("./platforms/local/index.ts");
  return new LocalWorkspace(options);
}
