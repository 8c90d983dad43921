import { SocketModeReceiver } from "@slack/bolt";
import { z } from "zod";
import { ChatError } from "../../chat/errors.ts";
import { type Clock, SECOND_MS, sleep } from "../../support/clock.ts";
import { SetupError } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import { retry, retryDelayMs } from "../../support/retry.ts";
import { clientOptions, SILENT } from "./api.ts";
import { toChatError } from "./errors.ts";
import { appTokenFault, checkSocketMode, type SlackSettings, unreachable } from "./setup.ts";
import { proxy } from "./transport.ts";

const CONNECT_TIMEOUT_MS = 20 * SECOND_MS;
const MAX_FIRST_ATTEMPTS = 3;

/** A socket that lasted this long was healthy, and its successor is opened at once. */
const HEALTHY_AFTER_MS = 10 * SECOND_MS;

const OTHER_SOCKETS = /"num_connections":\s*(?:[2-9]|\d\d)/;
const SHARED_APP =
  "Another socket is open for this Slack app, and Slack gives each event to only one. If another Hilo uses these tokens, stop it or give it its own app.";

const RefreshNotice = z.object({
  type: z.literal("disconnect"),
  reason: z.enum(["warning", "refresh_requested"]),
});

interface SocketOptions extends SlackSettings {
  readonly clock: Clock;
  readonly logger: Logger;
}

interface SocketListener {
  /** Called before any event of the new socket is passed on, unless its predecessor is still open. */
  connected(): void;
  disconnected(): void;
  failed(error: SetupError): void;
}

/**
 * Keeps one socket open. The library pings it, and closes it when it is dead. Reconnecting is done here,
 * because the library's own ends at a network error and throws where nobody can catch it.
 */
export class SlackSocket {
  readonly receiver: SocketModeReceiver;
  readonly #options: SocketOptions;
  readonly #stopping = new AbortController();
  /** Attempts since the last healthy socket. */
  #attempts = 0;
  /** The latest socket that said hello, while it is open. */
  #live: { socket: unknown; sinceMs: number } | undefined;
  #isReplacing = false;

  constructor(options: SocketOptions) {
    this.#options = options;
    this.receiver = new SocketModeReceiver({
      appToken: options.appToken,
      logger: SILENT,
      dispatcher: proxy,
      autoReconnectEnabled: false,
      installerOptions: { clientOptions: clientOptions(options.apiUrl) },
      // An event that was not stored is not acknowledged, so Slack sends it again.
      processEventErrorHandler: async ({ error }) => {
        options.logger.error({ err: error }, "A Slack event was not taken");
        return false;
      },
    });
  }

  /** Resolves once the first socket is open. */
  async open(listener: SocketListener): Promise<void> {
    const { client } = this.receiver;
    this.#onRefreshNotice(() => this.#replace(listener));
    client.once("ws_message", (hello: unknown) => {
      if (OTHER_SOCKETS.test(String(hello))) this.#options.logger.warn(SHARED_APP);
    });
    client.on("connected", () => {
      const wasUnbroken = this.#live !== undefined;
      this.#live = { socket: client.websocket, sinceMs: this.#options.clock.now() };
      if (!wasUnbroken) listener.connected();
    });
    client.on("close", (socket: unknown) => {
      if (socket !== this.#live?.socket || this.#stopping.signal.aborted) return;
      this.#replace(listener);
      this.#live = undefined;
      listener.disconnected();
    });
    await this.#connect(MAX_FIRST_ATTEMPTS);
    this.#attempts = 0;
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    await this.receiver.client.disconnect();
  }

  /** With reconnecting off, the library would close the socket at such a notice, so it is not shown them. */
  #onRefreshNotice(action: () => void): void {
    const { client } = this.receiver;
    const [passOn] = client.listeners("ws_message");
    client.removeAllListeners("ws_message");
    client.on("ws_message", (data: unknown, isBinary: boolean, socket: unknown) => {
      if (socket === this.#live?.socket && isRefreshNotice(data)) action();
      else passOn?.(data, isBinary, socket);
    });
  }

  /** If the live socket is still open, the library goes on reading it beside the new one. */
  #replace(listener: SocketListener): void {
    if (this.#live === undefined || this.#isReplacing || this.#stopping.signal.aborted) return;
    if (this.#options.clock.now() - this.#live.sinceMs >= HEALTHY_AFTER_MS) this.#attempts = 0;
    this.#isReplacing = true;
    this.#connect(Infinity)
      .finally(() => (this.#isReplacing = false))
      .catch((error: unknown) => {
        if (error instanceof SetupError) listener.failed(error);
      });
  }

  async #connect(maxAttempts: number): Promise<void> {
    const { clock, logger } = this.#options;
    const { signal } = this.#stopping;
    const delayMs = (error?: unknown): number => retryDelayMs(error, this.#attempts);
    if (this.#attempts > 0) await sleep(clock, delayMs(), signal);
    const shouldRetry = (err: unknown): boolean => {
      if (err instanceof ChatError) logger.warn({ err }, "Could not connect to Slack; trying again");
      return err instanceof ChatError;
    };
    await retry(() => this.#attempt(maxAttempts), { clock, signal, shouldRetry, delayMs });
  }

  /** The library would wait for ever on a socket that opens and never says hello. */
  async #attempt(maxAttempts: number): Promise<void> {
    const { client } = this.receiver;
    const cancel = this.#options.clock.after(CONNECT_TIMEOUT_MS, () => void client.disconnect());
    this.#attempts += 1;
    const answer = await client
      .start()
      .finally(cancel)
      .catch((cause: unknown) => {
        const error = toChatError("apps.connections.open", cause);
        throw appTokenFault(error) ?? (this.#attempts < maxAttempts ? error : unreachable(error));
      });
    checkSocketMode(answer);
  }
}

function isRefreshNotice(data: unknown): boolean {
  if (typeof data !== "string" || !data.includes('"disconnect"')) return false;
  try {
    return RefreshNotice.safeParse(JSON.parse(data)).success;
  } catch {
    return false;
  }
}
