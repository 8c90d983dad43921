import http, { type IncomingMessage } from "node:http";
import https from "node:https";

const MAX_REPLY_BYTES = 16 * 1024 * 1024;

/**
 * The part of `fetch` that providers use (a POST of JSON text), for less CPU time and memory. Node's global
 * agents keep connections alive and honour `NODE_USE_ENV_PROXY`, as `fetch` does. Redirects are not followed,
 * so a prompt and a key go to the configured server only.
 */
export function post(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  return new Promise((resolve, reject) => {
    if (typeof url !== "string" || typeof init.body !== "string") {
      throw new TypeError("A provider may only post text to a URL.");
    }
    // Provider packages know a network fault by this shape.
    const fail = (cause: unknown): void => reject(new TypeError("fetch failed", { cause }));
    const client = new URL(url).protocol === "https:" ? https : http;
    const headers = Object.fromEntries(new Headers(init.headers));
    const request = client.request(url, { method: "POST", headers, signal: init.signal ?? undefined });
    request.on("response", (incoming) => void readResponse(incoming).then(resolve, fail));
    request.on("error", fail);
    request.end(Buffer.from(init.body));
  });
}

async function readResponse(incoming: IncomingMessage): Promise<Response> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_REPLY_BYTES) throw Object.assign(new Error("Reply too large"), { code: "EMSGSIZE" });
    chunks.push(chunk);
  }
  const headers = new Headers();
  for (const [name, value] of Object.entries(incoming.headers)) headers.set(name, String(value));
  return new Response(bytes > 0 ? Buffer.concat(chunks) : null, { status: incoming.statusCode, headers });
}
