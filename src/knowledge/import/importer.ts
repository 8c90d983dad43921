import type { ChatEvent, Conversation, Person } from "../../chat/types.ts";
import { storeConversation, storedConversations, storedPeople, storePerson } from "../../directory/stored.ts";
import type { Records } from "../../store/records.ts";
import { Indexer } from "../search/indexer.ts";

type MessageEvent = Extract<ChatEvent, { kind: "message" | "deleted" }>;

const EVENTS_PER_COMMIT = 2000;

/** Stores and indexes history from outside. Nothing goes to the mailbox, and a repeat changes nothing. */
export class Importer {
  readonly counts = { added: 0, updated: 0, unchanged: 0, deleted: 0 };
  readonly #records: Records;
  readonly #indexer: Indexer;
  readonly #waiting: MessageEvent[] = [];

  /** Nothing else may be indexing `records`. */
  constructor(records: Records) {
    this.#records = records;
    this.#indexer = new Indexer(records);
  }

  /** What Hilo already knows is likely newer than an export, which may therefore only make a channel private. */
  addDirectory(people: readonly Person[], conversations: readonly Conversation[]): Promise<void> {
    const records = this.#records;
    return records.store.commit(() => {
      const knownPeople = new Set(storedPeople(records).map((person) => person.id));
      for (const person of people) if (!knownPeople.has(person.id)) storePerson(records, person);

      const known = new Map(storedConversations(records).map((stored) => [stored.id, stored]));
      for (const conversation of conversations) {
        const before = known.get(conversation.id);
        if (before && (!before.surely.allMembers || conversation.surely.allMembers)) continue;
        storeConversation(records, conversation);
        known.set(conversation.id, conversation);
      }
    });
  }

  async add(events: readonly MessageEvent[]): Promise<void> {
    for (const event of events) {
      if (this.#waiting.push(event) === EVENTS_PER_COMMIT) await this.#storeWaiting();
    }
  }

  async finish(): Promise<void> {
    await this.#storeWaiting();
    await this.#records.store.commit(() => this.#indexer.terms.compact());
  }

  #storeWaiting(): Promise<void> {
    return this.#records.store.commit(() => {
      for (const event of this.#waiting.splice(0)) this.counts[this.#store(event)]++;
    });
  }

  #store(event: MessageEvent): keyof Importer["counts"] {
    const { log, clock } = this.#records;
    if (event.kind === "deleted") {
      log.removeMessage(event.conversation, event.message, clock.now());
      return "deleted";
    }
    const { before, after } = log.record(event.message);
    if (!after) return "unchanged";
    return before ? "updated" : "added";
  }
}
