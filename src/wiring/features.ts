import type { Feature } from "../agent/feature.ts";
import { aboutFeature } from "../commands/about.ts";
import { actFeature } from "../delivery/act-tool.ts";
import { sendTool } from "../delivery/send.ts";
import { createMaking } from "../files/making/tool.ts";
import { createShell } from "../files/shell/tool.ts";
import { knowledgeFeatures } from "../knowledge/knowledge.ts";
import { readingFeature } from "../knowledge/reading.ts";
import { searchFeature } from "../knowledge/search/tool.ts";
import { routerTools } from "../router/tools.ts";
import { SECOND_MS } from "../support/clock.ts";
import { startFeature } from "../tasks/start-tool.ts";
import { steering } from "../tasks/steering.ts";
import { triageTools } from "../tasks/triage/tools.ts";
import { webhookSources } from "../tasks/triggers/handover.ts";
import { triggerFeature } from "../tasks/triggers/tool.ts";
import { zoneOf } from "../tasks/triggers/zones.ts";
import { TaskView } from "../tasks/view.ts";
import { workerTools } from "../tasks/worker/tools.ts";
import type { Base } from "./base.ts";
import type { Delivery } from "./delivery.ts";
import type { Sources } from "./sources.ts";
import type { Tasks, Triggers } from "./tasks.ts";

/** All that a feature can be given. */
export type Parts = Base & Delivery & Sources & Tasks & Triggers;

/** Tools and prompt sections come in this order. What changes least goes first, so that providers cache it. */
export function featuresOf(parts: Parts): Feature[] {
  const { needs, chat, common, log, mailbox, spend, effects, outbox } = parts;
  const { files, web, indexer, search, embedder, fetcher, knowledge } = parts;
  const { lifecycle, tasks, waivers, triggers, triggersChanged, secrets } = parts;
  const { store, directory, background, logChanges } = common;
  const { options } = needs.config;
  const { self } = parts.platform;

  const send = sendTool({ store, directory, chat }, effects);
  const view = new TaskView(store, tasks);
  const zoneOfPerson = zoneOf.bind(undefined, store);
  const awaitMs = options.tasks.await_seconds * SECOND_MS;

  return [
    { tools: { turn: [send], worker: [send] }, executors: [effects.post, effects.reaction] },
    actFeature({ store, directory, chat, effects, outbox }),
    { tools: { turn: routerTools(directory) } },
    { tools: { triage: triageTools({ ...common, effects, send, log, mailbox, self }) } },
    readingFeature({ ...common, chat, search, fetcher, zoneOf: zoneOfPerson }),
    ...knowledgeFeatures(knowledge, { effects, spend, background, indexer, logChanges }),
    startFeature({ ...common, effects, lifecycle, view, waivers, awaitMs }),
    steering({ store, directory, effects, lifecycle, access: tasks, view, waivers }),
    triggerFeature({ ...common, outbox, triggersChanged, effects, secrets, self, access: triggers }),
    webhookSources(store),
    { tools: { worker: workerTools(directory, effects, lifecycle) } },
    aboutFeature,
    searchFeature(search, embedder, zoneOfPerson),
    files,
    createShell(files, needs.sandbox, options.sandbox, needs.jobs),
    createMaking(files, options.fonts, needs.jobs),
    ...web.features,
  ];
}
