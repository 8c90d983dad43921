import type { PersonId } from "../../ifc/readers.ts";

/** All that decides a member's permissions, unless a channel has an overwrite for that person. */
export interface Rank {
  readonly roles: readonly string[];
  readonly isBot: boolean;
  /** Timed out, or yet to accept the server's rules: they read, but cannot write. */
  readonly isMuted: boolean;
}

export interface GuildMember extends Rank {
  readonly id: PersonId;
  readonly name: string;
  readonly handle: string;
}

interface Group extends Rank {
  /** Unique among the groups of one `Members`. */
  readonly serial: number;
  readonly people: Set<PersonId>;
}

/** A guild's members, grouped by rank, so that permissions are worked out once for each group. */
export class Members {
  readonly #byId = new Map<PersonId, GuildMember>();
  readonly #groups = new Map<string, Group>();
  #serial = 0;

  get(id: PersonId): GuildMember | undefined {
    return this.#byId.get(id);
  }

  all(): IteratorObject<GuildMember> {
    return this.#byId.values();
  }

  groups(): IteratorObject<Group> {
    return this.#groups.values();
  }

  set(member: GuildMember): void {
    this.delete(member.id);
    const { roles, isBot, isMuted } = member;
    const key = rankKey(member);
    const rank = { roles, isBot, isMuted };
    const group = this.#groups.get(key) ?? { ...rank, serial: this.#serial++, people: new Set() };
    group.people.add(member.id);
    this.#groups.set(key, group);
    this.#byId.set(member.id, member);
  }

  delete(id: PersonId): void {
    const member = this.#byId.get(id);
    if (member === undefined) return;
    const key = rankKey(member);
    const people = this.#groups.get(key)?.people;
    people?.delete(id);
    if (people?.size === 0) this.#groups.delete(key);
    this.#byId.delete(id);
  }
}

export function rankKey({ roles, isBot, isMuted }: Rank): string {
  return `${isBot} ${isMuted} ${roles.toSorted().join(" ")}`;
}
