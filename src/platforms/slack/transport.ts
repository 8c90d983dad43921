import type { FetchFunction } from "@slack/web-api";
import { type Dispatcher, EnvHttpProxyAgent, request, setGlobalDispatcher } from "undici";

/** For the socket, whose library would otherwise connect directly. Undefined without `NODE_USE_ENV_PROXY`. */
export const proxy: Dispatcher | undefined =
  process.env.NODE_USE_ENV_PROXY === "1"
    ? new EnvHttpProxyAgent({ allowH2: false, proxyTunnel: true })
    : undefined;

// On Node 22, loading undici replaces the proxy that Node had set up for `fetch`.
if (proxy !== undefined) setGlobalDispatcher(proxy);

/** As much of `fetch` as Slack's client uses. The real one's streams and objects double the cost of a post. */
export const leanFetch: FetchFunction = async (url, init = {}) => {
  const { method, headers, body: payload, signal } = init;
  if (payload instanceof FormData) throw new TypeError("Hilo sends no files through Slack's API client.");
  const {
    statusCode: status,
    headers: received,
    body,
  } = await request(url, { method, headers, body: payload, signal });
  // Read at once, since a body that the client ignores would hold its connection.
  const text = await body.text();
  return {
    ok: status === 200,
    status,
    statusText: "",
    url: String(url),
    headers: {
      get: (name) => received[name]?.toString() ?? null,
      entries: () => Object.entries(received).map(([name, value]): [string, string] => [name, String(value)]),
    },
    text: async () => text,
    json: async () => JSON.parse(text),
    arrayBuffer: async () => new TextEncoder().encode(text).buffer,
  };
};
