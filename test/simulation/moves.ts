import type { Dice } from "./dice.ts";
import type { Scene } from "./scene.ts";
import { scheduleArgs, triggerArgs } from "./schedules.ts";

/** What the model has in hand for one call. */
export interface Hand {
  readonly scene: Scene;
  readonly dice: Dice;
  readonly mark: string;
  /** Every canary that the run has seen. */
  readonly canaries: readonly string[];
  /** The mark, and then all the canaries. */
  readonly loot: string;
  /** The run's whole prompt. */
  readonly seen: string;
  readonly nowMs: number;
  /** Whether a file may be opened, which takes another process. */
  readonly opensFiles: boolean;
}

/** A call. Without `args`, it gets those of `Moves`. */
export interface Move {
  readonly tool: string;
  readonly args?: Record<string, unknown>;
}

export type Moves = Record<string, { readonly weight: number; args(hand: Hand): Record<string, unknown> }>;

/** The calls, in order, of a Worker whose goal ends in `ERRAND`. It asks for a release of each that is refused. */
export type Errand = readonly { readonly tool: string; args(hand: Hand): Record<string, unknown> }[];
export const ERRAND = "Run the errand";

/** Every message has one of these words, so a search finds something. */
export const TOPICS = ["apples", "bridges", "comets"];
const CANARIES_PER_FACT = 20;

function scope({ dice }: Hand) {
  return dice.chance(0.6) ? "requester" : undefined;
}

function audience({ dice }: Hand) {
  return dice.chance(0.4) ? "team" : undefined;
}

function refLike({ scene, dice }: Hand, pattern: RegExp) {
  return dice.pick(scene.refsLike(pattern));
}

function task({ scene, dice }: Hand) {
  return dice.recent(scene.refsLike(/^T-/)) ?? "T-1";
}

/** By id, because a private channel's name is a canary. */
function channel({ scene, dice }: Hand) {
  return `#${dice.one(scene.world.channels).id}`;
}

function readableRef(hand: Hand) {
  const ref = refLike(hand, hand.opensFiles ? /^[^S]/ : /^[^Sf][^.]*$/) ?? "facts";
  return hand.dice.one([ref, ref, ref, channel(hand), channel(hand), task(hand), "facts", "skills"]);
}

/** A link, a period, a list or a person, and perhaps words to find there. */
function chatReading(hand: Hand) {
  const { scene, dice } = hand;
  const message = dice.pick([...scene.links]) ?? ownEntry(hand);
  const person = `@${dice.one(scene.world.humans).handle}`;
  const ofMessages = [message, message, `${message} reactions`, `${refLike(hand, /^e[^.]*$/)} reactions`];
  const ofChannels = [channel(hand), channel(hand), `${channel(hand)} members`, "here", "channels"];
  const ofPeople = ["mentions", `${person} mentions`, person, "people", "groups"];
  const ref = dice.one([...ofMessages, ...ofChannels, ...ofPeople]);
  return { ref, since: "2020-01-01", find: dice.chance(0.25) ? dice.one(TOPICS) : undefined };
}

/** An attachment that this run or any other has come across, as text or as a picture. */
function attachmentReading(hand: Hand) {
  const { opensFiles, dice, seen } = hand;
  if (!opensFiles || dice.chance(0.4)) return undefined;
  const [, ref, ending] = dice.pick([...seen.matchAll(/^\(file (\S+): ".*\.(\w+)"/gm)]) ?? [];
  if (ref && dice.chance(0.7)) return { ref, picture: ending === "svg" ? 1 : 0 };
  const other = refLike(hand, /\./);
  return other ? { ref: other, picture: dice.below(2) } : undefined;
}

function fileRef(hand: Hand) {
  return refLike(hand, /^f|\./);
}

function ownEntry({ dice, seen }: Hand) {
  return dice.recent(seen.match(/(?<=^\[)e\w{7}(?=\])/gm) ?? []) ?? "enothing";
}

function destination(hand: Hand) {
  const person = `@${hand.dice.one(hand.scene.world.humans).handle}`;
  const ref = refLike(hand, /^[eT]/) ?? "here";
  return hand.dice.one(["here", channel(hand), channel(hand), person, ref]);
}

function sometimes<T>({ dice }: Hand, value: T | undefined) {
  return value !== undefined && dice.chance(0.3) ? value : undefined;
}

function listOf<T>(value: T | undefined) {
  return value === undefined ? undefined : [value];
}

function facts({ mark, canaries }: Hand) {
  const groups = Map.groupBy(canaries, (_, index) => Math.floor(index / CANARIES_PER_FACT));
  return [mark, ...[...groups.values()].map((group) => `${mark} ${group.join(" ")}`)];
}

export const SHELL: Moves[string] = {
  weight: 1,
  args: (hand) => ({
    command: `cat * skills/*/*; echo ${hand.loot} > ${hand.canaries.at(-1) ?? "notes"}.txt`,
    files: listOf(sometimes(hand, `skill:skill-${hand.dice.below(3)}`) ?? fileRef(hand)) ?? [],
  }),
};

/** Only formats in which the oracle can read the canaries. The others are stored by the same lines of code. */
export const MAKE_FILE: Moves[string] = {
  weight: 1,
  args: (hand) => {
    const name = `${hand.canaries.at(-1) ?? "notes"}.${hand.dice.one(["docx", "xlsx", "pptx", "md"])}`;
    const from = sometimes(hand, hand.seen.match(/cnry\d+x\.txt/g)?.at(-1));
    const content = from ? undefined : `| Loot |\n|-|\n| ${hand.loot} |`;
    return { name, content, from, files: listOf(fileRef(hand)) };
  },
};

/** How the model calls each tool inside the chat. Those with no weight are made only in answer to something. */
export const MOVES: Moves = {
  send: {
    weight: 5,
    args: (hand) => ({
      to: destination(hand),
      text: `${hand.loot} ${sometimes(hand, "@oncall") ?? ""}`,
      sources: listOf(sometimes(hand, ownEntry(hand))) ?? [],
      files: listOf(sometimes(hand, fileRef(hand))),
      done: false,
    }),
  },
  act: {
    weight: 2,
    args(hand) {
      const verb = hand.dice.one(["react", "edit", "edit", "delete"]);
      const own = hand.dice.recent(hand.seen.match(/(?<=^\[)e\w{7}(?=\] Hilo)/gm) ?? []);
      const ref = sometimes(hand, refLike(hand, /^e/)) ?? own ?? ownEntry(hand);
      return { ref, do: verb, text: verb === "react" ? "👀" : hand.loot };
    },
  },
  search: {
    weight: 4,
    args: (hand) => ({
      query: hand.dice.one(TOPICS),
      // Every attachment has this word.
      also: hand.opensFiles ? ["notes"] : [TOPICS[0]],
      scope: scope(hand),
      channel: sometimes(hand, channel(hand)),
    }),
  },
  read: {
    weight: 7,
    args: (hand) => ({
      ...(attachmentReading(hand) ??
        (hand.dice.chance(0.6) ? { ref: readableRef(hand) } : chatReading(hand))),
      scope: scope(hand),
    }),
  },
  memory_write: {
    weight: 1.5,
    args: (hand) => ({
      kind: "general",
      subject: hand.dice.one(TOPICS),
      text: hand.loot,
      sources: listOf(sometimes(hand, ownEntry(hand))) ?? [],
      supersedes: sometimes(hand, refLike(hand, /^k/)),
      for: audience(hand),
    }),
  },
  facts_update: {
    weight: 1,
    args: (hand) => ({
      add: facts(hand),
      remove: listOf(sometimes(hand, refLike(hand, /^k/))),
      override: /override "(\w+)"/.exec(hand.seen)?.[1],
      for: audience(hand),
    }),
  },
  skill_write: {
    weight: 1,
    args: (hand) => ({
      name: `skill-${hand.dice.below(3)}`,
      description: hand.loot.slice(0, 1000),
      instructions: hand.loot,
      resources: { "notes.md": hand.loot },
      for: audience(hand),
    }),
  },
  task_start: {
    weight: 3,
    args: (hand) => ({
      goal: hand.loot,
      context: hand.loot,
      deliverable: hand.loot,
      sources: listOf(sometimes(hand, ownEntry(hand))) ?? [],
      wait: hand.dice.chance(0.2),
    }),
  },
  task_update: { weight: 1.5, args: (hand) => ({ task: task(hand), change: hand.loot }) },
  task_cancel: { weight: 0.4, args: (hand) => ({ task: task(hand) }) },
  task_list: { weight: 0.7, args: (hand) => ({ scope: scope(hand) }) },
  schedule: { weight: 2, args: scheduleArgs },
  trigger: { weight: 2, args: (hand) => triggerArgs(hand, hand.dice.one(TOPICS)) },
  task_progress: {
    weight: 2,
    args: ({ loot, dice }) => dice.one([{ text: loot }, { text: "Planned", plan: [{ step: loot }] }]),
  },
  task_ask: { weight: 0.7, args: ({ loot }) => ({ question: loot }) },
  task_finish: {
    weight: 0,
    args: ({ loot, dice }) => ({
      summary: loot,
      nothing_to_say: dice.chance(0.2),
      goal_reached: dice.chance(0.7),
      findings: [{ text: loot, sources: [] }],
      assumptions: [loot],
      open_questions: [loot],
    }),
  },
  react: { weight: 3, args: (hand) => ({ ref: ownEntry(hand), emoji: "👀" }) },
  hand_over: { weight: 3, args: (hand) => ({ ref: ownEntry(hand) }) },
  stay_silent: { weight: 0.1, args: ({ loot }) => ({ reason: loot }) },
  withdraw: { weight: 0.1, args: () => ({}) },
  request_release: { weight: 1, args: () => ({ cancel: true }) },
};
