import type { Services } from "../commands/services.ts";
import type { Parts } from "./features.ts";
import type { Runs } from "./runs.ts";

/** Picks what commands and the console may use, so that they hold no other part. */
export function servicesOf(parts: Parts & Runs): Services {
  const { store, directory, clock, health } = parts.common;
  const { signIns, consoleUrl, jobs, outside } = parts.needs;
  const { chat, logger, spend, outbox, files, web, search, knowledge } = parts;
  const { router, releases, tasks, triggers, webhooks, triage, waivers } = parts;

  const basics = { store, directory, clock, chat, spend, waitingPosts: () => outbox.waiting };
  const toRead = { files, search, knowledge, connections: web.connections };
  const toSteer = { router, releases, tasks, triggers, webhooks, triage, waivers };
  const ofProcess = { signIns, consoleUrl, health, jobs, handoffs: outside.handoffs, logger };
  return { ...basics, ...toRead, ...toSteer, ...ofProcess };
}
