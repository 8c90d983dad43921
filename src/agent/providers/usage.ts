import type { LanguageModelV4Usage } from "@ai-sdk/provider";
import { z } from "zod";
import type { ModelRequest, Usage } from "../model.ts";
import { type Price, weighInput } from "./price.ts";
import type { ModelSettings } from "./provider.ts";

export const CHARS_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1500;

/** Only Anthropic says how long it keeps what was written to its cache. */
const hourWrites = z.object({ ephemeral_1h_input_tokens: z.number() }).optional();

const openingUsage = z.looseObject({
  input_tokens: z.number(),
  cache_read_input_tokens: z.number().nullish(),
  cache_creation_input_tokens: z.number().nullish(),
});

interface Reported {
  readonly inputTokens: Omit<LanguageModelV4Usage["inputTokens"], "noCache">;
  readonly outputTokens?: LanguageModelV4Usage["outputTokens"];
  readonly raw?: Record<string, unknown> | undefined;
}

/** For a call that was cut short. An estimate would price the cached part of its prompt at ten times its cost. */
export function usageAtOpening(usage: unknown): Reported | undefined {
  const raw = openingUsage.safeParse(usage).data;
  if (!raw) return undefined;
  const cacheRead = raw.cache_read_input_tokens ?? 0;
  const cacheWrite = raw.cache_creation_input_tokens ?? 0;
  return { inputTokens: { total: raw.input_tokens + cacheRead + cacheWrite, cacheRead, cacheWrite }, raw };
}

/** A server that reports no usage, or zeros, must still count against the budget, so those are estimated. */
export function toUsage(
  { settings, price }: { settings: ModelSettings; price: Price | undefined },
  request: ModelRequest,
  reported: Reported | undefined,
  outputChars: number,
): Usage {
  const read = countOf(reported?.inputTokens.cacheRead);
  const allWritten = countOf(reported?.inputTokens.cacheWrite);
  const forAnHour = hourWrites.safeParse(reported?.raw?.cache_creation).data?.ephemeral_1h_input_tokens;
  const writtenForAnHour = Math.min(countOf(forAnHour), allWritten);
  // Some servers leave the cached part out of the total.
  const input = Math.max(countOf(reported?.inputTokens.total) || estimateTokens(request), read + allWritten);
  const output = outputOf(reported, input) || Math.ceil(outputChars / CHARS_PER_TOKEN);
  const fresh = input - read - allWritten;
  const tokens = { fresh, read, written: allWritten - writtenForAnHour, writtenForAnHour, output };
  return {
    inputTokens: input,
    cachedTokens: read,
    outputTokens: output,
    chargedTokens: Math.round(weighInput(settings, tokens) + output),
    dollars: price?.(tokens),
  };
}

/** In the compatible format, xAI and Gemini leave reasoning out of the output. They bill it, and their total has it. */
function outputOf(reported: Reported | undefined, input: number): number {
  const total = reported?.raw?.total_tokens;
  return Math.max(countOf(reported?.outputTokens?.total), typeof total === "number" ? total - input : 0);
}

/** A negative count would pay money back into the budget. */
function countOf(reported = 0): number {
  return Math.max(0, reported);
}

function estimateTokens({ instructions, messages, tools }: ModelRequest): number {
  let images = 0;
  const json = JSON.stringify([instructions, messages, tools], (key, field: unknown) => {
    if (key !== "base64") return field;
    images += 1;
    return undefined;
  });
  return Math.ceil(Buffer.byteLength(json) / CHARS_PER_TOKEN) + images * TOKENS_PER_IMAGE;
}
