import { LogLevel, type Logger as SlackLogger, WebClient, type WebClientOptions } from "@slack/web-api";
import { z } from "zod";
import { ChatError } from "../../chat/errors.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { type Clock, MINUTE_MS, SECOND_MS } from "../../support/clock.ts";
import { fetchWhole, type WholeResponse } from "../../support/requests.ts";
import { retry, retryDelayMs } from "../../support/retry.ts";
import { PlatformTime } from "../platform-time.ts";
import { CallBudget, callsPerMinute, type Priority } from "./budget.ts";
import { isDeadToken, isRateLimit, rateLimited, toChatError, unanswered } from "./errors.ts";
import { Line } from "./line.ts";

const CALL_TIMEOUT_MS = 15 * SECOND_MS;
const MAX_DOUBTFUL_READS = 3;
const MAX_RATE_LIMITED_READS = 10;
/** The shortest wait that can be asked for, since zero would mean that none was named. */
const AT_ONCE_MS = 1;
const SLACK_ORIGINS = ["https://files.slack.com", "https://hooks.slack.com"];

const ignore = (): void => {};

/** Slack's libraries log payloads. Their failures reach the adapter as errors, and it logs those. */
export const SILENT: SlackLogger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => LogLevel.ERROR,
};

/** The library's own retries would post twice, and would stall every call behind one rate limit. */
export function clientOptions(
  apiUrl: string | undefined,
  onResponse?: (response: WholeResponse) => void,
): WebClientOptions {
  return {
    slackApiUrl: apiUrl,
    logger: SILENT,
    async fetch(url, init) {
      const response = await fetchWhole(url, init);
      onResponse?.(response);
      return response;
    },
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: CALL_TIMEOUT_MS,
  };
}

interface ApiOptions {
  readonly apiUrl?: string | undefined;
  readonly clock: Clock;
  /** Ends the waits between attempts. */
  readonly signal?: AbortSignal;
  readonly onDeadToken?: () => void;
}

type Arguments = Record<string, unknown>;

const Cursor = z.object({ response_metadata: z.object({ next_cursor: z.string().nullish() }) });

/** For an answer of which only success matters. */
export const Done: z.ZodType = z.unknown();

/** What the calls of every priority have in common. */
interface Shared {
  readonly client: WebClient;
  readonly time: PlatformTime;
  readonly budgets: Map<string, CallBudget>;
  readonly lines: Map<string, Line>;
}

/** Slack's Web API under one token. Every failure is a `ChatError`. */
export class SlackApi {
  readonly #options: ApiOptions;
  readonly #shared: Shared;
  readonly #priority: Priority;
  readonly #person: PersonId | undefined;

  static create(token: string, options: ApiOptions): SlackApi {
    const time = new PlatformTime(options.clock);
    const client = new WebClient(
      token,
      clientOptions(options.apiUrl, (response) => time.learn(response)),
    );
    return new SlackApi(options, { client, time, budgets: new Map(), lines: new Map() }, "person");
  }

  private constructor(options: ApiOptions, shared: Shared, priority: Priority, person?: PersonId) {
    this.#options = options;
    this.#shared = shared;
    this.#priority = priority;
    this.#person = person;
  }

  /**
   * The same API for calls of another priority, which go round by the `person` they are for. Without this, each call
   * counts as one that a person waits for.
   */
  as(priority: Priority, person?: PersonId): SlackApi {
    return new SlackApi(this.#options, this.#shared, priority, person);
  }

  /** One attempt, once it is this call's turn. */
  async call<T>(method: string, args: Arguments, shape: z.ZodType<T>): Promise<T> {
    await this.#budgetOf(method).spend(this.#priority, this.#person);
    await this.#lineOf(method, args)?.join(this.#priority);
    return this.#send(method, args, shape);
  }

  /** One attempt at something that is not worth waiting for. Unless it can be made now, it fails as rate limited. */
  async callIfRoom<T>(method: string, args: Arguments, shape: z.ZodType<T>): Promise<T> {
    if (this.#lineOf(method, args) || !this.#budgetOf(method).spendIfRoom(this.#priority))
      throw rateLimited(method, AT_ONCE_MS);
    return this.#send(method, args, shape);
  }

  /**
   * One attempt at something that the gate has just admitted. Readers may change while it waits for its turn, so
   * after a wait it fails as rate limited. The caller asks the gate again, and its next attempt goes straight through.
   */
  async write<T>(method: string, args: Arguments, shape: z.ZodType<T>, requester = ""): Promise<T> {
    const line = this.#lineOf(method, args);
    if (line && !(await line.admits(requester))) throw rateLimited(method, AT_ONCE_MS);
    return this.#send(method, args, shape);
  }

  /** For a call that is safe to repeat: it waits out rate limits and passing faults. */
  async read<T>(method: string, args: Arguments, shape: z.ZodType<T>): Promise<T> {
    const attemptsLeft = { doubtful: MAX_DOUBTFUL_READS, rate_limited: MAX_RATE_LIMITED_READS, rejected: 1 };
    const { clock, signal } = this.#options;
    const shouldRetry = (error: unknown): boolean =>
      error instanceof ChatError && --attemptsLeft[error.kind] > 0;
    // After a rate limit, the line does the waiting.
    const delayMs = (error: unknown, failures: number): number =>
      isRateLimit(error) ? 0 : retryDelayMs(error, failures);
    return retry(() => this.call(method, args, shape), { clock, signal, shouldRetry, delayMs });
  }

  /** Only an empty cursor ends a list. A short page, or an empty one, does not. */
  async *pages<T>(method: string, args: Arguments, shape: z.ZodType<T>): AsyncGenerator<T> {
    let cursor: string | undefined;
    do {
      const answer = await this.read(method, { limit: 200, ...args, cursor }, Done);
      const page = shape.safeParse(answer);
      if (!page.success) throw unanswered(method, "bad_answer");
      yield page.data;
      cursor = Cursor.parse(answer).response_metadata.next_cursor ?? undefined;
    } while (cursor);
  }

  async now(): Promise<number> {
    await this.read("auth.test", {}, Done);
    return this.#shared.time.ofLatestResponse();
  }

  /** Whether a URL that came in a payload is on a host of Slack's own. */
  isSlackUrl(url: string): boolean {
    const { apiUrl } = this.#options;
    const origins = apiUrl === undefined ? SLACK_ORIGINS : [...SLACK_ORIGINS, new URL(apiUrl).origin];
    return origins.includes(URL.parse(url)?.origin ?? "");
  }

  async #send<T>(method: string, args: Arguments, shape: z.ZodType<T>): Promise<T> {
    const answer = await this.#shared.client.apiCall(method, args).catch((cause: unknown) => {
      const error = toChatError(method, cause);
      if (isDeadToken(error)) this.#options.onDeadToken?.();
      if (isRateLimit(error)) this.#slowDown(method, args, error.retryAfterMs);
      throw error;
    });
    const parsed = shape.safeParse(answer);
    if (!parsed.success) throw unanswered(method, "bad_answer");
    return parsed.data;
  }

  #budgetOf(method: string): CallBudget {
    const { clock, signal } = this.#options;
    const budget = this.#shared.budgets.get(method) ?? new CallBudget(method, clock, signal);
    this.#shared.budgets.set(method, budget);
    return budget;
  }

  /** Undefined unless Slack has lately refused such a call. */
  #lineOf(method: string, args: Arguments): Line | undefined {
    const { lines } = this.#shared;
    const limit = limitOf(method, args);
    if (lines.get(limit)?.isOver) lines.delete(limit);
    return lines.get(limit);
  }

  #slowDown(method: string, args: Arguments, waitMs: number): void {
    const { clock, signal } = this.#options;
    const line = this.#lineOf(method, args) ?? new Line(MINUTE_MS / callsPerMinute(method), clock, signal);
    this.#shared.lines.set(limitOf(method, args), line);
    line.pause(waitMs);
  }
}

/** Slack limits posts in each channel, and any other method in the whole workspace. */
function limitOf(method: string, { channel }: Arguments): string {
  return method === "chat.postMessage" ? `${method} ${String(channel)}` : method;
}
