import { formatTime, renderEntry } from "../agent/render.ts";
import type { Run } from "../agent/run.ts";
import type { Directory } from "../directory/directory.ts";
import { audienceName, personName, plainName } from "../directory/names.ts";
import { hasMembersOnly } from "../ifc/flow.ts";
import type { Input } from "../store/mailbox.ts";

const MAX_INPUT_CHARS = 16_000;
const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** Where, when and for whom the turn takes place. */
export function renderSituation({ workspace, place, requesters }: Run, notes: readonly string[]): string {
  const { directory, clock } = workspace;
  const nowMs = clock.now();
  return [
    "# Now",
    `It is ${WEEKDAYS[new Date(nowMs).getUTCDay()]} ${formatTime(nowMs)}.`,
    `You are in ${audienceName(directory, place.conversation)}. ${describeReaders(directory, place.conversation)}`,
    `You act for ${requesters.map((person) => describePerson(directory, person)).join(" and ")}.`,
    ...notes,
  ].join("\n");
}

/** The inputs have been checked against the destination. */
export function renderInputs(run: Run, title: string, inputs: readonly Input[]): string {
  return [title, ...inputs.map(({ entry }) => renderEntry(run, entry, MAX_INPUT_CHARS))].join("\n");
}

export function describeReaders(directory: Directory, conversation: string): string {
  const roster = directory.roster(conversation);
  if (!roster) return "Its readers could not be checked.";
  if (roster.possibly === "unlisted") return "People outside the workspace may read it.";
  const kind = roster.surely.allMembers ? "Every full member can read it" : "It is private";
  return hasMembersOnly(conversation, directory) ? `${kind}.` : `${kind}, and guests read it too.`;
}

function describePerson(directory: Directory, id: string): string {
  const person = directory.people.get(id);
  const zone = person?.timeZone ? `, time zone ${plainName(person.timeZone)}` : "";
  return `${personName(directory, id)} (@${plainName(person?.handle ?? id)}${zone})`;
}
