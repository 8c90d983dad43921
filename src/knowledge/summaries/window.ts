import type { Entry } from "../../store/entry.ts";
import type { Log } from "../../store/log.ts";

/** Of one entry, in a stream's part of a prompt. `read` gives the rest. */
export const MAX_ENTRY_CHARS = 2000;
/** A stream is summarised when this much has come since its last summary. */
export const ROLLOVER_CHARS = 20_000;

const HEADER_CHARS = 80;
const MAX_WINDOW_ENTRIES = 400;
/** A window that must move does so in steps, so that between them each prompt repeats the last. */
const STEP_ENTRIES = 20;

export function sizeOf(entries: readonly Entry[]): number {
  return entries.reduce((sum, entry) => sum + HEADER_CHARS + Math.min(entry.text.length, MAX_ENTRY_CHARS), 0);
}

/** The first entries that together reach `chars`. */
export function splitAtSize(entries: readonly Entry[], chars: number): Entry[] {
  const taken: Entry[] = [];
  let size = 0;
  for (const entry of entries) {
    if (size >= chars) break;
    taken.push(entry);
    size += sizeOf([entry]);
  }
  return taken;
}

/** A stream's entries after a position. It stays within `maxChars` even while no summary can be written. */
export function windowOf(log: Log, stream: string, after: number, maxChars: number): Entry[] {
  const oldest = Math.ceil((log.lastPosition(stream) - MAX_WINDOW_ENTRIES) / STEP_ENTRIES) * STEP_ENTRIES;
  let start = Math.max(after, oldest);
  let entries = log.inStream(stream, start, MAX_WINDOW_ENTRIES);
  while (sizeOf(entries) > maxChars) {
    start = (Math.floor(start / STEP_ENTRIES) + 1) * STEP_ENTRIES;
    entries = entries.filter((entry) => (entry.position ?? 0) > start);
  }
  return entries;
}
