import type { LanguageModelV4, LanguageModelV4CallOptions } from "@ai-sdk/provider";
import { SetupError } from "../../support/errors.ts";
import { type Fetch, listeningTo } from "./exchange.ts";

/** An owner's prices for one model, in dollars for a million tokens. */
export interface OwnPrices {
  readonly input: number;
  readonly output: number;
  readonly cached_input?: number | undefined;
}

export interface ModelSettings {
  readonly provider: "anthropic" | "openai" | "google" | "compatible";
  readonly name: string;
  readonly key?: string | undefined;
  readonly url?: string | undefined;
  /** In the place of the list's. */
  readonly prices?: OwnPrices | undefined;
  /** How much it reasons. Each package turns this into its provider's own form. */
  readonly effort?: LanguageModelV4CallOptions["reasoning"];
  /** It starts its stream before the model thinks, so a call that gets no byte at all is soon known to be lost. */
  readonly acknowledgesAtOnce?: boolean | undefined;
}

export interface Provider {
  readonly model: LanguageModelV4;
  /** Sent with every call. */
  readonly options: Pick<LanguageModelV4CallOptions, "maxOutputTokens" | "reasoning" | "providerOptions">;
}

/** Anthropic requires a limit. The package lowers it for the models that cannot write so much. */
const ANTHROPIC_OUTPUT_TOKENS = 64_000;

export function fullName(settings: ModelSettings): string {
  return `${settings.provider}:${settings.name}`;
}

/** Imports only the package that is needed, since each costs start-up time and memory. */
export async function loadProvider(settings: ModelSettings): Promise<Provider> {
  const { name, key, url, effort: reasoning } = settings;
  const connection = { apiKey: key, baseURL: url, fetch: listeningTo(await loadFetch()) };
  switch (settings.provider) {
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      const options = { reasoning, maxOutputTokens: ANTHROPIC_OUTPUT_TOKENS };
      return { model: createAnthropic(connection)(name), options };
    }
    case "openai": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      // Unless told otherwise, the Responses API keeps every prompt for later retrieval. With an effort,
      // the package would ask for a summary of the reasoning, which only verified organisations may have.
      const options = { reasoning, providerOptions: { openai: { store: false, reasoningSummary: null } } };
      return { model: createOpenAI(connection).responses(name), options };
    }
    case "google": {
      const { createGoogle } = await import("@ai-sdk/google");
      return { model: createGoogle(connection)(name), options: { reasoning } };
    }
    case "compatible": {
      if (!url) throw new SetupError(`${fullName(settings)} needs its server's URL, which ends in /v1.`);
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      const server = { ...connection, baseURL: url, name: "compatible", includeUsage: true };
      const model = createOpenAICompatible({ ...server, transformRequestBody: withMarksOnParts })(name);
      return { model, options: { reasoning } };
    }
  }
}

interface ChatMessage {
  readonly content: unknown;
  readonly cache_control?: object;
}

/** Gateways read a cache mark only on a part. The package sends a lone text as a string, with its mark on the message. */
function withMarksOnParts(body: { messages?: ChatMessage[] }): Record<string, unknown> {
  const messages = body.messages?.map(({ cache_control, ...message }) =>
    cache_control
      ? { ...message, content: [{ type: "text", text: message.content, cache_control }] }
      : message,
  );
  return { ...body, messages };
}

/** undici takes long to load, and most verbs call no provider. */
export async function loadFetch(): Promise<Fetch> {
  return (await import("./fetch.ts")).createFetch();
}
