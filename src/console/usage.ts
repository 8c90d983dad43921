import { startOfDayMs } from "../agent/spend.ts";
import type { Asker } from "../commands/asker.ts";
import { DAY_MS } from "../support/clock.ts";
import { spentSince } from "./rows.ts";

export const USAGE_DAYS = 30;

/** Tokens of the last days, as one person may know them. */
export interface Usage {
  /** Oldest first. `elsewhere` is all that they may not read, in one sum, and zero unless they are an owner. */
  readonly days: readonly { readonly atMs: number; readonly readable: number; readonly elsewhere: number }[];
  /** Largest first. */
  readonly byConversation: readonly [string, number][];
  readonly byTask: readonly [string, number][];
}

export async function usageFor({ store, clock, directory, viewer, person }: Asker): Promise<Usage> {
  const sinceMs = startOfDayMs(clock.now()) - (USAGE_DAYS - 1) * DAY_MS;
  const all = spentSince(store, sinceMs);
  const readable = await viewer.open(all);

  const readableByDay = sumBy(readable, (row) => row.day);
  // An owner pays the whole bill, so they see each day's total, though not where it went.
  const wholeByDay = directory.people.isOwner(person) ? sumBy(all, (row) => row.day) : readableByDay;
  const days = Array.from({ length: USAGE_DAYS }, (_, day) => {
    const tokens = readableByDay.get(day) ?? 0;
    return { atMs: sinceMs + day * DAY_MS, readable: tokens, elsewhere: (wholeByDay.get(day) ?? 0) - tokens };
  });
  return {
    days,
    byConversation: largestFirst(sumBy(readable, (row) => row.audience)),
    byTask: largestFirst(sumBy(readable, (row) => row.task)),
  };
}

/** Leaves out the rows that have no key. */
function sumBy<Row extends { tokens: number }, Key>(
  rows: Row[],
  keyOf: (row: Row) => Key | undefined,
): Map<Key, number> {
  const sums = new Map<Key, number>();
  for (const row of rows) {
    const key = keyOf(row);
    if (key !== undefined) sums.set(key, (sums.get(key) ?? 0) + row.tokens);
  }
  return sums;
}

function largestFirst(sums: Map<string, number>): [string, number][] {
  return [...sums].sort((a, b) => b[1] - a[1]);
}
