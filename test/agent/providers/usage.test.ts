import { expect, test } from "vitest";
import { MINUTE_MS } from "../../../src/support/clock.ts";
import { PROVIDERS, setUp } from "./setup.ts";

// Each stands for a prompt of 2,000 tokens, half of them cached, and 300 of output, of which 260 are reasoning. They
// are written out, so that they do not share a mistake with the fake.
const ANTHROPIC = {
  input_tokens: 1000,
  cache_creation_input_tokens: null,
  cache_read_input_tokens: 1000,
  output_tokens: 300,
  service_tier: "standard",
};
const OPENAI = {
  input_tokens: 2000,
  input_tokens_details: { cached_tokens: 1000 },
  output_tokens: 300,
  output_tokens_details: { reasoning_tokens: 260 },
  total_tokens: 2300,
};
const GOOGLE = {
  promptTokenCount: 2000,
  cachedContentTokenCount: 1000,
  candidatesTokenCount: 40,
  thoughtsTokenCount: 260,
  totalTokenCount: 2300,
};
const PROMPT = { prompt_tokens: 2000, prompt_tokens_details: { cached_tokens: 1000 }, total_tokens: 2300 };
const REASONING = { completion_tokens_details: { reasoning_tokens: 260 } };

function completion(usage: object) {
  return { choices: [{ message: { role: "assistant", content: "Done." }, finish_reason: "stop" }], usage };
}

test.each([
  ["Anthropic", "anthropic", { type: "message", content: [], stop_reason: "end_turn", usage: ANTHROPIC }],
  ["OpenAI", "openai", { id: "resp_1", created_at: 1, output: [], usage: OPENAI }],
  ["Gemini", "google", { candidates: [{ finishReason: "STOP" }], usageMetadata: GOOGLE }],
  ["OpenRouter", "compatible", completion({ ...PROMPT, ...REASONING, completion_tokens: 300 })],
  ["xAI", "compatible", completion({ ...PROMPT, ...REASONING, completion_tokens: 40 })],
  ["Gemini's compatible address", "compatible", completion({ ...PROMPT, completion_tokens: 40 })],
] as const)("%s is charged for its cache and its reasoning, once each", async (_name, provider, body) => {
  const { connectWith } = await setUp(provider, { status: 200, body });
  const { ask } = await connectWith({ prices: { input: 2, cached_input: 1, output: 10 } });
  expect((await ask()).usage).toMatchObject({
    inputTokens: 2000,
    cachedTokens: 1000,
    outputTokens: 300,
    dollars: expect.closeTo(0.006, 9),
  });
});

async function cancelled(...scene: Parameters<typeof setUp>) {
  const { connectWith, clock } = await setUp(...scene);
  const { ask, wasted } = await connectWith({ prices: { input: 2, output: 10 } });
  const stop = new AbortController();
  clock.after(MINUTE_MS, () => stop.abort("stopped"));
  await expect(ask(undefined, { signal: stop.signal })).rejects.toBe("stopped");
  return wasted;
}

test("a cancelled call to Anthropic is charged for the prompt that it had counted, and for what it wrote", async () => {
  const tokens = { input: 10_000, cacheRead: 8000, cacheWrite: 1000, hourWrite: 1000 };
  const dollars = (2 * (1000 + 8000 * 0.1 + 1000 * 2) + 10 * 100) / 1e6;
  expect(await cancelled("anthropic", { text: "y".repeat(400), tokens, breaks: "stall" })).toMatchObject([
    { inputTokens: 10_000, cachedTokens: 8000, outputTokens: 100, dollars: expect.closeTo(dollars, 9) },
  ]);
});

test.each(PROVIDERS)(
  "a call to %s that is cancelled while it thinks is charged for its prompt",
  async (provider) => {
    const [usage, ...others] = await cancelled(provider, { text: "Done.", thinksMs: 2 * MINUTE_MS });
    expect([usage?.outputTokens, others]).toEqual([0, []]);
    expect(usage?.dollars).toBeGreaterThan(0);
  },
);
