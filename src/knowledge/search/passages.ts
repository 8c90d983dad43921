import type { PersonId } from "../../ifc/readers.ts";
import type { Store } from "../../store/store.ts";
import { HOUR_MS } from "../../support/clock.ts";
import { dayAt, idOf, isMemory, type Key, keyOf } from "./keys.ts";

/** A document, with as much of it as ranking needs. */
export interface Passage {
  readonly key: Key;
  readonly author: PersonId;
  /** Its beginning. */
  readonly text: string;
  /** Empty for memory. */
  readonly conversation: string;
  /** Its neighbours by their distance: -1 is the message before it. */
  readonly around: Map<number, Passage>;
}

interface Row {
  readonly id: number;
  readonly at_ms: number;
  readonly author: string;
  readonly text: string;
}

interface SeedRow extends Row {
  readonly conversation: string;
  readonly thread: string;
  readonly message: string | null;
  readonly label: string;
}

/** Top-level messages that are further apart than this are not taken for one talk. */
const TALK_MS = 3 * HOUR_MS;

const COLUMNS = "id, at_ms, author, substr(text, 1, 1000) AS text";
const ITEM = `SELECT ${COLUMNS} FROM search_items WHERE id = ?`;
const SEED = `SELECT ${COLUMNS}, conversation, thread, message, label FROM entries WHERE id = ?`;

const IN_THREAD = "thread = @thread";
const AT_TOP_LEVEL = `+thread = message AND at_ms BETWEEN @at_ms - ${TALK_MS} AND @at_ms + ${TALK_MS}`;

function neighboursQuery(flow: string, side: "<" | ">"): string {
  const order = side === "<" ? "DESC" : "ASC";
  return `
    SELECT ${COLUMNS} FROM entries
    WHERE conversation = @conversation AND (at_ms, id) ${side} (@at_ms, @id) AND ${flow}
      AND workspace = @workspace AND label = @label AND text != ''
      AND (kind IN ('message', 'result') OR (kind = 'reply' AND message IS NOT NULL))
    ORDER BY at_ms ${order}, id ${order} LIMIT @count + 0`;
}

const EARLIER_IN_THREAD = neighboursQuery(IN_THREAD, "<");
const LATER_IN_THREAD = neighboursQuery(IN_THREAD, ">");
const EARLIER_AT_TOP_LEVEL = neighboursQuery(AT_TOP_LEVEL, "<");
const LATER_AT_TOP_LEVEL = neighboursQuery(AT_TOP_LEVEL, ">");

/**
 * Reads the seeds and up to `count` messages to each side of them, in the same flow of talk and under the same
 * label. Neighbours are read now and never copied into the index, so an edit or a deletion leaves nothing.
 */
export function readPassages(
  store: Store,
  workspace: string,
  seeds: readonly Key[],
  count: number,
): Passage[] {
  const passages = new Map<Key, Passage>();
  const passageOf = (key: Key, { author, text }: Row, conversation: string): Passage => {
    const passage = passages.get(key) ?? { key, author, text, conversation, around: new Map() };
    passages.set(key, passage);
    return passage;
  };

  for (const key of seeds) {
    const seed = store.statement<SeedRow>(isMemory(key) ? ITEM : SEED).get(idOf(key));
    if (!seed) continue;
    if (isMemory(key)) {
      passageOf(key, seed, "");
      continue;
    }
    const rows = count === 0 ? [seed] : flowAround(store, { ...seed, workspace, count });
    link(rows.map((row) => passageOf(keyOf(dayAt(row.at_ms), row.id), row, seed.conversation)));
  }
  return [...passages.values()];
}

/** A top-level message follows the one before it. It leads to its replies, or else to the next one. */
function flowAround(store: Store, seed: SeedRow & { workspace: string; count: number }): Row[] {
  const read = (sql: string): Row[] => store.statement<Row>(sql).all(seed);
  const isTopLevel = seed.thread === seed.message;
  const earlier = read(isTopLevel ? EARLIER_AT_TOP_LEVEL : EARLIER_IN_THREAD);
  const replies = read(LATER_IN_THREAD);
  const later = isTopLevel && replies.length === 0 ? read(LATER_AT_TOP_LEVEL) : replies;
  return [...earlier.reverse(), seed, ...later];
}

function link(flow: readonly Passage[]): void {
  for (const [index, passage] of flow.entries()) {
    for (const [otherIndex, other] of flow.entries()) {
      const distance = otherIndex - index;
      if (distance !== 0 && !passage.around.has(distance)) passage.around.set(distance, other);
    }
  }
}
