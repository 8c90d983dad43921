import { expect, test } from "vitest";
import { type Content, type Message, userMessage } from "../../../src/agent/model.ts";
import { loadPrice } from "../../../src/agent/providers/price.ts";
import { MINUTE_MS, systemClock } from "../../../src/support/clock.ts";
import { ANSWER, failure, sent, setUp } from "./setup.ts";

test.each([
  ["anthropic", "claude-sonnet-4-5", 200, 1000 * 0.1 + 200 * 1.25 + 800],
  ["openai", "gpt-5.6", 200, 1000 * 0.1 + 200 * 1.25 + 800],
  ["openai", "gpt-4.1", 0, 1000 * 0.25 + 1000],
  ["openai", "gpt-4o", 0, 1000 * 0.5 + 1000],
  ["google", "gemini-3-pro-preview", 0, 1000 * 0.1 + 1000],
  ["compatible", "anthropic/claude-sonnet-4.5", 200, 1000 * 0.1 + 200 * 1.25 + 800],
  ["compatible", "llama3", 0, 1000 * 0.5 + 1000],
] as const)("%s:%s is charged for its cache by its price", async (provider, name, cacheWrite, input) => {
  const tokens = { input: 2000, cacheRead: 1000, cacheWrite, output: 30 };
  const { connectWith } = await setUp(provider, { text: "Done.", tokens });
  const { usage } = await (await connectWith({ name })).ask();
  expect(usage).toMatchObject({
    inputTokens: 2000,
    cachedTokens: 1000,
    outputTokens: 30,
    chargedTokens: input + 30,
  });
});

test("usage is estimated when a server reports none, without counting an image as text", async () => {
  const { ask } = await setUp("compatible", { text: "y".repeat(400), tokens: "none" });
  const image = { kind: "image", mediaType: "image/png", base64: "A".repeat(400_000) } as const;
  const { usage } = await ask([userMessage("x".repeat(4000)), { role: "user", content: [image] }]);
  expect(usage.inputTokens).toBeGreaterThan(2500);
  expect(usage.inputTokens).toBeLessThan(2700);
  expect(usage.outputTokens).toBe(100);
});

/** As the Router builds one: a part for each entry, a mark on the last, and then what is particular to the turn. */
function view(entries: number): Message {
  const stream = Array.from({ length: entries }, (_, index): Content => {
    return { kind: "text", text: `Entry ${index} `.padEnd(400, "."), cache: index === entries - 1 };
  });
  return { role: "user", content: [...stream, { kind: "text", text: `Question after ${entries}` }] };
}

test.each([
  ["anthropic", "claude-sonnet-4-5"],
  ["openai", "gpt-5.6"],
  ["compatible", "anthropic/claude-sonnet-4.5"],
  ["compatible", "openai/gpt-5.6"],
] as const)(
  "%s:%s finds the last turn's entries in its cache, and then its own last step",
  async (provider, name) => {
    const { connectWith } = await setUp(provider, { calls: ANSWER.calls });
    const { ask } = await connectWith({ name });
    await ask([view(40)]);

    const messages = [view(42)];
    const cached = [];
    for (let step = 0; step < 3; step += 1) {
      const { message, usage } = await ask(messages);
      cached.push(usage.cachedTokens);
      messages.push(message, { role: "tool", callId: message.calls[0]!.id, text: "x".repeat(2000) });
    }
    expect(cached.map((tokens) => Math.floor(tokens / 100))).toEqual([40, 42, 47]);
  },
);

test.each([
  ["openai", "gpt-5"],
  ["compatible", "llama3"],
] as const)("%s:%s gets no marks", async (provider, name) => {
  const { connectWith, requests } = await setUp(provider);
  await (await connectWith({ name })).ask([view(2)]);
  expect(sent(requests)[0]).not.toContain("cache_");
});

test.each([
  ["openai", "gpt-5.6", "Unknown parameter: prompt_cache_breakpoint"],
  ["compatible", "claude-like", "messages.0.content must be a string"],
] as const)("%s:%s gets no marks once it has refused them", async (provider, name, complaint) => {
  const { connectWith, requests } = await setUp(provider, failure(400, complaint), ANSWER);
  await (await connectWith({ name })).ask([view(2)]);
  expect(sent(requests).map((raw) => raw.includes("cache_"))).toEqual([true, false]);
});

test.each([
  ["anthropic", "claude-sonnet-4-5"],
  ["compatible", "anthropic/claude-sonnet-4.5"],
] as const)("%s:%s still has the main conversation after half an hour", async (provider, name) => {
  const { connectWith, clock } = await setUp(provider, { text: "Done." });
  const { ask } = await connectWith({ name });
  await ask([view(40)]);
  await clock.pass(30 * MINUTE_MS);
  expect((await ask([view(42)])).usage.cachedTokens).toBeGreaterThan(4000);
});

test("a call with no tools has no next step, so Claude is not paid to keep its text", async () => {
  const { ask } = await setUp("anthropic", { text: "Done." });
  const text = userMessage("x".repeat(40_000));
  expect((await ask([text], { tools: [] })).usage.chargedTokens).toBeLessThan(10_100);
  expect((await ask([text])).usage.chargedTokens).toBeGreaterThan(12_500);
});

test("a gateway that keeps nothing for an hour still gets marks", async () => {
  const complaint = "system.0.cache_control.ttl: Extra inputs are not permitted";
  const { connectWith, requests } = await setUp("compatible", failure(400, complaint), ANSWER);
  await (await connectWith({ name: "claude-like" })).ask([view(2)]);
  expect(sent(requests)[1]).toContain("cache_control");
  expect(sent(requests)[1]).not.toContain("ttl");
});

const TOKENS = { input: 10_000, cacheRead: 2000, cacheWrite: 3000, hourWrite: 1000, output: 100 };

test.each([
  ["anthropic", "claude-haiku-4-5", undefined, 5000 + 2000 * 0.1 + 2000 * 1.25 + 1000 * 2 + 100 * 5],
  ["anthropic", "claude-haiku-4-5", { input: 2, output: 7 }, 2 * (5000 + 200 + 2500 + 2000) + 700],
  ["compatible", "llama3", { input: 2, output: 7, cached_input: 0 }, 2 * (5000 + 3750) + 700],
  ["compatible", "llama3", { input: 0, output: 0 }, 0],
] as const)(
  "%s:%s, with the owner's prices %j, costs %d millionths",
  async (provider, name, prices, millionths) => {
    const { connectWith } = await setUp(provider, { text: "Done.", tokens: TOKENS });
    const { usage } = await (await connectWith({ name, prices })).ask();
    expect(usage.dollars).toBeCloseTo(millionths / 1e6, 9);
  },
);

test.each([
  ["anthropic", "a-model-of-next-year"],
  ["compatible", "gpt-4o"],
] as const)("%s:%s is given no made-up price", async (provider, name) => {
  const { connectWith } = await setUp(provider);
  expect((await (await connectWith({ name })).ask()).usage.dollars).toBeUndefined();
});

test("a compatible server is priced as the seller that its address names", async () => {
  const settings = {
    provider: "compatible",
    name: "anthropic/claude-haiku-4.5",
    url: "https://openrouter.ai/api/v1",
  } as const;
  const price = await loadPrice(settings, systemClock);
  expect(price?.({ fresh: 1e6, read: 0, written: 0, writtenForAnHour: 0, output: 1e6 })).toBeCloseTo(6);
});

test("negative counts take nothing off the bill", async () => {
  const tokens = { input: 1000, cacheRead: -500, cacheWrite: 0, output: -1e6 };
  const { connectWith } = await setUp("openai", { text: "Done.", tokens });
  const { usage } = await (await connectWith({ name: "gpt-4o" })).ask();
  expect(usage.chargedTokens).toBeGreaterThanOrEqual(1000);
  expect(usage.dollars).toBeGreaterThan(0);
});
