import type { Inbox } from "../chat/port.ts";
import type { ChatMessage } from "../chat/types.ts";
import { isCommand, runCommand, suggest } from "../commands/dispatch.ts";
import type { Served } from "../commands/hosting.ts";
import type { Services } from "../commands/services.ts";
import { TypedCommands } from "../commands/typed.ts";
import { Alerts } from "../delivery/alerts.ts";
import { apologies } from "../delivery/apologies.ts";
import { Greetings } from "../delivery/greetings.ts";
import { privateReplies } from "../delivery/private-replies.ts";
import { Intake, takerOfOld } from "../router/intake.ts";
import { saveWorkspace } from "../store/database.ts";
import type { Parts } from "./features.ts";
import { wireRetention } from "./retention.ts";
import type { Runs } from "./runs.ts";
import { servicesOf } from "./services.ts";

const NOT_HEARING =
  "Hilo has lost its connection to this workspace, and keeps trying. Check its network and the platform's status page.";

interface Listeners {
  readonly alerts: Alerts;
  readonly greetings: Greetings;
  readonly apologise: (message: ChatMessage) => void;
  readonly typed: TypedCommands;
  readonly intake: Intake;
}

/** Connects a workspace to its platform's events. Pending work is taken up when the platform first connects. */
export function serve(parts: Parts & Runs): Served {
  const { common, outbox, router, scheduler } = parts;
  const { background, health } = common;
  const services = servicesOf(parts);
  const listeners = wireListeners(parts, services);
  const { greetings, apologise, typed, intake } = listeners;
  const retention = wireRetention(parts);

  let starting: Promise<void> | undefined;
  let hasStarted = false;
  async function startOnce(): Promise<void> {
    await (starting ??= start({ ...parts, ...listeners, retention }));
    hasStarted = true;
  }
  const inbox: Inbox = {
    async receive(event) {
      if (event.kind === "disconnected") health.report("connection", NOT_HEARING);
      if (event.kind === "connected") health.clear("connection");
      try {
        await Promise.all([intake.receive(event), event.kind === "connected" && startOnce()]);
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
    hasStarted &&
    intake.isIdle &&
    typed.isIdle &&
    greetings.isIdle &&
    router.busy.length === 0 &&
    outbox.waiting === 0;
  return { services, inbox, isIdle, stop: () => background.stop() };
}

/** Nothing is posted before this. */
async function start(parts: Parts & Runs & Listeners & { retention: { start(): void } }): Promise<void> {
  const { store, clock, background } = parts.common;
  await clock.start(background);
  // Connecting needs no write, so that Hilo can start on a full disk and say so.
  background.insist("storing the workspace", () => store.commit((tx) => saveWorkspace(tx, parts.chat.name)));

  const { alerts, outbox, releases, router, workers, cards, scheduler, triage, typed } = parts;
  const { spend, files, web, groups, retention, greetings, fileIndexer, embedder, secrets, drafts } = parts;
  const work = [alerts, outbox, releases, router, workers, cards, scheduler, triage, typed];
  const upkeep = [spend, files, web, groups, retention, greetings, fileIndexer, embedder, secrets, drafts];
  for (const part of [...work, ...upkeep]) part?.start();
}

function wireListeners(parts: Parts & Runs, services: Services): Listeners {
  const { needs, common, logger, log, mailbox, outbox, onMessages, triage } = parts;
  const { directory, background } = common;
  const { poster, history } = parts.platform;

  const alerts = new Alerts({ ...common, poster });
  const greetings = new Greetings({ ...common, outbox });
  const apologise = apologies({ ...common, poster, condition: needs.database.condition });
  const typed = new TypedCommands(
    services,
    background,
    privateReplies({ poster, outbox, directory, logger }),
  );
  const intake = new Intake({
    ...common,
    log,
    history,
    mailbox,
    takeCommand: (tx, message) => typed.take(tx, message),
    offerToTriggers: onMessages.offer.bind(onMessages),
    overheard: (tx, entry) => triage.offer(tx, entry),
    takeOld: takerOfOld(log, isCommand),
  });
  return { alerts, greetings, apologise, typed, intake };
}
