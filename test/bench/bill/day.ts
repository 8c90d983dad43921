import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../src/support/clock.ts";

export const PEOPLE = 30;
export const PUBLIC_CHANNELS = 8;
export const PRIVATE_CHANNELS = 3;
export const MORNING_MS = Date.UTC(2030, 0, 8, 9);
const WORKING_MS = 8 * HOUR_MS;
const VOCABULARY = 3000;

/** What people write up to one request, and what the model does about it. */
export interface Exchange {
  readonly atMs: number;
  readonly person: number;
  readonly place: "public" | "private" | "dm";
  readonly channel: number;
  /** The exchange in whose thread it is asked. */
  readonly follows?: Exchange;
  /** Messages in its channel that do not address Hilo. */
  readonly chatter: string[];
  readonly question: string;
  /** The Router's calls before it answers. */
  readonly calls: Step[];
  readonly answer: string;
  /** A Worker's steps, if it starts a Task. */
  readonly work?: Step[];
}

export interface Step {
  readonly name: string;
  readonly args: object;
}

/** The same for every build and provider: the end of yesterday, which is not priced, and today. */
export function planDays(site: string): Exchange[] {
  const dice = new Dice();
  return [
    ...questions(dice, 60, MORNING_MS - DAY_MS),
    ...questions(dice, 150, MORNING_MS),
    ...Array.from({ length: 13 }, () => task(dice, site)),
  ].toSorted((a, b) => a.atMs - b.atMs);
}

/** A quarter are follow-ups. Of all, a quarter need a search, and one in twenty leads to a fact, which is checked. */
function questions(dice: Dice, count: number, morningMs: number): Exchange[] {
  const planned: Exchange[] = [];
  while (planned.length < count) {
    const follows = dice.chance(0.25) ? planned.at(-1) : undefined;
    const calls: Step[] = [];
    if (dice.chance(0.25)) calls.push({ name: "search", args: { query: dice.text(25) } });
    if (dice.chance(0.05)) calls.push({ name: "facts_update", args: { add: [dice.text(100)] } });
    const longest = dice.among([400, 400, 400, 400, 1000, 1000, 2500]);
    const fresh = {
      ...request(dice, morningMs),
      calls,
      answer: dice.text(dice.between(longest * 0.4, longest)),
    };
    const { person, place, channel } = follows ?? fresh;
    const atMs = follows ? follows.atMs + dice.between(1, 10) * MINUTE_MS : fresh.atMs;
    planned.push({ ...fresh, person, place, channel, atMs, follows });
  }
  return planned;
}

/** Twelve steps: seven pages of 1,500 to 20,000 characters, three searches, a note of progress, and the result. */
function task(dice: Dice, site: string): Exchange {
  const page = (): Step => {
    const chars = dice.among([1500, 4000, 8000, 12_000, 20_000]);
    return { name: "web_fetch", args: { url: `${site}/${dice.between(1, 1e6)}/${chars}` } };
  };
  const search = (): Step => ({ name: "search", args: { query: dice.text(25) } });
  const progress = { name: "task_progress", args: { text: dice.text(80) } };
  const findings = Array.from({ length: 5 }, () => ({ text: dice.text(200), sources: [] }));
  const finish = { name: "task_finish", args: { summary: dice.text(900), findings } };
  const start = { name: "task_start", args: { goal: dice.text(200), context: dice.text(500) } };
  return {
    ...request(dice, MORNING_MS),
    calls: [start],
    work: [
      search(),
      page(),
      page(),
      search(),
      page(),
      page(),
      progress,
      page(),
      search(),
      page(),
      page(),
      finish,
    ],
    answer: dice.text(1500),
  };
}

/** At a random time of the working day: 60% in public channels, 10% in private ones and 30% by DM. */
function request(dice: Dice, morningMs: number) {
  const roll = dice.between(0, 10);
  const place = roll < 6 ? "public" : roll < 7 ? "private" : "dm";
  return {
    atMs: morningMs + dice.between(0, WORKING_MS),
    person: dice.between(0, PEOPLE),
    place,
    channel: dice.between(0, place === "public" ? PUBLIC_CHANNELS : PRIVATE_CHANNELS),
    chatter: Array.from({ length: place === "dm" ? 0 : 3 }, () => dice.text(dice.between(30, 250))),
    question: dice.text(dice.between(50, 250)),
  } as const;
}

/** `/SEED/CHARS` is a page of that length. */
export function textAt(path: string): string {
  const [, seed, chars = 0] = path.split("/").map(Number);
  return new Dice(seed).text(chars);
}

export class Dice {
  #state: number;

  constructor(seed = 1) {
    this.#state = seed;
  }

  chance(odds: number) {
    return this.#next() < odds;
  }

  /** A whole number, below `end`. */
  between(start: number, end: number) {
    return Math.floor(start + this.#next() * (end - start));
  }

  among<T>(choices: T[]) {
    return choices[this.between(0, choices.length)]!;
  }

  /** Made-up words, of which some are common and most are rare, so that searches find something. */
  text(chars: number) {
    let text = "";
    while (text.length < chars) {
      const rank = Math.floor(VOCABULARY ** this.#next());
      const syllables = Array.from(String(rank), (digit) =>
        "bakodumelirosatunevi".slice(2 * +digit, 2 * +digit + 2),
      );
      text += `${syllables.join("")}n${this.chance(0.08) ? "." : ""} `;
    }
    return text.trim();
  }

  #next() {
    this.#state = (this.#state * 48_271) % 0x7fffffff;
    return this.#state / 0x7fffffff;
  }
}
