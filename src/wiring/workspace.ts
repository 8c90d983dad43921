import type { Chat } from "../chat/port.ts";
import type { Served } from "../commands/hosting.ts";
import { type Needs, wireBase } from "./base.ts";
import { wireDelivery } from "./delivery.ts";
import { featuresOf } from "./features.ts";
import { wireRuns } from "./runs.ts";
import { serve } from "./serving.ts";
import { wireSources } from "./sources.ts";
import { wireTasks, wireTriggers } from "./tasks.ts";

/**
 * Builds one workspace, from the bottom layer up, so a part can be given only what was built before it. This folder
 * is also where the powers are handed out: who gets the poster, the platform's history, the log and the outbox.
 */
export function wireWorkspace(needs: Needs, platform: Chat): Served {
  const base = wireBase(needs, platform);
  const core = { ...base, ...wireDelivery(base) };
  const sources = wireSources(core);
  const tasks = wireTasks(core, sources);
  const parts = { ...core, ...sources, ...tasks, ...wireTriggers(core, tasks) };
  const runs = wireRuns(parts, featuresOf(parts));
  return serve({ ...parts, ...runs });
}
