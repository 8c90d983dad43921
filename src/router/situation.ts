import { renderEntry } from "../agent/render.ts";
import type { Run } from "../agent/run.ts";
import type { Directory } from "../directory/directory.ts";
import { describeReaders, handleOf, personName, plainName } from "../directory/names.ts";
import type { Input } from "../store/mailbox.ts";
import type { Queryable } from "../store/store.ts";
import { localTime } from "../support/local-time.ts";
import { zoneOf } from "../tasks/triggers/zones.ts";

const MAX_INPUT_CHARS = 16_000;

/** Where, when and for whom the turn takes place. */
export async function renderSituation(
  store: Queryable,
  run: Run,
  nowMs: number,
  notes: string[],
): Promise<string> {
  const { here, place, authority } = run;
  const { directory } = here;
  const people = await Promise.all(
    authority.people.map(async (id) => describePerson(directory, id, nowMs, await zoneOf(store, run, id))),
  );
  return [
    "# Now",
    `It is ${localTime(nowMs)}. Entries are dated in UTC; a bare time is on that date.`,
    `You are in ${here.nameOf(place.conversation)}. ${describeReaders(directory, place.conversation)}`,
    `You act for ${people.join(" and ")}.`,
    ...notes,
  ].join("\n");
}

/** A turn that resumes may have inputs that its thread can no longer read. Its label covers those already. */
export function renderInputs(run: Run, title: string, inputs: readonly Input[]): string {
  const lines = inputs.map(({ entry: sealed }) => {
    const viewer = run.fresh.allowsNow(sealed.label) ? run.fresh : run.known;
    const [entry] = viewer.openNow([sealed]);
    if (!entry) throw new Error("The readers of an input have changed since it was screened.");
    return renderEntry(viewer, entry, MAX_INPUT_CHARS);
  });
  return [title, ...lines].join("\n");
}

function describePerson(directory: Directory, id: string, nowMs: number, zone: string | undefined): string {
  const clock = zone ? `, time zone ${plainName(zone)}, where it is ${localTime(nowMs, zone)}` : "";
  return `${personName(directory, id)} (${handleOf(directory, id)}${clock})`;
}
