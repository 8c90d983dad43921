import type { Audience } from "./label.ts";

export type PersonId = string;

/**
 * Some people. A set is never changed once it is in a circle, because comparisons are remembered by its
 * identity; conversations with the same readers should share one.
 */
export interface Circle {
  /** Holds every full member, present and future. They then need not be listed in `people`. */
  readonly allMembers: boolean;
  readonly people: ReadonlySet<PersonId>;
}

export const NOBODY: Circle = { allMembers: false, people: new Set() };
export const ALL_MEMBERS: Circle = { allMembers: true, people: new Set() };

/** The people of one audience. Hilo itself is in none of the circles. */
export interface Roster {
  /** Those who can read all of it, history included. Used where the audience is a source. */
  readonly surely: Circle;
  /** Those who could see a new message. Used where it is a destination. */
  readonly possibly: Circle | "unlisted";
  readonly writers: Circle;
  /** Someone sees its new messages but not its older ones, so those may not be repeated there. */
  readonly hidesHistory?: boolean | undefined;
}

/** What it takes to release a conversation's content: the requester, a second reader, or nothing can. */
export type Policy = "requester" | "second" | "never";

/** What is known of a workspace's readers at one moment. */
export interface Rosters {
  readonly fullMembers: ReadonlySet<PersonId>;
  /** Undefined when it is not known. What is not known is never admitted. */
  roster(audience: Audience): Roster | undefined;
  policy(audience: Audience): Policy;
}

export function includes(circle: Circle, person: PersonId, fullMembers: ReadonlySet<PersonId>): boolean {
  return circle.people.has(person) || (circle.allMembers && fullMembers.has(person));
}

/** Whether everyone in `inner` is in `outer`. No list of people covers the members still to come. */
export function covers(outer: Circle, inner: Circle, fullMembers: ReadonlySet<PersonId>): boolean {
  if (!outer.allMembers) return !inner.allMembers && isSubset(inner.people, outer.people);
  return isSubset(guestsIn(inner, fullMembers), outer.people);
}

/** Those in a circle who are not full members. */
export function guestsIn(circle: Circle, fullMembers: ReadonlySet<PersonId>): ReadonlySet<PersonId> {
  return difference(circle.people, fullMembers);
}

type People = ReadonlySet<PersonId>;

const isSubset = rememberedByPair((inner, outer) => inner === outer || inner.isSubsetOf(outer));
export const difference: (some: People, others: People) => People = rememberedByPair((some, others) =>
  some.isDisjointFrom(others) ? some : some.difference(others),
);

/** A set can hold 50,000 people and changes rarely, so each pair is compared once. */
function rememberedByPair<T>(compute: (a: People, b: People) => T): (a: People, b: People) => T {
  const results = new WeakMap<People, WeakMap<People, T>>();
  return (a, b) => {
    const row = results.get(a) ?? new WeakMap<People, T>();
    const result = row.get(b) ?? compute(a, b);
    results.set(a, row.set(b, result));
    return result;
  };
}
