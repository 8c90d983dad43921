import type { ConversationId } from "../../chat/types.ts";
import type { Directory } from "../../directory/directory.ts";
import type { Reader } from "../../ifc/flow.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Entry } from "../../store/entry.ts";
import type { Records } from "../../store/records.ts";
import { type Filters, hasFilter, limitsOf, NO_LIMITS } from "./filters.ts";
import { type Indexer, labelAsHit, type SearchItem } from "./indexer.ts";
import { dayOf, idOf, isMemory, type Key } from "./keys.ts";
import { addCommonTerms, bestMatched, type Effort, findMatches } from "./matches.ts";
import { type Passage, readPassages } from "./passages.ts";
import { type Question, readQuestion } from "./question.ts";
import { favourOf, rank } from "./rank.ts";
import { mayFind, Reaches, type Searcher } from "./reach.ts";
import { NO_CONVERSATION, type Scope } from "./scopes.ts";
import { ANY_TERM, type Bounds } from "./terms.ts";
import { termOf, wordsOf } from "./words.ts";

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
const MAX_ATTEMPTS = 3;

interface Plan {
  readonly question: Question;
  readonly effort: Effort;
  readonly bounds: Bounds;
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

  /** The best hits that the reader may read, best first. Filters with no text give the latest that pass them. */
  async query(reader: Reader, query: Query): Promise<Hit[]> {
    await this.#reaches.readMissingRosters();
    const { conversations, ...limits } = await limitsOf(query, this.#directory);
    const isWanted = ({ conversation }: Scope): boolean => {
      if (conversation === NO_CONVERSATION && query.skipsMemory) return false;
      return conversations?.includes(conversation) ?? true;
    };
    const { text, limit, skipped = new Set<number>() } = query;
    const effort = { ...THOROUGH, seeds: Math.max(THOROUGH.seeds, limit) };
    const question = this.#withMentions(readQuestion(text, effort.keywords, this.#records.clock.now()));
    const isListing = text.trim() === "" && hasFilter(query);

    return this.#confirmed({ reader }, () => {
      const reach = this.#reaches.within(this.#reaches.of({ reader }).scopes.filter(isWanted));
      const bounds = { ...limits, reach };
      if (isListing) return this.#indexer.terms.latest([ANY_TERM], bounds, limit);
      return this.#search({ question, effort, bounds, skipped }).slice(0, limit);
    });
  }

  /** Hits for the view of a turn in a conversation. To be cheap, it reads only a common term's latest documents. */
  glance(
    conversation: ConversationId,
    text: string,
    limit: number,
    skipped: ReadonlySet<number>,
  ): Promise<Hit[]> {
    const question = readQuestion(text, QUICK.keywords, this.#records.clock.now());
    const searcher = { reader: { destination: [conversation] }, viewOf: conversation };
    return this.#confirmed(searcher, () => {
      const bounds = { ...NO_LIMITS, reach: this.#reaches.of(searcher) };
      return this.#search({ question, effort: QUICK, bounds, skipped }).slice(0, limit);
    });
  }

  async #confirmed(searcher: Searcher, search: () => Key[]): Promise<Hit[]> {
    const directory = this.#directory;
    const { reader } = searcher;
    await directory.resolve("destination" in reader ? reader.destination : []);
    for (let attempt = 1; ; attempt++) {
      const hits = search().flatMap((key) => this.#hit(key) ?? []);
      const readable = await directory.readable(reader, hits);
      const kept = readable.filter((hit) => mayFind(searcher, hit.label, directory));
      // Otherwise a roster was out of date and has now been read. A gap in the list would tell of a hidden hit.
      if (kept.length === hits.length || attempt === MAX_ATTEMPTS) return kept;
    }
  }

  #search({ question, effort, bounds, skipped }: Plan): Key[] {
    const { store, id } = this.#records;
    const isSkipped = (key: Key): boolean => !isMemory(key) && skipped.has(idOf(key));

    const matches = findMatches(this.#indexer.terms, question.keywords.values(), bounds, effort);
    const seeds = bestMatched(matches, effort.seeds, (key) => (isSkipped(key) ? 0 : favourOf(key, question)));
    // A neighbour has the label of its seed, but it may be another person's or another day's.
    const passages = readPassages(store, id, seeds, effort.neighbours).filter(
      (passage) => isWithin(bounds, passage) && !isSkipped(passage.key),
    );
    if (effort.digs) {
      const seedPassages = passages.filter(({ key }) => seeds.includes(key));
      addCommonTerms(matches, seedPassages);
    }
    return rank(passages, matches, question, (author) => this.#namesOf(author));
  }

  /** A message mentions a person by id, and a query by handle. */
  #withMentions(question: Question): Question {
    const keywords = new Map(question.keywords);
    for (const word of question.keywords.keys()) {
      const id = this.#directory.people.named(word)[0]?.id.toLowerCase();
      if (id && wordsOf(id)[0] === id) keywords.set(id, termOf(id));
    }
    return { ...question, keywords };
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
