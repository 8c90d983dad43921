import { formatTime } from "../../agent/render.ts";
import type { Directory } from "../../directory/directory.ts";
import { personName, whoSees } from "../../directory/names.ts";
import type { Viewer } from "../../directory/viewer.ts";
import type { Label } from "../../ifc/label.ts";
import { type Author, hasLostSources, IN_DOUBT, type Item, OPERATOR, type Revision } from "./item.ts";

export function authorName(directory: Directory, { person, run }: Author): string {
  if (person === OPERATOR) return run ? "Hilo" : "the operator";
  const name = personName(directory, person);
  return run ? `Hilo for ${name}` : name;
}

/** Who wrote it and when, as plain text. */
export function byline(directory: Directory, { author, atMs }: Item<unknown> | Revision<unknown>): string {
  return `${authorName(directory, author)}, ${formatTime(atMs)}`;
}

/** Who can read something with this label, as plain text. */
export function readersOf(viewer: Viewer, label: Label): string {
  return viewer.withNames(whoSees(viewer.directory, label));
}

/** Who sees it, and who last wrote it, as plain text. */
export function provenance(viewer: Viewer, item: Item<unknown>): string {
  const doubt = item.isInDoubt ? `; ${IN_DOUBT}` : "";
  return `for ${readersOf(viewer, item.label)}; ${byline(viewer.directory, item)}${doubt}`;
}

export function standing(item: Item<unknown>, { number }: Revision<unknown>): string {
  if (number < item.revision) return "Superseded";
  if (hasLostSources(item)) return "Removed, because its sources were deleted";
  if (item.isRemoved) return "Removed";
  return item.isInDoubt ? `Current, but ${IN_DOUBT}` : "Current";
}
