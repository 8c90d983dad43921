import { dropSource } from "../../store/citations.ts";
import type { LogChanges } from "../../store/log.ts";
import { SOURCES_DELETED } from "../items/item.ts";
import { markRemoved } from "../items/rows.ts";
import type { Indexer } from "../search/indexer.ts";

/** Removes each memory whose last source is deleted. Facts and skills have no sources. */
export function removeOrphans(changes: LogChanges, indexer: Indexer): void {
  changes.listen((tx, { orphans = [] }) => {
    const pending = [...orphans];
    for (const ref of pending) {
      if (!markRemoved(tx, ref, SOURCES_DELETED)) continue;
      indexer.removeItem(tx, ref);
      // Another memory may have rested on this one alone.
      pending.push(...dropSource(tx, ref));
    }
  });
}
