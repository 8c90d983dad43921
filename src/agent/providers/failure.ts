import { APICallError, type LanguageModelV4FinishReason, LoadAPIKeyError } from "@ai-sdk/provider";
import { z } from "zod";
import { SECOND_MS } from "../../support/clock.ts";
import type { ModelErrorCode } from "../model.ts";
import type { Concession } from "./prompt.ts";
import type { ModelSettings } from "./provider.ts";

/** Why one attempt failed. Providers quote prompts and keys in their errors, so none of their words are kept. */
export interface AttemptFailure {
  readonly code: ModelErrorCode;
  /** The cause and the fix, to follow the model's name. */
  readonly advice: string;
  /** Set when the provider is busy rather than broken: with our calls, or with everyone's. */
  readonly busy?: "rate_limited" | "overloaded" | undefined;
  readonly retryAfterMs?: number | undefined;
  /** Changes to the request that may help, the likeliest first. */
  readonly remedies?: readonly Concession[];
}

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "i");

const TOO_LONG = anyOf(
  "(prompt|input) is too long",
  "context[ _](length|window|size|limit)",
  "input token count.*exceeds",
  "maximum (prompt|model|input|allowed) length",
  "model token limit",
  "reduce the length",
  "request[ _]too[ _]large",
);
const AGAINST_POLICY = anyOf(
  "content[ _](filter|policy|management policy|exists risk)",
  "(cyber|bio)_policy",
  "(prompt|input|content|request) (was|has been) flagged",
  "data_inspection_failed",
);
const NO_CREDIT = /insufficient_quota|credit[ _]balance/i;
const SPEND_LIMIT = /API usage limits|spend_limit|spending cap/i;
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/i;
const NO_TOOLS = /not support tools|tool[ -]choice|--jinja/i;
const ABOUT_EFFORT = /effort|not support thinking|thinking[ _]?(level|budget)/i;
const ABOUT_STREAMS = /\bstream/i;
const ABOUT_IMAGES = /image|vision|multi-?modal|content.{0,20} must be a string/i;
const ABOUT_BREAKPOINTS = /cache_breakpoint|cache_control|content.{0,20} must be a string/i;
const ABOUT_REASONING = /signature|thinking|reasoning|encrypted/i;
const WANTS_REASONING =
  /missing.{0,9}(reasoning_content|thought_signature)|reasoning_content.{0,40}(missing|passed back)/i;

/** How some servers finish a reply that they could not complete. */
const FAILED_FINISH = /^(error|abort|insufficient_system_resource)$/;
const LOOPBACK_URL = /\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/i;
const DOCKER_HINT =
  " If Hilo runs in Docker, localhost is its own container: use host.docker.internal, with --add-host=host.docker.internal:host-gateway on Linux.";

const unavailable = (advice: string): AttemptFailure => ({ code: "unavailable", advice });
const needsAdmin = (advice: string): AttemptFailure => ({ code: "needs_admin", advice });

export const SILENT: AttemptFailure = unavailable(
  "was silent for too long. Check its server, or raise router.model_timeout_seconds.",
);
export const BROKE_OFF: AttemptFailure = unavailable(
  "broke off in the middle of its reply. Check the provider's status and the network.",
);
const MALFORMED = unavailable(
  "sent a reply that could not be read. Check that the URL is that of the model's API.",
);
const REFUSED: AttemptFailure = {
  code: "refused",
  advice: "refused a request under its provider's content rules. Word it differently, or use another model.",
};

/** An error inside a stream. Chat completions have no status there, but some servers give one as the code. */
const streamError = z.object({
  message: z.string(),
  type: z.string().nullish(),
  code: z.union([z.string(), z.number()]).nullish(),
  statusCode: z.number().optional(),
});

/** OpenAI's `response.failed` repeats the request's tools beside its error. */
const failedResponse = z.object({ response: z.object({ error: streamError }) });

export function diagnoseFinish({
  unified,
  raw = "",
}: LanguageModelV4FinishReason): AttemptFailure | undefined {
  if (unified === "content-filter") return REFUSED;
  return FAILED_FINISH.test(raw) ? BROKE_OFF : undefined;
}

export function diagnose(error: unknown, settings: ModelSettings, nowMs: number): AttemptFailure {
  if (LoadAPIKeyError.isInstance(error)) return needsAdmin("has no API key. Set one.");
  if (!(error instanceof Error)) {
    const sent = streamError.safeParse(error).data;
    if (!sent) return MALFORMED;
    const status = sent.statusCode ?? Number(sent.code);
    return diagnoseAnswer(status >= 400 && status < 600 ? status : 500, JSON.stringify(sent), settings);
  }
  const networkCode = codeOf(error);
  if (networkCode === "REDIRECT")
    return needsAdmin("answered with a redirect. Set the URL that it leads to.");
  if (!APICallError.isInstance(error)) return networkCode ? unreachable(networkCode, settings) : MALFORMED;
  if (networkCode || error.statusCode === undefined)
    return unreachable(networkCode ?? "network error", settings);
  if (error.statusCode < 300) return MALFORMED;

  // The parsed error is narrower than the body, which may echo the whole prompt.
  const parsed = failedResponse.safeParse(error.data).data ?? error.data;
  const complaint = parsed ? JSON.stringify(parsed) : (error.responseBody ?? "");
  return {
    ...diagnoseAnswer(error.statusCode, complaint, settings),
    retryAfterMs: retryAfterMs(error, nowMs),
  };
}

function unreachable(code: string, { url = "" }: ModelSettings): AttemptFailure {
  const hint = code === "ECONNREFUSED" && LOOPBACK_URL.test(url) ? DOCKER_HINT : "";
  return unavailable(`could not be reached (${code}). Check the URL and the network.${hint}`);
}

function diagnoseAnswer(status: number, complaint: string, settings: ModelSettings): AttemptFailure {
  if (AGAINST_POLICY.test(complaint)) return REFUSED;
  const remedies = findRemedies(status, complaint);
  const lasting = findLastingFailure(status, complaint, settings);
  if (lasting) return { ...lasting, remedies };
  if (status === 429) {
    return {
      ...unavailable("is over its rate limit (HTTP 429). Wait, or raise the limit."),
      busy: "rate_limited",
    };
  }
  const failure = unavailable(`failed with HTTP ${status}. Try again later, or check the provider's status.`);
  return status === 503 || status === 529 ? { ...failure, busy: "overloaded" } : { ...failure, remedies };
}

/** A failure that waiting will not mend. */
function findLastingFailure(
  status: number,
  complaint: string,
  { effort }: ModelSettings,
): AttemptFailure | undefined {
  if (status === 413 || TOO_LONG.test(complaint)) {
    const advice = "cannot take a prompt this long. Ask for less at once, or use a larger context window.";
    return { code: "too_long", advice };
  }
  if (SPEND_LIMIT.test(complaint)) {
    return needsAdmin("has reached its account's spending limit. Raise the limit in the provider's console.");
  }
  if (status === 402 || NO_CREDIT.test(complaint)) {
    return needsAdmin("has no credit left. Check the account's billing.");
  }
  if (status === 401 || status === 403 || BAD_KEY.test(complaint)) {
    return needsAdmin("did not accept the API key. Check that it is set, and that it may use this model.");
  }
  if (NO_TOOLS.test(complaint)) {
    return needsAdmin("cannot call tools. Switch tool calling on in its server, or use another model.");
  }
  if (status === 404) return needsAdmin("was not found (HTTP 404). Check the model's name and the URL.");
  if (status >= 500 || [408, 409, 429].includes(status)) return undefined;
  if (effort && ABOUT_EFFORT.test(complaint)) {
    return needsAdmin(`does not take the effort "${effort}". Set another, or none at all.`);
  }
  const advice = `rejected the request (HTTP ${status}). Check its name, and that it supports tool calls.`;
  return { code: "rejected", advice };
}

function findRemedies(status: number, complaint: string): Concession[] {
  const remedies: Concession[] = [];
  if (status === 413 || ABOUT_IMAGES.test(complaint)) remedies.push("no-images");
  if (status >= 500) return remedies;
  if (/\bttl\b/i.test(complaint)) remedies.push("brief-cache");
  if (ABOUT_BREAKPOINTS.test(complaint)) remedies.push("no-breakpoints");
  if (WANTS_REASONING.test(complaint)) remedies.push("stand-in-reasoning");
  if (ABOUT_REASONING.test(complaint)) remedies.push("no-reasoning");
  // Strict servers know no `stream_options`, and OpenAI streams some models only to verified organisations.
  if ((status === 400 || status === 422) && ABOUT_STREAMS.test(complaint)) remedies.push("no-stream");
  return remedies;
}

function retryAfterMs({ responseHeaders, responseBody }: APICallError, nowMs: number): number | undefined {
  const retryAfter = responseHeaders?.["retry-after"] ?? "";
  // Google gives its delay in the body.
  const retryDelay = /"retryDelay":\s*"([\d.]+)s"/.exec(responseBody ?? "")?.[1];
  const readings = [
    Number(responseHeaders?.["retry-after-ms"]),
    Number(retryAfter || retryDelay) * SECOND_MS,
    Date.parse(retryAfter) - nowMs,
  ];
  return readings.find(Number.isFinite);
}

/** The first code in a chain of causes, such as `ENOTFOUND`. */
function codeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return "code" in error ? String(error.code) : codeOf(error.cause);
}
