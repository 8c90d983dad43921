import type { Run } from "../../agent/run.ts";
import { belongsInView } from "../../ifc/flow.ts";
import type { Label } from "../../ifc/label.ts";

interface Guarded {
  readonly label: Label;
}

/** The credentials or connectors that every requester may use, and that may be named to the run in `scope`. */
export async function usableBy<T extends Guarded>(
  run: Run,
  items: readonly T[],
  scope: "here" | "requester" | undefined,
): Promise<T[]> {
  const permitted = await run.workspace.directory.readable({ people: run.requesters }, items);
  return run.readable(run.reader(scope), permitted);
}

/** Those that an opening prompt names. Another private conversation's would narrow the run before it asked. */
export async function inViewOf<T extends Guarded>(run: Run, items: readonly T[]): Promise<T[]> {
  const { directory } = run.workspace;
  await directory.resolve(items.flatMap(({ label }) => label));
  const inView = items.filter(({ label }) => belongsInView(run.place.conversation, label, directory));
  return usableBy(run, inView, "here");
}

/** Draws on the requester's own access only where the run's destination lacks it. */
export async function mayUse(run: Run, item: Guarded): Promise<boolean> {
  if ((await usableBy(run, [item], "here")).length > 0) return true;
  // Asking with the wider scope marks the run, which would tell a hidden name from an unknown one.
  const isPermitted = await run.workspace.directory.allows({ people: run.requesters }, item.label);
  if (!isPermitted || run.state.isConfined) return false;
  return (await usableBy(run, [item], "requester")).length > 0;
}
