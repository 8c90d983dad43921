import type { Selectable } from "kysely";
import { decodeLabel, encodeLabel, type Label } from "../../ifc/label.ts";
import type { Records } from "../../store/records.ts";
import type { ItemKind, ItemTables } from "../../store/schema/items.ts";
import { randomToken } from "../../support/random.ts";
import type { Item, ItemSource, Revision } from "./item.ts";

type RevisionRow = Selectable<ItemTables["item_revisions"]>;
type ItemRow = Selectable<ItemTables["items"]> & RevisionRow;

/** The queries for one kind of item. They check no readers. Writes belong in a commit. */
export class ItemRows<Content> {
  readonly #records: Records;
  readonly #kind: ItemKind;

  constructor(records: Records, kind: ItemKind) {
    this.#records = records;
    this.#kind = kind;
  }

  /** Finds a removed one too. */
  byRef(ref: string): Item<Content> | undefined {
    return [...this.#select("ref = ?", ref)][0];
  }

  /** Oldest first, as is `inHome`. */
  named(name: string): Item<Content>[] {
    return [...this.#select("is_removed = 0 AND name = ? ORDER BY items.rowid", name)];
  }

  inHome(home: string): Item<Content>[] {
    return [...this.#select("is_removed = 0 AND home = ? ORDER BY items.rowid", home)];
  }

  /** Latest change first, and lazy. Nothing can be written until it is used up or closed. */
  withLabels(labels: readonly Label[]): IteratorObject<Item<Content>> {
    const condition = `is_removed = 0 AND label IN (SELECT value FROM json_each(?))
                       ORDER BY changed_ms DESC, items.rowid DESC`;
    return this.#select(condition, JSON.stringify(labels.map(encodeLabel)));
  }

  /** How many current items there are of each home and label. */
  census(home?: string): { home: string; label: Label; count: number }[] {
    const { store, id } = this.#records;
    const query = store.db
      .selectFrom("items")
      .select((row) => ["home", "label", row.fn.countAll<number>().as("count")])
      .where("workspace", "=", id)
      .where("kind", "=", this.#kind)
      .where("is_removed", "=", 0)
      .groupBy(["home", "label"]);
    const rows = store.all(home === undefined ? query : query.where("home", "=", home));
    return rows.map((row) => ({ ...row, label: decodeLabel(row.label) }));
  }

  /** Newest first. None later than `item`, whose label may not cover those. */
  revisions({ ref, revision }: Item<Content>, limit: number): Revision<Content>[] {
    const { store } = this.#records;
    const query = store.db
      .selectFrom("item_revisions")
      .selectAll()
      .where("ref", "=", ref)
      .where("number", "<=", revision);
    return store.all(query.orderBy("number", "desc").limit(limit)).map((row) => ({
      number: row.number,
      content: JSON.parse(row.content),
      sources: JSON.parse(row.sources),
      author: { person: row.author, run: row.run ?? undefined },
      atMs: row.at_ms,
    }));
  }

  newRef(): string {
    const { store, random } = this.#records;
    for (;;) {
      const ref = `k${randomToken(random, 7)}`;
      if (!store.get(store.db.selectFrom("items").select("ref").where("ref", "=", ref))) return ref;
    }
  }

  /** Stores an item as it now is, with the revision that made it so. */
  save(item: Item<Content>, sources: readonly ItemSource[]): void {
    const { store, id } = this.#records;
    const { ref, home, name, creator, revision, author, atMs } = item;
    const state = {
      label: encodeLabel(item.label),
      name,
      revision,
      is_removed: item.isRemoved ? 1 : 0,
      changed_ms: atMs,
    } as const;
    store.run(
      store.db
        .insertInto("items")
        .values({ ref, workspace: id, kind: this.#kind, home, creator, ...state })
        .onConflict((conflict) => conflict.column("ref").doUpdateSet(state)),
    );
    store.run(
      store.db.insertInto("item_revisions").values({
        ref,
        number: revision,
        content: JSON.stringify(item.content),
        sources: JSON.stringify(sources),
        author: author.person,
        run: author.run ?? null,
        at_ms: atMs,
      }),
    );
  }

  erase({ ref }: Item<Content>): void {
    const { store } = this.#records;
    store.run(store.db.deleteFrom("item_revisions").where("ref", "=", ref));
    store.run(store.db.deleteFrom("items").where("ref", "=", ref));
  }

  *#select(condition: string, ...values: unknown[]): Generator<Item<Content>> {
    const { store, id } = this.#records;
    const sql = `SELECT * FROM items JOIN item_revisions USING (ref)
                 WHERE number = revision AND workspace = ? AND kind = ? AND ${condition}`;
    for (const row of store.statement<ItemRow>(sql).iterate(id, this.#kind, values)) {
      yield {
        ref: row.ref,
        label: decodeLabel(row.label),
        home: row.home,
        name: row.name,
        creator: row.creator,
        revision: row.revision,
        isRemoved: row.is_removed === 1,
        content: JSON.parse(row.content),
        author: { person: row.author, run: row.run ?? undefined },
        atMs: row.at_ms,
      };
    }
  }
}
