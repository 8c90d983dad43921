// What a modelled day for 30 people costs: npm run bench:bill -- [--against CHECKOUT] [--only WORD]
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { CHARS_PER_TOKEN, PromptCache, tokensIn } from "../fakes/model/cache.ts";
import type { Prompt } from "../fakes/model/script.ts";
import { WIRES } from "../fakes/model/server.ts";
import { type Captured, capture, type Pinnable } from "./bill/capture.ts";

/** List prices, in dollars for a million tokens. */
type Prices = readonly [input: number, output: number];

interface Subject {
  readonly provider: Pinnable;
  readonly name: string;
  readonly prices: Prices;
  /** Of its vendor's small model: Haiku 4.5, GPT-5.6 Luna, GPT-5.4 mini and Gemini 3 Flash. */
  readonly small: Prices;
}

const SUBJECTS: Subject[] = [
  { provider: "anthropic", name: "claude-sonnet-4-5", prices: [3, 15], small: [1, 5] },
  { provider: "openai", name: "gpt-5.6", prices: [4, 20], small: [0.2, 1.2] },
  { provider: "openai", name: "gpt-5.4", prices: [2.5, 15], small: [0.75, 4.5] },
  { provider: "compatible", name: "anthropic/claude-sonnet-4.5", prices: [3, 15], small: [1, 5] },
  { provider: "compatible", name: "google/gemini-3.1-pro-preview", prices: [2, 12], small: [0.5, 3] },
];

/** Beside a fresh token. They are the same for all of these models. */
const WEIGHTS = { read: 0.1, write: 1.25, hourWrite: 2 };

/** A turn's prompt with no conversation, facts or hits: only the time, the request, and the turn's own steps. */
function withoutBackground(messages: Prompt["messages"]): Prompt["messages"] {
  return messages.flatMap((message) => {
    if (message.role !== "user") return [message];
    const parts = message.parts.flatMap((part) => {
      const start = part.text.search(/^# Now$/m);
      return start === -1 ? [] : [{ ...part, text: part.text.slice(start) }];
    });
    return parts.length === 0 ? [] : [{ ...message, parts }];
  });
}

/** Each request's tokens, and what they weigh after the cache. */
function weigh(requests: Captured[], { provider, name }: Subject, isBare = false) {
  const cache = new PromptCache();
  return requests.map(({ atMs, kind, isFirst, body, replyChars }) => {
    const { tools, messages } = WIRES[provider].read(body);
    // That flag tells the server how to stream, and is not shown to the model.
    const text = JSON.stringify(body.tools ?? "").replaceAll(',"eager_input_streaming":true', "");
    const definitions = { role: "tools", parts: [{ text }] };
    const shown = isBare && kind === "turn" ? withoutBackground(messages) : messages;
    const prompt = { tools, messages: [definitions, ...shown] };
    const tokens = tokensIn(prompt);
    const { cacheRead, cacheWrite, hourWrite } = cache.use(prompt, name, atMs);
    const written = (cacheWrite - hourWrite) * WEIGHTS.write + hourWrite * WEIGHTS.hourWrite;
    const weight = tokens - cacheRead - cacheWrite + cacheRead * WEIGHTS.read + written;
    return { kind, isFirst, tokens, cacheRead, weight, output: replyChars / CHARS_PER_TOKEN };
  });
}

type Call = ReturnType<typeof weigh>[number];

function sum(calls: Call[], field: "tokens" | "cacheRead" | "weight" | "output") {
  return calls.reduce((total, call) => total + call[field], 0);
}

async function measure(build: string, subject: Subject) {
  const requests = await capture(build, subject.provider, subject.name);
  const calls = weigh(requests, subject);
  const bare = weigh(requests, subject, true).filter(({ kind }) => kind !== "other");
  const ofKind = (kind: Captured["kind"]) => calls.filter((call) => call.kind === kind);
  const [turns, workers, others] = [ofKind("turn"), ofKind("worker"), ofKind("other")];
  const firsts = turns.filter(({ isFirst }) => isFirst);
  const inputOf = (some: Call[], [price] = subject.prices) => (sum(some, "weight") * price) / 1e6;
  const wholeOf = (prices: Prices) => inputOf(others, prices) + (sum(others, "output") * prices[1]) / 1e6;
  const perTurn = (some: Call[]) => Math.round(sum(some, "tokens") / firsts.length);
  const cells = {
    "Calls: Router, Workers, others": [turns, workers, others].map(({ length }) => length).join(", "),
    Tokens: `${(sum(calls, "tokens") / 1e6).toFixed(2)} M`,
    Cached: percent(sum(calls, "cacheRead") / sum(calls, "tokens")),
    "A turn's tokens: first call, all calls": `${perTurn(firsts)}, ${perTurn(turns)}`,
    "Input: Router, Workers, others": [turns, workers, others].map((some) => money(inputOf(some))).join(", "),
    "Others with output: on this model, on a small one": [subject.prices, subject.small]
      .map(wholeOf)
      .map(money)
      .join(", "),
    "Input if turns had no background, and nothing were summarised or checked": money(inputOf(bare)),
    Input: money(inputOf(calls)),
  };
  return { cells, input: inputOf(calls) };
}

function percent(share: number) {
  return `${Math.round(share * 100)}%`;
}

function money(dollars: number) {
  return `$${dollars.toFixed(2)}`;
}

const { values } = parseArgs({
  options: { against: { type: "string" }, only: { type: "string", default: "" } },
});
for (const subject of SUBJECTS) {
  const name = `${subject.provider}:${subject.name}`;
  if (!name.includes(values.only)) continue;
  const [own, other] = await Promise.all([
    measure(join(import.meta.dirname, "../.."), subject),
    values.against ? measure(resolve(values.against), subject) : undefined,
  ]);
  console.log(other ? `${name}: ${percent(own.input / other.input)} of the other's input cost` : name);
  const rows = Object.entries(own.cells).map(([measured, cell], index) => {
    return [measured, { this: cell, ...(other && { other: Object.values(other.cells)[index] }) }];
  });
  console.table(Object.fromEntries(rows));
}
