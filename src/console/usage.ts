import { startOfDayMs } from "../agent/spend.ts";
import type { Asker } from "../commands/command.ts";
import { decodeLabel, labelOf, WORKSPACE } from "../ifc/label.ts";
import { DAY_MS } from "../support/clock.ts";

export const USAGE_DAYS = 30;

interface Row {
  /** Counted from the first of the days. */
  readonly day: number;
  readonly conversation: string | null;
  readonly task: string | null;
  readonly taskLabel: string | null;
  readonly tokens: number;
}

/** Tokens of the last days, as one person may know them. */
export interface Usage {
  /** Oldest first. `elsewhere` is all that they may not read, in one sum, and zero unless they are an owner. */
  readonly days: readonly { readonly atMs: number; readonly readable: number; readonly elsewhere: number }[];
  /** Largest first. */
  readonly byConversation: readonly [string, number][];
  readonly byTask: readonly [string, number][];
}

const QUERY = `
  SELECT spent.*, tasks.label AS taskLabel FROM (
    SELECT CAST((at_ms - :sinceMs) / ${DAY_MS} AS INTEGER) AS day, conversation, task,
           total(input_tokens + output_tokens) AS tokens
    FROM usage WHERE workspace = :workspace AND at_ms >= :sinceMs GROUP BY day, conversation, task
  ) AS spent
  LEFT JOIN tasks ON tasks.workspace = :workspace AND tasks.number = CAST(substr(spent.task, 3) AS INTEGER)`;

export async function usageFor({ workspace, reader, person }: Asker): Promise<Usage> {
  const { store, id, clock, directory } = workspace;
  const sinceMs = startOfDayMs(clock.now()) - (USAGE_DAYS - 1) * DAY_MS;
  const all = store
    .statement<Row>(QUERY)
    .all({ workspace: id, sinceMs })
    .map((row) => ({
      ...row,
      label: labelOf(row.conversation ?? WORKSPACE, ...decodeLabel(row.taskLabel ?? "")),
    }));
  const readable = await directory.readable(reader, all);

  // An owner answers for the whole bill, though not for where it went.
  const wholeByDay = sumBy(directory.people.isOwner(person) ? all : readable, (row) => row.day);
  const readableByDay = sumBy(readable, (row) => row.day);
  const days = Array.from({ length: USAGE_DAYS }, (_, day) => {
    const tokens = readableByDay.get(day) ?? 0;
    return { atMs: sinceMs + day * DAY_MS, readable: tokens, elsewhere: (wholeByDay.get(day) ?? 0) - tokens };
  });
  // A Task that retention has deleted has no label left to check.
  const ofTasks = readable.filter((row) => row.taskLabel !== null);
  return {
    days,
    byConversation: largestFirst(sumBy(readable, (row) => row.conversation ?? WORKSPACE)),
    byTask: largestFirst(sumBy(ofTasks, (row) => row.task ?? "")),
  };
}

function sumBy<Key>(rows: readonly Row[], keyOf: (row: Row) => Key): Map<Key, number> {
  const sums = new Map<Key, number>();
  for (const row of rows) sums.set(keyOf(row), (sums.get(keyOf(row)) ?? 0) + row.tokens);
  return sums;
}

function largestFirst(sums: Map<string, number>): [string, number][] {
  return [...sums].sort((a, b) => b[1] - a[1]);
}
