import { LogLevel, type Logger as SlackLogger, WebClient, type WebClientOptions } from "@slack/web-api";
import { z } from "zod";
import { ChatError } from "../../chat/errors.ts";
import { type Clock, SECOND_MS } from "../../support/clock.ts";
import { NO_REDIRECTS } from "../../support/no-redirects.ts";
import { retry } from "../../support/retry.ts";
import { isDeadToken, toChatError, unanswered } from "./errors.ts";

const CALL_TIMEOUT_MS = 15 * SECOND_MS;
const MAX_DOUBTFUL_READS = 3;
const MAX_RATE_LIMITED_READS = 10;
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
export function clientOptions(apiUrl: string | undefined): WebClientOptions {
  return {
    slackApiUrl: apiUrl,
    logger: SILENT,
    fetch: (url, init) => fetch(url, { ...init, ...NO_REDIRECTS }),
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

/** Slack's Web API under one token. Every failure is a `ChatError`. */
export class SlackApi {
  readonly #client: WebClient;
  readonly #options: ApiOptions;

  constructor(token: string, options: ApiOptions) {
    this.#options = options;
    this.#client = new WebClient(token, clientOptions(options.apiUrl));
  }

  /** One attempt. */
  async call<T>(method: string, args: Arguments, shape: z.ZodType<T>): Promise<T> {
    const answer = await this.#client.apiCall(method, args).catch((cause: unknown) => {
      const error = toChatError(method, cause);
      if (isDeadToken(error)) this.#options.onDeadToken?.();
      throw error;
    });
    const parsed = shape.safeParse(answer);
    if (!parsed.success) throw unanswered(method, "bad_answer");
    return parsed.data;
  }

  /** For a call that is safe to repeat: it waits out rate limits and passing faults. */
  async read<T>(method: string, args: Arguments, shape: z.ZodType<T>): Promise<T> {
    const attemptsLeft = { doubtful: MAX_DOUBTFUL_READS, rate_limited: MAX_RATE_LIMITED_READS, rejected: 1 };
    const { clock, signal } = this.#options;
    const shouldRetry = (error: unknown): boolean =>
      error instanceof ChatError && --attemptsLeft[error.kind] > 0;
    return retry(() => this.call(method, args, shape), { clock, signal, shouldRetry });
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

  /** Whether a URL that came in a payload is on a host of Slack's own. */
  isSlackUrl(url: string): boolean {
    const { apiUrl } = this.#options;
    const origins = apiUrl === undefined ? SLACK_ORIGINS : [...SLACK_ORIGINS, new URL(apiUrl).origin];
    return origins.includes(URL.parse(url)?.origin ?? "");
  }
}
