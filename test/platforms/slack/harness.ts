import { onTestFinished } from "vitest";
import type { Chat, Host } from "../../../src/chat/port.ts";
import type { Button, ChatEvent, CommandRequest, Parcel, Place } from "../../../src/chat/types.ts";
import { createSlack } from "../../../src/platforms/slack/index.ts";
import { slackManifest } from "../../../src/platforms/slack/manifest.ts";
import { keptIn } from "../../../src/platforms/trial.ts";
import { type Clock, systemClock } from "../../../src/support/clock.ts";
import { createLogger } from "../../../src/support/logger.ts";
import { type FakeSlack, startFakeSlack } from "../../fakes/slack/index.ts";

export const manifest = slackManifest(true) as {
  oauth_config: { scopes: { bot: string[] } };
  settings: { event_subscriptions: { bot_events: string[] } };
};

/** Waits of up to five seconds pass four times faster. Time-outs keep their length. */
const briskClock: Clock = {
  now: () => systemClock.now(),
  after: (delayMs, action) => systemClock.after(delayMs <= 5000 ? delayMs / 4 : delayMs, action),
};

/** The app has the manifest's scopes and events and no others, so every test also tests the manifest. */
export async function installedSlack(clock?: Clock) {
  const slack = await startFakeSlack({ clock });
  slack.app.scopes = [...manifest.oauth_config.scopes.bot];
  slack.app.events = manifest.settings.event_subscriptions.bot_events;
  onTestFinished(() => slack.close());
  return slack;
}

export function settingsFor({ env }: FakeSlack) {
  return {
    botToken: env.SLACK_BOT_TOKEN,
    appToken: env.SLACK_APP_TOKEN,
    apiUrl: env.SLACK_API_URL,
    clock: briskClock,
  };
}

/** Starts the adapter with a host that records what it is told. */
export async function connect(slack: FakeSlack, overrides = {}, memory = new Map<string, string>()) {
  const opened = Promise.withResolvers<Chat>();
  const hilo = {
    events: [] as ChatEvent[],
    failures: [] as Error[],
    logs: [] as string[],
    store: async (_event: ChatEvent) => {},
    reply: async (request: CommandRequest) => `ran ${request.text}`,
    messages: () => hilo.events.flatMap((event) => (event.kind === "message" ? [event.message] : [])),
  };
  const host: Host = {
    commands: [],
    open(chat) {
      opened.resolve(chat);
      return {
        async receive(event) {
          await hilo.store(event);
          hilo.events.push(event);
        },
        command: (request) => hilo.reply(request),
      };
    },
    close: async () => {},
    fail: (error) => hilo.failures.push(error),
    ...keptIn(memory),
  };
  const logger = createLogger("debug", { write: (line) => hilo.logs.push(line) });
  const platform = createSlack({ ...settingsFor(slack), logger, ...overrides });
  onTestFinished(() => platform.stop());
  await platform.start(host);
  return Object.assign(hilo, { platform, chat: await opened.promise });
}

/** A workspace with one member and one public channel, and a connected adapter. */
export async function connected(clock?: Clock) {
  const slack = await installedSlack(clock);
  const ana = slack.addPerson("ana");
  const general = slack.addChannel("general", { members: [ana] });
  const hilo = await connect(slack, clock && { clock });
  return { slack, ana, general, hilo, ...hilo.chat };
}

export function textParcel({ conversation, thread }: Place, text: string, buttons: Button[] = []): Parcel {
  return { conversation, thread, key: `key-${text.slice(0, 20)}`, part: { kind: "text", text, buttons } };
}
