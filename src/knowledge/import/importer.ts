import type { ChatEvent, Conversation, Person } from "../../chat/types.ts";
import * as rows from "../../directory/stored-rows.ts";
import { Log } from "../../store/log.ts";
import type { Store, Transaction } from "../../store/store.ts";
import { removeOrphans } from "../items/orphans.ts";
import { Indexer } from "../search/indexer.ts";

type MessageEvent = Extract<ChatEvent, { kind: "message" | "deleted" }>;
type Counts = Record<"added" | "updated" | "unchanged" | "deleted", number>;
type Listing = { readonly people: readonly Person[]; readonly conversations: readonly Conversation[] };

const EVENTS_PER_COMMIT = 2000;

/** What Hilo already knows is likely newer than an export, which may therefore only make a channel private. */
export function importDirectory(tx: Transaction, { people, conversations }: Listing): void {
  const knownPeople = new Set(rows.storedPeople(tx).map((person) => person.id));
  for (const person of people) if (!knownPeople.has(person.id)) rows.storePerson(tx, person);

  const known = new Map(rows.storedConversations(tx).map((stored) => [stored.id, stored]));
  for (const conversation of conversations) {
    const before = known.get(conversation.id);
    if (before && (!before.surely.allMembers || conversation.surely.allMembers)) continue;
    rows.storeConversation(tx, conversation);
    known.set(conversation.id, conversation);
  }
}

/** Stores and indexes history from outside. Nothing goes to the mailbox, and a repeat changes nothing. */
export async function importEvents(store: Store, events: AsyncIterable<MessageEvent>): Promise<Counts> {
  const log = new Log();
  const indexer = new Indexer(store, log.changes);
  removeOrphans(log.changes, indexer);
  const counts = { added: 0, updated: 0, unchanged: 0, deleted: 0 };
  const batch: MessageEvent[] = [];
  const storeBatch = (tx: Transaction): void => {
    for (const event of batch.splice(0)) counts[apply(tx, log, event)]++;
  };

  for await (const event of events) {
    if (batch.push(event) === EVENTS_PER_COMMIT) await store.commit(storeBatch);
  }
  await store.commit(storeBatch);
  await store.commit((tx) => indexer.terms.compact(tx));
  return counts;
}

function apply(tx: Transaction, log: Log, event: MessageEvent): keyof Counts {
  if (event.kind === "deleted") {
    log.deleteMessage(tx, event.conversation, event.message);
    return "deleted";
  }
  const { before, after } = log.record(tx, event.message);
  if (!after) return "unchanged";
  return before ? "updated" : "added";
}
