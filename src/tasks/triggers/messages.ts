import { type ChatMessage, type ConversationId, UNTHREADED } from "../../chat/types.ts";
import type { Envelope } from "../../store/entry.ts";
import type { Queryable, Transaction } from "../../store/store.ts";
import { takesPartIn } from "../../store/threads.ts";
import type { Signal } from "../../support/signal.ts";
import type { Arrivals } from "./arrivals.ts";
import { allTriggers, triggerByNumber } from "./rows.ts";
import { isOnPause, type MessageEvent, type Trigger } from "./trigger.ts";

const ANYONE = "";
const MAX_KEPT_FOR_SUCCESSOR = 1000;

interface Listener {
  readonly number: number;
  readonly event: MessageEvent;
}

/** The triggers of one conversation that listen to one author, or to anyone. */
interface Group {
  readonly listeners: readonly Listener[];
  /** One pass over a text tells whether any of them can match, however many they are. */
  readonly anyWords: RegExp;
}

interface Needs {
  readonly store: Queryable;
  readonly arrivals: Arrivals;
  readonly triggersChanged: Pick<Signal<[]>, "listen">;
}

/** Matches new messages against the triggers on messages. One that matches none costs no query. */
export class MessageTriggers {
  readonly #needs: Needs;
  /** By conversation, and then by the keys of an author. */
  #index: Map<ConversationId, Map<string, Group>> | undefined;

  constructor(needs: Needs) {
    this.#needs = needs;
    needs.triggersChanged.listen(() => (this.#index = undefined));
  }

  /** For a new message that does not address Hilo, in the transaction that stores it. Returns whether it set one off. */
  offer(tx: Transaction, message: ChatMessage, entry: Envelope, isByPerson: boolean): boolean {
    const listeners = message.from === "self" ? [] : this.#matching(message);
    // Whatever is written where Hilo has spoken may be an answer to Hilo.
    if (listeners.length === 0 || (isReply(message) && takesPartIn(tx, message))) return false;
    const triggers = listeners
      .flatMap(({ number }) => triggerByNumber(tx, number) ?? [])
      .filter((trigger) => !isOnPause(trigger, tx.nowMs) || keepsForSuccessor(trigger));
    for (const trigger of triggers)
      this.#needs.arrivals.add(tx, trigger, { entry: entry.id }, { isByPerson });
    return triggers.length > 0;
  }

  #matching(message: ChatMessage): Listener[] {
    this.#index ??= indexOf(this.#needs.store);
    const groups = this.#index.get(message.conversation);
    if (!groups) return [];
    const text = message.text.toLowerCase();
    const keys = [ANYONE, message.author];
    // Only bots go by name, so no person can pass for one by changing theirs.
    if (message.from === "bot" && message.authorName) keys.push(keyOfName(message.authorName));

    const found = new Set<Listener>();
    for (const key of keys) {
      const group = groups.get(key);
      if (!group?.anyWords.test(text)) continue;
      for (const listener of group.listeners) if (matches(listener.event, message, text)) found.add(listener);
    }
    return [...found];
  }
}

/** Nobody chose the pause of a leaver's trigger, so what comes during it waits for whoever takes it over. */
function keepsForSuccessor({ pausedFor, backlog }: Trigger): boolean {
  return pausedFor === "access" && backlog.count < MAX_KEPT_FOR_SUCCESSOR;
}

function matches({ author, words, sinceMs }: MessageEvent, message: ChatMessage, text: string): boolean {
  // The edit of a message that Hilo has never had looks like a new message.
  if (message.sentAtMs < sinceMs) return false;
  if (words.length === 0) return author !== undefined || !isReply(message);
  return words.some((word) => hasWord(text, word.toLowerCase()));
}

/** "fail" is in "failed", and "bug" is not in "debug". Scripts without spaces have no such rule. */
function hasWord(text: string, word: string): boolean {
  if (!text.includes(word)) return false;
  return !/^[a-z\d]/.test(word) || new RegExp(`(?<![a-z\\d])${escaped(word)}`).test(text);
}

function isReply({ id, thread }: ChatMessage): boolean {
  return thread !== UNTHREADED && thread !== id;
}

function indexOf(store: Queryable): Map<ConversationId, Map<string, Group>> {
  const all = allTriggers(store).flatMap(({ number, event, place }) => {
    if (event?.on !== "message") return [];
    const listener = { number, event };
    return keysOf(event).map((key) => ({ conversation: place.conversation, key, listener }));
  });
  const index = new Map<ConversationId, Map<string, Group>>();
  for (const [conversation, here] of Map.groupBy(all, (each) => each.conversation)) {
    const groups = new Map<string, Group>();
    for (const [key, members] of Map.groupBy(here, (each) => each.key)) {
      const listeners = members.map(({ listener }) => listener);
      const words = listeners.flatMap(({ event }) => (event.words.length > 0 ? event.words : ""));
      groups.set(key, {
        listeners,
        anyWords: new RegExp(words.map((word) => escaped(word.toLowerCase())).join("|")),
      });
    }
    index.set(conversation, groups);
  }
  return index;
}

function keysOf({ author }: MessageEvent): string[] {
  if (!author) return [ANYONE];
  return [...(author.id === undefined ? [] : [author.id]), ...(author.isBot ? [keyOfName(author.name)] : [])];
}

function keyOfName(name: string): string {
  return `name:${name.toLowerCase()}`;
}

function escaped(word: string): string {
  return word.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
