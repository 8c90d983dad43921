import { dropSource } from "../../store/citations.ts";
import type { LogChanges } from "../../store/log.ts";
import type { Indexer } from "../search/indexer.ts";
import { SOURCES_DELETED } from "./item.ts";
import { markRemoved } from "./rows.ts";

/** Removes each memory and fact whose last source is deleted. Skills have no sources. */
export function removeOrphans(changes: LogChanges, indexer: Indexer): void {
  changes.listen((tx, { orphans = [] }) => {
    const pending = [...orphans];
    for (const ref of pending) {
      if (!markRemoved(tx, ref, SOURCES_DELETED)) continue;
      indexer.removeItem(tx, ref);
      // Another item may have rested on this one alone.
      pending.push(...dropSource(tx, ref));
    }
  });
}
