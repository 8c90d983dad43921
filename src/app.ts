import assert from "node:assert";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Model } from "./agent/model.ts";
import type { EmbeddingModel } from "./agent/providers/embedding.ts";
import type { Transcribe } from "./agent/providers/transcription.ts";
import { LOCAL_WORKSPACE } from "./chat/local.ts";
import { Hosting } from "./commands/hosting.ts";
import type { Services } from "./commands/services.ts";
import { type Config, loadConfig, secretsOf } from "./config/load.ts";
import { ModelSlot } from "./config/model-slot.ts";
import { configuredEmbedding, configuredModel, configuredTranscriber } from "./config/models.ts";
import { hiloVersion } from "./config/version.ts";
import { watchOptions } from "./config/watch.ts";
import { serveConsole } from "./console/server.ts";
import type { Tour } from "./console/tour/tour.ts";
import { Trial } from "./console/trial.ts";
import { createSandbox, onRunners } from "./files/shell/sandbox.ts";
import { createOutside } from "./outside/outside.ts";
import { Connections, type PlatformMaker } from "./platforms/connections.ts";
import type { LocalOptions, LocalWorkspace } from "./platforms/local/index.ts";
import type { Jobs } from "./sandbox/jobs.ts";
import { LocalJobs } from "./sandbox/local-jobs.ts";
import type { Database } from "./store/database.ts";
import { damaged, openDatabase } from "./store/open.ts";
import { SignIns } from "./store/sign-ins.ts";
import { Background } from "./support/background.ts";
import { type Clock, systemClock } from "./support/clock.ts";
import { type OnStop, stoppable } from "./support/closing.ts";
import { Health } from "./support/health.ts";
import { createLogger, type Logger } from "./support/logger.ts";
import { type Random, secureRandom } from "./support/random.ts";
import { taskOfRun, workspaceOfRun } from "./tasks/rows.ts";
import { isOpen } from "./tasks/task.ts";
import { wireWorkspace } from "./wiring/workspace.ts";

export interface App {
  readonly workspaces: ReadonlyMap<string, Services>;
  readonly database: Database;
  readonly url: string;
  /** Set when no platform is configured: the way into the local workspace. It works once. */
  readonly signInLink: string | undefined;
  /** Rejects once no platform is left. */
  readonly failed: Promise<never>;
  /** No event, turn, typed command or post is under way. Tasks may still run. */
  isIdle(): boolean;
  stop(): Promise<void>;
}

/** What tests and simulations put in the place of the real thing. */
export interface Overrides {
  readonly platforms?: readonly PlatformMaker[];
  readonly model?: Model;
  readonly embedding?: EmbeddingModel | undefined;
  readonly transcribe?: Transcribe | undefined;
  readonly clock?: Clock;
  readonly random?: Random;
  readonly logger?: Logger;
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

    const health = new Health(undefined, logger);
    // Only the local workspace can start without a model, and get one from the console.
    const firstModel =
      overrides.model ??
      (local && !env.HILO_MODEL ? undefined : await configuredModel(config, clock, logger, health));
    const model = new ModelSlot(firstModel, { config, clock, logger, health });
    const transcribe = overrides.transcribe ?? configuredTranscriber(env);
    const embedding = overrides.embedding ?? (await configuredEmbedding(config, clock));
    const given = { config, model, embedding, transcribe, health, clock, random, logger, consoleUrl };
    const hilo = await openWorkspaces(given, onStop);

    const trial = local && new Trial(local, model, () => startTour(consoleUrl));
    onStop(() => trial?.endTour());
    const address = { host: env.HILO_HOST, port: env.HILO_PORT };
    const server = await serveConsole({ ...hilo, logger, address, publicUrl, trial });
    onStop(() => server.close());
    if (!local)
      logger.info({ url: server.url }, "The console is up. `/hilo console` gives a link to sign in");
    await hilo.connect(local ? [() => local] : platforms);

    const owner = local?.people.find((person) => person.isOwner);
    const identity = owner && { workspace: LOCAL_WORKSPACE, person: owner.id };
    const signInLink = identity && (await hilo.signIns.link(consoleUrl(), identity));
    const { workspaces, database, failed, isIdle } = hilo;
    return { workspaces, database, url: consoleUrl(), signInLink, failed, isIdle };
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
    const given = { clock: systemClock, random: secureRandom, logger: createLogger("silent"), consoleUrl };
    const hilo = await openWorkspaces({ ...given, config, model, health: new Health() }, onStop);
    const chat = await openLocal({ ...given, dataDir: config.dataDir });
    await hilo.connect([() => chat]);
    const services = hilo.workspaces.get(LOCAL_WORKSPACE);
    assert(services, "The local workspace opens as it connects.");
    return { chat, services, model };
  });
  return new Tour(theatre);
}

/** Opens the data folder, and serves each workspace that a platform then opens. */
async function openWorkspaces(
  given: Required<Omit<Overrides, "platforms" | "embedding" | "transcribe">> & {
    embedding?: EmbeddingModel | undefined;
    transcribe?: Transcribe | undefined;
    config: Config;
    health: Health;
    consoleUrl: () => string;
  },
  onStop: OnStop,
) {
  const { config, health, clock, random, logger, consoleUrl } = given;
  const { env, options, dataDir } = config;
  const database = await openDatabase(dataDir, { withVectors: given.embedding !== undefined });
  onStop(() => database.close());
  // What belongs to the process and to no workspace is stored under this name.
  const store = database.storeOf("platforms", { clock, random });
  const signIns = new SignIns(store, clock);
  const background = new Background(clock, logger);
  onStop(() => background.stop());
  database.condition.watch(health, background);
  const isAtWork = (run: string): boolean => {
    const task = taskOfRun(database.storeOf(workspaceOfRun(run), { clock, random }), run);
    return task !== undefined && isOpen(task);
  };
  const url = env.HILO_QUEUE_URL;
  const jobs: Jobs = url
    ? new (await import("./sandbox/queue/queued-jobs.ts")).QueuedJobs({
        url,
        version: hiloVersion(),
        store,
        background,
        health,
        isAtWork,
      })
    : new LocalJobs(options.sandbox.concurrency);
  const own = createSandbox(options.sandbox.kind, secretsOf(config), health, background.signal);
  const sandbox = url ? onRunners(own) : own;
  // A sandbox that cannot start is then reported before a Task needs it.
  background.run("looking at the sandbox", () => sandbox.describe());
  const secrets = { braveKey: env.BRAVE_API_KEY, secretKeyFile: env.HILO_SECRET_KEY_FILE };
  const basics = { dataDir, clock, random, logger, jobs, health };
  const outside = createOutside({ ...options, ...basics, ...secrets, publicUrl: consoleUrl });
  onStop(() => outside.stop());
  onStop(watchOptions(config.yamlFile, given, ({ connectors }) => outside.setConnectors(connectors)));

  const connections = new Connections(clock, logger, health);
  const hosting = new Hosting(store, background, (chat) =>
    wireWorkspace({ ...given, database, outside, jobs, sandbox, signIns, health }, chat),
  );
  // For a workspace that a platform opens as it stops.
  onStop(() => hosting.stop());
  // A workspace that outlived its platform would take each call that is cut short for a failure, and drop the post.
  onStop(() => Promise.all([hosting.stop(), connections.stop()]));

  return {
    database,
    store,
    signIns,
    jobs,
    handoffs: outside.handoffs,
    workspaces: hosting.workspaces,
    failed: connections.allFailed,
    problemKinds() {
      const all = [health, ...hosting.workspaces.values().map((services) => services.health)];
      return [...new Set(all.flatMap(({ kinds }) => kinds))].sort();
    },
    isServing: () => connections.isAnyConnected && hosting.isHearing && database.condition.state === "well",
    isIdle: () => database.isIdle && hosting.isIdle,
    async connect(platforms: readonly PlatformMaker[]) {
      await connections.start(platforms, hosting.host);
      // Where a workspace did open, Hilo stays, to tell its people.
      if (database.condition.state === "damaged" && !connections.isAnyConnected) throw damaged(dataDir);
    },
  };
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
