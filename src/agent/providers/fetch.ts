import { createDispatcher } from "../../support/proxy.ts";
import { fetchStream } from "../../support/requests.ts";
import type { Fetch } from "./exchange.ts";

/** A stream may spend 300 bytes on each token. */
const MAX_REPLY_BYTES = 64 * 2 ** 20;

/** It follows no redirect, so a prompt and a key go to the configured server only. */
export function createFetch(): Fetch {
  // The caller times each silence. undici's own limit of five minutes would cut off a slow local model.
  const dispatcher = createDispatcher({
    maxResponseSize: MAX_REPLY_BYTES,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  // The providers' packages never pass a `Request`.
  return (url, init = {}, onBytes) => fetchStream(dispatcher, url as string | URL, init, onBytes);
}
