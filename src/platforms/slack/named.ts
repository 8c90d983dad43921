import type { Named } from "../../chat/types.ts";
import { SlackApi } from "./api.ts";
import { listGroups } from "./groups.ts";
import { findPerson } from "./rosters.ts";
import { identify, type SlackSettings } from "./setup.ts";

/** The people and groups that have these ids. Bots and those who have left do not count. It opens no socket. */
export async function namedInSlack(settings: SlackSettings, ids: readonly string[]): Promise<Named[]> {
  const api = SlackApi.create(settings.botToken, settings);
  const self = await identify(api);
  const people = await Promise.all(
    ids.filter((id) => /^[UW]/.test(id)).map((id) => findPerson(api, self, id)),
  );
  // A list that has only people needs no permission to read groups.
  const groups = ids.some((id) => id.startsWith("S")) ? await listGroups(api) : [];
  return [
    ...people.flatMap((person) => (person && !person.isBot && person.standing !== "gone" ? person : [])),
    ...groups.filter(({ id }) => ids.includes(id)).map(({ id, handle }) => ({ id, name: `@${handle}` })),
  ].map(({ id, name }) => ({ workspace: `slack:${self.teamId}`, id, name }));
}
