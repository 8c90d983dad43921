import type { ReceiverEvent } from "@slack/bolt";
import { SocketModeClient } from "@slack/socket-mode";
import { z } from "zod";
import { ChatError } from "../../chat/errors.ts";
import type { ChatEvent } from "../../chat/types.ts";
import { SECOND_MS, sleep } from "../../support/clock.ts";
import { SetupError } from "../../support/errors.ts";
import { parseJson } from "../../support/json.ts";
import { createDispatcher, USES_PROXY } from "../../support/proxy.ts";
import { retry, retryDelayMs } from "../../support/retry.ts";
import { clientOptions, SILENT } from "./api.ts";
import { toChatError } from "./errors.ts";
import type { Session } from "./session.ts";
import { appTokenFault, checkSocketMode, unreachable } from "./setup.ts";

const CONNECT_TIMEOUT_MS = 20 * SECOND_MS;
const MAX_FIRST_ATTEMPTS = 3;

/** A socket that lasted this long was healthy, so the next one is opened without a wait. */
const HEALTHY_AFTER_MS = 10 * SECOND_MS;

const SHARED_APP =
  "Another socket is open for this Slack app, and Slack gives each event to only one. If another Hilo uses these tokens, stop it or give it its own app.";

const Notice = z.discriminatedUnion("type", [
  z.object({ type: z.literal("hello"), num_connections: z.number() }),
  z.object({ type: z.literal("disconnect"), reason: z.enum(["warning", "refresh_requested"]) }),
]);

export interface SocketListener {
  /** Slack sends an envelope again unless this acknowledges it. */
  received(envelope: ReceiverEvent): Promise<void>;
  /** Stores `connected`, before any event of a new socket, or `disconnected`. An unbroken refresh is neither. */
  announce(event: ChatEvent): Promise<void>;
  failed(error: SetupError): void;
}

/** Slack's client for a single socket. It pings the socket, and closes it when it is dead. */
class Client extends SocketModeClient {
  /** How many sockets the app had open when this one said hello. */
  connections = 0;
  /** Called when Slack asks for a new socket. If it returns true, this one stays open meanwhile. */
  onRefresh = (): boolean => false;

  protected override async onWebSocketMessage(data: string | ArrayBuffer, isBinary: boolean): Promise<void> {
    // Most frames are events, which the library parses. This test saves parsing those twice.
    const mayBeNotice = typeof data === "string" && /"(hello|disconnect)"/.test(data);
    const notice = mayBeNotice ? Notice.safeParse(parseJson(data)).data : undefined;
    if (notice?.type === "hello") this.connections = notice.num_connections;
    if (notice?.type === "disconnect" && this.onRefresh()) return;
    await super.onWebSocketMessage(data, isBinary);
  }
}

/**
 * Keeps one socket open. The library's own reconnecting is off, because it gives up at a network error and
 * throws where nobody can catch it.
 */
export class SlackSocket {
  readonly #session: Session;
  readonly #listener: SocketListener;
  readonly #dispatcher = USES_PROXY ? createDispatcher() : undefined;
  /** Every client that is open or opening. During a refresh there are two. */
  readonly #clients = new Set<Client>();
  /** The latest client whose socket said hello, while it is open. */
  #live: { client: Client; sinceMs: number } | undefined;
  /** Attempts since the last healthy socket. */
  #attempts = 0;
  #isReplacing = false;
  #announced: Promise<void> | undefined;

  constructor(session: Session, listener: SocketListener) {
    this.#session = session;
    this.#listener = listener;
  }

  /** Resolves once the first socket is open, and that is stored. */
  async open(): Promise<void> {
    const client = await this.#connect(MAX_FIRST_ATTEMPTS);
    if (client.connections > 1) this.#session.logger.warn(SHARED_APP);
    this.#attempts = 0;
    await this.#announced;
  }

  /** To be called once the session has stopped, which ends the attempts to connect. */
  async close(): Promise<void> {
    await Promise.all([...this.#clients].map((client) => client.disconnect()));
  }

  #announce(event: ChatEvent): void {
    this.#announced = this.#listener.announce(event);
    this.#announced.catch((err) => this.#session.logger.error({ err }, "Slack's state was not stored"));
  }

  #replace(): void {
    if (this.#live === undefined || this.#isReplacing) return;
    if (this.#session.clock.now() - this.#live.sinceMs >= HEALTHY_AFTER_MS) this.#attempts = 0;
    this.#isReplacing = true;
    this.#connect(Infinity)
      .finally(() => (this.#isReplacing = false))
      .catch((error: unknown) => {
        if (error instanceof SetupError) this.#listener.failed(error);
      });
  }

  async #connect(maxAttempts: number): Promise<Client> {
    const { clock, logger, stopped: signal } = this.#session;
    signal.throwIfAborted();
    // A socket that closes soon after it opens counts as a failure too, so the waits go on growing.
    const delayMs = (error?: unknown): number => retryDelayMs(error, this.#attempts);
    if (this.#attempts > 0) await sleep(clock, delayMs(), signal);
    const shouldRetry = (err: unknown): boolean => {
      if (err instanceof ChatError) logger.warn({ err }, "Could not connect to Slack; trying again");
      return err instanceof ChatError;
    };
    return retry(() => this.#attempt(maxAttempts), { clock, signal, shouldRetry, delayMs });
  }

  async #attempt(maxAttempts: number): Promise<Client> {
    this.#attempts += 1;
    const client = this.#createClient();
    // The library would wait for ever on a socket that opens and never says hello.
    const cancelTimeout = this.#session.clock.after(CONNECT_TIMEOUT_MS, () => void client.disconnect());
    const started = client.start().finally(cancelTimeout);
    const answer = await started.catch((cause: unknown) => {
      this.#clients.delete(client);
      const error = toChatError("apps.connections.open", cause);
      throw appTokenFault(error) ?? (this.#attempts < maxAttempts ? error : unreachable(error));
    });
    checkSocketMode(answer);
    return client;
  }

  #createClient(): Client {
    const { appToken, apiUrl, clock, logger } = this.#session;
    const client = new Client({
      appToken,
      logger: SILENT,
      dispatcher: this.#dispatcher,
      autoReconnectEnabled: false,
      clientOptions: clientOptions(apiUrl),
    });
    this.#clients.add(client);
    client.onRefresh = () => {
      if (client !== this.#live?.client) return false;
      this.#replace();
      return true;
    };
    client.on("slack_event", ({ body, ack, retry_num: retryNum }) => {
      this.#listener
        .received({ body, ack, retryNum })
        .catch((err: unknown) => logger.error({ err }, "A Slack event was not taken"));
    });
    client.on("connected", () => {
      const wasUnbroken = this.#live !== undefined;
      this.#live = { client, sinceMs: clock.now() };
      // Slack cannot resume a socket: events from the time without one may be lost.
      if (!wasUnbroken) this.#announce({ kind: "connected", resumed: false });
    });
    client.on("disconnected", () => {
      this.#clients.delete(client);
      if (client !== this.#live?.client || this.#session.stopped.aborted) return;
      this.#replace();
      this.#live = undefined;
      this.#announce({ kind: "disconnected" });
    });
    return client;
  }
}
