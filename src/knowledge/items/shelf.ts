import type { Run } from "../../agent/run.ts";
import { belongsInView } from "../../ifc/flow.ts";
import { WORKSPACE } from "../../ifc/label.ts";
import type { Sealed } from "../../ifc/sealed.ts";
import type { Item, ItemEnvelope } from "./item.ts";
import type { Items } from "./items.ts";
import { census, itemsInHome } from "./rows.ts";

/** An item as one line of a prompt. */
export interface Line extends Pick<Item<unknown>, "ref" | "name" | "revision"> {
  readonly text: string;
}

/** The lines that opening prompts are made of, kept in memory because every run asks for them. */
export class Shelf<Content> {
  readonly #items: Items<Content>;
  readonly #render: (item: Item<Content>) => string;
  readonly #lines = new Map<string, Sealed<Line, ItemEnvelope>[]>();
  /** May hold a home that is now empty. */
  readonly #homes: Set<string>;

  constructor(items: Items<Content>, render: (item: Item<Content>) => string) {
    this.#items = items;
    this.#render = render;
    this.#homes = new Set([WORKSPACE, ...census(items.store, items.kind).map((group) => group.home)]);
    // This does not wait for the commit, because a `send` later in the same transaction must find the change.
    items.changes.listen((_, { home }) => {
      this.#lines.delete(home);
      this.#homes.add(home);
    });
  }

  /** For when the sources of items are deleted or edited, which `Items.changes` does not announce. */
  clear(): void {
    this.#lines.clear();
  }

  async open(run: Run): Promise<Line[]> {
    // Reading the rosters may show that a channel has turned private, so the lines are chosen again afterwards.
    await run.here.readable(this.candidatesFor(run));
    return run.here.openNow(this.candidatesFor(run));
  }

  /**
   * What the run's own conversation keeps, whatever else those items drew on, and then what all full members
   * may read. Other private items get in only through a tool.
   */
  candidatesFor({ place: { conversation } }: Run): Sealed<Line, ItemEnvelope>[] {
    const { lastKnown } = this.#items.directory;
    const lines = this.#homes.has(conversation) ? [...this.#linesOf(conversation)] : [];
    for (const home of this.#homes) {
      if (home === conversation || !lastKnown.roster(home)?.surely.allMembers) continue;
      lines.push(...this.#linesOf(home).filter(({ label }) => belongsInView(conversation, label, lastKnown)));
    }
    return lines;
  }

  #linesOf(home: string): Sealed<Line, ItemEnvelope>[] {
    const cached = this.#lines.get(home);
    if (cached) return cached;
    const { store, kind } = this.#items;
    const lines = itemsInHome(store, kind, home, (item: Item<Content>) => {
      const { ref, name, revision } = item;
      return { ref, name, revision, text: this.#render(item) };
    });
    if (!store.isCommitting) this.#lines.set(home, lines);
    return lines;
  }
}

/** The first lines that fit. If some do not, a last line says so, and names the ref that lists them all. */
export function fitLines(lines: readonly string[], maxChars: number, listRef: string): string {
  let chars = 0;
  const fitting = lines.filter((line) => {
    chars += line.length;
    return chars <= maxChars;
  });
  const left = lines.length - fitting.length;
  if (left > 0) fitting.push(`(${left} more: read "${listRef}")`);
  return fitting.join("\n");
}
