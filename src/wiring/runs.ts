import type { Feature } from "../agent/feature.ts";
import { AgentLoop } from "../agent/loop.ts";
import { Toolkit } from "../agent/toolkit.ts";
import { isCommand } from "../commands/dispatch.ts";
import { Releases } from "../delivery/releases.ts";
import { Summaries } from "../knowledge/summaries/summaries.ts";
import { takerOfOld } from "../router/intake.ts";
import { Pauses } from "../router/pauses.ts";
import { Router } from "../router/router.ts";
import { readThreadOnce } from "../router/thread-history.ts";
import type { Transaction } from "../store/store.ts";
import { MINUTE_MS } from "../support/clock.ts";
import { currentTask } from "../tasks/rows.ts";
import { hasSiblingAtWork } from "../tasks/siblings.ts";
import { Triage } from "../tasks/triage/triage.ts";
import { WorkerPool } from "../tasks/worker/pool.ts";
import type { Parts } from "./features.ts";

export interface Runs {
  readonly releases: Releases;
  readonly workers: WorkerPool;
  readonly triage: Triage;
  readonly router: Router;
}

/** The one agent loop, and the three that open runs on it. */
export function wireRuns(parts: Parts, features: readonly Feature[]): Runs {
  const { needs, common, logger, workerInbox, spend, sieve, outbox, lifecycle } = parts;
  const options = needs.config.options.tasks;

  const releases = wireReleases(parts, features);
  const toolkit = new Toolkit([...features, { tools: { turn: [releases.tool], worker: [releases.tool] } }]);
  const loop = new AgentLoop({ ...common, sieve, toolkit, logger });

  const shared = { ...common, loop, outbox, lifecycle };
  const workers = new WorkerPool({ ...shared, spend, jobs: needs.jobs, workerInbox, options });
  const triage = new Triage({ ...shared, options });
  return { releases, workers, triage, router: wireRouter(parts, loop) };
}

/** An approved effect is performed by the feature that proposed it. */
function wireReleases(parts: Parts, features: readonly Feature[]): Releases {
  const { needs, chat, common, log, mailbox, workerInbox, outbox, promptLost, cards } = parts;
  const { poster, self } = parts.platform;

  const executors = features.flatMap((feature) => feature.executors ?? []);
  const lifetimeMs = needs.config.options.router.release_minutes * MINUTE_MS;
  const refreshCard = (tx: Transaction, task: string): void => cards.refreshSoon(tx, currentTask(tx, task));
  const toWake = { mailbox, workerInbox, promptLost, refreshCard };
  const toAsk = { outbox, poster, chat, lifetimeMs, hasSiblingAtWork };
  return new Releases({ ...common, ...toWake, ...toAsk, log, self, executors });
}

function wireRouter(parts: Parts, loop: AgentLoop): Router {
  const { needs, common, log, mailbox, spend, sieve, drafts, outbox, web, lifecycle } = parts;
  const { store, background } = common;
  const { history } = parts.platform;

  return new Router({
    ...common,
    loop,
    outbox,
    lifecycle,
    mailbox,
    drafts,
    spend,
    random: needs.random,
    summaries: new Summaries({ ...common, sieve }),
    pauses: new Pauses({ store, mailbox, outbox, spend, background }),
    readThread: readThreadOnce.bind(undefined, { ...common, history, takeOld: takerOfOld(log, isCommand) }),
    hasPersonalConnector: () => web.connections.areInUse,
    concurrency: needs.config.options.router.concurrency,
  });
}
