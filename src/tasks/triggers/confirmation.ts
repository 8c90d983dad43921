import type { Run } from "../../agent/run.ts";
import { outletOf } from "../../agent/run-state.ts";
import type { Button, Place } from "../../chat/types.ts";
import { planPings } from "../../delivery/pings.ts";
import type { Directory } from "../../directory/directory.ts";
import { personName } from "../../directory/names.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Queryable } from "../../store/store.ts";
import { inline } from "../../support/inline.ts";
import { localTime } from "../../support/local-time.ts";
import type { Plan } from "./trigger.ts";
import { planInWords, timingInWords } from "./words.ts";

// What people are told of a new trigger.

const MAX_GOAL_CHARS = 300;
const MAX_REMINDER_CHARS = 100;

export interface Made {
  readonly id: string;
  readonly goal: string;
  readonly plan: Plan;
  readonly warning?: string | undefined;
}

interface Wording {
  readonly text: string;
  readonly buttons: readonly Button[];
}

/** For its creator. `caveat` follows the time. */
export function confirmationOf(directory: Directory, run: Run, made: Made, caveat: string): Wording {
  const { id, goal, plan } = made;
  const { reminder, event, place, cron, dueMs, timeZone } = plan;
  const when = `${inline(whenInWords(directory, plan), Infinity)}${caveat}`;
  // A diverted turn is confirmed by DM. Its schedule follows it there, but a trigger on an event stays in its channel.
  const here = (event && outletOf(run.origin)) ?? run.place;
  const where = place.conversation === here.conversation ? "" : ` ${elsewhere(directory, run, place)}`;
  if (reminder) {
    const other = reminder.person === undefined ? "everyone" : inline(personName(directory, reminder.person));
    const whom = reminder.person === run.authority.people[0] ? "you" : other;
    const text = `I will remind ${whom}${where} ${when}: ${inline(goal, MAX_REMINDER_CHARS)} (${id})`;
    return { text, buttons: [] };
  }

  const quoted = `\n\n> ${inline(goal, MAX_GOAL_CHARS)}`;
  const buttons: Button[] = [{ label: "Delete", command: `schedules delete ${id}`, style: "danger" }];
  if (event) {
    const secret = `I send you its address and secret by DM. If they do not come, use \`/hilo schedules secret ${id}\`.`;
    const how = event.on === "webhook" ? secret : "I answer in that message's thread.";
    return { text: `Set up as **${id}**, to run${where || " here"} ${when}. ${how}${quoted}`, buttons };
  }
  const first = cron === undefined ? "" : ` The first run is on ${localTime(dueMs, timeZone)}.`;
  return { text: `Scheduled as **${id}**, to post${where || " here"} ${when}.${first}${quoted}`, buttons };
}

/** Says which groups in a goal would not be pinged, so that its creator does not find out during an incident. */
export async function pingWarning(
  needs: { readonly store: Queryable; readonly directory: Directory },
  run: Run,
  goal: string,
  { place, reminder }: Pick<Plan, "place" | "reminder">,
): Promise<string | undefined> {
  const { pings, unpinged } = await planPings(needs, run, goal, place);
  if (reminder && pings.length + unpinged.length > 0) return "A reminder pings no group.";
  return unpinged.join(" ") || undefined;
}

export function withWarning(text: string, warning: string | undefined): string {
  return warning ? `${text}\n\n⚠️ ${warning}` : text;
}

/** For the channel in which it runs. */
export function announcementOf(directory: Directory, { id, goal, plan }: Made, creator: PersonId): Wording {
  const whose = `${inline(personName(directory, creator))} has set up **${id}**`;
  const when = inline(planInWords(directory, plan), Infinity);
  return {
    text: `${whose}, which runs here ${when}.\n\n> ${inline(goal, MAX_GOAL_CHARS)}`,
    buttons: [{ label: "Pause", command: `schedules pause ${id}` }],
  };
}

/** Its time or its event, without whom it reminds. */
export function whenInWords(directory: Directory, plan: Plan): string {
  return plan.event ? planInWords(directory, plan) : timingInWords(plan);
}

/** A channel is named only if all who read the confirmation may know that name. */
function elsewhere(directory: Directory, { here }: Run, { conversation }: Place): string {
  if (directory.conversations.isDm(conversation)) return "by DM";
  return here.allowsNow([conversation]) ? `in ${inline(here.nameOf(conversation))}` : "in the other channel";
}
