import { MAX_ENTRY_CHARS } from "../../agent/render.ts";
import { lastPosition, streamEntries } from "../../store/entries.ts";
import { type Envelope, MAIN, type SealedEntry } from "../../store/entry.ts";
import type { Queryable } from "../../store/store.ts";
import { HOUR_MS } from "../../support/clock.ts";

/** How much of a stream a turn is shown. */
interface Shape {
  /** It is summarised when this much has come since its last summary. */
  readonly rolloverChars: number;
  /** The latest entries stay out of that summary. */
  readonly keptChars: number;
  readonly summaryWords: number;
}

/** Every turn pays for the main conversation, and most of it is about something else. */
const MAIN_SHAPE: Shape = { rolloverChars: 6000, keptChars: 1500, summaryWords: 350 };
const PRIVATE_SHAPE: Shape = { rolloverChars: 20_000, keptChars: 6000, summaryWords: 500 };
const ANSWER_CHARS = 280;
/** No provider's cache outlasts such a silence, so what came before it can be shortened at no loss. */
const SILENCE_MS = HOUR_MS;

const HEADER_CHARS = 80;
const MAX_WINDOW_ENTRIES = 400;
/** The window moves in steps. Between two steps, each prompt starts like the last, which providers cache. */
const STEP_ENTRIES = 20;

/** How many characters of an entry are shown. */
export type Limit = (entry: Envelope) => number;

export function shapeOf(stream: string): Shape {
  return stream === MAIN ? MAIN_SHAPE : PRIVATE_SHAPE;
}

/** The main conversation gives only the start of what Hilo wrote, which is where it puts the answer. People's words stay. */
export function limitInStream(entry: Envelope): number {
  return entry.stream === MAIN && isAnswer(entry) ? ANSWER_CHARS : MAX_ENTRY_CHARS;
}

/** A private conversation does so too, up to the last answer before its latest silence. From there on, all stands whole. */
export function limitInWindow(window: readonly Envelope[], nowMs: number): Limit {
  const beforeSilence = window.findLastIndex(
    ({ atMs }, index) => (window[index + 1]?.atMs ?? nowMs) - atMs >= SILENCE_MS,
  );
  const old = new Set(
    window
      .slice(0, beforeSilence + 1)
      .filter(isAnswer)
      .slice(0, -1)
      .map(({ id }) => id),
  );
  return (entry) => (old.has(entry.id) ? ANSWER_CHARS : limitInStream(entry));
}

function isAnswer({ kind }: Envelope): boolean {
  return kind === "reply" || kind === "result";
}

export function sizeOf(entries: readonly Envelope[], limit: Limit = () => MAX_ENTRY_CHARS): number {
  return entries.reduce((sum, entry) => sum + HEADER_CHARS + Math.min(entry.chars, limit(entry)), 0);
}

/** The first entries that together reach `chars`. */
export function splitAtSize<T extends Envelope>(entries: readonly T[], chars: number, limit?: Limit): T[] {
  const taken: T[] = [];
  let size = 0;
  for (const entry of entries) {
    if (size >= chars) break;
    taken.push(entry);
    size += sizeOf([entry], limit);
  }
  return taken;
}

/** A stream's entries after a position. It stays within `maxChars` even while no summary can be written. */
export function windowOf(store: Queryable, stream: string, after: number, maxChars: number): SealedEntry[] {
  const oldest = Math.ceil((lastPosition(store, stream) - MAX_WINDOW_ENTRIES) / STEP_ENTRIES) * STEP_ENTRIES;
  let start = Math.max(after, oldest);
  let entries = streamEntries(store, stream, start, MAX_WINDOW_ENTRIES);
  while (sizeOf(entries, limitInStream) > maxChars) {
    start = (Math.floor(start / STEP_ENTRIES) + 1) * STEP_ENTRIES;
    entries = entries.filter((entry) => (entry.position ?? 0) > start);
  }
  return entries;
}
