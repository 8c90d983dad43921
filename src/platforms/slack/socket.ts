import { SocketModeReceiver } from "@slack/bolt";
import { backoffMs, type Clock, SECOND_MS, sleep } from "../../support/clock.ts";
import { SetupError } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import { clientOptions, SILENT } from "./api.ts";
import { toChatError } from "./errors.ts";
import { appTokenFault, checkSocketMode, type SlackSettings, unreachable } from "./setup.ts";

const CONNECT_TIMEOUT_MS = 20 * SECOND_MS;
const MAX_FIRST_ATTEMPTS = 3;

/** A socket that lasted this long was healthy, and its successor is opened at once. */
const HEALTHY_AFTER_MS = 10 * SECOND_MS;

const OTHER_SOCKETS = /"num_connections":\s*(?:[2-9]|\d\d)/;
const SHARED_APP =
  "Another socket is open for this Slack app, and Slack gives each event to only one. If another Hilo uses these tokens, stop it or give it its own app.";

interface SocketOptions extends SlackSettings {
  readonly clock: Clock;
  readonly logger: Logger;
}

interface SocketListener {
  /** Called before any event of the new socket is passed on. */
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
  #waitMs = 0;

  constructor(options: SocketOptions) {
    this.#options = options;
    this.receiver = new SocketModeReceiver({
      appToken: options.appToken,
      logger: SILENT,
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
    let connectedAtMs: number | undefined;
    client.once("ws_message", (hello: unknown) => {
      if (OTHER_SOCKETS.test(String(hello))) this.#options.logger.warn(SHARED_APP);
    });
    client.on("connected", () => {
      connectedAtMs = this.#options.clock.now();
      listener.connected();
    });
    client.on("disconnected", () => {
      if (connectedAtMs === undefined || this.#stopping.signal.aborted) return;
      if (this.#options.clock.now() - connectedAtMs >= HEALTHY_AFTER_MS) this.#attempts = 0;
      connectedAtMs = undefined;
      listener.disconnected();
      this.#connect(Infinity).catch((error: unknown) => {
        if (error instanceof SetupError) listener.failed(error);
      });
    });
    await this.#connect(MAX_FIRST_ATTEMPTS);
    this.#attempts = 0;
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    await this.receiver.client.disconnect();
  }

  async #connect(maxAttempts: number): Promise<void> {
    const { clock, logger } = this.#options;
    const { signal } = this.#stopping;
    for (;;) {
      if (this.#attempts > 0) await sleep(clock, this.#waitMs, signal);
      this.#attempts += 1;
      this.#waitMs = backoffMs(this.#attempts);
      try {
        return checkSocketMode(await this.#attempt());
      } catch (cause) {
        signal.throwIfAborted();
        if (cause instanceof SetupError) throw cause;
        const error = toChatError("apps.connections.open", cause);
        const fault = appTokenFault(error);
        if (fault !== undefined) throw fault;
        if (this.#attempts >= maxAttempts) throw unreachable(error);
        this.#waitMs = Math.max(this.#waitMs, error.retryAfterMs);
        logger.warn({ err: error }, "Could not connect to Slack; trying again");
      }
    }
  }

  /** The library would wait for ever on a socket that opens and never says hello. */
  #attempt(): Promise<unknown> {
    const { client } = this.receiver;
    const cancel = this.#options.clock.after(CONNECT_TIMEOUT_MS, () => void client.disconnect());
    return client.start().finally(cancel);
  }
}
