import type { Host, Platform } from "../chat/port.ts";
import { Background } from "../support/background.ts";
import { type Clock, MINUTE_MS } from "../support/clock.ts";
import { SetupError } from "../support/errors.ts";
import type { Health } from "../support/health.ts";
import type { Logger } from "../support/logger.ts";
import { retry, retryDelayMs } from "../support/retry.ts";

/** A platform that has stopped is not started again, so each attempt makes its own. */
export type PlatformMaker = () => Platform;

/** Rare enough that Discord does not revoke a token for logging in too often. */
const RETRY_SETUP_MS = 10 * MINUTE_MS;

interface Connection {
  platform: Platform;
  state: "connecting" | "connected" | Error;
}

/** Runs each platform on its own: one that fails is reported and tried again while the others go on. */
export class Connections {
  readonly #failure = Promise.withResolvers<never>();
  /** Rejects once every platform has failed because of its settings. */
  readonly allFailed: Promise<never> = this.#failure.promise;
  readonly #connections: Connection[] = [];
  readonly #background: Background;
  readonly #health: Health;

  constructor(clock: Clock, logger: Logger, health: Health) {
    this.#health = health;
    this.allFailed.catch(() => {});
    this.#background = new Background(clock, logger);
  }

  get isAnyConnected(): boolean {
    return this.#connections.some(({ state }) => state === "connected");
  }

  /** Resolves when each has connected or failed once. */
  async start(makers: readonly PlatformMaker[], host: Omit<Host, "fail">): Promise<void> {
    const firstTries = makers.map((make) => {
      const connection: Connection = { platform: make(), state: "connecting" };
      this.#connections.push(connection);
      this.#enter(connection, "connecting");
      return new Promise<void>((onTried) => {
        this.#background.run("connecting", () => this.#keepUp(connection, make, host, onTried));
      });
    });
    await Promise.race([this.allFailed, Promise.all(firstTries)]);
  }

  async stop(): Promise<void> {
    const stopped = this.#background.stop();
    await Promise.allSettled(this.#connections.map(({ platform }) => platform.stop()));
    await stopped;
  }

  #enter(connection: Connection, state: Connection["state"]): void {
    const { name } = connection.platform;
    const subject = `connection:${name}`;
    connection.state = state;
    if (state === "connected") this.#health.clear(subject);
    else if (state === "connecting") this.#health.report(subject, `Connecting to ${name}.`, "info");
    else this.#health.report(subject, `Not connected to ${name}: ${state.message}`);
  }

  async #keepUp(
    connection: Connection,
    make: PlatformMaker,
    host: Omit<Host, "fail">,
    onTried: () => void,
  ): Promise<void> {
    const { clock, logger, signal } = this.#background;
    let isFirst = true;
    const serveUntilFailure = async (): Promise<never> => {
      if (!isFirst) connection.platform = make();
      isFirst = false;
      const { platform } = connection;
      const ended = Promise.withResolvers<unknown>();
      signal.addEventListener("abort", ended.resolve);
      platform.start(closingOnFailure(host, ended.resolve)).then(() => {
        this.#enter(connection, "connected");
        onTried();
      }, ended.resolve);

      const error = await ended.promise;
      signal.removeEventListener("abort", ended.resolve);
      signal.throwIfAborted();
      this.#enter(connection, error instanceof SetupError ? error : "connecting");
      if (this.#connections.every(({ state }) => state instanceof Error)) this.#failure.reject(error);
      else logger.error({ err: error, platform: platform.name }, "not connected; trying again later");
      onTried();
      await platform.stop().catch(() => {});
      throw error;
    };
    await retry(serveUntilFailure, {
      clock,
      signal,
      shouldRetry: () => true,
      delayMs: (error, failures) =>
        error instanceof SetupError ? RETRY_SETUP_MS : retryDelayMs(error, failures),
    });
  }
}

/**
 * A workspace that outlived its platform would take each refused call for a verdict on that post, and drop it. So it
 * closes before the call that found the failure returns, and its work waits as it would while Hilo is down.
 */
function closingOnFailure(host: Omit<Host, "fail">, onFailure: Host["fail"]): Host {
  const opened = new Set<string>();
  return {
    ...host,
    open(chat) {
      opened.add(chat.workspace);
      return host.open(chat);
    },
    fail(error) {
      for (const workspace of opened) void host.close(workspace);
      onFailure(error);
    },
  };
}
