import {
  DefaultWebSocketManagerOptions,
  type SessionInfo,
  SimpleIdentifyThrottler,
  WebSocketShard,
  WebSocketShardDestroyRecovery,
  WebSocketShardEvents,
} from "@discordjs/ws";
import { GatewayCloseCodes, GatewayIntentBits, GatewayOpcodes } from "discord.js";
import PQueue from "p-queue";
import { z } from "zod";
import { ChatError, hasCode } from "../../chat/errors.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { SetupError } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import type { Api } from "./api.ts";
import { BAD_TOKEN, MISSING_INTENTS } from "./setup.ts";

const INTENTS =
  GatewayIntentBits.Guilds |
  GatewayIntentBits.GuildMembers |
  GatewayIntentBits.GuildMessages |
  GatewayIntentBits.DirectMessages |
  GatewayIntentBits.MessageContent;

/** A socket may send 120 frames a minute. Past that the library holds them back, and the heartbeats with them. */
const MEMBER_REQUEST_PACE = { intervalCap: 100, interval: MINUTE_MS, strict: true };

/** The socket broke, or could not be opened, with no word from Discord. */
const NETWORK_CLOSE = 1006;
/** The library tries twice a second, so this is about five minutes. By then Discord has ended the session. */
const MAX_TRIES_TO_RESUME = 600;

/** Discord ends a session that is closed with 1000 or 1001. After any other code it keeps it for a few minutes. */
const KEEP_SESSION = 4000;

const OUTDATED = "Discord no longer accepts the way that Hilo connects. Upgrade Hilo.";

/** The close codes after which the library does not reconnect. */
const FATAL_CLOSES: Readonly<Record<number, string>> = {
  [GatewayCloseCodes.AuthenticationFailed]: BAD_TOKEN,
  [GatewayCloseCodes.DisallowedIntents]: MISSING_INTENTS,
  [GatewayCloseCodes.ShardingRequired]:
    "This bot is in too many servers for one connection. Divide them among several applications.",
  [GatewayCloseCodes.InvalidShard]: OUTDATED,
  [GatewayCloseCodes.InvalidAPIVersion]: OUTDATED,
  [GatewayCloseCodes.InvalidIntents]: OUTDATED,
};

const count = z.number().default(1);
const GatewayInformation = z.object({
  url: z.string(),
  shards: count,
  session_start_limit: z.object({
    total: count,
    remaining: count,
    reset_after: count,
    max_concurrency: count,
  }),
});

interface GatewayListener {
  /** Every event, as Discord sent it and in its order. */
  dispatch(name: string, data: unknown): void;
  /** The socket has closed. `READY` or `RESUMED` follows once there is a new one. */
  interrupted(): void;
  failed(error: SetupError): void;
  /** Where another process could resume from. It comes with each new session and each heartbeat. */
  reached?(session: SessionInfo): void;
}

/** One shard of discord.js. It identifies, sends heartbeats, notices a dead line, resumes and reconnects. */
export class Gateway {
  readonly #logger: Logger;
  readonly #fatal = Promise.withResolvers<Error>();
  readonly #memberRequests = new PQueue(MEMBER_REQUEST_PACE);
  #shard: WebSocketShard | undefined;
  #session: SessionInfo | null;
  /** True from Discord's hello until that socket closes. */
  #isOpen = false;
  /** How often the network has failed since Discord's last hello. */
  #networkFailures = 0;
  #isStopped = false;
  #requests = 0;

  constructor(logger: Logger, toResume: SessionInfo | null = null) {
    this.#logger = logger;
    this.#session = toResume;
  }

  async connect(api: Api, token: string, listener: GatewayListener): Promise<void> {
    const outcome = this.#logIn(api, token, listener).then(() => undefined, loginFault);
    const fault = await Promise.race([this.#fatal.promise, outcome]);
    if (fault !== undefined) throw fault;
  }

  /** Asks for a guild's members. They arrive as `GUILD_MEMBERS_CHUNK` events, with the nonce that `onAsked` gets. */
  requestMembers(guild: string, signal: AbortSignal, onAsked: (nonce: string) => void): void {
    const ask = (): void => {
      const nonce = String(++this.#requests);
      const request = { guild_id: guild, query: "", limit: 0, nonce };
      this.#shard?.send({ op: GatewayOpcodes.RequestGuildMembers, d: request }).catch(this.#logFault);
      onAsked(nonce);
    };
    // The queue rejects if the signal aborts, which means that the list is no longer wanted.
    this.#memberRequests.add(ask, { signal }).catch(() => {});
  }

  startNewSession(): void {
    this.#session = null;
    this.#shard?.destroy({ recover: WebSocketShardDestroyRecovery.Reconnect }).catch(this.#logFault);
  }

  /**
   * A socket that is still connecting is left alone, and closed when it says hello. The library would drop its
   * error listener without closing it, and its failure would then end the process.
   */
  async close({ keepsSession = false } = {}): Promise<void> {
    this.#isStopped = true;
    this.#fatal.resolve(new ChatError("rejected", "stopped", "Hilo was stopped before Discord answered."));
    if (this.#isOpen) await this.#shard?.destroy(keepsSession ? { code: KEEP_SESSION } : {});
  }

  readonly #logFault = (err: unknown): void => this.#logger.debug({ err }, "Discord's socket failed");

  async #logIn(api: Api, token: string, listener: GatewayListener): Promise<void> {
    const gatewayInformation = await api.get(GatewayInformation, "/gateway/bot");
    // Discord revokes the token of a bot that goes past its logins for the day.
    if (gatewayInformation.session_start_limit.remaining < 1) throw new Error("No logins are left today.");
    // A stored address gets the token only if it is still Discord's.
    if (this.#session && domainOf(this.#session.resumeURL) !== domainOf(gatewayInformation.url))
      throw new Error("The session is another server's.");
    const throttler = new SimpleIdentifyThrottler(1);
    const settings = { token, intents: INTENTS, shardCount: 1, gatewayInformation };
    this.#shard = new WebSocketShard(
      {
        options: { ...DefaultWebSocketManagerOptions, ...settings },
        // Each attempt to connect waits for this answer. Withholding it is the one way to end the attempts.
        retrieveSessionInfo: () => (this.#isStopped ? new Promise(() => {}) : this.#session),
        updateSessionInfo: (_shard, session) => this.#updateSession(session),
        waitForIdentify: (shard, signal) => throttler.waitForIdentify(shard, signal),
      },
      0,
    );
    this.#listenTo(this.#shard, listener);
    await this.#shard.connect();
  }

  /** The library gives a session up when the network fails. But only resuming it brings the DMs sent meanwhile. */
  #updateSession(session: SessionInfo | null): void {
    const isWorthKeeping = this.#networkFailures > 0 && this.#networkFailures < MAX_TRIES_TO_RESUME;
    if (session !== null || !isWorthKeeping) this.#session = session;
  }

  #listenTo(shard: WebSocketShard, listener: GatewayListener): void {
    shard.on(WebSocketShardEvents.Error, ({ error }) => this.#logFault(error));
    shard.on(WebSocketShardEvents.Hello, () => {
      this.#isOpen = true;
      this.#networkFailures = 0;
      // The library sets its heartbeat timer after this event, and closing must come later to cancel it.
      if (this.#isStopped) setImmediate(() => void this.close());
    });
    const report = (): void => {
      if (this.#session) listener.reached?.(this.#session);
    };
    shard.on(WebSocketShardEvents.Ready, report);
    shard.on(WebSocketShardEvents.HeartbeatComplete, report);
    shard.on(WebSocketShardEvents.Dispatch, ({ data }) => {
      if (!this.#isStopped) listener.dispatch(data.t, data.d);
    });
    shard.on(WebSocketShardEvents.Closed, ({ code }) => {
      this.#isOpen = false;
      if (code === NETWORK_CLOSE) this.#networkFailures++;
      if (this.#isStopped) return;
      const fix = FATAL_CLOSES[code];
      if (fix === undefined) return listener.interrupted();
      const error = new SetupError(fix);
      this.#fatal.resolve(error);
      listener.failed(error);
    });
  }
}

/** Each region's gateway has a name of its own, in one domain. */
function domainOf(url: string): string {
  return new URL(url).host.replace(/^[a-z][^.]*\./, "");
}

function loginFault(error: unknown): Error {
  if (hasCode(error, "401")) return new SetupError(BAD_TOKEN);
  return new ChatError("doubtful", "no_gateway", "Discord could not be reached. Check the network.");
}
