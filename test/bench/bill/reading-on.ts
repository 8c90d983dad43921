// A build that shows the model less must pay for the calls that fetch the rest. So the scripted model needs one
// passage, at a random place in what ac6eb54 showed it, and reads on whenever that passage is not in its prompt.
import { crc32 } from "node:zlib";
import { excerptOf } from "../../../src/knowledge/search/excerpt.ts";
import type { ScriptRequest } from "../../fakes/model.ts";
import { Dice, type Exchange, type Step, textAt } from "./day.ts";

/** As ac6eb54 showed them. */
const SHOWN_CHARS = { entry: 2000, hit: 800, page: 12_000 };
const PASSAGE_CHARS = 40;
/** Besides every follow-up, this share of requests is about one of the asker's last three answers in that place. */
const LOOKS_BACK = 0.2;
/** The hit at rank N is needed 1/N times as often as the first. */
const RANKS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10].flatMap((rank) => Array<number>(2520 / rank).fill(rank));
const ENTRY = /^\[(e\w{7})\] .*(?:\n> …?(.*))?/gm;

export function isReadingOn({ name }: Step): boolean {
  return name === "read" || name === "read_more";
}

/** The call that must come before the run's next planned step, if any. `past` has the exchanges before this one. */
export function readingOn(request: ScriptRequest, exchange: Exchange, past: Exchange[]): Step | undefined {
  const planned = request.calls.findLast((call) => !isReadingOn(call));
  if (planned?.name === "web_fetch") return inPage(request, new URL(String(planned.args.url)).pathname);
  if (planned !== request.calls.at(-1)) return undefined;
  if (planned?.name === "search") return inHits(request, String(planned.args.query), past);
  return planned || request.tools.includes("task_finish") ? undefined : inAnswers(request, exchange, past);
}

function inPage(request: ScriptRequest, path: string): Step | undefined {
  if (isShown(request, diceFor(path), textAt(path).slice(0, SHOWN_CHARS.page))) return undefined;
  const [, page, pages] = /^\(page (\d+) of (\d+)\)$/m.exec(request.last) ?? [];
  const answer = Array.from(request.all.matchAll(/read_more with answer "(\w+)"/g)).at(-1)?.[1];
  return page === pages ? undefined : { name: "read_more", args: { answer, page: Number(page) + 1 } };
}

function inHits(request: ScriptRequest, query: string, past: Exchange[]): Step | undefined {
  const dice = diceFor(query);
  const [, ref, excerpt] = Array.from(request.last.matchAll(ENTRY))[dice.among(RANKS) - 1] ?? [];
  const whole = excerpt && past.find(({ answer }) => answer.includes(startOf(excerpt)))?.answer;
  if (!whole || isShown(request, dice, excerptOf(whole, query, SHOWN_CHARS.hit).replaceAll("…", "")))
    return undefined;
  return { name: "read", args: { ref } };
}

function inAnswers(request: ScriptRequest, exchange: Exchange, past: Exchange[]): Step | undefined {
  const { question, follows, person, place, channel } = exchange;
  const dice = diceFor(question);
  const own = past.filter(
    (other) =>
      other.person === person && other.place === place && (place === "dm" || other.channel === channel),
  );
  const whole = (follows ?? (dice.chance(LOOKS_BACK) ? dice.among(own.slice(-3)) : undefined))?.answer;
  if (!whole || isShown(request, dice, whole.slice(0, SHOWN_CHARS.entry))) return undefined;
  // An answer that has gone into a summary has no ref here, in any build.
  const ref = request.prompt.matchAll(ENTRY).find(([, , text]) => text?.startsWith(startOf(whole)))?.[1];
  return ref ? { name: "read", args: { ref } } : undefined;
}

function isShown({ all }: ScriptRequest, dice: Dice, text: string): boolean {
  const start = dice.between(0, text.length - PASSAGE_CHARS);
  // The end of a page can fall inside the passage.
  const halves = [start, start + PASSAGE_CHARS / 2].map((from) => text.slice(from, from + PASSAGE_CHARS / 2));
  return halves.every((half) => all.includes(half.trim()));
}

function startOf(text: string): string {
  return text.slice(0, PASSAGE_CHARS);
}

/** Dice of their own leave the day's as they are. */
function diceFor(text: string): Dice {
  return new Dice(crc32(text));
}
