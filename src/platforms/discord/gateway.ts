import {
  Client,
  DiscordjsErrorCodes,
  Events,
  GatewayCloseCodes,
  GatewayIntentBits,
  GatewayOpcodes,
  type GatewayReceivePayload,
  Options,
  SimpleShardingStrategy,
  WebSocketShardDestroyRecovery,
} from "discord.js";
import PQueue from "p-queue";
import { ChatError } from "../../chat/errors.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { SetupError } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import { restOptions } from "./api.ts";
import { BAD_TOKEN, MISSING_INTENTS } from "./faults.ts";

const INTENTS = [
  GatewayIntentBits.Guilds,
  GatewayIntentBits.GuildMembers,
  GatewayIntentBits.GuildMessages,
  GatewayIntentBits.DirectMessages,
  GatewayIntentBits.MessageContent,
];

/** A socket may send 120 frames a minute. Past that the library holds them back, and the heartbeats with them. */
const MEMBER_REQUEST_PACE = { intervalCap: 100, interval: MINUTE_MS, strict: true };

const FATAL_CLOSES: Readonly<Record<number, string>> = {
  [GatewayCloseCodes.AuthenticationFailed]: BAD_TOKEN,
  [GatewayCloseCodes.DisallowedIntents]: MISSING_INTENTS,
  [GatewayCloseCodes.ShardingRequired]:
    "This bot is in too many servers for one connection. Divide them among several applications.",
};

/** The parts of a shard that discord.js has no public calls for. */
interface Shard {
  readonly connection: { on(event: "error", listener: () => void): void; terminate(): void } | null;
  destroy(options: { recover: WebSocketShardDestroyRecovery }): Promise<void>;
}

export interface GatewayListener {
  /** Every event, as Discord sent it and in its order. */
  dispatch(name: string, data: unknown): void;
  /** The socket has closed. `READY` or `RESUMED` follows once there is a new one. */
  interrupted(): void;
  failed(error: SetupError): void;
}

/** discord.js keeps the socket: it identifies, beats, notices a dead line, resumes and reconnects. */
export class Gateway {
  readonly #client: Client;
  readonly #fatal = Promise.withResolvers<Error>();
  readonly #memberRequests = new PQueue(MEMBER_REQUEST_PACE);
  #isClosed = false;
  #requests = 0;
  #strategy: SimpleShardingStrategy | undefined;

  constructor(apiUrl: string | undefined, listener: GatewayListener, logger: Logger) {
    this.#client = new Client({
      intents: INTENTS,
      rest: restOptions(apiUrl),
      makeCache: Options.cacheWithLimits({ MessageManager: 0, GuildMemberManager: 0, UserManager: 0 }),
      ws: {
        buildStrategy: (manager) => {
          // The library goes on reconnecting if it is destroyed between two attempts. Each starts here.
          const retrieveSessionInfo = manager.options.retrieveSessionInfo.bind(manager.options);
          manager.options.retrieveSessionInfo = (shard) =>
            this.#isClosed ? new Promise(() => {}) : retrieveSessionInfo(shard);
          this.#strategy = new SimpleShardingStrategy(manager);
          return this.#strategy;
        },
      },
    });
    this.#client.on(Events.Raw, ({ t, d }: GatewayReceivePayload) => {
      if (!this.#isClosed && t !== null) listener.dispatch(t, d);
    });
    this.#client.on(Events.ShardReconnecting, () => {
      if (!this.#isClosed) listener.interrupted();
    });
    this.#client.on(Events.ShardDisconnect, ({ code }) => {
      const error = new SetupError(FATAL_CLOSES[code] ?? `Discord closed the connection for good (${code}).`);
      this.#fatal.resolve(error);
      listener.failed(error);
    });
    this.#client.on(Events.ShardError, (err) => logger.debug({ err }, "Discord's socket failed"));
    this.#client.on(Events.Error, (err) => logger.warn({ err }, "discord.js reported a fault"));
  }

  async connect(token: string): Promise<void> {
    const outcome = this.#client.login(token).then(() => undefined, loginFault);
    const fault = await Promise.race([this.#fatal.promise, outcome]);
    if (fault !== undefined) throw fault;
  }

  /** Asks when its turn comes. They arrive as `GUILD_MEMBERS_CHUNK` events with the nonce that `onAsked` gets. */
  requestMembers(guild: string, signal: AbortSignal, onAsked: (nonce: string) => void): void {
    const ask = (): void => {
      const nonce = String(++this.#requests);
      const request = { guild_id: guild, query: "", limit: 0, nonce };
      this.#client.ws.shards.first()?.send({ op: GatewayOpcodes.RequestGuildMembers, d: request });
      onAsked(nonce);
    };
    // It rejects when the list is no longer wanted.
    this.#memberRequests.add(ask, { signal }).catch(() => {});
  }

  startNewSession(): void {
    void this.#shard()?.destroy({ recover: WebSocketShardDestroyRecovery.Reconnect });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#fatal.resolve(new ChatError("rejected", "stopped", "Hilo was stopped before Discord answered."));
    // The library abandons a socket that is still connecting, and its failure would then end the process.
    const socket = this.#shard()?.connection;
    socket?.on("error", () => {});
    await this.#client.destroy();
    socket?.terminate();
  }

  #shard(): Shard | undefined {
    const shards: Map<number, Shard> | undefined = this.#strategy?.["shards"];
    return shards?.get(0);
  }
}

function loginFault(error: unknown): Error {
  const code = error instanceof Error && "code" in error ? error.code : undefined;
  if (code === DiscordjsErrorCodes.TokenInvalid) return new SetupError(BAD_TOKEN);
  return new ChatError("doubtful", "no_gateway", "Discord could not be reached. Check the network.");
}
