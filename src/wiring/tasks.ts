import { Signal } from "../support/signal.ts";
import { TaskAccess } from "../tasks/access.ts";
import { Cards } from "../tasks/cards.ts";
import { groupWatch } from "../tasks/groups.ts";
import { Lifecycle } from "../tasks/lifecycle.ts";
import { Waivers } from "../tasks/research/waivers.ts";
import { TriggerAccess } from "../tasks/triggers/access.ts";
import { Arrivals } from "../tasks/triggers/arrivals.ts";
import { MessageTriggers } from "../tasks/triggers/messages.ts";
import { Scheduler } from "../tasks/triggers/scheduler.ts";
import { HookSecrets } from "../tasks/triggers/secrets.ts";
import { Webhooks } from "../tasks/triggers/webhooks.ts";
import type { Base } from "./base.ts";
import type { Delivery } from "./delivery.ts";
import type { Sources } from "./sources.ts";

export interface Tasks {
  readonly cards: Cards;
  readonly lifecycle: Lifecycle;
  readonly tasks: TaskAccess;
  readonly groups: { start(): void };
  readonly waivers: Waivers;
}

export interface Triggers {
  readonly triggersChanged: Signal<[]>;
  readonly scheduler: Scheduler;
  readonly secrets: HookSecrets;
  readonly triggers: TriggerAccess;
  readonly onMessages: MessageTriggers;
  readonly webhooks: Webhooks;
}

/** Tasks as records. Their Workers need every tool, and so come with the runs. */
export function wireTasks(parts: Base & Delivery, { web, loginAccepted }: Sources): Tasks {
  const { common, log, mailbox, workerInbox, outbox } = parts;
  const { store, directory, clock } = common;

  const cards = new Cards({ ...common, outbox });
  const toTell = { log, mailbox, workerInbox, outbox, cards };
  const lifecycle = new Lifecycle({ ...toTell, directory, loginAccepted, retire: web.retire });
  return {
    cards,
    lifecycle,
    tasks: new TaskAccess(store, lifecycle, clock),
    groups: groupWatch({ ...common, mailbox, moved: lifecycle.moved }),
    waivers: new Waivers({ ...common, outbox }),
  };
}

/** What starts a Task when nobody asks: times, messages and webhooks. */
export function wireTriggers(parts: Base & Delivery, { lifecycle }: Tasks): Triggers {
  const { needs, platform, common, spend, outbox } = parts;
  const { store, clock } = common;
  const { consoleUrl, outside } = needs;

  const triggersChanged = new Signal<[]>();
  const shared = { ...common, outbox, triggersChanged };
  const scheduler = new Scheduler({ ...shared, lifecycle, budget: spend.budget });
  const secrets = new HookSecrets({ ...shared, poster: platform.poster, consoleUrl, vault: outside.vault });
  const triggers = new TriggerAccess({ ...shared, secrets });
  const arrivals = new Arrivals({ clock, scheduler, queued: outbox.queued, moved: lifecycle.moved });
  const onMessages = new MessageTriggers({ ...shared, arrivals });
  const webhooks = new Webhooks({ store, secrets, arrivals });
  return { triggersChanged, scheduler, secrets, triggers, onMessages, webhooks };
}
