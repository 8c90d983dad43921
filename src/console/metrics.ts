import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { Services } from "../commands/services.ts";
import type { Queryable } from "../store/store.ts";
import { taskCounts } from "../tasks/rows.ts";
import type { ConsoleOptions } from "./options.ts";
import { auditCountsAfter, lastAuditId } from "./rows.ts";

const GAUGES: [name: string, help: string, read: (services: Services) => number][] = [
  [
    "hilo_connected",
    "1 while the platform's events are flowing",
    ({ directory }) => Number(directory.isConnected),
  ],
  ["hilo_busy_threads", "Threads with a turn queued or under way", ({ router }) => router.busy.length],
  ["hilo_outbox_waiting", "Effects not yet delivered", ({ waitingPosts }) => waitingPosts()],
  ["hilo_releases_pending", "Releases that await an answer", ({ releases }) => releases.pendingCount],
  ["hilo_tokens_today", "Tokens spent since midnight UTC", ({ spend }) => spend.tokensToday],
  ["hilo_tokens_budget", "The daily budget", ({ spend }) => spend.dailyTokens],
];

/** Everything is read at a scrape, so no message pays for it. It gives only totals, under ids and fixed words. */
export function createMetrics({ workspaces, store }: ConsoleOptions): () => Promise<Response> {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });

  for (const [name, help, read] of GAUGES) {
    new Gauge({
      name,
      help,
      labelNames: ["workspace"],
      registers,
      collect() {
        this.reset();
        for (const [workspace, services] of workspaces) this.set({ workspace }, read(services));
      },
    });
  }
  new Gauge({
    name: "hilo_tasks",
    help: "Tasks by state",
    labelNames: ["workspace", "state"],
    registers,
    collect() {
      this.reset();
      for (const [workspace, services] of workspaces) {
        for (const { stage, count } of taskCounts(services.store))
          this.inc({ workspace, state: stage }, count);
      }
    },
  });
  registry.registerMetric(auditCounter(store));

  return async () =>
    new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
}

/** Each scrape counts only the records that are new since the last. */
function auditCounter(store: Queryable): Counter<"workspace" | "event"> {
  let countedId = lastAuditId(store);
  return new Counter({
    name: "hilo_audit_events_total",
    help: "Turns, admitted and refused effects, releases and failed deliveries, since the first scrape",
    labelNames: ["workspace", "event"],
    registers: [],
    collect() {
      for (const { count, ...labels } of auditCountsAfter(store, countedId)) this.inc(labels, count);
      countedId = lastAuditId(store);
    },
  });
}
