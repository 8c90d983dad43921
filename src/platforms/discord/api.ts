import { setMaxListeners } from "node:events";
import { DiscordAPIError, type RequestData, REST, type ResponseLike, type RESTOptions } from "discord.js";
import type { z } from "zod";
import { ChatError, hasCode, isRejection } from "../../chat/errors.ts";
import { type Clock, SECOND_MS } from "../../support/clock.ts";
import { fetchWhole } from "../../support/requests.ts";
import { retry } from "../../support/retry.ts";
import { PlatformTime } from "../platform-time.ts";
import { type Claim, Limits, slowDown } from "./limits.ts";
import type { DiscordSettings } from "./setup.ts";

type Method = "get" | "post" | "put" | "patch" | "delete";
type Route = `/${string}`;

export const BAD_RESPONSE = "bad_response";

const GIVE_ACCESS = "Give Hilo's role View Channel and Read Message History in the channel's settings.";

/** What to tell people for each of Discord's error codes. Discord's own messages can quote the request. */
const FIXES: Readonly<Record<string, string>> = {
  10003: "The channel or thread no longer exists.",
  10008: "The message no longer exists.",
  40005: "The file is larger than this server allows.",
  50001: `Hilo has no access there. ${GIVE_ACCESS}`,
  50007: "The person takes no DMs from this server. They can allow them under the server's Privacy Settings.",
  50008: "A forum takes replies only within a post. Name a message in one.",
  50013: "Hilo lacks a permission there. `hilo doctor` names the one to turn on for its role.",
  50083: "The thread is archived. A new message in it opens it again.",
  160005: "The thread is locked. A moderator can unlock it.",
  200000: "The server's AutoMod blocked the message.",
};

/** The gate's word on a post holds only so long. */
const LONGEST_QUEUING_MS = 5 * SECOND_MS;
const MOMENT_MS = SECOND_MS / 2;

interface Manner extends Claim {
  /** It fails as `rate_limited` rather than wait over a moment, so that the outbox can ask the gate again. */
  readonly isImpatient?: boolean;
}

/** What all calls with one token share. */
interface Line {
  readonly rest: REST;
  readonly limits: Limits;
  readonly time: PlatformTime;
  readonly clock: Clock;
  readonly closing: AbortController;
  /** The reads that still wait for their turn, by address. */
  readonly unsent: Map<string, Promise<unknown>>;
  readonly onRevoked: () => void;
}

/** Discord's REST API. Every failure is a `ChatError`. A call waits out rate limits, and is never retried otherwise. */
export class Api {
  readonly #line: Line;
  readonly #manner: Manner;

  static open({ token, apiUrl }: DiscordSettings, clock: Clock, onRevoked = (): void => {}): Api {
    const limits = new Limits(clock);
    const time = new PlatformTime(clock);
    // With the library's own client, uploads fail on Node 22 once Bolt is loaded.
    const makeRequest = async (url: string, init: RequestInit): Promise<ResponseLike> => {
      const response = await fetchWhole(url, init);
      time.learn(response);
      limits.learn(init.method ?? "", new URL(url).pathname.replace(/^.*?\/v\d+(?=\/)/, ""), response);
      // The library is shown no limit, so that it never waits.
      const headers = { "content-type": response.headers.get("content-type") ?? "" };
      return { ...response, headers: new Headers(headers), body: null, bodyUsed: false };
    };
    const rest = new REST({
      ...(apiUrl === undefined ? {} : { api: apiUrl.replace(/\/+$/, "") }),
      // A retry could post twice. The outbox decides when to try again.
      retries: 0,
      globalRequestsPerSecond: Number.POSITIVE_INFINITY,
      makeRequest: makeRequest as RESTOptions["makeRequest"],
    }).setToken(token);
    const closing = new AbortController();
    setMaxListeners(0, closing.signal);
    return new Api({ rest, limits, time, clock, closing, unsent: new Map(), onRevoked }, {});
  }

  private constructor(line: Line, manner: Manner) {
    this.#line = line;
    this.#manner = manner;
  }

  /** The same API, for calls that are made in this manner. */
  with(manner: Manner): Api {
    return new Api(this.#line, manner);
  }

  /** Those who want the same while it waits share one read, as hundreds of doubtful posts in a channel do. */
  get<T>(schema: z.ZodType<T>, route: Route, query: Record<string, string> = {}): Promise<T> {
    const { unsent } = this.#line;
    const request = { query: new URLSearchParams(query) };
    const key = JSON.stringify([route, query, this.#manner]);
    const waiting = unsent.get(key) as Promise<T> | undefined;
    if (waiting !== undefined) return waiting;
    const forget = (): void => {
      if (unsent.get(key) === read) unsent.delete(key);
    };
    const read: Promise<T> = Promise.resolve()
      .then(() => this.#call("get", route, request, forget))
      .then((body) => parsed(schema, body))
      .finally(forget);
    unsent.set(key, read);
    return read;
  }

  async create<T>(schema: z.ZodType<T>, route: Route, request: RequestData): Promise<T> {
    return parsed(schema, await this.send("post", route, request));
  }

  send(method: Method, route: Route, request?: RequestData): Promise<unknown> {
    return this.#call(method, route, request);
  }

  async now(): Promise<number> {
    await this.send("get", "/users/@me");
    return this.#line.time.ofLatestResponse();
  }

  close(): void {
    const { rest, closing } = this.#line;
    closing.abort();
    rest.clearHashSweeper();
    rest.clearHandlerSweeper();
  }

  async #call(method: Method, route: Route, request?: RequestData, onSent?: () => void): Promise<unknown> {
    const { rest, limits, clock, closing, onRevoked } = this.#line;
    const { isImpatient } = this.#manner;
    const askedAtMs = clock.now();
    const giveUpAtMs = askedAtMs + (isImpatient ? MOMENT_MS : Infinity);
    const waitMs = (error: unknown): number => chatErrorOf(error).retryAfterMs;
    const call = async (): Promise<unknown> => {
      if (isImpatient && clock.now() - askedAtMs > LONGEST_QUEUING_MS) throw slowDown(SECOND_MS);
      onSent?.();
      return rest[method](route, request);
    };
    try {
      return await retry(() => limits.inTurn(method, route, this.#manner, call), {
        clock,
        signal: closing.signal,
        shouldRetry: (error) => hasCode(error, "rate_limited") && clock.now() + waitMs(error) <= giveUpAtMs,
        delayMs: waitMs,
      });
    } catch (error) {
      const usedToken = request?.auth !== false;
      if (usedToken && error instanceof DiscordAPIError && error.status === 401) onRevoked();
      throw chatErrorOf(error);
    }
  }
}

/** Undefined where Discord says no, as it does for what is gone or hidden. Other failures stay failures. */
export function unlessRejected<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (!isRejection(error)) throw error;
    return undefined;
  });
}

function parsed<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  throw new ChatError("doubtful", BAD_RESPONSE, "Discord's answer did not have the documented form.");
}

function chatErrorOf(error: unknown): ChatError {
  if (error instanceof ChatError) return error;
  if (error instanceof DiscordAPIError) {
    const code = String(error.code || error.status);
    return new ChatError("rejected", code, FIXES[code] ?? `Discord refused the request with code ${code}.`);
  }
  return new ChatError("doubtful", "no_answer", "Discord could not be reached, or answered with a fault.");
}
