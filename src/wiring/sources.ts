import { isCommand } from "../commands/dispatch.ts";
import { Files } from "../files/files.ts";
import { Skimmer } from "../files/skimmer.ts";
import type { Fetcher } from "../knowledge/chat/needs.ts";
import { createKnowledge, type Knowledge } from "../knowledge/knowledge.ts";
import { Embedder } from "../knowledge/search/embedder.ts";
import { FileIndexer } from "../knowledge/search/file-indexer.ts";
import { Finder } from "../knowledge/search/finder.ts";
import { Indexer } from "../knowledge/search/indexer.ts";
import type { Reach } from "../outside/outside.ts";
import { createFetcher } from "../router/fetcher.ts";
import { takerOfOld } from "../router/intake.ts";
import type { Transaction } from "../store/store.ts";
import { DAY_MS } from "../support/clock.ts";
import { Signal } from "../support/signal.ts";
import { describeTakeover, isRetriedByAnother } from "../tasks/takeover.ts";
import type { Base } from "./base.ts";
import type { Delivery } from "./delivery.ts";

export interface Sources {
  readonly files: Files;
  readonly web: Reach;
  /** A person has logged a Task's browser in. */
  readonly loginAccepted: Signal<[Transaction, run: string]>;
  readonly indexer: Indexer;
  readonly search: Finder;
  readonly fileIndexer: FileIndexer;
  readonly embedder: Embedder | undefined;
  readonly fetcher: Fetcher;
  readonly knowledge: Knowledge;
}

/** What runs can read: files, the outside, the chat's history and what the team keeps. */
export function wireSources(parts: Base & Delivery): Sources {
  const { needs, platform, chat, common, log, workerInbox, spend, effects, outbox } = parts;
  const { store, directory, clock, logChanges } = common;
  const { outside, jobs, transcribe, embedding } = needs;
  const { options, dataDir } = needs.config;
  const { history } = platform;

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
  const embedder = embedding && new Embedder({ ...common, indexer, spend, model: embedding });

  const keepMs = (options.retention_days || Infinity) * DAY_MS;
  const keptSinceMs = (): number => Math.max(log.horizonMs, clock.now() - keepMs);
  const fetcher = createFetcher({ ...common, platform, keptSinceMs, take: takerOfOld(log, isCommand, true) });
  const knowledge = createKnowledge(store, directory, options.knowledge);
  return { files, web, loginAccepted, indexer, search, fileIndexer, embedder, fetcher, knowledge };
}
