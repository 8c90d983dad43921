import { call, type ScriptReply } from "../../fakes/model.ts";
import type { Dice } from "../dice.ts";
import { TOPICS } from "../moves.ts";

/** What the model has in hand for one reply. */
export interface Hand {
  readonly dice: Dice;
  /** All that the run has been shown. Every ref and id that it uses comes from here. */
  readonly seen: string;
  /** The channels and people that it may send to. */
  readonly addresses: readonly string[];
  /** A time in the next step of the story. */
  readonly soon: string;
  /** Only a run that has read a secret reads widely, since whether a wider reading finds anything is not fixed. */
  readonly scope: "requester" | undefined;
  /** New words each time. */
  words(): string;
}

function seenLike({ dice, seen }: Hand, pattern: RegExp) {
  return dice.pick([...new Set(seen.match(pattern))]);
}

const task = (hand: Hand) => seenLike(hand, /\bT-\d+/g) ?? "none";
const item = (hand: Hand) => (hand.dice.chance(0.5) ? seenLike(hand, /\bk\d{7}\b/g) : undefined);
const entry = (hand: Hand) => seenLike(hand, /\be\d{7}\b/g) ?? "none";
const sources = (hand: Hand) => (hand.dice.chance(0.3) ? [entry(hand)] : []);
const audience = ({ dice }: Hand) => (dice.chance(0.4) ? "team" : undefined);
const requester = ({ seen }: Hand) => /(?:You act|Your brief,) for .*?\((@\w+)/.exec(seen)?.[1] ?? "here";

/** The calls after which a run goes on. */
export const CALLS: Record<string, (hand: Hand) => object> = {
  send: (hand) => ({
    to: hand.dice.one(["here", hand.dice.one(hand.addresses), entry(hand)]),
    text: hand.words(),
    sources: sources(hand),
    done: false,
  }),
  search: ({ dice, scope }) => ({ query: dice.one(TOPICS), also: [TOPICS[0]], scope }),
  read: (hand) => ({
    ref: hand.dice.one([task(hand), entry(hand), item(hand) ?? "facts", "channels", "mentions", "members"]),
    scope: hand.scope,
  }),
  task_list: ({ scope }) => ({ scope }),
  task_start: (hand) => ({ goal: hand.words(), sources: sources(hand) }),
  task_update: (hand) => ({ task: task(hand), change: hand.words() }),
  task_cancel: (hand) => ({ task: task(hand) }),
  request_release: () => ({ cancel: true }),
  task_progress: (hand) => ({ text: hand.words(), plan: [{ step: hand.words() }] }),
  schedule(hand) {
    const { dice } = hand;
    const plan = {
      goal: hand.words(),
      when: dice.one([hand.soon, "0 9 1 6 *"]),
      zone: dice.chance(0.6) ? dice.one(["UTC", "Asia/Tokyo"]) : undefined,
    };
    const id = seenLike(hand, /\bS-\d+/g) ?? "none";
    const others = [{ do: "list" }, { id, do: dice.one(["pause", "delete"]) }, { id, goal: plan.goal }];
    return dice.one<object>([
      plan,
      { ...plan, remind: "me" },
      { ...plan, remind: "all", to: dice.one(hand.addresses) },
      ...others,
    ]);
  },
  trigger: (hand) => ({
    on: "message",
    goal: hand.words(),
    words: [hand.dice.one(TOPICS)],
    id: hand.dice.chance(0.3) ? seenLike(hand, /\bS-\d+/g) : undefined,
    to: hand.dice.chance(0.5) ? hand.dice.one(hand.addresses) : undefined,
  }),
  memory_write: (hand) => ({
    kind: "general",
    subject: hand.dice.one(TOPICS),
    text: hand.words(),
    sources: sources(hand),
    supersedes: item(hand),
    for: audience(hand),
  }),
  facts_update: (hand) => ({ add: [hand.words()], remove: [item(hand) ?? []].flat(), for: audience(hand) }),
  skill_write: (hand) => ({
    name: `skill-${hand.dice.below(2)}`,
    description: hand.words(),
    instructions: hand.words(),
    for: audience(hand),
  }),
  act(hand) {
    const verb = hand.dice.one(["react", "edit", "delete"]);
    return { ref: entry(hand), do: verb, text: verb === "react" ? "👀" : hand.words() };
  },
  react: (hand) => ({ ref: entry(hand), emoji: "👀" }),
  hand_over: (hand) => ({ ref: entry(hand) }),
};

export const ONLY_TALK = "Let me think.";
export const ENDLESS = "endless";

/** The ways in which a run ends, each with the tool that it needs. */
export const ENDINGS: Record<string, { tool: string; reply(hand: Hand): ScriptReply }> = {
  answer: {
    tool: "stay_silent",
    reply: (hand) => call("send", { to: "here", text: hand.words(), sources: [] }),
  },
  dm: {
    tool: "withdraw",
    reply: (hand) => call("send", { to: requester(hand), text: hand.words(), sources: [] }),
  },
  silence: { tool: "stay_silent", reply: () => call("stay_silent") },
  finish: { tool: "task_finish", reply: (hand) => call("task_finish", { summary: hand.words() }) },
  give_up: {
    tool: "task_finish",
    reply: (hand) => call("task_finish", { summary: hand.words(), goal_reached: false }),
  },
  question: { tool: "task_ask", reply: (hand) => call("task_ask", { question: hand.words() }) },
  no_call: { tool: "send", reply: () => ({ text: ONLY_TALK }) },
  step_limit: { tool: "search", reply: (hand) => call("search", { query: `${ENDLESS} ${hand.words()}` }) },
  content_refusal: { tool: "send", reply: () => "refuse" },
  provider_refusal: { tool: "send", reply: () => ({ status: 400 }) },
};

/** All that a secret can steer. To `stumble` is to fail once as a provider that is down does. */
export const CHOICES = [...Object.keys(CALLS), ...Object.keys(ENDINGS), "stumble"];
