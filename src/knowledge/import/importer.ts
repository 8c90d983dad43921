import type { ChatEvent, Conversation, Person } from "../../chat/types.ts";
import * as rows from "../../directory/stored-rows.ts";
import { Log } from "../../store/log.ts";
import type { Store, Transaction } from "../../store/store.ts";
import { removeOrphans } from "../memory/orphans.ts";
import { Indexer } from "../search/indexer.ts";

type MessageEvent = Extract<ChatEvent, { kind: "message" | "deleted" }>;

const EVENTS_PER_COMMIT = 2000;

/** Stores and indexes history from outside. Nothing goes to the mailbox, and a repeat changes nothing. */
export class Importer {
  readonly counts = { added: 0, updated: 0, unchanged: 0, deleted: 0 };
  readonly #store: Store;
  readonly #log: Log;
  readonly #indexer: Indexer;
  readonly #waiting: MessageEvent[] = [];

  /** No other indexer may be listening to `log`. */
  constructor(store: Store, log: Log = new Log()) {
    this.#store = store;
    this.#log = log;
    this.#indexer = new Indexer(store, log.changes);
    removeOrphans(log.changes, this.#indexer);
  }

  /** What Hilo already knows is likely newer than an export, which may therefore only make a channel private. */
  addDirectory(people: readonly Person[], conversations: readonly Conversation[]): Promise<void> {
    return this.#store.commit((tx) => {
      const knownPeople = new Set(rows.storedPeople(tx).map((person) => person.id));
      for (const person of people) if (!knownPeople.has(person.id)) rows.storePerson(tx, person);

      const known = new Map(rows.storedConversations(tx).map((stored) => [stored.id, stored]));
      for (const conversation of conversations) {
        const before = known.get(conversation.id);
        if (before && (!before.surely.allMembers || conversation.surely.allMembers)) continue;
        rows.storeConversation(tx, conversation);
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
    await this.#store.commit((tx) => this.#indexer.terms.compact(tx));
  }

  #storeWaiting(): Promise<void> {
    return this.#store.commit((tx) => {
      for (const event of this.#waiting.splice(0)) this.counts[this.#apply(tx, event)]++;
    });
  }

  #apply(tx: Transaction, event: MessageEvent): keyof Importer["counts"] {
    if (event.kind === "deleted") {
      this.#log.deleteMessage(tx, event.conversation, event.message);
      return "deleted";
    }
    const { before, after } = this.#log.record(tx, event.message);
    if (!after) return "unchanged";
    return before ? "updated" : "added";
  }
}
