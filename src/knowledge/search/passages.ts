import type { PersonId } from "../../ifc/readers.ts";
import type { Queryable } from "../../store/store.ts";
import { dayAt, idOf, isMemory, type Key, keyOf } from "./keys.ts";
import { itemOpening, type Opening, openingsAround } from "./passage-rows.ts";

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

/**
 * Reads the seeds and up to `count` messages to each side of them, in the same flow of talk and under the same
 * label. Neighbours are read now and never copied into the index, so an edit or a deletion leaves nothing.
 */
export function readPassages(store: Queryable, seeds: readonly Key[], count: number): Passage[] {
  const passages = new Map<Key, Passage>();
  const passageOf = (key: Key, { author, text, conversation }: Opening): Passage => {
    const passage = passages.get(key) ?? { key, author, text, conversation, around: new Map() };
    passages.set(key, passage);
    return passage;
  };

  for (const key of seeds) {
    if (isMemory(key)) {
      const item = itemOpening(store, idOf(key));
      if (item) passageOf(key, item);
    } else {
      link(
        openingsAround(store, idOf(key), count).map((row) => passageOf(keyOf(dayAt(row.at_ms), row.id), row)),
      );
    }
  }
  return [...passages.values()];
}

function link(flow: readonly Passage[]): void {
  for (const [index, passage] of flow.entries()) {
    for (const [otherIndex, other] of flow.entries()) {
      const distance = otherIndex - index;
      if (distance !== 0 && !passage.around.has(distance)) passage.around.set(distance, other);
    }
  }
}
