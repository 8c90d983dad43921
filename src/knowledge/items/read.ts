import type { Source } from "../../agent/feature.ts";
import { pageOf } from "../../agent/paging.ts";
import { quote } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import { OPEN } from "../../ifc/label.ts";
import { byline, standing } from "./describe.ts";
import type { Item } from "./item.ts";
import type { Items } from "./items.ts";
import { whoSees } from "./placement.ts";

/** An item as `read` shows it: what holds now, then what it superseded, each with its author and sources. */
export async function sourceWithHistory<Content>(
  run: Run,
  items: Items<Content>,
  item: Item<Content>,
  { noun, textOf }: { noun: string; textOf: (content: Content) => string },
): Promise<Source> {
  const { directory } = run.workspace;
  // The link goes wherever the item is cited, so all of the item's readers must be able to follow it.
  const [latest] = await items.history({ destination: item.label }, item, 1);
  return {
    label: item.label,
    link: latest?.sources.find((source) => source.link)?.link,
    async read(reader, page) {
      const lines = [`[${item.ref}] ${noun}, for ${whoSees(directory, item.label)}`];
      for (const revision of await items.history(reader, item)) {
        const { content, sources } = revision;
        lines.push(`${standing(item, revision)} · ${byline(directory, revision)}`);
        lines.push(quote(textOf(content)));
        for (const source of sources) run.see(source.label);
        if (sources.length > 0) lines.push(`(sources: ${JSON.stringify(sources.map(({ ref }) => ref))})`);
      }
      return { text: pageOfLines(lines, page) };
    },
  };
}

/** The list of all the items of a kind that the reader may read. */
export function listSource<Content>(
  run: Run,
  items: Items<Content>,
  render: (item: Item<Content>) => string,
): Source {
  return {
    label: OPEN,
    async read(reader, page) {
      const listed = await run.readable(reader, await items.list(reader));
      return { text: pageOfLines(listed.map(render), page) || "There are none." };
    },
  };
}

/** A page can begin in the middle of quoted text, which must not then pass for a header. */
function pageOfLines(lines: readonly string[], page: number): string {
  const { text, footer } = pageOf(lines.join("\n"), page);
  return `${page > 1 ? "> …" : ""}${text}${footer}`;
}
