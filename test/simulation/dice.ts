/** Seeded randomness (mulberry32). */
export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  fraction() {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), 1 | this.#state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  below(bound: number) {
    return Math.floor(this.fraction() * bound);
  }

  chance(probability: number) {
    return this.fraction() < probability;
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length)];
  }

  /** As `pick`, from a list that cannot be empty. */
  one<T>(items: readonly T[]): T {
    const item = this.pick(items);
    if (item === undefined) throw new Error("There is nothing to choose from.");
    return item;
  }

  /** One of the last few, since what is recent is most often still in play. */
  recent<T>(items: readonly T[], count = 4): T | undefined {
    return this.pick(items.slice(-count));
  }

  some<T>(items: readonly T[], probability: number) {
    return items.filter(() => this.chance(probability));
  }

  /** A key, as often as its weight says. */
  weighted<Key extends string>(weights: Readonly<Record<Key, number>>): Key {
    const entries = Object.entries(weights) as [Key, number][];
    let left = this.fraction() * entries.reduce((sum, [, weight]) => sum + weight, 0);
    for (const [key, weight] of entries) {
      left -= weight;
      if (left < 0) return key;
    }
    throw new Error("No key has a weight.");
  }

  /** Dice whose throws do not shift these. */
  fork() {
    return new Dice(this.below(2 ** 32));
  }
}
