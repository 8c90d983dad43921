import type { Directory } from "../../directory/directory.ts";
import { personName } from "../../directory/names.ts";
import { askedBy } from "../../ifc/authority.ts";
import { isReader } from "../../ifc/flow.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { RequestError } from "../../support/errors.ts";
import { NO_BACKLOG, nextRunMs } from "./backlog.ts";
import { isOnPause, type MessageEvent, runsOnce, type Trigger } from "./trigger.ts";
import { nextDueMs, type Timing } from "./times.ts";

export const VERBS = ["pause", "resume", "delete", "take", "secret"] as const;
export type Verb = (typeof VERBS)[number];

/** What someone wants done to a trigger. It is plain JSON, since it may wait for an approval. */
export type Change =
  | { readonly verb: Verb; readonly untilMs?: number | undefined }
  | {
      readonly verb: "change";
      readonly goal: string | undefined;
      readonly timing?: Timing | undefined;
      readonly event?: MessageEvent | undefined;
    };

/** Why someone who can read a trigger may not do this to it. Commands, the console and the tool all ask here. */
export function objectionTo(
  directory: Directory,
  person: PersonId,
  verb: Change["verb"],
  trigger: Omit<Trigger, "goal">,
): string | undefined {
  const { id, creator, reminder } = trigger;
  const name = personName(directory, creator);
  const isOwner = directory.people.isOwner(person);
  switch (verb) {
    case "pause":
      return undefined;
    case "secret":
      if (!trigger.hook) return `${id} has no secret. Only a trigger on a webhook has one.`;
      return person === creator ? undefined : `Only ${name} can get a new secret for ${id}.`;
    case "resume":
    case "change":
      if (verb === "resume" && person === reminder?.person && isOwnPause(trigger, person)) return undefined;
      return person === creator ? undefined : `Only ${name} can ${verb} ${id}, since it runs for them.`;
    case "delete":
      if (person === creator || person === reminder?.person || isOwner) return undefined;
      return `Only ${name} or an owner can delete ${id}. You can pause it.`;
    case "take":
      if (!isOwner) return `Only an owner of the workspace can take over ${id}.`;
      return isAbandoned(directory, trigger) ? undefined : `${id} still runs for ${name}.`;
  }
}

function isOwnPause({ pausedFor = "asked", pausedBy }: Omit<Trigger, "goal">, person: PersonId): boolean {
  return pausedFor === "asked" && pausedBy === person;
}

function isAbandoned(directory: Directory, { creator, label, pausedFor }: Omit<Trigger, "goal">): boolean {
  if (pausedFor === "access" || !directory.people.isServed(creator)) return true;
  return directory.isKnown(label) && !isReader(creator, label, directory);
}

/** The trigger after a change, apart from its goal and its secret. Undefined once it is deleted. */
export function changed(
  trigger: Trigger,
  change: Change,
  person: PersonId,
  nowMs: number,
): Trigger | undefined {
  switch (change.verb) {
    case "delete":
      return undefined;
    case "secret":
      return trigger;
    case "pause":
      return paused(trigger, person, change.untilMs, nowMs);
    case "resume":
      return resumed(trigger, nowMs);
    case "take": {
      // Nothing of the leaver's goes with it: neither their authority nor their last run.
      const inheritance = { ...trigger.inheritance, authority: askedBy(person) };
      return resumed({ ...trigger, creator: person, inheritance, lastTask: undefined }, nowMs);
    }
    case "change": {
      const { timing, event = trigger.event } = change;
      const next = { ...trigger, ...timing, event, failures: 0, isFailureTold: false };
      // A change is how people mend one that kept failing. A pause that someone asked for goes on.
      if (trigger.pausedFor === "failures") return resumed(next, nowMs);
      if (runsOnce(next) || !isOnPause(next, nowMs)) return { ...next, pausedUntilMs: undefined };
      return next.pausedUntilMs === undefined ? next : pausedUntil(next, next.pausedUntilMs);
    }
  }
}

function paused(trigger: Trigger, person: PersonId, untilMs: number | undefined, nowMs: number): Trigger {
  const { pausedFor, pausedUntilMs = 0, id } = trigger;
  if (untilMs === undefined)
    return pausedFor
      ? trigger
      : { ...trigger, pausedFor: "asked", pausedBy: person, pausedUntilMs: undefined };
  if (runsOnce(trigger)) throw new RequestError(`${id} runs only once. Change its time instead.`);
  // To bring the end of a pause nearer is to resume, which only its creator may.
  const endsSooner = isOnPause(trigger, nowMs) && (pausedFor !== undefined || untilMs < pausedUntilMs);
  return endsSooner && person !== trigger.creator
    ? trigger
    : pausedUntil({ ...trigger, pausedBy: person }, untilMs);
}

function pausedUntil(trigger: Trigger, untilMs: number): Trigger {
  // A run that is due just as the pause ends is made.
  const dueMs = nextDueMs(trigger, untilMs - 1) ?? untilMs;
  return { ...trigger, dueMs, pausedFor: undefined, pausedUntilMs: untilMs };
}

/** Times that passed during the pause are skipped. A single run that was missed is made now, and so is one for arrivals that wait. */
function resumed(trigger: Trigger, nowMs: number): Trigger {
  const { count, bytes } = trigger.backlog;
  const backlog = { ...NO_BACKLOG, count, bytes, hasNews: count > 0 };
  const nextMs = isOnPause(trigger, nowMs) ? nextDueMs(trigger, nowMs) : undefined;
  const dueMs = trigger.event ? nextRunMs(backlog, nowMs) : (nextMs ?? trigger.dueMs);
  const unpaused = { pausedFor: undefined, pausedBy: undefined, pausedUntilMs: undefined };
  return {
    ...trigger,
    ...unpaused,
    backlog,
    dueMs: Math.max(dueMs, nowMs),
    failures: 0,
    isFailureTold: false,
  };
}
