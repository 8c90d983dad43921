import type { ConversationId } from "../../chat/types.ts";
import { OPEN } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { RequestError } from "../../support/errors.ts";
import { fold, type Item, oneLine, type Revision } from "../items/item.ts";
import { Items, type Keeper } from "../items/items.ts";
import { placementByCommand, TEAM } from "../items/placement.ts";
import type { KnowledgeOptions } from "../options.ts";

/** Its content is its text: one line. */
export type Fact = Item<string>;

export function factItems(keeper: Keeper, options: KnowledgeOptions): Items<string> {
  return new Items(keeper, {
    kind: "fact",
    nameOf: fold,
    maxItems: options.max_facts,
    howToMakeRoom: "Remove or merge facts that no longer hold.",
  });
}

export function factText(written: string, options: KnowledgeOptions): string {
  const text = oneLine(written);
  if (text !== "" && text.length <= options.max_fact_chars) return text;
  throw new RequestError(
    `A fact is one line of 1 to ${options.max_fact_chars} characters; this has ${text.length}. Nothing was changed.`,
  );
}

/** Facts as a person has them. Everyone sees those that they may read, and an owner can change the same. */
export class Facts {
  readonly #items: Items<string>;
  readonly #options: KnowledgeOptions;

  constructor(items: Items<string>, options: KnowledgeOptions) {
    this.#items = items;
    this.#options = options;
  }

  get isOn(): boolean {
    return this.#options.facts;
  }

  /** Latest change first. */
  list(person: PersonId): Promise<Fact[]> {
    return this.#items.list({ people: [person] });
  }

  /** Finds a deleted one too. */
  find(person: PersonId, ref: string): Promise<Fact | undefined> {
    return this.#items.find({ people: [person] }, ref);
  }

  async history(person: PersonId, ref: string): Promise<Revision<string>[]> {
    const reader = { people: [person] };
    return this.#items.history(reader, await this.#items.get(reader, ref));
  }

  /** For the whole team, or for the readers of `conversation`. */
  async add(person: PersonId, text: string, conversation?: ConversationId): Promise<Fact> {
    const { directory } = this.#items.keeper;
    this.#requireOwner(person);
    const writing = { content: factText(text, this.#options), author: { person } };
    const placement = conversation ? await placementByCommand(directory, person, conversation, OPEN) : TEAM;
    if (!(await directory.allows({ people: [person] }, placement.label))) {
      throw new RequestError("Only a full member can add a fact for the whole team.");
    }
    await this.#items.prepare(placement);
    return this.#items.commitFor(person, "Added", () => this.#items.put(placement, writing));
  }

  async correct(person: PersonId, ref: string, text: string): Promise<Fact> {
    const fact = await this.#toChange(person, ref);
    const writing = { content: factText(text, this.#options), author: { person } };
    return this.#items.commitFor(person, "Corrected", () =>
      this.#items.revise(this.#items.current(fact.ref), writing),
    );
  }

  /** Its history stays. */
  async delete(person: PersonId, ref: string): Promise<void> {
    const fact = await this.#toChange(person, ref);
    await this.#items.commitFor(person, "Deleted", () =>
      this.#items.remove(this.#items.current(fact.ref), { person }),
    );
  }

  async forget(person: PersonId, ref: string): Promise<void> {
    const fact = await this.#toChange(person, ref);
    await this.#items.commitFor(person, "Erased", () => this.#items.erase(fact));
  }

  #toChange(person: PersonId, ref: string): Promise<Fact> {
    this.#requireOwner(person);
    return this.#items.get({ people: [person] }, ref);
  }

  #requireOwner(person: PersonId): void {
    if (this.#items.keeper.directory.people.isOwner(person)) return;
    throw new RequestError("Only an owner can change facts directly. Ask one, or tell me what has changed.");
  }
}
