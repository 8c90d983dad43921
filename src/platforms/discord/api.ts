import { DiscordAPIError, RateLimitError, type RequestData, REST, type RESTOptions } from "discord.js";
import type { z } from "zod";
import { ChatError, isRejection } from "../../chat/errors.ts";
import { NO_REDIRECTS } from "../../support/no-redirects.ts";

type Method = "get" | "post" | "put" | "patch";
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

const fetchDirectly: typeof fetch = (url, init) => fetch(url, { ...init, ...NO_REDIRECTS });

/** Discord's REST API. Every failure is a `ChatError`; reads wait out rate limits and writes do not. */
export class Api {
  readonly #rest: REST;
  readonly #onRevoked: () => void;

  constructor(token: string, apiUrl: string | undefined, onRevoked = (): void => {}) {
    this.#rest = new REST({
      ...(apiUrl === undefined ? {} : { api: apiUrl.replace(/\/+$/, "") }),
      // A retry could post twice. The outbox decides when to try again.
      retries: 0,
      rejectOnRateLimit: ({ method }) => method.toUpperCase() !== "GET",
      // Hilo slows down when Discord answers 429, and not before.
      globalRequestsPerSecond: Number.POSITIVE_INFINITY,
      // With the library's own client, uploads fail on Node 22 once Bolt is loaded.
      makeRequest: fetchDirectly as RESTOptions["makeRequest"],
    }).setToken(token);
    this.#onRevoked = onRevoked;
  }

  async get<T>(schema: z.ZodType<T>, route: Route, query: Record<string, string> = {}): Promise<T> {
    return parsed(schema, await this.send("get", route, { query: new URLSearchParams(query) }));
  }

  async create<T>(schema: z.ZodType<T>, route: Route, request: RequestData): Promise<T> {
    return parsed(schema, await this.send("post", route, request));
  }

  async send(method: Method, route: Route, request?: RequestData): Promise<unknown> {
    try {
      return await this.#rest[method](route, request);
    } catch (error) {
      const usedToken = request?.auth !== false;
      if (usedToken && error instanceof DiscordAPIError && error.status === 401) this.#onRevoked();
      throw chatErrorOf(error);
    }
  }

  close(): void {
    this.#rest.clearHashSweeper();
    this.#rest.clearHandlerSweeper();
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
  if (error instanceof RateLimitError) {
    const waitMs = Math.max(error.retryAfter, error.timeToReset);
    return new ChatError("rate_limited", "rate_limited", "Discord asked Hilo to slow down.", waitMs);
  }
  if (error instanceof DiscordAPIError) {
    const code = String(error.code || error.status);
    return new ChatError("rejected", code, FIXES[code] ?? `Discord refused the request with code ${code}.`);
  }
  return new ChatError("doubtful", "no_answer", "Discord could not be reached, or answered with a fault.");
}
