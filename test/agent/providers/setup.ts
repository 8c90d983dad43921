import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { type Message, type ModelRequest, userMessage } from "../../../src/agent/model.ts";
import { createModel } from "../../../src/agent/providers/index.ts";
import type { ModelSettings } from "../../../src/agent/providers/provider.ts";
import type { Clock } from "../../../src/support/clock.ts";
import { createLogger } from "../../../src/support/logger.ts";
import { ANSWERS, NAMES, type ProviderName } from "./wire.ts";

export const KEY = "sk-canary-key";
export const START_MS = Date.UTC(2030, 0, 1);
const TIMEOUT_MS = 45_678;

export type Respond = (response: ServerResponse) => void;

export function json(body: unknown, status = 200, headers: Record<string, string> = {}): Respond {
  return (response) => {
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify(body));
  };
}

export function refuse(status: number, message = "No.", headers: Record<string, string> = {}): Respond {
  return json({ error: { message } }, status, headers);
}

/** Gives the responses in turn, and then repeats the last. With none, it gives the provider's usual answer. */
export async function startServer(provider: ProviderName, ...responses: Respond[]) {
  // oxlint-disable-next-line typescript/no-explicit-any -- Each provider has its own body.
  const requests: { path?: string; headers: IncomingHttpHeaders; raw: string; body: any }[] = [];
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming);
    const respond = responses[requests.length] ?? responses.at(-1) ?? json(ANSWERS[provider]);
    requests.push({ path: incoming.url, headers: incoming.headers, raw, body: JSON.parse(raw) });
    respond(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const settings: ModelSettings = { provider, name: NAMES[provider], key: KEY, url };
  return { settings, requests };
}

/** Waits between attempts pass at once and are recorded. A time-out fires only when a test says so. */
class SkippingClock implements Clock {
  nowMs = START_MS;
  readonly waitsMs: number[] = [];
  readonly timeouts = new Set<() => void>();

  now() {
    return this.nowMs;
  }

  after(delayMs: number, action: () => void) {
    if (delayMs === TIMEOUT_MS) {
      this.timeouts.add(action);
      return () => void this.timeouts.delete(action);
    }
    this.waitsMs.push(delayMs);
    this.nowMs += delayMs;
    const immediate = setImmediate(action);
    return () => clearImmediate(immediate);
  }

  timeOut() {
    this.nowMs += TIMEOUT_MS;
    for (const action of this.timeouts) action();
  }
}

export async function connect(primary: ModelSettings, fallback?: ModelSettings) {
  const clock = new SkippingClock();
  const logs: string[] = [];
  const logger = createLogger("debug", { write: (line) => void logs.push(line) });
  const model = await createModel({ primary, fallback, timeoutMs: TIMEOUT_MS, clock, logger });
  const ask = (messages: Message[] = [userMessage("Hello")], extra: Partial<ModelRequest> = {}) =>
    model.complete({
      instructions: "Be brief.",
      messages,
      tools: [{ name: "read", description: "Reads.", jsonSchema: { type: "object", properties: {} } }],
      signal: new AbortController().signal,
      ...extra,
    });
  return { ask, clock, logs };
}

export async function setUp(provider: ProviderName, ...responses: Respond[]) {
  const server = await startServer(provider, ...responses);
  return { ...server, ...(await connect(server.settings)) };
}
