import { limitsOf } from "./agent/budget.ts";
import type { Feature } from "./agent/feature.ts";
import { WorkerInbox } from "./agent/inbox-rows.ts";
import { AgentLoop } from "./agent/loop.ts";
import type { Model } from "./agent/model.ts";
import type { EmbeddingModel } from "./agent/providers/embedding.ts";
import type { Transcribe } from "./agent/providers/transcription.ts";
import { purgeUsage } from "./agent/purge-rows.ts";
import { eraseQuotes } from "./agent/run-rows.ts";
import { Sieve } from "./agent/sieve.ts";
import { Spend } from "./agent/spend.ts";
import { Toolkit } from "./agent/toolkit.ts";
import type { Chat, Inbox } from "./chat/port.ts";
import { aboutFeature } from "./commands/about.ts";
import { commandIn, runCommand, suggest } from "./commands/dispatch.ts";
import type { Served } from "./commands/hosting.ts";
import { purgeCommands } from "./commands/rows.ts";
import type { Services } from "./commands/services.ts";
import { TypedCommands } from "./commands/typed.ts";
import type { Config } from "./config/load.ts";
import { actFeature } from "./delivery/act-tool.ts";
import { Alerts } from "./delivery/alerts.ts";
import { apologies } from "./delivery/apologies.ts";
import { Drafts } from "./delivery/drafts.ts";
import { Effects } from "./delivery/effects.ts";
import { Greetings } from "./delivery/greetings.ts";
import { Outbox } from "./delivery/outbox.ts";
import { privateReplies } from "./delivery/private-replies.ts";
import { AWAITS_DELIVERY, purgeReleases } from "./delivery/purge-rows.ts";
import { Releases } from "./delivery/releases.ts";
import { sendTool } from "./delivery/send.ts";
import { Directory } from "./directory/directory.ts";
import { Files } from "./files/files.ts";
import { createMaking } from "./files/making/tool.ts";
import { hasFileCopiedBy, purgeFiles } from "./files/purge-rows.ts";
import type { Sandbox } from "./files/shell/job.ts";
import { createShell } from "./files/shell/tool.ts";
import { Skimmer } from "./files/skimmer.ts";
import { sweepBlobs } from "./files/sweep.ts";
import { createKnowledge, knowledgeFeatures } from "./knowledge/knowledge.ts";
import { spareSummary } from "./knowledge/purge-rows.ts";
import { readingFeature } from "./knowledge/reading.ts";
import { Embedder } from "./knowledge/search/embedder.ts";
import { FileIndexer } from "./knowledge/search/file-indexer.ts";
import { Finder } from "./knowledge/search/finder.ts";
import { Indexer } from "./knowledge/search/indexer.ts";
import { searchFeature } from "./knowledge/search/tool.ts";
import { Summaries } from "./knowledge/summaries/summaries.ts";
import type { Outside } from "./outside/outside.ts";
import { createFetcher } from "./router/fetcher.ts";
import { Intake, takerOfOld } from "./router/intake.ts";
import { Pauses } from "./router/pauses.ts";
import { createRetention } from "./router/retention.ts";
import { Router } from "./router/router.ts";
import { readThreadOnce } from "./router/thread-history.ts";
import { routerTools } from "./router/tools.ts";
import type { Jobs } from "./sandbox/jobs.ts";
import { type Database, saveWorkspace } from "./store/database.ts";
import { Log } from "./store/log.ts";
import { Mailbox } from "./store/mailbox.ts";
import { purgeAudit, purgeEntries, purgeThreads, purgeTombstones } from "./store/purge-rows.ts";
import type { Transaction } from "./store/store.ts";
import { Background } from "./support/background.ts";
import { type Clock, DAY_MS, MINUTE_MS, SECOND_MS } from "./support/clock.ts";
import { CorrectedClock } from "./support/corrected-clock.ts";
import { Health } from "./support/health.ts";
import type { Logger } from "./support/logger.ts";
import type { Random } from "./support/random.ts";
import { Signal } from "./support/signal.ts";
import { TaskAccess } from "./tasks/access.ts";
import { Cards } from "./tasks/cards.ts";
import { groupWatch } from "./tasks/groups.ts";
import { Lifecycle } from "./tasks/lifecycle.ts";
import { hasOpenTask, isNeededByWorker, keptTasks, purgeTasks } from "./tasks/purge-rows.ts";
import { Waivers } from "./tasks/research/waivers.ts";
import { TriggerAccess } from "./tasks/triggers/access.ts";
import { Arrivals } from "./tasks/triggers/arrivals.ts";
import { webhookSources } from "./tasks/triggers/handover.ts";
import { MessageTriggers } from "./tasks/triggers/messages.ts";
import { HookSecrets } from "./tasks/triggers/secrets.ts";
import { Webhooks } from "./tasks/triggers/webhooks.ts";
import { Scheduler } from "./tasks/triggers/scheduler.ts";
import { hasSiblingAtWork } from "./tasks/siblings.ts";
import { triggerFeature } from "./tasks/triggers/tool.ts";
import { startFeature } from "./tasks/start-tool.ts";
import { zoneOf } from "./tasks/triggers/zones.ts";
import { steering } from "./tasks/steering.ts";
import { describeTakeover, isRetriedByAnother } from "./tasks/takeover.ts";
import { triageTools } from "./tasks/triage/tools.ts";
import { Triage } from "./tasks/triage/triage.ts";
import { TaskView } from "./tasks/view.ts";
import { WorkerPool } from "./tasks/worker/pool.ts";
import { workerTools } from "./tasks/worker/tools.ts";

const NOT_HEARING =
  "Hilo has lost its connection to this workspace, and keeps trying. Check its network and the platform's status page.";

interface Needs extends Pick<Services, "signIns" | "consoleUrl"> {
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

/**
 * Builds one workspace, from the bottom layer up, so a part can be given only what was built before it. This is
 * also where the powers are handed out: who gets the poster, the platform's history, the log and the outbox.
 */
export function wireWorkspace(needs: Needs, platform: Chat): Served {
  const { database, transcribe, outside, jobs, random, signIns, consoleUrl } = needs;
  const { env, options, dataDir } = needs.config;
  const { poster, drafter, history, rosters, self, name } = platform;
  const chat = { name, link: platform.link.bind(platform), messageAt: platform.messageAt.bind(platform) };
  const logger = needs.logger.child({ workspace: platform.workspace });
  const health = new Health(needs.health, logger);
  const clock = new CorrectedClock(needs.clock, () => history.now(), health);
  const background = new Background(clock, logger);

  const store = database.storeOf(platform.workspace, { clock, random });
  const log = new Log();
  const logChanges = log.changes;
  logChanges.listen(eraseQuotes);
  const mailbox = new Mailbox(store);
  const workerInbox = new WorkerInbox();
  const directory = new Directory(store, rosters, background, env.HILO_OWNERS?.split(/[\s,]+/) ?? [], health);
  const spend = new Spend({ store, background, health, model: needs.model }, limitsOf(env));
  const sieve = new Sieve(store, directory, spend);

  // None of these is a power, so any part may have them.
  const common = { store, directory, background, clock, logChanges, health };

  const promptLost = new Signal<[code: string]>();
  const drafts = new Drafts({ store, drafter, background });
  const outbox = new Outbox({ ...common, log, mailbox, poster, drafts, self, promptLost, dataDir });
  const effects = new Effects(directory, outbox);
  const send = sendTool({ store, directory, chat }, effects);

  const files = new Files({ ...common, dataDir, chat, history, transcribe, jobs });
  const loginAccepted = new Signal<[Transaction, run: string]>();
  const takeover = {
    describe: describeTakeover.bind(undefined, store),
    isRetriedByAnother: isRetriedByAnother.bind(undefined, store),
    accepted: loginAccepted,
  };
  const web = outside.forWorkspace({ ...common, effects, outbox, workerInbox, files, takeover });
  const indexer = new Indexer(store, logChanges);
  const search = new Finder(indexer, directory, clock);
  const skimmer = new Skimmer({ store, dataDir, history, jobs });
  const fileIndexer = new FileIndexer({ ...common, indexer, skimmer });
  const embedder = needs.embedding && new Embedder({ ...common, indexer, spend, model: needs.embedding });
  const isCommand = (text: string): boolean => commandIn(text) !== undefined;
  const keepMs = (options.retention_days || Infinity) * DAY_MS;
  const keptSinceMs = (): number => Math.max(log.horizonMs, clock.now() - keepMs);
  const fetcher = createFetcher({ ...common, platform, keptSinceMs, take: takerOfOld(log, isCommand, true) });
  const knowledge = createKnowledge(store, directory, options.knowledge);

  const cards = new Cards({ ...common, outbox });
  const lifecycle = new Lifecycle({
    directory,
    log,
    mailbox,
    workerInbox,
    outbox,
    cards,
    loginAccepted,
    retire: web.retire,
  });
  const tasks = new TaskAccess(store, lifecycle, clock);
  const groups = groupWatch({ ...common, mailbox, moved: lifecycle.moved });
  const waivers = new Waivers({ ...common, outbox });
  const view = new TaskView(store, tasks);
  const forTriggers = { ...common, outbox, triggersChanged: new Signal<[]>() };
  const scheduler = new Scheduler({ ...forTriggers, lifecycle, budget: spend.budget });
  const secrets = new HookSecrets({ ...forTriggers, poster, consoleUrl, vault: outside.vault });
  const triggers = new TriggerAccess({ ...forTriggers, secrets });
  const arrivals = new Arrivals({ clock, scheduler, queued: outbox.queued, moved: lifecycle.moved });
  const onMessages = new MessageTriggers({ ...forTriggers, arrivals });
  const awaitMs = options.tasks.await_seconds * SECOND_MS;

  // Tools and prompt sections come in this order. What changes least goes first, so that providers cache it.
  const features: Feature[] = [
    { tools: { turn: [send], worker: [send] }, executors: [effects.post, effects.reaction] },
    actFeature({ store, directory, chat, effects, outbox }),
    { tools: { turn: routerTools(directory) } },
    { tools: { triage: triageTools({ ...common, effects, send, log, mailbox, self }) } },
    readingFeature({ ...common, chat, search, fetcher, zoneOf: zoneOf.bind(undefined, store) }),
    ...knowledgeFeatures(knowledge, { effects, spend, background, indexer, logChanges }),
    startFeature({ ...common, effects, lifecycle, view, waivers, awaitMs }),
    steering({ store, directory, effects, lifecycle, access: tasks, view, waivers }),
    triggerFeature({ ...forTriggers, effects, secrets, self, access: triggers }),
    webhookSources(store),
    { tools: { worker: workerTools(directory, effects, lifecycle) } },
    aboutFeature,
    searchFeature(search, embedder, zoneOf.bind(undefined, store)),
    files,
    createShell(files, needs.sandbox, options.sandbox, jobs),
    createMaking(files, options.fonts, jobs),
    ...web.features,
  ];
  const executors = features.flatMap((feature) => feature.executors ?? []);
  const lifetimeMs = options.router.release_minutes * MINUTE_MS;
  const toWake = { mailbox, workerInbox, promptLost };
  const toAsk = { outbox, poster, chat, lifetimeMs, hasSiblingAtWork };
  const releases = new Releases({ ...common, ...toWake, ...toAsk, log, self, executors });
  const toolkit = new Toolkit([...features, { tools: { turn: [releases.tool], worker: [releases.tool] } }]);
  const loop = new AgentLoop({ ...common, sieve, toolkit, logger });

  const forRuns = { ...common, loop, outbox, lifecycle };
  const workers = new WorkerPool({ ...forRuns, spend, jobs, workerInbox, options: options.tasks });
  const triage = new Triage({ ...forRuns, options: options.tasks });
  const summaries = new Summaries({ ...common, sieve });
  const takeOld = takerOfOld(log, isCommand);
  const readThread = readThreadOnce.bind(undefined, { ...common, history, takeOld });
  const { concurrency } = options.router;
  const pauses = new Pauses({ store, mailbox, outbox, spend, background });
  const router = new Router({
    ...forRuns,
    mailbox,
    pauses,
    drafts,
    spend,
    random,
    summaries,
    readThread,
    hasPersonalConnector: () => web.connections.areInUse,
    concurrency,
  });

  const forPeople = { router, releases, tasks, triggers, triage, search, knowledge, files, spend, signIns };
  const aboutProcess = { consoleUrl, health, jobs, handoffs: outside.handoffs, logger };
  const waitingPosts = (): number => outbox.waiting;
  const services: Services = {
    store,
    clock,
    directory,
    chat,
    waitingPosts,
    waivers,
    webhooks: new Webhooks({ store, secrets, arrivals }),
    connections: web.connections,
    ...forPeople,
    ...aboutProcess,
  };
  const replyInPrivate = privateReplies({ poster, outbox, directory, logger });
  const alerts = new Alerts({ ...common, poster });
  const greetings = new Greetings({ ...common, outbox });
  const apologise = apologies({ ...common, poster, condition: database.condition });
  const typed = new TypedCommands(services, background, replyInPrivate);
  const intake = new Intake({
    ...common,
    log,
    history,
    mailbox,
    takeCommand: (tx, message) => typed.take(tx, message),
    offerToTriggers: onMessages.offer.bind(onMessages),
    overheard: (tx, entry) => triage.offer(tx, entry),
    takeOld,
  });

  const openTasks = keptTasks(store.workspace);
  const keptEntries = [AWAITS_DELIVERY, hasFileCopiedBy(openTasks), isNeededByWorker(store.workspace)];
  const platformTime = (): Promise<number> => history.now();
  const retention = createRetention({ store, log, background, platformTime }, options.retention_days, {
    tasks: purgeTasks,
    entries: (due) => purgeEntries(due, log, keptEntries, spareSummary),
    audit: purgeAudit,
    usage: (due) => purgeUsage(due, openTasks),
    releases: purgeReleases,
    files: (due) => purgeFiles(due, openTasks, keptTasks(store.workspace, due)),
    threads: (due) => purgeThreads(due, hasOpenTask(store.workspace)),
    tombstones: (due) => purgeTombstones(due, log),
    commands: (due) => purgeCommands(due, log.horizonMs),
    blobs: () => sweepBlobs(store, dataDir, background),
  });

  // Pending work is taken up when the platform first connects, and nothing is posted before that.
  const upkeep = [spend, files, web, groups, retention, greetings, fileIndexer, embedder, secrets, drafts];
  const unstarted = [alerts, outbox, releases, router, workers, cards, scheduler, triage, typed, ...upkeep];
  let starting: Promise<void> | undefined;
  async function startParts(): Promise<void> {
    await clock.start(background);
    // Connecting needs no write, so that Hilo can start on a full disk and say so.
    background.insist("storing the workspace", () => store.commit((tx) => saveWorkspace(tx, name)));
    for (const part of unstarted.splice(0)) part?.start();
  }
  const inbox: Inbox = {
    async receive(event) {
      if (event.kind === "disconnected") health.report("connection", NOT_HEARING);
      if (event.kind === "connected") health.clear("connection");
      try {
        await Promise.all([intake.receive(event), event.kind === "connected" && (starting ??= startParts())]);
      } finally {
        greetings.hear(event);
        scheduler.hear(event);
        if (event.kind === "message") apologise(event.message);
      }
    },
    command: (request) => runCommand(services, request),
    suggest: (person, text) => suggest(services, person, text),
  };
  const isIdle = (): boolean =>
    unstarted.length === 0 &&
    intake.isIdle &&
    typed.isIdle &&
    greetings.isIdle &&
    router.busy.length === 0 &&
    outbox.waiting === 0;
  return { services, inbox, isIdle, stop: () => background.stop() };
}
