import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { Services } from "../commands/services.ts";
import type { Store } from "../store/store.ts";
import type { ConsoleOptions } from "./options.ts";

const GAUGES: Record<string, { help: string; read(services: Services): number }> = {
  hilo_connected: {
    help: "1 while the platform's events are flowing",
    read: ({ workspace }) => Number(workspace.directory.isConnected),
  },
  hilo_busy_threads: {
    help: "Threads with a turn queued or under way",
    read: ({ router }) => router.busy.length,
  },
  hilo_outbox_waiting: { help: "Effects not yet delivered", read: ({ delivery }) => delivery.outbox.waiting },
  hilo_releases_pending: {
    help: "Releases that await an answer",
    read: ({ delivery }) => delivery.releases.pending().length,
  },
  hilo_tokens_today: {
    help: "Tokens spent since midnight UTC",
    read: ({ workspace }) => workspace.spend.tokensToday,
  },
  hilo_tokens_budget: { help: "The daily budget", read: ({ workspace }) => workspace.spend.dailyTokens },
};

/** All is read at a scrape, so no message pays for it. Labels are workspace ids and fixed words. */
export function createMetrics({ workspaces, basics }: ConsoleOptions): () => Promise<Response> {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });

  for (const [name, gauge] of Object.entries(GAUGES)) {
    new Gauge({
      name,
      help: gauge.help,
      labelNames: ["workspace"],
      registers,
      collect() {
        this.reset();
        for (const [workspace, services] of workspaces) this.set({ workspace }, gauge.read(services));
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
      for (const [workspace, { tasks }] of workspaces) {
        for (const { stage, count } of tasks.lifecycle.rows.counts())
          this.inc({ workspace, state: stage }, count);
      }
    },
  });
  registry.registerMetric(auditCounter(basics.store));

  return async () =>
    new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
}

/** Each scrape counts only the records that are new since the last. */
function auditCounter(store: Store): Counter<"workspace" | "event"> {
  const lastId = (): number =>
    store.statement<{ id: number | null }>("SELECT max(id) AS id FROM audit").get()?.id ?? 0;
  const sql = "SELECT workspace, event, count(*) AS count FROM audit WHERE id > ? GROUP BY workspace, event";
  let countedId = lastId();
  return new Counter({
    name: "hilo_audit_events_total",
    help: "Turns, admitted and refused effects, releases and failed deliveries, since the first scrape",
    labelNames: ["workspace", "event"],
    registers: [],
    collect() {
      const rows = store.statement<{ workspace: string; event: string; count: number }>(sql).all(countedId);
      for (const { count, ...labels } of rows) this.inc(labels, count);
      countedId = lastId();
    },
  });
}
