import { mayRead } from "../ifc/flow.ts";
import { WORKSPACE } from "../ifc/label.ts";
import { type Entry, MAIN } from "../store/entry.ts";
import type { Log } from "../store/log.ts";
import type { Directory } from "./directory.ts";

/**
 * Inside a commit: makes an entry an exchange of the main conversation if all full members may read it and
 * know of its place, and otherwise of its own. While its readers are unknown, nothing is done. This decides
 * only where a view looks: the view checks every entry again.
 */
export function addExchange({ log, directory }: { log: Log; directory: Directory }, entry: Entry): void {
  const label = [...entry.label, entry.conversation];
  if (!label.every((audience) => directory.roster(audience))) return;
  log.addToStream(entry, mayRead({ destination: [WORKSPACE] }, label, directory) ? MAIN : entry.conversation);
}
