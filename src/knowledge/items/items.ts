import { isDeepStrictEqual } from "node:util";
import type { Directory } from "../../directory/directory.ts";
import type { Reader } from "../../ifc/flow.ts";
import { type Label, OPEN, union } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Records } from "../../store/records.ts";
import type { ItemKind } from "../../store/schema/items.ts";
import { RequestError } from "../../support/errors.ts";
import { type Author, bareRef, type Item, type ItemSource, type Revision, type Writing } from "./item.ts";
import { haveSameReaders, type Placement } from "./placement.ts";
import { ItemRows } from "./rows.ts";

const MAX_HISTORY = 20;

/** All that items need: no platform and no model, so the command line has it too. */
export interface Keeper extends Records {
  readonly directory: Directory;
}

/** What sets one kind of item apart. */
export interface ItemRules<Content> {
  readonly kind: ItemKind;
  /** Writing under a name that its audience already has makes a revision of that item. */
  nameOf(content: Content, atMs: number): string;
  /** For one audience. */
  readonly maxItems: number;
  /** How to get below `maxItems`. */
  readonly howToMakeRoom: string;
}

/** Runs in the transaction of a change. `isGone` once the item is removed or erased. */
type Listener<Content> = (item: Item<Content>, change: { isGone: boolean }) => void;

/** The labelled items of one kind. Methods that take a reader check it; writes belong in a commit. */
export class Items<Content> {
  readonly keeper: Keeper;
  readonly rows: ItemRows<Content>;
  readonly #rules: ItemRules<Content>;
  readonly #listeners: Listener<Content>[] = [];

  constructor(keeper: Keeper, rules: ItemRules<Content>) {
    this.keeper = keeper;
    this.rows = new ItemRows(keeper, rules.kind);
    this.#rules = rules;
  }

  onChange(listener: Listener<Content>): void {
    this.#listeners.push(listener);
  }

  /** Latest change first. Readers are checked before `matches` and the limit are applied. */
  async list(
    reader: Reader,
    limit: number = Number.POSITIVE_INFINITY,
    matches: (item: Item<Content>) => boolean = () => true,
  ): Promise<Item<Content>[]> {
    const groups = await this.keeper.directory.readable(reader, this.rows.census());
    const items = this.rows.withLabels(groups.map((group) => group.label));
    return items.filter(matches).take(limit).toArray();
  }

  /** Finds a removed one too. */
  async find(reader: Reader, ref: string): Promise<Item<Content> | undefined> {
    const item = this.rows.byRef(bareRef(ref));
    return item && (await this.keeper.directory.allows(reader, item.label)) ? item : undefined;
  }

  /** What is hidden fails as what does not exist. */
  async get(reader: Reader, ref: string): Promise<Item<Content>> {
    const item = await this.find(reader, ref);
    if (!item) throw this.#missing();
    return item;
  }

  /** Inside a commit: an item that was found earlier, as it is now. */
  current(ref: string): Item<Content> {
    const item = this.rows.byRef(ref);
    if (!item || item.isRemoved) throw this.#missing();
    return item;
  }

  /** The latest revisions, newest first, each with the sources that the reader may read. */
  async history(
    reader: Reader,
    item: Item<Content>,
    limit: number = MAX_HISTORY,
  ): Promise<Revision<Content>[]> {
    const revisions = this.rows.revisions(item, limit);
    const sources = revisions.flatMap((revision) => revision.sources);
    const readable = new Set(await this.keeper.directory.readable(reader, sources));
    return revisions.map((revision) => ({
      ...revision,
      sources: revision.sources.filter((source) => readable.has(source)),
    }));
  }

  /** Reads the rosters that `namesake` and `put` rest on. */
  async prepare({ home, label }: Placement): Promise<void> {
    const neighbours = this.rows.census(home).flatMap((group) => group.label);
    await this.keeper.directory.resolve([...label, ...neighbours]);
  }

  /** The item that `put` would revise. */
  namesake({ home, label }: Placement, content: Content): Item<Content> | undefined {
    const { clock, directory } = this.keeper;
    return this.rows
      .named(this.#rules.nameOf(content, clock.now()))
      .findLast((item) => item.home === home && haveSameReaders(item.label, label, directory));
  }

  put(placement: Placement, writing: Writing<Content>): Item<Content> {
    const namesake = this.namesake(placement, writing.content);
    if (namesake) return this.revise(namesake, writing, placement.label);

    this.#requireRoom(placement);
    const { home, label } = placement;
    const item = { ref: this.rows.newRef(), home, label, creator: writing.author.person, revision: 1 };
    return this.#save({ ...item, ...this.#stamp(writing), isRemoved: false }, writing.sources);
  }

  /** A label only ever narrows, to cover what each revision drew on. Writing the same again changes nothing. */
  revise(item: Item<Content>, writing: Writing<Content>, drawsOn: Label = OPEN): Item<Content> {
    if (isDeepStrictEqual(item.content, writing.content) && !writing.sources?.length) return item;
    const label = union(item.label, drawsOn);
    const revised = { ...item, ...this.#stamp(writing), label, revision: item.revision + 1 };
    return this.#save(revised, writing.sources);
  }

  /** Its history stays, and ends with who removed it. */
  remove(item: Item<Content>, author: Author): Item<Content> {
    const atMs = this.keeper.clock.now();
    return this.#save({ ...item, author, atMs, revision: item.revision + 1, isRemoved: true });
  }

  /** For good, with all its revisions. */
  erase(item: Item<Content>): Item<Content> {
    this.rows.erase(item);
    for (const listener of this.#listeners) listener(item, { isGone: true });
    return item;
  }

  /** Commits a change that a person makes themselves, and audits it. `verb` is in the past tense. */
  commitFor(person: PersonId, verb: string, change: () => Item<Content>): Promise<Item<Content>> {
    const { store, audit } = this.keeper;
    return store.commit(() => {
      const item = change();
      const detail = `${verb} the ${this.#rules.kind} ${item.ref}.`;
      audit.record({ event: "changed", detail, label: item.label, person: person || undefined });
      return item;
    });
  }

  #stamp({ content, author }: Writing<Content>): Pick<Item<Content>, "content" | "author" | "atMs" | "name"> {
    const atMs = this.keeper.clock.now();
    return { content, author, atMs, name: this.#rules.nameOf(content, atMs) };
  }

  #save(item: Item<Content>, sources: readonly ItemSource[] = []): Item<Content> {
    this.rows.save(item, sources);
    for (const listener of this.#listeners) listener(item, { isGone: item.isRemoved });
    return item;
  }

  #requireRoom({ home, label }: Placement): void {
    const { maxItems, howToMakeRoom } = this.#rules;
    const count = this.rows
      .census(home)
      .filter((group) => haveSameReaders(group.label, label, this.keeper.directory))
      .reduce((sum, group) => sum + group.count, 0);
    if (count < maxItems) return;
    throw new RequestError(
      `The list is full: one audience can have ${maxItems}. Nothing was changed. ${howToMakeRoom}`,
    );
  }

  #missing(): RequestError {
    return new RequestError(`There is no ${this.#rules.kind} with that id that you may read.`);
  }
}
