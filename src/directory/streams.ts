import { mayRead } from "../ifc/flow.ts";
import { WORKSPACE } from "../ifc/label.ts";
import { MAIN, type SealedEntry } from "../store/entry.ts";
import { addToStream } from "../store/log.ts";
import type { Transaction } from "../store/store.ts";
import type { Directory } from "./directory.ts";

/**
 * Makes an entry an exchange of the main conversation if all full members may read it, and otherwise of its
 * own conversation. While its readers are unknown, nothing is done. This decides only where a view looks: the
 * view checks every entry again.
 */
export function addExchange(tx: Transaction, directory: Directory, entry: SealedEntry): void {
  if (!directory.isKnown(entry.label)) return;
  const isForTeam = mayRead({ destination: [WORKSPACE] }, entry.label, directory);
  addToStream(tx, entry, isForTeam ? MAIN : entry.conversation);
}
