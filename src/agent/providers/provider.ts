import type { LanguageModelV4, LanguageModelV4CallOptions } from "@ai-sdk/provider";
import { SetupError } from "../../support/errors.ts";
import { NO_REDIRECTS } from "../../support/no-redirects.ts";

export interface ModelSettings {
  readonly provider: "anthropic" | "openai" | "google" | "compatible";
  readonly name: string;
  readonly key?: string | undefined;
  readonly url?: string | undefined;
}

interface Provider {
  readonly model: LanguageModelV4;
  /** Sent with every call. */
  readonly options?: Pick<LanguageModelV4CallOptions, "maxOutputTokens" | "providerOptions">;
}

/** Anthropic requires a limit. The package's default is more than an unstreamed call has time to write. */
const ANTHROPIC_OUTPUT_TOKENS = 16_000;

const MAX_REPLY_BYTES = 16 * 2 ** 20;

export function fullName(settings: ModelSettings): string {
  return `${settings.provider}:${settings.name}`;
}

/** Imports only the package that is needed, since each costs start-up time and memory. */
export async function loadProvider(settings: ModelSettings): Promise<Provider> {
  const { name, key, url } = settings;
  const connection = { apiKey: key, baseURL: url, fetch: await loadFetch() };
  switch (settings.provider) {
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      const options = { maxOutputTokens: ANTHROPIC_OUTPUT_TOKENS };
      return { model: createAnthropic(connection)(name), options };
    }
    case "openai": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      // Unless told otherwise, the Responses API keeps every prompt for later retrieval.
      const options = { providerOptions: { openai: { store: false } } };
      return { model: createOpenAI(connection).responses(name), options };
    }
    case "google": {
      const { createGoogle } = await import("@ai-sdk/google");
      return { model: createGoogle(connection)(name) };
    }
    case "compatible": {
      if (!url) throw new SetupError(`${fullName(settings)} needs its server's URL, which ends in /v1.`);
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return { model: createOpenAICompatible({ ...connection, baseURL: url, name: "compatible" })(name) };
    }
  }
}

/** Node's `fetch`, with limits. It follows no redirect, so a prompt and a key go to the configured server only. */
async function loadFetch(): Promise<typeof fetch> {
  const [{ Dispatcher1Wrapper }, { createDispatcher }] = await Promise.all([
    import("undici"),
    import("../../support/proxy.ts"),
  ]);
  // The caller times each attempt. undici's own limit of five minutes would cut off a slow local model.
  const dispatcher = createDispatcher({
    maxResponseSize: MAX_REPLY_BYTES,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  // The wrapper fits it to the older undici inside Node.
  const options: object = { ...NO_REDIRECTS, dispatcher: new Dispatcher1Wrapper(dispatcher) };
  return (url, init) => fetch(url, { ...init, ...options });
}
