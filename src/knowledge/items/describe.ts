import { formatTime } from "../../agent/render.ts";
import type { Directory } from "../../directory/directory.ts";
import { authorName, type Item, type Revision } from "./item.ts";
import { whoSees } from "./placement.ts";

/** Who wrote it and when, as plain text. */
export function byline(directory: Directory, { author, atMs }: Item<unknown> | Revision<unknown>): string {
  return `${authorName(directory, author)}, ${formatTime(atMs)}`;
}

/** Who sees it, and who last wrote it, as plain text. */
export function provenance(directory: Directory, item: Item<unknown>): string {
  return `for ${whoSees(directory, item.label)}; ${byline(directory, item)}`;
}

export function standing(item: Item<unknown>, { number }: Revision<unknown>): string {
  if (number < item.revision) return "Superseded";
  return item.isRemoved ? "Removed" : "Current";
}
