import { once } from "node:events";
import { Client, Events, GatewayIntentBits, type PermissionsString } from "discord.js";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Access } from "../../fakes/discord/admin.ts";
import type { FakeDiscord } from "../../fakes/discord/index.ts";
import type { Permission } from "../../fakes/discord/world.ts";
import { Rig } from "../contract.ts";
import { discord } from "./adapter.ts";

const ROLES = 4;
const PEOPLE = 8;
const CHANNELS = 6;
const SEEDS = Array.from({ length: 20 }, (_, index) => index + 1);

const CIRCLES = {
  surely: ["ViewChannel", "ReadMessageHistory"],
  possibly: ["ViewChannel"],
  writers: ["ViewChannel", "SendMessages"],
} satisfies Record<string, PermissionsString[]>;

const permissions = fc.subarray<Permission>(["view", "readHistory", "send"]);
const index = (count: number) => fc.nat(count - 1);
const roleIndexes = fc.subarray([0, 1, 2, 3, 4]);

const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      channel: index(CHANNELS),
      target: index(ROLES + PEOPLE + 2),
      allow: permissions,
      deny: permissions,
    }),
  },
  { weight: 4, arbitrary: fc.record({ person: index(PEOPLE), roles: roleIndexes }) },
  { weight: 2, arbitrary: fc.record({ role: index(ROLES + 2), permissions, admin: fc.nat(7) }) },
  { weight: 1, arbitrary: fc.record({ newOwner: index(PEOPLE) }) },
  { weight: 2, arbitrary: fc.record({ newcomer: roleIndexes }) },
);
type Step = typeof step extends fc.Arbitrary<infer T> ? T : never;

/** A guild that Hilo can see all of, whatever the steps do to it. */
function generatedGuild(fake: FakeDiscord) {
  const { guild } = fake;
  guild.setRole(guild.hiloRole, ["administrator"]);
  const made = Array.from({ length: ROLES }, (_, n) => guild.addRole(`role${n}`));
  const roles = [guild.memberRole, ...made, guild.id];
  const people = Array.from({ length: PEOPLE }, (_, n) => fake.addPerson(`person${n}`));
  const channels = Array.from({ length: CHANNELS }, (_, n) => fake.addChannel(`channel${n}`));
  const rolesAt = (indexes: number[]) => indexes.map((n) => roles[n]!);

  function apply(step: Step): void {
    if ("channel" in step) {
      const access: Access = { allow: step.allow, deny: step.deny };
      guild.setAccess(channels[step.channel]!, { [[...roles, ...people][step.target]!]: access });
    } else if ("person" in step) guild.updateMember(people[step.person]!, { roles: rolesAt(step.roles) });
    else if ("role" in step)
      guild.setRole(roles[step.role]!, step.admin === 3 ? ["administrator"] : step.permissions);
    else if ("newOwner" in step) guild.update({ owner_id: people[step.newOwner]! });
    else fake.addPerson("newcomer", { roles: rolesAt(step.newcomer) });
  }
  return { channels, apply };
}

/** Asks a second, ordinary discord.js client, with its own cache. */
async function accordingToDiscordJs({ env, guild: { id }, hilo }: FakeDiscord, channels: string[]) {
  const intents = [GatewayIntentBits.Guilds, GatewayIntentBits.GuildMembers];
  await using client = new Client({ intents, rest: { api: env.DISCORD_API_URL } });
  await Promise.all([once(client, Events.ClientReady), client.login(env.DISCORD_TOKEN)]);
  const guild = client.guilds.cache.get(id)!;
  const members = (await guild.members.list({ limit: 1000 })).filter((member) => member.id !== hilo);
  return channels.map((channel) =>
    Object.values(CIRCLES).map((wanted) => {
      const allowed = members.filter((member) =>
        guild.channels.cache.get(channel)!.permissionsFor(member).has(wanted),
      );
      return new Set(allowed.keys());
    }),
  );
}

test.each(SEEDS)("a generated guild's rosters agree with permissionsFor (seed %i)", async (seed) => {
  const rig = await Rig.prepare(discord({}, { gated: seed % 2 === 0 }));
  const { channels, apply } = generatedGuild(rig.fake);
  const steps = await fc.sample(step, { seed, numRuns: 40 });
  const circlesOf = (channel: string) =>
    Promise.all((["surely", "possibly", "writers"] as const).map((name) => rig.circle(channel, name)));
  steps.slice(0, 10).forEach(apply);
  await rig.start();

  for (const change of steps.slice(10)) {
    const before = await Promise.all(channels.map((channel) => rig.chat.rosters.conversation(channel)));
    rig.events.length = 0;
    apply(change);
    await rig.fake.settled();

    for (const [position, conversation] of channels.entries()) {
      expect(await rig.circle(conversation, "possibly")).toEqual(rig.fake.readers(conversation));
      const isAnnounced = rig.events.some(
        (event) =>
          event.kind === "workspace_changed" ||
          ("conversation" in event && event.conversation === conversation),
      );
      if (!isAnnounced) expect(await rig.chat.rosters.conversation(conversation)).toEqual(before[position]);
    }
  }

  const circles = await Promise.all(channels.map(circlesOf));
  await rig.stop();
  expect(circles).toEqual(await accordingToDiscordJs(rig.fake, channels));
});
