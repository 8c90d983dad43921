import type { PersonId } from "../../ifc/readers.ts";
import { RequestError } from "../../support/errors.ts";
import { fold, type Item, type Revision } from "../items/item.ts";
import { Items, type Keeper } from "../items/items.ts";
import type { KnowledgeOptions } from "../options.ts";

export const MEMORY_KINDS = ["person", "environment", "general", "episode"] as const;
export const MAX_MEMORY_CHARS = 4000;

export interface MemoryContent {
  readonly kind: (typeof MEMORY_KINDS)[number];
  readonly subject: string;
  readonly text: string;
}

export type MemoryItem = Item<MemoryContent>;

export function memoryItems(keeper: Keeper, options: KnowledgeOptions): Items<MemoryContent> {
  return new Items(keeper, {
    kind: "memory",
    nameOf,
    maxItems: options.max_memories,
    howToMakeRoom: "Someone must remove a memory with /hilo forget.",
  });
}

/** An episode is dated: next week's "planning meeting" is another one, and supersedes nothing. */
function nameOf({ kind, subject }: MemoryContent, atMs: number): string {
  const day = kind === "episode" ? new Date(atMs).toISOString().slice(0, 10) : "";
  return `${kind}:${day}:${fold(subject)}`;
}

export function memoryText({ subject, text }: MemoryContent): string {
  return `${subject}: ${text}`;
}

/** Memory as a person has it. Whoever may read a memory may correct it or have it forgotten. */
export class Memory {
  readonly #items: Items<MemoryContent>;

  constructor(items: Items<MemoryContent>) {
    this.#items = items;
  }

  /** Latest change first. With `words`, only those that hold them all. */
  list(person: PersonId, { limit, words = "" }: { limit: number; words?: string }): Promise<MemoryItem[]> {
    const wanted = fold(words).split(" ");
    return this.#items.list({ people: [person] }, limit, ({ content }) => {
      const text = fold(`${content.kind} ${memoryText(content)}`);
      return wanted.every((word) => text.includes(word));
    });
  }

  find(person: PersonId, ref: string): Promise<MemoryItem | undefined> {
    return this.#items.find({ people: [person] }, ref);
  }

  async history(person: PersonId, ref: string): Promise<Revision<MemoryContent>[]> {
    const reader = { people: [person] };
    return this.#items.history(reader, await this.#items.get(reader, ref));
  }

  async correct(person: PersonId, ref: string, correction: string): Promise<MemoryItem> {
    const text = correction.trim();
    if (text === "" || text.length > MAX_MEMORY_CHARS) {
      throw new RequestError(`A memory has 1 to ${MAX_MEMORY_CHARS} characters; this has ${text.length}.`);
    }
    const found = await this.#items.get({ people: [person] }, ref);
    return this.#items.commitFor(person, "Corrected", () => {
      const item = this.#items.current(found.ref);
      return this.#items.revise(item, { content: { ...item.content, text }, author: { person } });
    });
  }

  async forget(person: PersonId, ref: string): Promise<void> {
    const item = await this.#items.get({ people: [person] }, ref);
    await this.#items.commitFor(person, "Erased", () => this.#items.erase(item));
  }
}
