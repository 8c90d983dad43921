import type { Circle, PersonId } from "../../ifc/readers.ts";
import type { Guild } from "./guild.ts";
import type { GuildMember, Rank } from "./members.ts";
import type { Overwrite } from "./payloads.ts";
import {
  ADMINISTRATOR,
  allows,
  EVERY_PERMISSION,
  MANAGE_THREADS,
  permissionsOf,
  READ_HISTORY,
  VIEW,
} from "./permissions.ts";

/** Who is in a circle: those who have the `wanted` permissions under these overwrites. */
export interface Rule {
  readonly overwrites: readonly Overwrite[];
  readonly wanted: bigint;
  /** The members of a private thread. Anyone else needs Manage Threads. */
  readonly insiders?: ReadonlySet<PersonId> | undefined;
}

/** A group of members, or with `id` one person, for whom ownership and personal overwrites count too. */
type Holder = Rank & { readonly id?: PersonId };

/** Turns rules into circles, for one member role and one state of the guild's roles. */
export class Circles {
  readonly #guild: Guild;
  readonly #memberRole: string;
  /** Keyed by the groups and the exceptions that a set was made from. */
  readonly #sets = new Map<string, ReadonlySet<PersonId>>();

  constructor(guild: Guild, memberRole: string) {
    this.#guild = guild;
    this.#memberRole = memberRole;
  }

  isFullMember({ id, roles, isBot }: Holder): boolean {
    const guild = this.#guild;
    if (this.#memberRole === guild.id || isBot || id === guild.profile.owner_id) return true;
    if (roles.includes(this.#memberRole) && guild.roles.has(this.#memberRole)) return true;
    return allows(permissionsOf(guild, [], roles), ADMINISTRATOR);
  }

  of(rule: Rule): Circle {
    const { members, profile } = this.#guild;
    const namedIds = new Set([profile.owner_id, ...(rule.insiders ?? [])]);
    for (const { id, isForRole } of rule.overwrites) if (!isForRole) namedIds.add(id);
    const named = [...namedIds].flatMap((id) => members.get(id) ?? []);
    const groups = [...members.groups()].filter(({ people }) => !people.isSubsetOf(namedIds));

    const isLeftOut = (holder: Holder): boolean => this.#isLeftOut(rule, holder);
    const allMembers = this.#admitsNewcomer(rule) && !groups.some(isLeftOut) && !named.some(isLeftOut);
    const isListed = (holder: Holder): boolean => this.#isListed(rule, allMembers, holder);
    const listedGroups = groups.filter(isListed);
    const inListedGroup = ({ id }: GuildMember): boolean => listedGroups.some(({ people }) => people.has(id));
    const exceptions = named.filter((member) => isListed(member) !== inListedGroup(member));

    const key = `${listedGroups.map(({ serial }) => serial).join()}/${exceptions.map(({ id }) => id).join()}`;
    const known = this.#sets.get(key);
    if (known !== undefined) return { allMembers, people: known };

    const people = new Set<PersonId>();
    for (const group of listedGroups) for (const id of group.people) people.add(id);
    for (const member of exceptions) {
      if (isListed(member)) people.add(member.id);
      else people.delete(member.id);
    }
    this.#sets.set(key, people);
    return { allMembers, people };
  }

  /** Whether one member's change makes `circle` wrong. Undefined stands for not being in the guild. */
  isOutdated(rule: Rule, circle: Circle, before?: GuildMember, after?: GuildMember): boolean {
    const differ = (test: (member: GuildMember) => boolean): boolean =>
      (before !== undefined && test(before)) !== (after !== undefined && test(after));
    if (differ((member) => this.#isListed(rule, circle.allMembers, member))) return true;
    return differ((member) => this.#isLeftOut(rule, member)) && this.#admitsNewcomer(rule);
  }

  /** To be called when a group gains or loses someone. Sets that were handed out stay as they are. */
  forgetSets(): void {
    this.#sets.clear();
  }

  #admitsNewcomer(rule: Rule): boolean {
    return this.#admits(rule, { roles: [this.#memberRole], isBot: false, isMuted: false });
  }

  /** Whether the rule keeps out this full member. A bot is treated as if it held the member role. */
  #isLeftOut(rule: Rule, holder: Holder): boolean {
    if (this.#admits(rule, holder) || !this.isFullMember(holder)) return false;
    return !(holder.isBot && this.#admits(rule, { ...holder, roles: [...holder.roles, this.#memberRole] }));
  }

  #isListed(rule: Rule, allMembers: boolean, holder: Holder): boolean {
    return !(allMembers && this.isFullMember(holder)) && this.#admits(rule, holder);
  }

  #admits({ overwrites, wanted, insiders }: Rule, { id, roles, isMuted }: Holder): boolean {
    if (id === this.#guild.profile.owner_id) return true;
    const permissions = permissionsOf(this.#guild, overwrites, roles, id);
    if (permissions === EVERY_PERMISSION) return true;
    const isOutside = insiders !== undefined && (id === undefined || !insiders.has(id));
    if (isOutside && !allows(permissions, MANAGE_THREADS)) return false;
    return allows(isMuted ? permissions & (VIEW | READ_HISTORY) : permissions, wanted);
  }
}
