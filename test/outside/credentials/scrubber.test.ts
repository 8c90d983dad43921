import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Scrubber } from "../../../src/outside/credentials/scrubber.ts";

function scrubberOf(...secrets: string[]) {
  const scrubber = new Scrubber();
  for (const secret of secrets) scrubber.add(secret);
  return scrubber;
}

const ENCODINGS: Record<string, (text: string) => string> = {
  "as it is": (text) => text,
  "in a URL": encodeURIComponent,
  "in a URL twice": (text) => encodeURIComponent(encodeURIComponent(text)),
  "in a form": (text) => new URLSearchParams({ "": text }).toString().slice(1),
  "in JSON": (text) => JSON.stringify(text).slice(1, -1),
  "in JSON twice": (text) => JSON.stringify(JSON.stringify(text).slice(1, -1)).slice(1, -1),
  "in HTML": (text) => text.replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`),
  "in Markdown": (text) => text.replaceAll(/[_*[\]\\]/g, "\\$&"),
  "in hex": (text) => Buffer.from(text).toString("hex").toUpperCase(),
};

const secrets = fc.string({ minLength: 8, maxLength: 40 }).map((text) => `k${text}é9`);

test.each(Object.entries(ENCODINGS))("a secret is removed %s", (_, encode) => {
  const property = fc.property(secrets, (secret) => {
    expect(scrubberOf(secret).scrub(`(${encode(secret)})`)).toBe("([secret removed])");
  });
  return fc.assert(property, { seed: 1, numRuns: 50 });
});

test.each(["base64", "base64url"] as const)("a secret is removed from %s at any offset", (encoding) => {
  const secret = "tok>>>???~~~en-12345";
  for (const user of ["", "a", "ab", "abc"]) {
    const scrubbed = scrubberOf(secret).scrub(Buffer.from(`${user}:${secret}!`).toString(encoding));
    // What stays encodes the user and the marks around the secret.
    expect(scrubbed).toMatch(/^.{2,6}\[secret removed\].{2,5}$/);
  }
});

test("nothing is left of a long key, or of one that holds another", () => {
  const long = randomBytes(5900).toString("base64").replaceAll(/.{64}/g, "$&\n");
  expect(scrubberOf(long).scrub(JSON.stringify(long))).toMatch(/^"(\[secret removed\])+"$/);
  expect(scrubberOf("abcdefgh", "abcdefgh-rest").scrub("abcdefgh-rest")).toBe("[secret removed]");
});

test("other text stays as it is", () => {
  expect(scrubberOf("a.c.e.g.i").scrub("abcdefghi")).toBe("abcdefghi");
});
