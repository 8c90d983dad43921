// Calls to the model and the platforms, which every message makes. `fetch` would put two web streams under each,
// and keep each prompt in memory until the next full collection.
import type { Dispatcher } from "undici";
import { createDispatcher } from "./proxy.ts";

/** What the libraries of Slack and Discord use of a `Response`. Its body has been read. */
export type WholeResponse = Pick<
  Response,
  "ok" | "status" | "statusText" | "url" | "headers" | "arrayBuffer" | "json" | "text"
>;

const REDIRECTS = [301, 302, 303, 307, 308];
const platforms = createDispatcher();

export async function fetchWhole(url: string | URL, init: RequestInit = {}): Promise<WholeResponse> {
  const { body, ...head } = await send(platforms, url, init);
  const bytes = await body.arrayBuffer();
  const text = async (): Promise<string> => Buffer.from(bytes).toString();
  return {
    ...head,
    ok: head.status < 300,
    url: String(url),
    arrayBuffer: async () => bytes,
    json: async () => JSON.parse(await text()),
    text,
  };
}

/** `onBytes` is told of the headers, and of each piece of the body. */
export async function fetchStream(
  dispatcher: Dispatcher,
  url: string | URL,
  init: RequestInit,
  onBytes?: () => void,
): Promise<Response> {
  const { body, ...head } = await send(dispatcher, url, init);
  onBytes?.();
  const chunks = body[Symbol.asyncIterator]();
  const stream = new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) return controller.close();
      onBytes?.();
      controller.enqueue(value);
    },
    cancel: () => void body.destroy(),
  });
  return new Response(stream, head);
}

/** A redirect fails the call, so that a key goes to the configured server only. */
async function send(dispatcher: Dispatcher, url: string | URL, init: RequestInit) {
  const { origin, pathname, search } = new URL(url);
  const request = { origin, path: pathname + search, method: init.method ?? "GET", signal: init.signal };
  const reply = await dispatcher.request({ ...request, ...(await contentOf(init)) });
  const { statusCode: status, statusText, body } = reply;
  if (REDIRECTS.includes(status)) {
    await body.dump();
    throw Object.assign(new Error("The server answered with a redirect."), { code: "REDIRECT" });
  }
  return { status, statusText, headers: new Headers(reply.headers as Record<string, string>), body };
}

/** The libraries give their headers as a record. undici knows only its own `FormData`, so Node encodes a form. */
async function contentOf({ body, ...init }: RequestInit) {
  // Nothing here decompresses a reply.
  const headers = { ...(init.headers as Record<string, string>), "accept-encoding": "identity" };
  if (!body || typeof body === "string") return { headers, body };
  const encoded = new Response(body);
  return { headers: { ...headers, ...Object.fromEntries(encoded.headers) }, body: await encoded.bytes() };
}
