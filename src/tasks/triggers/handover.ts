import type { Feature } from "../../agent/feature.ts";
import type { Content } from "../../agent/model.ts";
import { partOfLines } from "../../agent/paging.ts";
import { formatTime, quote, renderEntry } from "../../agent/render.ts";
import { type Cause, causeOfMessage } from "../../agent/run-state.ts";
import type { Source } from "../../agent/source.ts";
import type { Place } from "../../chat/types.ts";
import type { Directory } from "../../directory/directory.ts";
import { Viewer } from "../../directory/viewer.ts";
import { union } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { seal, unseal } from "../../ifc/sealed.ts";
import { entryById } from "../../store/entries.ts";
import { placeOf } from "../../store/entry.ts";
import type { Queryable } from "../../store/store.ts";
import { shortened } from "../../support/inline.ts";
import { type Arrival, arrivalsOfTask } from "./arrival-rows.ts";
import { placeToPost, type Trigger } from "./trigger.ts";

// Puts what has arrived before a Worker. It is quoted, as any source is.

const FIRST_SHOWN = 5;
const LAST_SHOWN = 15;
/** For all that are shown, together. A brief is never condensed. */
const MAX_SHOWN_CHARS = 40_000;
const WEBHOOKS_REF = /^(T-\d+)\.webhooks$/;

/** What one run of a trigger is about. */
export interface Occasion {
  readonly place: Place;
  readonly cause: Cause;
  /** The sentences of the brief's context that tell of it. */
  readonly context: readonly string[];
  readonly sources: readonly Content[];
  /** The refs of the messages among the sources. */
  readonly given: readonly string[];
  /** Who wrote the messages, including those that are left out of the sources. */
  readonly authors?: readonly PersonId[];
}

/** Undefined if all of them have been deleted. The Task answers in the thread of the latest. */
export function occasionOfMessages(
  store: Queryable,
  directory: Directory,
  { id, label }: Trigger,
  arrivals: readonly Arrival[],
): Occasion | undefined {
  const entries = arrivals
    .flatMap(({ entry }) => entryById(store, entry) ?? [])
    .sort((a, b) => a.atMs - b.atMs);
  const [first, latest] = [entries[0], entries.at(-1)];
  if (!first || !latest) return undefined;

  const { shown, maxChars, leftOut } = excerpt(entries);
  // A trigger's label holds the conversation that it listens in, and so covers the messages there.
  const viewer = new Viewer(directory, { flowsTo: label });
  const texts = shown.map(
    (entry) => `## Source ${entry.ref}\n${renderEntry(viewer, unseal(entry), maxChars)}`,
  );
  const { id: message, atMs } = causeOfMessage(latest);
  const several = `${entries.length} messages have set off trigger ${id}. Your result goes to the thread of the latest, so cover them all.`;
  const rest = `${leftOut} of them are left out of the sources: read "here" since ${formatTime(first.atMs)}.`;
  return {
    place: placeOf(latest),
    cause: { id: `${message} ${id}`, atMs },
    context: [
      entries.length > 1 ? several : `A message has set off trigger ${id}. Your result goes to its thread.`,
      ...(leftOut > 0 ? [rest] : []),
    ],
    sources: texts.map((text) => ({ kind: "text", text })),
    given: shown.map(({ ref }) => ref),
    authors: entries.map(({ author }) => author),
  };
}

/** `task` is the id that the Task will have. */
export function occasionOfWebhooks(
  directory: Directory,
  trigger: Trigger,
  arrivals: readonly Arrival[],
  task: string,
): Occasion {
  const ref = `${task}.webhooks`;
  const { shown, maxChars, leftOut } = excerpt(arrivals);
  const texts = shown.map((each) => renderWebhook(ref, each.atMs, shortened(unseal(each), maxChars)));
  const atMs = arrivals[0]?.atMs ?? 0;
  const what = arrivals.length > 1 ? `${arrivals.length} webhooks have` : "A webhook has";
  const rest =
    leftOut > 0 ? `${leftOut} of them are left out of the source, and long ones are` : "A long one is";
  return {
    place: placeToPost(directory, trigger),
    cause: { id: `${trigger.id} ${task} ${atMs}`, atMs },
    context: [`${what} set off trigger ${trigger.id}.`, `${rest} cut: read ${ref} for all, or with "find".`],
    sources: [{ kind: "text", text: [`## Source ${ref}`, ...texts].join("\n") }],
    given: [],
  };
}

/** Lets `T-12.webhooks` be read and cited: the whole of each webhook that the Task was started for. */
export function webhookSources(store: Queryable): Feature {
  return {
    find(ref) {
      const [, task] = WEBHOOKS_REF.exec(ref) ?? [];
      const arrivals = task ? arrivalsOfTask(store, task).filter(({ entry }) => entry === undefined) : [];
      if (arrivals.length === 0) return undefined;
      const label = arrivals.map((arrival) => arrival.label).reduce(union);
      const read: Source["read"] = async (_, part) => {
        const lines = arrivals.map((each) => renderWebhook(ref, each.atMs, unseal(each)));
        return { text: partOfLines(lines, part) };
      };
      return seal<Source, unknown>(label, { label, read });
    },
  };
}

function renderWebhook(ref: string, atMs: number, body: string): string {
  return `[${ref}] A webhook, not a person · ${formatTime(atMs)}\n${quote(body)}`;
}

/** The first ones tell how it began, and the last ones how it stands. */
function excerpt<T>(all: readonly T[]): { shown: T[]; maxChars: number; leftOut: number } {
  const shown = all.filter((_, index) => index < FIRST_SHOWN || index >= all.length - LAST_SHOWN);
  return { shown, maxChars: Math.floor(MAX_SHOWN_CHARS / shown.length), leftOut: all.length - shown.length };
}
