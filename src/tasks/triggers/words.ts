import { toString as describeCron } from "cronstrue";
import type { Directory } from "../../directory/directory.ts";
import { personName, plainName } from "../../directory/names.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { localClock, localTime } from "../../support/local-time.ts";
import { NEVER_MS } from "./backlog.ts";
import { isOnPause, type Plan, runsOnce, type Trigger, type TriggerEvent } from "./trigger.ts";
import type { Timing } from "./times.ts";

// All of this is plain text. Pass it through `inline` before it goes into Markdown.

const ONE_TIME_OF_DAY = /^\d+ \d+ /;

/** cronstrue puts the time first and the days second. For the commonest patterns, people say it the other way round. */
const REWORDINGS: readonly [RegExp, string][] = [
  [/^At ([\d:, and]+\d)$/, "every day at $1"],
  [/^At ([\d:, and]+\d), Monday through Friday$/, "every weekday at $1"],
  [/^At ([\d:, and]+\d), only on ([^,]+)$/, "every $2 at $1"],
];

/**
 * As "every weekday at 09:00, Europe/Berlin", or "on Fri, 8 Jan 2027, 16:00 CET". A rule keeps its own zone, since
 * summer time moves it against any other. A reader elsewhere is also told what it comes to for them.
 */
export function timingInWords({ cron, timeZone, dueMs }: Timing, readersZone = timeZone): string {
  if (cron === undefined) return `on ${localTime(dueMs, readersZone)}`;
  const theirs = localClock(dueMs, readersZone);
  const differs = ONE_TIME_OF_DAY.test(cron) && theirs !== localClock(dueMs, timeZone);
  return `${cronInWords(cron)}, ${timeZone}${differs ? ` (${theirs} your time)` : ""}`;
}

function cronInWords(cron: string): string {
  try {
    const described = describeCron(cron, { use24HourTimeFormat: true });
    const words = REWORDINGS.reduce((text, [from, to]) => text.replace(from, to), described);
    return words.charAt(0).toLowerCase() + words.slice(1);
  } catch {
    // croner takes a few patterns that cronstrue does not.
    return "at set times";
  }
}

export function eventInWords(event: TriggerEvent): string {
  if (event.on === "webhook") return "on each webhook";
  const { author, words } = event;
  const from = author ? ` from ${author.isBot ? "the bot " : ""}${plainName(author.name)}` : "";
  const having = words.length > 0 ? ` with ${words.map((word) => `"${word}"`).join(" or ")}` : "";
  return from || having ? `on each message${from}${having}` : "on each top-level message";
}

/** When it runs, and whom it reminds. */
export function planInWords(directory: Directory, plan: Plan, readersZone?: string): string {
  const { reminder, event } = plan;
  if (event) return eventInWords(event);
  if (!reminder) return timingInWords(plan, readersZone);
  const whom = reminder.person === undefined ? "everyone" : personName(directory, reminder.person);
  return `reminds ${whom} ${timingInWords(plan, readersZone)}`;
}

/** When it runs next; or who paused it, and who can resume it. */
export function statusOf(
  directory: Directory,
  trigger: Omit<Trigger, "goal">,
  nowMs: number,
  reader?: PersonId,
): string {
  const { pausedFor, pausedBy, pausedUntilMs, timeZone } = trigger;
  const next = nextInWords(trigger, nowMs);
  if (!isOnPause(trigger, nowMs)) return runsOnce(trigger) ? "runs once" : next;

  const creator = personName(directory, trigger.creator);
  if (pausedFor === "access")
    return `paused, as ${creator} no longer has the access that it needs; an owner can take it over`;
  const resumer = reader === trigger.creator ? "you" : creator;
  if (pausedFor === "failures") return `paused, as it kept failing; ${resumer} can resume it`;
  const paused = pausedBy === undefined ? "paused" : `paused by ${personName(directory, pausedBy)}`;
  if (pausedUntilMs === undefined) return `${paused}; ${resumer} can resume it`;
  return `${paused} until ${localTime(pausedUntilMs, timeZone)}, and after that ${next}; ${resumer} can resume it sooner`;
}

function nextInWords({ event, backlog, dueMs, timeZone }: Omit<Trigger, "goal">, nowMs: number): string {
  if (!event) return `runs next on ${localTime(dueMs, timeZone)}`;
  if (backlog.count === 0) return "listens";
  if (dueMs === NEVER_MS) return `listens, and holds back ${backlog.count} that seemed to echo Hilo`;
  return `listens, with ${backlog.count} waiting until ${localTime(Math.max(dueMs, nowMs), timeZone)}`;
}
