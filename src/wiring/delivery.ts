import { Drafts } from "../delivery/drafts.ts";
import { Effects } from "../delivery/effects.ts";
import { Outbox } from "../delivery/outbox.ts";
import { Signal } from "../support/signal.ts";
import type { Base } from "./base.ts";

export interface Delivery {
  readonly drafts: Drafts;
  readonly outbox: Outbox;
  readonly effects: Effects;
  /** A release's prompt could not be delivered. */
  readonly promptLost: Signal<[code: string]>;
}

/** The way from a run to the platform, through the gate. */
export function wireDelivery({ needs, platform, common, log, mailbox }: Base): Delivery {
  const { store, directory, background } = common;
  const { poster, drafter, self } = platform;
  const { dataDir } = needs.config;

  const promptLost = new Signal<[code: string]>();
  const drafts = new Drafts({ store, drafter, background });
  const outbox = new Outbox({ ...common, log, mailbox, poster, drafts, self, promptLost, dataDir });
  return { drafts, outbox, effects: new Effects(directory, outbox), promptLost };
}
