import type { RosterReader } from "../../../src/chat/port.ts";
import type { ChatMessage, Conversation, Person } from "../../../src/chat/types.ts";
import { Directory } from "../../../src/directory/directory.ts";
import type { Reader } from "../../../src/ifc/flow.ts";
import { WORKSPACE } from "../../../src/ifc/label.ts";
import { Finder, type Query } from "../../../src/knowledge/search/finder.ts";
import { Indexer } from "../../../src/knowledge/search/indexer.ts";
import { openStore } from "../../../src/store/open.ts";
import { type Basics, openRecords, type Records } from "../../../src/store/records.ts";
import { MINUTE_MS, systemClock } from "../../../src/support/clock.ts";
import { createLogger } from "../../../src/support/logger.ts";
import { secureRandom } from "../../../src/support/random.ts";

const IN_PUBLIC: Reader = { destination: [WORKSPACE] };

export async function openBasics(dataDir: string): Promise<Basics> {
  const store = await openStore(dataDir);
  return { store, dataDir, clock: systemClock, random: secureRandom, logger: createLogger("silent") };
}

/** One workspace's real log, directory and search, with rosters that a test or a benchmark sets. */
export class Library {
  readonly records: Records;
  readonly directory: Directory;
  readonly indexer: Indexer;
  readonly finder: Finder;
  readonly #people: Person[] = [];
  readonly #conversations = new Map<string, Conversation>();
  #messages = 0;

  constructor(basics: Basics, id = "test") {
    const rosters: RosterReader = {
      people: async () => this.#people,
      person: async () => undefined,
      channels: async () => [...this.#conversations.values()],
      conversation: async (conversation) => this.#conversations.get(conversation),
      openDm: () => Promise.reject(new Error("There are no DMs here.")),
    };
    this.records = openRecords(basics, id);
    this.directory = new Directory(this.records, rosters, []);
    this.indexer = new Indexer(this.records);
    this.finder = new Finder(this.records, this.directory, this.indexer);
  }

  addPerson(id: string, name: string, standing: Person["standing"] = "member") {
    this.#people.push({ id, name, handle: id, standing, isBot: false, isOwner: false });
  }

  /** Its id is also its name. */
  setChannel(id: string, { isPublic = true, members = [] as string[] } = {}) {
    const circle = { allMembers: isPublic, people: new Set(members) };
    this.#conversations.set(id, {
      id,
      name: id,
      kind: "channel",
      surely: circle,
      possibly: circle,
      writers: circle,
    });
    this.directory.conversations.invalidate(id);
  }

  /** By default at the top of #general, and too long after the last one to be its neighbour. */
  message(text: string, details: Partial<ChatMessage> = {}): ChatMessage {
    const id = `m${++this.#messages}`;
    const sentAtMs = Date.UTC(2026, 0, 1) + this.#messages * 300 * MINUTE_MS;
    const defaults = {
      conversation: "general",
      author: "ana",
      from: "person",
      isDm: false,
      mentionsHilo: false,
    } as const;
    return { ...defaults, id, thread: id, attachments: [], sentAtMs, text, ...details };
  }

  record(messages: readonly ChatMessage[]) {
    return this.records.store.commit(() => {
      for (const message of messages) this.records.log.record(message);
    });
  }

  async say(text: string, details: Partial<ChatMessage> = {}) {
    const message = this.message(text, details);
    await this.record([message]);
    return message;
  }

  async find(text: string, query: Partial<Query> = {}, reader = IN_PUBLIC) {
    const hits = await this.finder.query(reader, { text, limit: 10, ...query });
    return hits.map((hit) => hit.text);
  }
}
