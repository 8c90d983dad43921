import type { Circle, PersonId } from "../../ifc/readers.ts";
import type { Guild, GuildMember, Rank } from "./guild.ts";
import type { Overwrite } from "./payloads.ts";
import {
  allows,
  EVERY_PERMISSION,
  MANAGE_THREADS,
  permissionsOf,
  READ_HISTORY,
  VIEW,
} from "./permissions.ts";

/** Who is in a circle: those who have the `wanted` permissions under these overwrites. */
export interface CircleRule {
  readonly overwrites: readonly Overwrite[];
  readonly wanted: bigint;
  /** The members of a private thread. Anyone else needs Manage Threads. */
  readonly insiders?: ReadonlySet<PersonId> | undefined;
}

/** A group of members, or with `id` one person, for whom ownership and personal overwrites count too. */
type Holder = Rank & { readonly id?: PersonId };

/** Sets of people that circles share, keyed by the groups and the exceptions that each was made from. */
export type SharedSets = Map<string, ReadonlySet<PersonId>>;

export function isFullMember(guild: Guild, { id, roles, isBot }: Holder): boolean {
  const { memberRole = guild.id } = guild;
  if (memberRole === guild.id || isBot || id === guild.profile.owner_id) return true;
  if (roles.includes(memberRole) && guild.roles.has(memberRole)) return true;
  // An administrator has every permission.
  return permissionsOf(guild, [], roles) === EVERY_PERMISSION;
}

export function circleOf(guild: Guild, rule: CircleRule, sets: SharedSets): Circle {
  const { members, profile } = guild;
  const namedIds = new Set([profile.owner_id, ...(rule.insiders ?? [])]);
  for (const { id, isForRole } of rule.overwrites) if (!isForRole) namedIds.add(id);
  const named = [...namedIds].flatMap((id) => members.get(id) ?? []);
  const groups = [...guild.groups.values()].filter(({ people }) => !people.isSubsetOf(namedIds));

  const leavesOut = (holder: Holder): boolean => isLeftOut(guild, rule, holder);
  const allMembers = admitsNewcomer(guild, rule) && !groups.some(leavesOut) && !named.some(leavesOut);
  const lists = (holder: Holder): boolean => isListed(guild, rule, allMembers, holder);
  const listedGroups = groups.filter(lists);
  const inListedGroup = ({ id }: GuildMember): boolean => listedGroups.some(({ people }) => people.has(id));
  const exceptions = named.filter((member) => lists(member) !== inListedGroup(member));

  const key = `${listedGroups.map(({ serial }) => serial).join()}/${exceptions.map(({ id }) => id).join()}`;
  const known = sets.get(key);
  if (known !== undefined) return { allMembers, people: known };

  const people = new Set<PersonId>();
  for (const group of listedGroups) for (const id of group.people) people.add(id);
  for (const member of exceptions) {
    if (lists(member)) people.add(member.id);
    else people.delete(member.id);
  }
  sets.set(key, people);
  return { allMembers, people };
}

/** Whether one member's change makes `circle` wrong. Undefined stands for not being in the guild. */
export function isOutdated(
  guild: Guild,
  rule: CircleRule,
  circle: Circle,
  before?: GuildMember,
  after?: GuildMember,
): boolean {
  const differ = (test: (member: GuildMember) => boolean): boolean =>
    (before !== undefined && test(before)) !== (after !== undefined && test(after));
  if (differ((member) => isListed(guild, rule, circle.allMembers, member))) return true;
  return differ((member) => isLeftOut(guild, rule, member)) && admitsNewcomer(guild, rule);
}

function admitsNewcomer(guild: Guild, rule: CircleRule): boolean {
  return admits(guild, rule, { roles: [guild.memberRole ?? guild.id], isBot: false, isMuted: false });
}

/** Whether the rule keeps out this full member. A bot is treated as if it held the member role. */
function isLeftOut(guild: Guild, rule: CircleRule, holder: Holder): boolean {
  if (admits(guild, rule, holder) || !isFullMember(guild, holder)) return false;
  const roles = [...holder.roles, guild.memberRole ?? guild.id];
  return !(holder.isBot && admits(guild, rule, { ...holder, roles }));
}

function isListed(guild: Guild, rule: CircleRule, allMembers: boolean, holder: Holder): boolean {
  return !(allMembers && isFullMember(guild, holder)) && admits(guild, rule, holder);
}

function admits(
  guild: Guild,
  { overwrites, wanted, insiders }: CircleRule,
  { id, roles, isMuted }: Holder,
): boolean {
  if (id === guild.profile.owner_id) return true;
  const permissions = permissionsOf(guild, overwrites, roles, id);
  if (permissions === EVERY_PERMISSION) return true;
  const isOutside = insiders !== undefined && (id === undefined || !insiders.has(id));
  if (isOutside && !allows(permissions, MANAGE_THREADS)) return false;
  return allows(isMuted ? permissions & (VIEW | READ_HISTORY) : permissions, wanted);
}
