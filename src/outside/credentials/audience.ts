import type { Run } from "../../agent/run.ts";
import type { Viewer } from "../../directory/viewer.ts";
import type { Sealed } from "../../ifc/sealed.ts";

// A credential or a connector can be used only if every one of the run's people is in its audience.

/** Opens those that the run may use and that `viewer` may be told of. */
export async function openUsable<T>(run: Run, viewer: Viewer, items: Iterable<Sealed<T>>): Promise<T[]> {
  return viewer.open(await run.permitted(await viewer.readable([...items])));
}

/** Draws on the requester's own access only if not everyone in the run's thread has it. */
export async function openForUse<T>(run: Run, item: Sealed<T> | undefined): Promise<T | undefined> {
  // This comes first because the wider scope marks the run, which would tell a hidden name from an unknown one.
  if (!item || (await run.permitted([item])).length === 0) return undefined;
  return (await run.here.openOne(item)) ?? run.viewer(run.authority.scope).openOne(item);
}
