import type { Run } from "../../agent/run.ts";
import { belongsInView } from "../../ifc/flow.ts";
import { type Label, WORKSPACE } from "../../ifc/label.ts";
import type { Item } from "./item.ts";
import type { Items } from "./items.ts";

/** An item as one line of a prompt. */
export interface Line {
  readonly ref: string;
  readonly name: string;
  readonly label: Label;
  readonly revision: number;
  readonly text: string;
}

/** The lines that opening prompts are made of, kept in memory because every run asks for them. */
export class Shelf<Content> {
  readonly #items: Items<Content>;
  readonly #render: (item: Item<Content>) => string;
  readonly #lines = new Map<string, Line[]>();
  #homes: Set<string> | undefined;

  constructor(items: Items<Content>, render: (item: Item<Content>) => string) {
    this.#items = items;
    this.#render = render;
    // At once, not after the commit: a `send` later in the same transaction must find the change.
    items.onChange(({ home }) => {
      this.#lines.delete(home);
      this.#homes?.add(home);
    });
  }

  /**
   * The rule of the view: what the run's own conversation keeps, then what all full members may read. Other
   * private items get in only through a tool. The lines must still pass `run.readable`.
   */
  candidatesFor({ place }: Run): Line[] {
    const { lastKnown } = this.#items.keeper.directory;
    const homes = this.#knownHomes();
    const lines = homes.has(place.conversation) ? [...this.#linesOf(place.conversation)] : [];
    for (const home of homes) {
      if (home === place.conversation || !lastKnown.roster(home)?.surely.allMembers) continue;
      lines.push(
        ...this.#linesOf(home).filter((line) => belongsInView(place.conversation, line.label, lastKnown)),
      );
    }
    return lines;
  }

  /** May hold a home that is now empty. */
  #knownHomes(): Set<string> {
    if (this.#homes) return this.#homes;
    const homes = new Set([WORKSPACE, ...this.#items.rows.census().map((group) => group.home)]);
    if (this.#mayCache()) this.#homes = homes;
    return homes;
  }

  #linesOf(home: string): Line[] {
    const cached = this.#lines.get(home);
    if (cached) return cached;
    const lines = this.#items.rows.inHome(home).map((item) => {
      const { ref, name, label, revision } = item;
      return { ref, name, label, revision, text: this.#render(item) };
    });
    if (this.#mayCache()) this.#lines.set(home, lines);
    return lines;
  }

  /** What is read inside a transaction may yet be undone. */
  #mayCache(): boolean {
    return !this.#items.keeper.store.sqlite.inTransaction;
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
