import { MAX_ENTRY_CHARS } from "../../agent/render.ts";
import { lastPosition, streamEntries } from "../../store/entries.ts";
import type { Envelope, SealedEntry } from "../../store/entry.ts";
import type { Queryable } from "../../store/store.ts";

/** A stream is summarised when this much has come since its last summary. */
export const ROLLOVER_CHARS = 20_000;

const HEADER_CHARS = 80;
const MAX_WINDOW_ENTRIES = 400;
/** The window moves in steps. Between two steps, each prompt starts like the last, which providers cache. */
const STEP_ENTRIES = 20;

export function sizeOf(entries: readonly Envelope[]): number {
  return entries.reduce((sum, entry) => sum + HEADER_CHARS + Math.min(entry.chars, MAX_ENTRY_CHARS), 0);
}

/** The first entries that together reach `chars`. */
export function splitAtSize<T extends Envelope>(entries: readonly T[], chars: number): T[] {
  const taken: T[] = [];
  let size = 0;
  for (const entry of entries) {
    if (size >= chars) break;
    taken.push(entry);
    size += sizeOf([entry]);
  }
  return taken;
}

/** A stream's entries after a position. It stays within `maxChars` even while no summary can be written. */
export function windowOf(store: Queryable, stream: string, after: number, maxChars: number): SealedEntry[] {
  const oldest = Math.ceil((lastPosition(store, stream) - MAX_WINDOW_ENTRIES) / STEP_ENTRIES) * STEP_ENTRIES;
  let start = Math.max(after, oldest);
  let entries = streamEntries(store, stream, start, MAX_WINDOW_ENTRIES);
  while (sizeOf(entries) > maxChars) {
    start = (Math.floor(start / STEP_ENTRIES) + 1) * STEP_ENTRIES;
    entries = entries.filter((entry) => (entry.position ?? 0) > start);
  }
  return entries;
}
