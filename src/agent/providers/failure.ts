import { APICallError, LoadAPIKeyError } from "@ai-sdk/provider";
import { SECOND_MS } from "../../support/clock.ts";
import type { ModelErrorCode } from "../model.ts";
import type { Concession } from "./prompt.ts";

/** Why one attempt failed. Providers quote prompts and keys in their errors, so none of their words are kept. */
export interface AttemptFailure {
  readonly code: ModelErrorCode;
  /** The cause and the fix, to follow the model's name. */
  readonly advice: string;
  /** Set when the provider is busy rather than broken: the least that it asks us to wait. */
  readonly busyForMs?: number | undefined;
  /** Changes to the prompt that may help, the likeliest first. */
  readonly remedies?: readonly Concession[];
}

const TOO_LONG = new RegExp(
  [
    "(prompt|input) is too long",
    "context[ _](length|window|size|limit)",
    "input token count.*exceeds",
    "maximum (prompt|model|input|allowed) length",
    "model token limit",
    "reduce the length",
    "request[ _]too[ _]large",
  ].join("|"),
  "i",
);
const NO_CREDIT = /insufficient_quota|credit balance/i;
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/i;
const NO_TOOLS = /not support tools|tool[ -]choice|--jinja/i;
const ABOUT_IMAGES = /image|vision|multi-?modal|content.{0,20} must be a string/i;
const ABOUT_BREAKPOINTS = /cache_breakpoint|cache_control/i;
const ABOUT_REASONING = /signature|thinking|reasoning|encrypted/i;
const WANTS_REASONING =
  /missing.{0,9}(reasoning_content|thought_signature)|reasoning_content.{0,40}(missing|passed back)/i;

const KEY_ADVICE = "did not accept the API key. Check that it is set, and that it may use this model.";
export const TIMED_OUT: AttemptFailure = {
  code: "unavailable",
  advice: "did not answer in time. Try again, or use a faster model.",
};
const MALFORMED: AttemptFailure = {
  code: "unavailable",
  advice: "sent a reply that could not be read. Check that the URL is that of the model's API.",
};

export function diagnose(error: unknown, nowMs: number): AttemptFailure {
  if (LoadAPIKeyError.isInstance(error)) return { code: "rejected", advice: "has no API key. Set one." };
  if (!APICallError.isInstance(error)) return MALFORMED;

  if (error.cause instanceof Error && error.cause.message === "unexpected redirect") {
    return { code: "rejected", advice: "answered with a redirect. Set the URL that it leads to." };
  }

  const status = error.statusCode;
  const networkCode = codeOf(error.cause);
  if (status === undefined || networkCode !== undefined) {
    const advice = `could not be reached (${networkCode ?? "network error"}). Check the URL and the network.`;
    return { code: "unavailable", advice };
  }
  if (status < 300) return MALFORMED;

  // The parsed error is narrower than the body, which may echo the whole prompt.
  const complaint = error.data ? JSON.stringify(error.data) : (error.responseBody ?? "");
  const refusal = findRefusal(status, complaint);
  const remedies = findRemedies(status, complaint);
  if (refusal) return { ...refusal, remedies };

  const askedMs = retryAfterMs(error, nowMs);
  if (status === 429 || status === 529) {
    const advice = `is busy or over its rate limit (HTTP ${status}). Try again later, or raise the limit.`;
    return { code: "unavailable", advice, busyForMs: askedMs ?? 0 };
  }
  const advice = `failed with HTTP ${status}. Try again later, or check the provider's status.`;
  return { code: "unavailable", advice, busyForMs: askedMs, remedies };
}

/** A failure that waiting will not mend. */
function findRefusal(status: number, complaint: string): AttemptFailure | undefined {
  const rejected = (advice: string): AttemptFailure => ({ code: "rejected", advice });
  if (status === 413 || TOO_LONG.test(complaint)) {
    const advice = "cannot take a prompt this long. Ask for less at once, or use a larger context window.";
    return { code: "too_long", advice };
  }
  if (status === 402 || NO_CREDIT.test(complaint)) {
    return rejected("has no credit left. Check the account's billing.");
  }
  if (status === 401 || status === 403 || BAD_KEY.test(complaint)) return rejected(KEY_ADVICE);
  if (NO_TOOLS.test(complaint)) {
    return rejected("cannot call tools. Switch tool calling on in its server, or use another model.");
  }
  if (status === 404) return rejected("was not found (HTTP 404). Check the model's name and the URL.");
  if (status >= 500 || [408, 409, 429].includes(status)) return undefined;
  return rejected(`refused the request (HTTP ${status}). Check its name, and that it supports tool calls.`);
}

function findRemedies(status: number, complaint: string): Concession[] {
  const remedies: Concession[] = [];
  if (status === 413 || ABOUT_IMAGES.test(complaint)) remedies.push("no-images");
  if (status >= 500) return remedies;
  if (ABOUT_BREAKPOINTS.test(complaint)) remedies.push("no-breakpoints");
  if (WANTS_REASONING.test(complaint)) remedies.push("stand-in-reasoning");
  if (ABOUT_REASONING.test(complaint)) remedies.push("no-reasoning");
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
