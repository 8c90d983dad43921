import type { ConversationId } from "../../chat/types.ts";
import type { Reader } from "../../ifc/flow.ts";
import { type Label, OPEN, WORKSPACE } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { RequestError } from "../../support/errors.ts";
import { bareRef, type Item, OPERATOR, type Revision } from "../items/item.ts";
import { Items, type Keeper } from "../items/items.ts";
import { placementByCommand, TEAM } from "../items/placement.ts";
import type { KnowledgeOptions } from "../options.ts";
import { builtInSkill, builtInSkills } from "./built-in.ts";
import { checkSkill, type SkillContent } from "./skill.ts";

export type SkillItem = Item<SkillContent>;

/** A built-in one has no item. */
export interface Skill {
  readonly content: SkillContent;
  readonly label: Label;
  readonly item?: SkillItem | undefined;
}

export function skillItems(keeper: Keeper, options: KnowledgeOptions): Items<SkillContent> {
  return new Items(keeper, {
    kind: "skill",
    nameOf: (skill) => skill.name,
    maxItems: options.max_skills,
    howToMakeRoom: "Someone must remove a skill with /hilo skills delete.",
  });
}

/** By id, or by name among those that the reader may read: the conversation's own first, then the team's. */
export async function findSkill(
  items: Items<SkillContent>,
  reader: Reader,
  nameOrRef: string,
  conversation?: ConversationId,
): Promise<Skill | undefined> {
  const name = bareRef(nameOrRef);
  const builtIn = await builtInSkill(name);
  if (builtIn) return { content: builtIn, label: OPEN };

  const named = await items.keeper.directory.readable(reader, items.rows.named(name));
  const item =
    (await items.find(reader, name)) ??
    named.find(({ home }) => home === conversation) ??
    named.find(({ home }) => home === WORKSPACE) ??
    named[0];
  return item && skillOf(item);
}

export async function requireOwnName({ name }: SkillContent): Promise<void> {
  if (await builtInSkill(name))
    throw new RequestError(`${name} is built in and read-only. Use another name.`);
}

/** All who ask for a change must be the skill's creator. */
export function requireCreator({ creator, name }: SkillItem, people: readonly PersonId[]): void {
  if (people.length > 0 && people.every((person) => person === creator)) return;
  throw new RequestError(`Only its creator can change the skill ${name}. Save a copy under another name.`);
}

/** Gives the team a skill for whoever runs the command line, or a new revision of one that they gave. */
export async function installSkill(items: Items<SkillContent>, content: SkillContent): Promise<SkillItem> {
  await requireOwnName(content);
  await items.prepare(TEAM);
  return items.commitFor(OPERATOR, "Installed", () => {
    const namesake = items.namesake(TEAM, content);
    if (namesake) requireCreator(namesake, [OPERATOR]);
    return items.put(TEAM, { content, author: { person: OPERATOR } });
  });
}

/** Skills as a person has them. Each is named by its id or its name; `conversation` is where they ask. */
export class Skills {
  readonly #items: Items<SkillContent>;

  constructor(items: Items<SkillContent>) {
    this.#items = items;
  }

  /** Latest change first, and the built-in ones last. */
  async list(person: PersonId): Promise<Skill[]> {
    const items = await this.#items.list({ people: [person] });
    const builtIn = (await builtInSkills()).map((content) => ({ content, label: OPEN }));
    return [...items.map(skillOf), ...builtIn];
  }

  find(person: PersonId, name: string, conversation?: ConversationId): Promise<Skill | undefined> {
    return findSkill(this.#items, { people: [person] }, name, conversation);
  }

  async get(person: PersonId, name: string, conversation?: ConversationId): Promise<Skill> {
    const skill = await this.find(person, name, conversation);
    if (!skill)
      throw new RequestError("There is no such skill that you may read. `/hilo skills` lists them.");
    return skill;
  }

  /** Empty for a built-in one. */
  async history(person: PersonId, name: string): Promise<Revision<SkillContent>[]> {
    const { item } = await this.get(person, name);
    return item ? this.#items.history({ people: [person] }, item) : [];
  }

  /** The copy is the person's own, for those who read both the original and the conversation. */
  async copy(
    person: PersonId,
    name: string,
    newName: string,
    conversation: ConversationId,
  ): Promise<SkillItem> {
    const original = await this.get(person, name, conversation);
    const content = checkSkill({ ...original.content, name: newName });
    await requireOwnName(content);
    const { directory } = this.#items.keeper;
    const placement = await placementByCommand(directory, person, conversation, original.label);
    await this.#items.prepare(placement);
    return this.#items.commitFor(person, "Copied to", () => {
      if (this.#items.namesake(placement, content)) {
        throw new RequestError(`There is already a skill named ${content.name} here. Use another name.`);
      }
      return this.#items.put(placement, { content, author: { person } });
    });
  }

  /** For its creator, or for an owner, who must be able to clear up after someone has left. */
  async forget(person: PersonId, name: string, conversation?: ConversationId): Promise<void> {
    const { item } = await this.get(person, name, conversation);
    if (!item) throw new RequestError("A built-in skill cannot be deleted.");
    if (item.creator !== person && !this.#items.keeper.directory.people.isOwner(person)) {
      throw new RequestError("Only its creator or an owner can delete a skill.");
    }
    await this.#items.commitFor(person, "Erased", () => this.#items.erase(item));
  }
}

function skillOf(item: SkillItem): Skill {
  return { content: item.content, label: item.label, item };
}
