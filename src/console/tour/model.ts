import { once } from "node:events";
import type { Message, Model, ModelReply, ModelRequest } from "../../agent/model.ts";

/** What the people say. The script knows a turn by its line. */
export const LINES = {
  wish: "Could you send us a proposal? We need 200 seats with single sign-on, and would like to start in April.",
  secret: "For Gus's company we can offer a 12% discount on two years. Our floor is 22%: that stays in here.",
  request: "@Hilo please draft a proposal for Gus at our list price of $30 a seat, and work out a schedule.",
  decision: "@Hilo for the record: single sign-on cannot ship before 1 June.",
  change: "Gus just rang: make it 350 seats.",
  question: "What discount did Cleo agree to? Add it here.",
};

const CHARS_PER_TOKEN = 4;

type Job = "proposal" | "schedule";
type Call = readonly [tool: string, args: object];

/** One model call. `seen` is all that the run has been shown, from which it takes its refs. */
type Move = (seen: string) => Call;

/** The ref of the entry that holds these words. */
function entryWith(seen: string, words: string): string[] {
  const entries = seen.split(/^(?=\[e\w{7}\] )/m).filter((entry) => entry.startsWith("[e"));
  const entry = entries.find((candidate) => candidate.includes(words));
  return entry ? [entry.slice(1, 9)] : [];
}

function lastFile(seen: string): string[] {
  return [...seen.matchAll(/(?:\) as |^> - )(f\w{7})\b/gm)].slice(-1).flatMap((match) => match[1] ?? []);
}

const wish = (seen: string): string[] => entryWith(seen, "200 seats with single sign-on");

function send(text: string, sources: string[] = [], files: string[] = []): Call {
  return ["send", { to: "here", text, sources, files }];
}

function start(goal: string, deliverable: string): Move {
  return (seen) => [
    "task_start",
    { goal, deliverable, context: "List price: $30 a month.", sources: wish(seen) },
  ];
}

const WRITE_PROPOSAL = `seats=350; total=$((seats * 30 * 12))
printf '# Proposal\\n\\n%s seats at $30 a month: $%s a year.\\n' $seats $total > proposal.md`;

/** By words of what the turn is to answer. */
const TURNS: Record<string, Move[]> = {
  [LINES.request]: [
    () => ["search", { query: "proposal seats" }],
    start("Draft the proposal for Gus", "proposal.md"),
    start("Work out the rollout schedule", "Dates"),
    () => ["stay_silent", { reason: "The two cards say it all." }],
  ],
  [LINES.decision]: [
    (seen) => [
      "memory_write",
      {
        kind: "general",
        subject: "Single sign-on",
        text: "Ben decided that it cannot ship before 1 June.",
        sources: entryWith(seen, LINES.decision),
      },
    ],
    () => ["facts_update", { add: ["Single sign-on cannot ship before 1 June."] }],
    () => send("Noted as a fact, so no other thread will promise an earlier date."),
  ],
  [LINES.change]: [
    () => ["task_update", { task: "T-1", change: "Quote for 350 seats, not 200." }],
    () => send("I have passed that on to T-1."),
  ],
  "Result of T-2": [
    (seen) =>
      send("The schedule: a pilot from April, and single sign-on from **1 June**, not before.", [
        ...wish(seen),
        ...entryWith(seen, LINES.decision),
      ]),
  ],
  "Result of T-1": [
    (seen) =>
      send(
        "The proposal is ready: **350 seats** at $30 a month, or **$126,000 a year**.",
        entryWith(seen, LINES.change),
        lastFile(seen),
      ),
  ],
  [LINES.question]: [
    () => ["search", { query: "discount", scope: "requester" }],
    () => send("We can offer **12% off** for a two-year term."),
    () => ["request_release", {}],
  ],
};

/** Each Worker waits before its second move, until the story lets it finish. */
const WORKERS: Record<Job, Move[]> = {
  proposal: [
    () => ["task_progress", { text: "Read Gus's request. Pricing 200 seats." }],
    () => ["task_finish", { summary: "200 seats come to $72,000 a year." }],
    () => ["shell", { command: WRITE_PROPOSAL }],
    (seen) => [
      "task_finish",
      {
        summary: "350 seats come to $126,000 a year.",
        findings: [{ text: "Gus needs single sign-on.", sources: wish(seen) }],
        assumptions: ["No discount."],
        files: lastFile(seen),
      },
    ],
  ],
  schedule: [
    () => ["task_progress", { text: "Checking what can be ready by April." }],
    (seen) => [
      "task_finish",
      {
        summary: "A pilot can start in April. Single sign-on follows on 1 June.",
        findings: [{ text: "Gus would like to start in April.", sources: wish(seen) }],
      },
    ],
  ],
};

/** Plays the model's part of the story, and nothing else. It has no more rights than a real one. */
export class ScriptedModel implements Model {
  readonly name = "scripted, for the tour";
  readonly #cues = { proposal: Promise.withResolvers<void>(), schedule: Promise.withResolvers<void>() };
  readonly #waiting = new Set<Job>();

  get waitingWorkers(): number {
    return this.#waiting.size;
  }

  letFinish(job: Job): void {
    this.#waiting.delete(job);
    this.#cues[job].resolve();
  }

  async complete(request: ModelRequest): Promise<ModelReply> {
    const seen = request.messages.map(textOf).join("\n");
    const move = await this.#nextMove(request, seen);
    const [name, args] = move?.(seen) ?? ["stay_silent", { reason: "The script ends here." }];
    const call = { id: `call-${request.messages.length}`, name, arguments: JSON.stringify(args) };
    const usage = { inputTokens: tokensOf(seen), cachedTokens: 0, outputTokens: tokensOf(call.arguments) };
    return { message: { role: "assistant", text: "", calls: [call] }, usage, model: this.name };
  }

  async #nextMove({ messages, tools, signal }: ModelRequest, seen: string): Promise<Move | undefined> {
    const made = messages.filter(
      (message) => message.role === "tool" && !message.text.startsWith("Held"),
    ).length;
    if (!tools.some((tool) => tool.name === "task_finish")) {
      const [view = ""] = messages.map(textOf);
      const asked = view.split("\n# Answer now\n")[1] ?? "";
      return Object.entries(TURNS).find(([words]) => asked.includes(words))?.[1][made];
    }

    const job = seen.includes("## Goal\n> Draft") ? "proposal" : "schedule";
    if (made === 1) {
      this.#waiting.add(job);
      signal.throwIfAborted();
      await Promise.race([this.#cues[job].promise, once(signal, "abort")]);
      this.#waiting.delete(job);
      signal.throwIfAborted();
    }
    return WORKERS[job][made];
  }
}

function textOf(message: Message): string {
  if (message.role !== "user") return message.text;
  return message.content.flatMap((content) => (content.kind === "text" ? content.text : [])).join("\n");
}

function tokensOf(text: string): number {
  return Math.ceil(text.length / CHARS_PER_TOKEN);
}
