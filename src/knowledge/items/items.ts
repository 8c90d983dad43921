import type { Directory } from "../../directory/directory.ts";
import type { Viewer } from "../../directory/viewer.ts";
import { type Label, OPEN, union } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { audit } from "../../store/audit.ts";
import type { ItemKind } from "../../store/schema/items.ts";
import type { Store, Transaction } from "../../store/store.ts";
import { ChangedMeanwhile, RequestError } from "../../support/errors.ts";
import { inline } from "../../support/inline.ts";
import { Signal } from "../../support/signal.ts";
import type { KnowledgeOptions } from "../options.ts";
import { authorName } from "./describe.ts";
import type { Author, Caller, Item, ItemEnvelope, Revision, SealedItem, Writing } from "./item.ts";
import { bareItemName } from "./item.ts";
import { haveSameReaders, type Placement } from "./placement.ts";
import * as rows from "./rows.ts";

export const MAX_HISTORY = 20;

/** What memory, facts and skills have in common: labelled items with revisions, authors and sources. */
export abstract class Items<Content> {
  abstract readonly kind: ItemKind;
  /** How many items one audience can have, and how to get below that. */
  protected abstract readonly bound: { readonly maxItems: number; readonly advice: string };
  /** Emitted in the transaction of a change. The last argument is missing if the item was removed or erased. */
  readonly changes: Signal<[Transaction, ItemEnvelope, Item<Content>?]> = new Signal();
  readonly store: Store;
  readonly directory: Directory;
  readonly options: KnowledgeOptions;

  constructor(store: Store, directory: Directory, options: KnowledgeOptions) {
    this.store = store;
    this.directory = directory;
    this.options = options;
  }

  /** Writing under a name that the same readers already have makes a revision of that item. */
  abstract nameOf(content: Content, atMs: number): string;

  /** Throws if a person who may read the item may not change or erase it. */
  protected abstract requirePermission(person: PersonId, item: ItemEnvelope): void;

  /** Latest change first. Hidden items do not use up the limit. */
  async list(viewer: Viewer, narrowing: rows.Narrowing = {}): Promise<Item<Content>[]> {
    const labels = (await viewer.readable(rows.census(this.store, this.kind))).map(({ label }) => label);
    return viewer.open(rows.itemsUnder<Content>(this.store, this.kind, labels, narrowing));
  }

  removed(): SealedItem<Content>[] {
    return rows.removedItems(this.store, this.kind);
  }

  /** Finds a removed one too, as `find` does. */
  byRef(ref: string): SealedItem<Content> | undefined {
    return rows.itemByRef(this.store, this.kind, bareItemName(ref));
  }

  find(viewer: Viewer, ref: string): Promise<Item<Content> | undefined> {
    return viewer.openOne(this.byRef(ref));
  }

  /** An item that was found earlier, as it is now. Fails if it has been removed since. */
  current(ref: string): SealedItem<Content> {
    const item = this.byRef(ref);
    return item && !item.isRemoved ? item : this.failAsMissing();
  }

  /** An item that is hidden gives the same error as one that does not exist. */
  failAsMissing(): never {
    throw new RequestError(`There is no ${this.kind} with that id that you may read.`);
  }

  /** The latest revisions, newest first, each with the sources that the viewer may read. */
  async history(viewer: Viewer, item: Item<Content>, limit = MAX_HISTORY): Promise<Revision<Content>[]> {
    const revisions: Revision<Content>[] = [];
    for (const sealed of rows.revisionsOf<Content>(this.store, item, limit)) {
      const revision = await viewer.openOne(sealed);
      if (revision) revisions.push({ ...revision, sources: await viewer.open(sealed.sources) });
    }
    return revisions;
  }

  /** Erases an item with all its revisions. */
  async forget(caller: Caller, ref: string): Promise<void> {
    await this.change(caller, ref, "Erased", (tx, item) => {
      rows.eraseItem(tx, item.ref);
      this.changes.emit(tx, item);
      return item;
    });
  }

  /** Reads the rosters that `namesake` and `put` will need for these names. */
  async prepare({ home, label }: Placement, names: readonly string[]): Promise<void> {
    const groups = rows.census(this.store, this.kind, home);
    const namesakes = names.flatMap((name) => rows.itemsNamed(this.store, this.kind, name));
    // The team's items can come from hundreds of channels, whose rosters matter only once the list may be full.
    const mayBeFull = countOf(groups) + names.length > this.bound.maxItems;
    const rivals = mayBeFull ? groups : namesakes.filter((item) => item.home === home);
    await this.directory.resolve([...label, ...rivals.flatMap((rival) => rival.label)]);
  }

  /** The item that `put` would revise. */
  namesake(tx: Transaction, { home, label }: Placement, content: Content): SealedItem<Content> | undefined {
    return rows
      .itemsNamed<Content>(tx, this.kind, this.nameOf(content, tx.nowMs))
      .findLast((item) => item.home === home && haveSameReaders(item.label, label, this.directory));
  }

  put(tx: Transaction, placement: Placement, writing: Writing<Content>): Item<Content> {
    const namesake = this.namesake(tx, placement, writing.content);
    if (namesake) return this.revise(tx, namesake, writing, placement.label);

    this.#requireRoom(tx, placement);
    const { home, label } = placement;
    const ref = rows.newItemRef(tx);
    return this.#save(tx, { ref, home, label, creator: writing.author.person, revision: 1 }, writing);
  }

  /** The label only narrows, so that it covers what every revision drew on. A repeat only ends a doubt. */
  revise(
    tx: Transaction,
    item: ItemEnvelope,
    writing: Writing<Content>,
    drawsOn: Label = OPEN,
  ): Item<Content> {
    const { content, sources } = writing;
    if (!sources?.length && !item.isInDoubt && rows.hasContent(tx, item, content)) {
      return { ...item, content, name: this.nameOf(content, item.atMs) };
    }
    const label = union(item.label, drawsOn);
    return this.#save(tx, { ...item, label, revision: item.revision + 1 }, writing);
  }

  /** Its history stays. */
  remove(tx: Transaction, item: ItemEnvelope, author: Author): void {
    rows.markRemoved(tx, item.ref, author);
    this.changes.emit(tx, item);
  }

  /** Brings back a removed item, as a new revision. */
  protected putBack(tx: Transaction, item: Item<Content>, author: Author): Item<Content> {
    if (!item.isRemoved) return item;
    this.#requireRoom(tx, item);
    return this.#save(tx, { ...item, revision: item.revision + 1 }, { content: item.content, author });
  }

  /** As `commitFor`, for an existing item, which the caller must be able to read and be permitted to change. */
  protected async change(
    caller: Caller,
    ref: string,
    verb: string,
    work: (tx: Transaction, item: Item<Content>) => Item<Content>,
  ): Promise<Item<Content>> {
    const { person, viewer, seen } = caller;
    this.requirePermission(person, (await this.find(viewer, ref)) ?? this.failAsMissing());
    return this.commitFor(caller, verb, (tx) => {
      const sealed = this.byRef(ref) ?? this.failAsMissing();
      const item = viewer.openNow([sealed])[0] ?? this.failAsMissing();
      if (seen === undefined || seen === item.revision) return work(tx, item);
      const author = inline(authorName(this.directory, item.author));
      throw new ChangedMeanwhile(`This ${this.kind} was changed meanwhile, by ${author}.`, item.revision);
    });
  }

  /** Commits a change that a person makes themselves, and audits it. `verb` is in the past tense. */
  protected commitFor(
    { person, store }: Omit<Caller, "viewer">,
    verb: string,
    work: (tx: Transaction) => Item<Content>,
  ): Promise<Item<Content>> {
    return store.commit((tx) => {
      const item = work(tx);
      const detail = `${verb} the ${this.kind} ${item.ref}.`;
      audit(tx, { event: "changed", detail, label: item.label, person: person || undefined });
      return item;
    });
  }

  #requireRoom(tx: Transaction, { home, label }: Placement): void {
    const { maxItems, advice } = this.bound;
    const rivals = rows.census(tx, this.kind, home);
    if (countOf(rivals.filter((rival) => haveSameReaders(rival.label, label, this.directory))) < maxItems)
      return;
    throw new RequestError(
      `The list is full: one audience can have ${maxItems}. Nothing was changed. ${advice}`,
    );
  }

  #save(
    tx: Transaction,
    identity: Omit<ItemEnvelope, "author" | "atMs" | "isRemoved" | "isInDoubt">,
    { content, author, sources = [] }: Writing<Content>,
  ): Item<Content> {
    const name = this.nameOf(content, tx.nowMs);
    const item = { ...identity, name, content, author, atMs: tx.nowMs, isRemoved: false, isInDoubt: false };
    rows.saveItem(tx, this.kind, item, sources);
    this.changes.emit(tx, item, item);
    return item;
  }
}

function countOf(groups: readonly { count: number }[]): number {
  return groups.reduce((sum, group) => sum + group.count, 0);
}
