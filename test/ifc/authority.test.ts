import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  type Authority,
  alsoFor,
  askedBy,
  confine,
  delegate,
  followUp,
  inNameOf,
  join,
} from "../../src/ifc/authority.ts";

const person = fc.constantFrom("ana", "ben", "cleo");
const authority: fc.Arbitrary<Authority> = fc.record({
  people: fc.tuple(person),
  scope: fc.constantFrom("here" as const, "requester" as const),
  isAsked: fc.boolean(),
  depth: fc.nat(3),
});

test("nothing widens an authority, or changes its requester", async () => {
  const property = fc.property(authority, authority, (own, other) => {
    for (const next of [
      followUp(own),
      delegate(own),
      confine(own),
      alsoFor(own, other.people),
      join(own, other),
    ]) {
      expect(next.people.slice(0, own.people.length)).toEqual(own.people);
      expect(next.depth).toBeGreaterThanOrEqual(own.depth);
      if (own.scope === "here") expect(next.scope).toBe("here");
      if (!own.isAsked) expect(next.isAsked).toBe(false);
    }
  });
  await fc.assert(property, { seed: 12 });
});

test("an automated input takes nothing from a person's request, but it confines another automated one", () => {
  expect(join(askedBy("ana"), inNameOf("ben"))).toEqual({ ...askedBy("ana"), people: ["ana", "ben"] });
  expect(join(delegate(askedBy("ana")), inNameOf("ben"))).toMatchObject({ scope: "here", isAsked: false });
});
