import type { LanguageModelV4, LanguageModelV4CallOptions } from "@ai-sdk/provider";
import { type Generated, type Listeners, readStream } from "./stream.ts";

export type Fetch = (
  url: string | URL | Request,
  init?: RequestInit,
  onBytes?: () => void,
) => Promise<Response>;

/** One request to a provider, and its reply. */
export interface Exchange extends Listeners {
  readonly isStreamed: boolean;
  /** Told of whatever arrives, a keep-alive too. */
  readonly onBytes: () => void;
}

/** The providers' packages pass nothing of ours to `fetch` but the signal, so that is the key. */
const exchanges = new WeakMap<AbortSignal, Exchange>();
const plainReplies = new WeakMap<AbortSignal, string>();

/** `model` must fetch through `listeningTo`. */
export async function generate(
  model: LanguageModelV4,
  call: LanguageModelV4CallOptions & { abortSignal: AbortSignal },
  exchange: Exchange,
): Promise<Generated> {
  exchanges.set(call.abortSignal, exchange);
  try {
    if (!exchange.isStreamed) return await model.doGenerate(call);
    const { stream } = await model.doStream(call);
    return await readStream(stream, exchange);
  } catch (error) {
    if (!plainReplies.has(call.abortSignal)) throw error;
    // The server ignored `stream`. This reads the reply that it has already given, and sends nothing.
    return await model.doGenerate(call);
  } finally {
    // Left to the map, the whole prompt would live until the next full collection.
    exchanges.delete(call.abortSignal);
  }
}

export function listeningTo(send: Fetch): Fetch {
  return async (url, init) => {
    const signal = init?.signal;
    const exchange = signal && exchanges.get(signal);
    if (!signal || !exchange) return send(url, init);
    if (plainReplies.has(signal)) return new Response(plainReplies.get(signal));

    const response = await send(url, init, exchange.onBytes);
    if (!response.ok || !exchange.isStreamed) return response;
    if (response.headers.get("content-type")?.includes("event-stream")) return response;

    // Simple servers get the content type wrong in both directions, so the body decides.
    const text = await response.text();
    if (!text.trimStart().startsWith("{")) return new Response(text, response);
    plainReplies.set(signal, text);
    throw new Error("The reply is not a stream.");
  };
}
