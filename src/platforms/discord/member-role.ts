import type { Guild } from "./guild.ts";
import type { Overwrite } from "./payloads.ts";
import { ADMINISTRATOR, allows, permissionsOf, SEND, VIEW } from "./permissions.ts";
import type { GuildSession } from "./session.ts";

interface MemberRoleGuess {
  readonly role: string;
  /** False while the channels that Hilo cannot see could still show that a role gates the server. */
  readonly isSettled: boolean;
}

type Overwrites = readonly Overwrite[];

/**
 * Settles who the full members are, and says whether that changed. What Hilo stored for the workspace is
 * shown to all of them, so the role may narrow from @everyone, but only the configuration can widen it.
 */
export async function settleMemberRole(session: GuildSession): Promise<boolean> {
  const { guild, audiences, memberRoles, host, logger } = session;
  if (guild.memberRole !== undefined) return false;
  const key = `discord:member-role:${guild.id}`;
  const before = host.recall(key);
  const chosen = memberRoles?.[guild.id] ?? before;
  const { role, isSettled } = chosen ? { role: chosen, isSettled: true } : guessMemberRole(guild);
  if (!isSettled) return false;

  if (role !== before) {
    await host.remember(key, role);
    logger.info({ guild: guild.id, role, before }, "The holders of this Discord role are the full members");
  }
  if (!guild.roles.has(role)) {
    logger.warn({ guild: guild.id, role }, "The member role does not exist. Set discord.member_roles");
  }
  guild.memberRole = role;
  audiences.reset();
  return role !== guild.id;
}

/** The role whose holders make up the team: @everyone, unless one role opens most of the channels. */
export function guessMemberRole(guild: Guild): MemberRoleGuess {
  const channels = guild.topChannels();
  const known = channels.filter((one) => !one.isObfuscated).map((one) => one.permission_overwrites);
  const hidden = channels.length - known.length;
  const may = (roles: string[], overwrites: Overwrites, wanted: bigint): boolean =>
    allows(permissionsOf(guild, overwrites, roles), wanted);
  const candidates = [...guild.roles.values()]
    .filter((role) => role.id !== guild.id && !role.managed && !allows(role.permissions, ADMINISTRATOR))
    .map((role) => role.id);

  // A channel that is open only to named people says nothing about roles, and is skipped. If none is left, the
  // guess rests on a channel with no overwrites.
  const telling = known.filter(
    (overwrites) => may([], overwrites, VIEW) || candidates.some((role) => may([role], overwrites, VIEW)),
  );
  const evidence = telling.length > 0 ? telling : [[]];
  const gated = evidence.filter((overwrites) => !may([], overwrites, VIEW));
  const isMost = (count: number): boolean => count * 2 > evidence.length + hidden;

  const keys = candidates
    .map((role) => {
      const opened = gated.filter((overwrites) => may([role], overwrites, VIEW)).length;
      return { role, opened, share: shareHolding(guild, role) };
    })
    .filter(({ opened }) => opened > 0)
    .sort((first, second) => second.share - first.share || second.opened - first.opened);

  // A few staff with many channels of their own are not the team. Where nobody can talk without a role,
  // the team is whoever holds the commonest one, even if most visitors never get it.
  const needsRoleToTalk = !evidence.some((overwrites) => may([], overwrites, VIEW | SEND));
  const commonest = needsRoleToTalk && isMost(gated.length) ? keys[0] : undefined;
  const gate = keys.find(({ opened, share }) => isMost(opened) && share > 0.5) ?? commonest;
  if (gate !== undefined) return { role: gate.role, isSettled: true };
  return { role: guild.id, isSettled: hidden === 0 || !isMost(gated.length + hidden) };
}

function shareHolding(guild: Guild, role: string): number {
  let holders = 0;
  let everyone = 0;
  for (const group of guild.groups.values()) {
    if (group.isBot) continue;
    everyone += group.people.size;
    if (group.roles.includes(role)) holders += group.people.size;
  }
  return holders / Math.max(1, everyone);
}
