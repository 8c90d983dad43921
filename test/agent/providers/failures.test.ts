import type { ServerResponse } from "node:http";
import { describe, expect, test } from "vitest";
import { userMessage } from "../../../src/agent/model.ts";
import { connect, json, KEY, type Respond, refuse, setUp, START_MS, startServer } from "./setup.ts";
import { ANSWERS, errorBody, PROVIDERS, TOO_LONG } from "./wire.ts";

const answer = json(ANSWERS.compatible);
const hang: Respond = () => {};
const hangInBody: Respond = (response) => void response.writeHead(200).write('{"choices":');

describe.each(PROVIDERS)("%s", (provider) => {
  test("reports a prompt that is too long, without a retry", async () => {
    const { ask, requests } = await setUp(provider, json(errorBody(provider, TOO_LONG[provider]), 400));
    await expect(ask()).rejects.toMatchObject({ code: "too_long" });
    expect(requests).toHaveLength(1);
  });

  test("repeats neither the prompt nor the key in an error or a log", async () => {
    const { ask, logs } = await setUp(provider, json(errorBody(provider, `Bad ${KEY} for canary`), 401));
    const error = await ask([userMessage("canary")]).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "rejected", message: expect.stringContaining("API key") });
    expect(logs).toHaveLength(1);
    expect(`${error.stack} ${logs[0]}`).not.toContain("canary");
  });
});

test.each([
  ["an unknown model", refuse(404), /model's name/],
  ["no credit", json({ error: { message: "Quota", code: "insufficient_quota" } }, 429), /billing/],
  ["no tool calling", refuse(400, "gemma does not support tools"), /cannot call tools/],
  ["a redirect", refuse(307, "Moved", { location: "/elsewhere" }), /redirect/],
])("%s is rejected at once, with the fix", async (_name, respond, fix) => {
  const { ask, requests } = await setUp("compatible", respond);
  await expect(ask()).rejects.toMatchObject({ code: "rejected", message: expect.stringMatching(fix) });
  expect(requests).toHaveLength(1);
});

test.each<[string, Respond, RegExp]>([
  ["500", refuse(500), /HTTP 500/],
  ["a web page", (response) => void response.end("<html>"), /could not be read/],
  ["no choices", json({ choices: [] }), /could not be read/],
  ["a dropped connection", (response) => void response.destroy(), /UND_ERR_SOCKET/],
  ["an enormous reply", (response) => void response.end(Buffer.alloc(17 * 1024 * 1024)), /EXCEEDED_MAX_SIZE/],
])("a server that always gives %s is given up after seven seconds", async (_name, respond, cause) => {
  const { ask, clock } = await setUp("compatible", respond);
  await expect(ask()).rejects.toMatchObject({ code: "unavailable", message: expect.stringMatching(cause) });
  expect(clock.waitsMs).toEqual([1000, 2000, 4000]);
});

test.each([
  ["seconds", refuse(429, "Slow", { "retry-after": "12" })],
  ["a date", refuse(503, "Slow", { "retry-after": new Date(START_MS + 12_000).toUTCString() })],
  ["milliseconds", refuse(429, "Slow", { "retry-after-ms": "12000", "retry-after": "13" })],
  ["Google's body", json({ error: { message: "Slow", details: [{ retryDelay: "12s" }] } }, 429)],
])("waits as long as it is told in %s", async (_name, busy) => {
  const { ask, clock } = await setUp("compatible", busy, answer);
  await ask();
  expect(clock.waitsMs).toEqual([12_000]);
});

test("a provider that stays busy is given up after about a minute", async () => {
  const { ask, clock } = await setUp("compatible", refuse(429, "Slow", { "retry-after": "soon" }));
  await expect(ask()).rejects.toMatchObject({ code: "unavailable" });
  expect(clock.nowMs - START_MS).toBe(63_000);
});

test("a wait of an hour is not begun", async () => {
  const { ask, clock } = await setUp("compatible", refuse(429, "Slow", { "retry-after": "3600" }));
  await expect(ask()).rejects.toMatchObject({ code: "unavailable" });
  expect(clock.waitsMs).toEqual([]);
});

test("hanging headers and a hanging body both time out, and their connections close", async () => {
  let closed = 0;
  const watched = [hang, hangInBody].map((respond): Respond => {
    return (response) => respond(response.on("close", () => (closed += 1)));
  });
  const { ask, clock, requests } = await setUp("compatible", ...watched);
  const outcome = ask().catch((error) => error);
  for (const count of [1, 2]) {
    await expect.poll(() => requests.length).toBe(count);
    clock.timeOut();
  }
  expect(await outcome).toMatchObject({ code: "unavailable", message: expect.stringContaining("in time") });
  await expect.poll(() => closed).toBe(2);
});

test("an aborted call ends with the signal's reason, leaves no timer and skips the fallback", async () => {
  const primary = await startServer("compatible", hang);
  const fallback = await startServer("anthropic");
  const { ask, clock } = await connect(primary.settings, fallback.settings);
  const stop = new AbortController();
  const outcome = ask(undefined, { signal: stop.signal }).catch((error) => error);
  await expect.poll(() => primary.requests.length).toBe(1);
  stop.abort("stopped");
  expect(await outcome).toBe("stopped");
  expect(clock.timeouts.size).toBe(0);
  expect(fallback.requests).toEqual([]);
});

test("fewer calls are in flight after a 429, and all again after a calm spell", async () => {
  const held: ServerResponse[] = [];
  const hold: Respond = (response) => void held.push(response);
  const { ask, clock } = await setUp("compatible", refuse(429), answer, hold);
  await ask();

  const replies = Array.from({ length: 20 }, () => ask());
  await expect.poll(() => held.length).toBe(3);
  answer(held.shift()!);
  await expect.poll(() => held.length).toBe(4);

  clock.nowMs += 20_000;
  replies.push(ask());
  await expect.poll(() => held.length).toBe(20);
  for (const response of held) answer(response);
  await Promise.all(replies);
});

test("the fallback answers during an outage, and the primary is tried again later", async () => {
  const primary = await startServer("compatible", refuse(500), refuse(500), refuse(500), answer);
  const fallback = await startServer("anthropic");
  const { ask, clock } = await connect(primary.settings, fallback.settings);
  expect((await ask()).model).toMatch(/^anthropic:/);
  expect((await ask()).model).toMatch(/^anthropic:/);
  expect(primary.requests).toHaveLength(3);

  clock.nowMs += 60_000;
  expect((await ask()).model).toMatch(/^compatible:/);
});

test("when both models fail, the error names both causes", async () => {
  const primary = await startServer("compatible", refuse(500));
  const fallback = await startServer("google", refuse(403));
  const { ask } = await connect(primary.settings, fallback.settings);
  const message = expect.stringMatching(/compatible:.*HTTP 500.*google:.*API key/);
  await expect(ask()).rejects.toMatchObject({ code: "unavailable", message });
});
