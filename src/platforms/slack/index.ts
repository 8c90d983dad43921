import { App, type ReceiverEvent } from "@slack/bolt";
import type { Chat, Host, Platform } from "../../chat/port.ts";
import { type ChatEvent, type MessageId, type Place, UNTHREADED } from "../../chat/types.ts";
import type { Clock } from "../../support/clock.ts";
import { SetupError } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import { clientOptions, SILENT, SlackApi } from "./api.ts";
import { listenForCommands } from "./commands.ts";
import { readEvent } from "./events.ts";
import { SlackFiles } from "./files.ts";
import { SlackHistory } from "./history.ts";
import { FEATURE_SCOPES, REQUIRED_SCOPES } from "./manifest.ts";
import { SlackPoster } from "./poster.ts";
import { createRosters } from "./rosters.ts";
import {
  botTokenRefused,
  checkTokenForms,
  type Identity,
  identify,
  missingScopes,
  type SlackSettings,
} from "./setup.ts";
import { SlackSocket } from "./socket.ts";
import { WorkingSigns } from "./working.ts";

interface SlackOptions extends SlackSettings {
  readonly clock: Clock;
  readonly logger: Logger;
}

export function createSlack(options: SlackOptions): Platform {
  return new SlackPlatform(options);
}

class SlackPlatform implements Platform {
  readonly name = "slack";
  readonly #options: SlackOptions;
  readonly #stopping = new AbortController();
  #socket: SlackSocket | undefined;
  /** Set once `start` has succeeded. Until then, `start` itself reports a fault. */
  #host: Host | undefined;

  constructor(options: SlackOptions) {
    this.#options = options;
  }

  async start(host: Host): Promise<void> {
    const { botToken: token, apiUrl, clock, logger } = this.#options;
    const { signal } = this.#stopping;
    checkTokenForms(this.#options);
    const api = new SlackApi({
      token,
      apiUrl,
      clock,
      signal,
      onDeadToken: () => this.#fail(botTokenRefused()),
    });
    const identity = await identify(api);
    const fault = missingScopes(identity, REQUIRED_SCOPES);
    if (fault !== undefined) throw new SetupError(fault);
    const warning = missingScopes(identity, FEATURE_SCOPES);
    if (warning !== undefined) logger.warn(warning);

    signal.throwIfAborted();
    try {
      await this.#serve(host, api, identity);
    } catch (error) {
      await this.stop();
      throw error;
    }
    this.#host = host;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#socket?.close();
  }

  async #serve(host: Host, api: SlackApi, identity: Identity): Promise<void> {
    const { botToken, apiUrl, clock, logger } = this.#options;
    const files = new SlackFiles(api, botToken, host);
    const working = new WorkingSigns(api, clock, logger, this.#stopping.signal);
    const poster = new SlackPoster({ api, self: identity, files, working });
    const chat: Chat = {
      workspace: `slack:${identity.teamId}`,
      name: identity.teamName,
      self: identity.userId,
      rosters: createRosters(api, identity),
      history: new SlackHistory(api, files, identity),
      poster,
      link: (place, message) => permalink(identity, place, message),
      messageAt,
    };
    const inbox = host.open(chat);

    const receive = (event: ChatEvent): Promise<void> => {
      if (event.kind === "message") working.notice(event.message);
      return inbox.receive(event);
    };
    const app = new App({
      // Bolt is handed its envelopes below, so its receiver has nothing to do.
      receiver: { init() {}, async start() {}, async stop() {} },
      authorize: async () => ({ botToken, botUserId: identity.userId, botId: identity.botId }),
      clientOptions: clientOptions(apiUrl),
      logger: SILENT,
      convoStore: false,
    });
    app.error(async (error) =>
      logger.error({ err: error.original ?? error }, "A Slack command got no reply"),
    );
    listenForCommands(app, { api, self: identity.userId, inbox, poster, clock, logger });

    // Bolt would acknowledge an event before it is stored, so Bolt gets only the commands and clicks.
    const received = async (envelope: ReceiverEvent): Promise<void> => {
      const { body } = envelope;
      const raw: unknown = body.type === "app_rate_limited" ? body : body.event;
      if (raw === undefined) return app.processEvent(envelope);
      poster.notice(raw);
      const events = readEvent(raw, identity, Boolean(envelope.retryNum));
      if (events === "revoked") this.#fail(botTokenRefused());
      else await Promise.all(events.map(receive));
      await envelope.ack();
    };

    let announced: Promise<void> | undefined;
    const announce = (event: ChatEvent): void => {
      logger.info({ workspace: chat.workspace }, `Slack is ${event.kind}`);
      announced = inbox.receive(event);
      announced.catch((error: unknown) => logger.error({ err: error }, "Slack's state was not stored"));
    };
    this.#socket = new SlackSocket(this.#options, {
      received,
      // Slack cannot resume a socket: events from the time without one may be lost.
      connected: () => announce({ kind: "connected", resumed: false }),
      disconnected: () => announce({ kind: "disconnected" }),
      failed: (error) => this.#fail(error),
    });
    await this.#socket.open();
    await announced;
  }

  #fail(error: SetupError): void {
    if (this.#host === undefined || this.#stopping.signal.aborted) return;
    void this.stop();
    this.#host.fail(error);
  }
}

function permalink(identity: Identity, { conversation, thread }: Place, message: MessageId): string {
  const link = `${identity.url}archives/${conversation}/p${message.replace(".", "")}`;
  const isReply = thread !== UNTHREADED && thread !== message;
  return isReply ? `${link}?thread_ts=${thread}&cid=${conversation}` : link;
}

function messageAt(link: string): ReturnType<Chat["messageAt"]> {
  const [, conversation, seconds, fraction] = /\/archives\/(\w+)\/p(\d+)(\d{6})/.exec(link) ?? [];
  return conversation ? { conversation, message: `${seconds}.${fraction}` } : undefined;
}
