import { randomInt } from "node:crypto";

/** A whole number from 0 up to, and not including, `bound`. */
export type Random = (bound: number) => number;

export const secureRandom: Random = (bound) => randomInt(bound);

/** Leaves out the characters that people confuse: 0 and o, 1, i and l. */
const ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz";

export function randomToken(random: Random, length: number): string {
  let token = "";
  while (token.length < length) token += ALPHABET[random(ALPHABET.length)];
  return token;
}

/** A code for a person to type. It ends in a digit, so no ordinary word is mistaken for one. */
export function randomCode(random: Random): string {
  return `${randomToken(random, 7).toUpperCase()}${2 + random(8)}`;
}
