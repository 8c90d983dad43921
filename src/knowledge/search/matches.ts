import type { Key } from "./keys.ts";
import type { Passage } from "./passage-rows.ts";
import type { Question } from "./question.ts";
import type { Bounds, TermIndex } from "./terms.ts";
import { FRAMING_WORDS } from "./vocabulary.ts";
import { termsOf } from "./words.ts";

/** What a search may spend. Nothing here grows with the workspace. */
export interface Effort {
  readonly keywords: number;
  /** How many of a term's documents are read, latest first. */
  readonly documentsPerTerm: number;
  /** Whether it also looks for older documents of common terms, by intersecting them and by reading its seeds. */
  readonly digs: boolean;
  /** How many of the best matches, its seeds, are read and ranked with their neighbours. */
  readonly seeds: number;
  /** How many messages to each side of a seed are read. */
  readonly neighbours: number;
}

/** One term of a query, and the documents within bounds that are known to have it. */
export interface Match {
  readonly term: string;
  readonly keys: Set<Key>;
  readonly weight: number;
  /** It is in more documents than were read. */
  readonly isCommon: boolean;
}

/**
 * Rarity is measured against a fixed number of documents, and by those within bounds alone. With the index's
 * own statistics, what a reader may not see would sway the order of what they do.
 */
const NOTIONAL_DOCUMENTS = 2000;
const RARITY_POWER = 1.4;
const COMMON_WEIGHT = 1;
const FRAMING_TERMS = termsOf(FRAMING_WORDS);
const FRAMING_SHARE = 0.4;
const MAX_INTERSECTED_TERMS = 4;

/** The rarest first. */
export function findMatches(index: TermIndex, question: Question, bounds: Bounds, effort: Effort): Match[] {
  const lists = [...new Set(question.keywords.values())]
    .map((term) => ({ term, keys: index.latest([term], bounds, effort.documentsPerTerm) }))
    .filter(({ keys }) => keys.length > 0)
    // Of two lists that were cut, the one that reaches further back is the rarer.
    .sort((a, b) => a.keys.length - b.keys.length || (a.keys.at(-1) ?? 0) - (b.keys.at(-1) ?? 0));
  const matches = lists.map(({ term, keys }): Match => {
    const isCommon = keys.length === effort.documentsPerTerm;
    const rarity = isCommon ? COMMON_WEIGHT : Math.log(1 + NOTIONAL_DOCUMENTS / keys.length) ** RARITY_POWER;
    const weight = FRAMING_TERMS.has(term) ? rarity * FRAMING_SHARE : rarity;
    return { term, keys: new Set(keys), weight, isCommon };
  });
  if (effort.digs && matches.some((match) => match.isCommon))
    addIntersections(index, matches, bounds, effort);
  return matches;
}

/** Finds older documents that stand out only by having several common terms. */
function addIntersections(index: TermIndex, matches: readonly Match[], bounds: Bounds, effort: Effort): void {
  const crowded = matches.filter((match) => match.keys.size > effort.seeds);
  for (let count = 2; count <= Math.min(crowded.length, MAX_INTERSECTED_TERMS); count++) {
    const together = crowded.slice(0, count);
    const terms = together.map((match) => match.term);
    const keys = index.latest(terms, bounds, effort.seeds);
    for (const match of together) for (const key of keys) match.keys.add(key);
    if (keys.length < effort.seeds) return;
  }
}

/** A seed may be older than all that was read of a common term, and have that term all the same. */
export function addCommonTerms(matches: readonly Match[], passages: readonly Passage[], seeds: Key[]): void {
  const common = matches.filter((match) => match.isCommon);
  if (common.length === 0) return;
  for (const { key, text } of passages.filter((passage) => seeds.includes(passage.key))) {
    const terms = termsOf(text);
    for (const match of common) if (terms.has(match.term)) match.keys.add(key);
  }
}

/** The documents whose terms weigh most, and of equals the latest. `favour` scales a document's weight. */
export function bestMatched(matches: readonly Match[], count: number, favour: (key: Key) => number): Key[] {
  const weights = new Map<Key, number>();
  for (const { keys, weight } of matches) {
    for (const key of keys) weights.set(key, (weights.get(key) ?? 0) + weight * favour(key));
  }
  // Sorting bare numbers is many times quicker, and leaves few pairs to sort.
  const least = Float64Array.from(weights.values()).sort().at(-count) ?? 0;
  const best: { key: Key; weight: number }[] = [];
  for (const [key, weight] of weights) if (weight > 0 && weight >= least) best.push({ key, weight });
  best.sort((a, b) => b.weight - a.weight || b.key - a.key);
  return best.slice(0, count).map(({ key }) => key);
}
