import { z } from "zod";
import type { Named } from "../../chat/types.ts";
import { systemClock } from "../../support/clock.ts";
import { Api, unlessRejected } from "./api.ts";
import { GuildSnapshot, Id, Identified, Member } from "./payloads.ts";
import { isGroup } from "./rosters.ts";
import type { DiscordSettings } from "./setup.ts";

/** The people and roles that have these ids, in each of Hilo's servers. Bots do not count. */
export async function namedInDiscord(settings: DiscordSettings, ids: readonly string[]): Promise<Named[]> {
  const api = Api.open(settings, systemClock);
  const named: Named[] = [];
  try {
    for (const { id: guild } of await api.get(z.array(Identified), "/users/@me/guilds")) {
      const { roles } = await api.get(GuildSnapshot, `/guilds/${guild}`);
      for (const id of ids.filter((each) => Id.safeParse(each).success)) {
        const role = roles.find((each) => each.id === id && isGroup(each, guild));
        const name = role ? `@${role.name}` : await nameOfPerson(api, guild, id);
        if (name !== undefined) named.push({ workspace: `discord:${guild}`, id, name });
      }
    }
    return named;
  } finally {
    api.close();
  }
}

async function nameOfPerson(api: Api, guild: string, id: string): Promise<string | undefined> {
  const member = await unlessRejected(api.get(Member, `/guilds/${guild}/members/${id}`));
  return member && !member.user.bot ? member.user.username : undefined;
}
