import type { ConversationId } from "../../chat/types.ts";
import type { Directory } from "../../directory/directory.ts";
import type { Reader } from "../../ifc/flow.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Entry } from "../../store/entry.ts";
import type { Records } from "../../store/records.ts";
import { type Filters, limitsOf, NO_LIMITS } from "./filters.ts";
import { type Indexer, labelAsHit, type SearchItem } from "./indexer.ts";
import { dayOf, idOf, isMemory, type Key } from "./keys.ts";
import { addCommonTerms, bestMatched, type Effort, findMatches } from "./matches.ts";
import { type Passage, readPassages } from "./passages.ts";
import { type Question, readQuestion } from "./question.ts";
import { favourOf, rank } from "./rank.ts";
import { Reaches } from "./reach.ts";
import { NO_CONVERSATION } from "./scopes.ts";
import type { Bounds } from "./terms.ts";

export interface Query extends Filters {
  /** Any text. */
  readonly text: string;
  readonly limit: number;
  readonly skipsMemory?: boolean | undefined;
  /** The ids of entries that are not wanted. */
  readonly skipped?: ReadonlySet<number> | undefined;
}

export interface Hit extends SearchItem {
  /** Undefined for a hit from memory. */
  readonly entry?: Entry | undefined;
}

const THOROUGH: Effort = { keywords: 16, documentsPerTerm: 1000, digs: true, seeds: 50, neighbours: 3 };
const QUICK: Effort = { keywords: 10, documentsPerTerm: 40, digs: false, seeds: 5, neighbours: 0 };

interface Plan {
  readonly question: Question;
  readonly effort: Effort;
  readonly bounds: Bounds;
  readonly limit: number;
  readonly skipped: ReadonlySet<number>;
}

/** Searches one workspace. What it finds for a reader depends on nothing that they may not read. */
export class Finder {
  readonly #records: Records;
  readonly #directory: Directory;
  readonly #indexer: Indexer;
  readonly #reaches: Reaches;

  constructor(records: Records, directory: Directory, indexer: Indexer) {
    this.#records = records;
    this.#directory = directory;
    this.#indexer = indexer;
    this.#reaches = new Reaches(indexer.scopes, directory);
  }

  /** The best hits that the reader may read, best first. */
  async query(reader: Reader, query: Query): Promise<Hit[]> {
    await this.#reaches.readMissingRosters();
    const { conversations, ...limits } = await limitsOf(query, this.#directory);
    const isWanted = (conversation: ConversationId): boolean => {
      if (conversation === NO_CONVERSATION && query.skipsMemory) return false;
      return conversations?.includes(conversation) ?? true;
    };
    const { limit, skipped = new Set<number>() } = query;
    const effort = { ...THOROUGH, seeds: Math.max(THOROUGH.seeds, limit) };
    const question = readQuestion(query.text, effort.keywords, this.#records.clock.now());
    return this.#confirmed(reader, () => {
      const scopes = this.#reaches.of(reader).scopes.filter((scope) => isWanted(scope.conversation));
      const bounds = { ...limits, reach: this.#reaches.within(scopes) };
      return this.#search({ question, effort, bounds, limit, skipped });
    });
  }

  /** A search cheap enough for every turn. It reads only the latest documents of a common term. */
  glance(reader: Reader, text: string, limit: number, skipped: ReadonlySet<number>): Promise<Hit[]> {
    const question = readQuestion(text, QUICK.keywords, this.#records.clock.now());
    return this.#confirmed(reader, () => {
      const bounds = { ...NO_LIMITS, reach: this.#reaches.of(reader) };
      return this.#search({ question, effort: QUICK, bounds, limit, skipped });
    });
  }

  async #confirmed(reader: Reader, search: () => Hit[]): Promise<Hit[]> {
    const directory = this.#directory;
    await directory.resolve("destination" in reader ? reader.destination : []);
    const hits = search();
    const readable = await directory.readable(reader, hits);
    if (readable.length === hits.length) return readable;
    // A roster was out of date, and the check has read it anew. A gap in the list would tell of what was dropped.
    return directory.readable(reader, search());
  }

  #search({ question, effort, bounds, limit, skipped }: Plan): Hit[] {
    if (bounds.reach.scopes.length === 0 || bounds.authors?.length === 0) return [];
    const { store, id } = this.#records;
    const isSkipped = (key: Key): boolean => !isMemory(key) && skipped.has(idOf(key));

    const matches = findMatches(this.#indexer.terms, question.keywords.values(), bounds, effort);
    const seeds = bestMatched(matches, effort.seeds, (key) => (isSkipped(key) ? 0 : favourOf(key, question)));
    // A neighbour has the label of its seed, but it may be another person's or another day's.
    const passages = readPassages(store, id, seeds, effort.neighbours).filter(
      (passage) => isWithin(bounds, passage) && !isSkipped(passage.key),
    );
    if (effort.digs)
      addCommonTerms(
        matches,
        passages.filter(({ key }) => seeds.includes(key)),
      );
    const ranked = rank(passages, matches, question, (author) => this.#namesOf(author));
    return ranked.slice(0, limit).flatMap((key) => this.#hit(key) ?? []);
  }

  #namesOf(author: PersonId): string {
    const person = this.#directory.people.get(author);
    return person ? `${person.id} ${person.name} ${person.handle}` : "";
  }

  #hit(key: Key): Hit | undefined {
    if (isMemory(key)) return this.#indexer.item(idOf(key));
    const entry = this.#records.log.byId(idOf(key));
    if (!entry) return undefined;
    const { ref, text, author, atMs } = entry;
    return { ref, label: labelAsHit(entry), text, author, atMs, entry };
  }
}

function isWithin({ firstDay, lastDay, authors }: Bounds, { key, author }: Passage): boolean {
  return dayOf(key) >= firstDay && dayOf(key) <= lastDay && (authors?.includes(author) ?? true);
}
