import { authorOf, formatTime } from "../agent/render.ts";
import { linkTo } from "../knowledge/reading.ts";
import { excerptOf } from "../knowledge/search/excerpt.ts";
import type { Filters } from "../knowledge/search/filters.ts";
import type { Hit } from "../knowledge/search/finder.ts";
import { RequestError } from "../support/errors.ts";
import { inline } from "../support/inline.ts";
import type { Asker } from "./asker.ts";
import type { Command } from "./command.ts";

const HITS = 8;
const HIT_CHARS = 240;
const FILTER = /(?<!\S)(from|in|since|until): ?(\S+)/gi;

export const searchCommand: Command = {
  verb: "search",
  summary: "Search the messages, results and memory that you may read",
  usage: "WORDS [from:@person] [in:#channel] [since:DATE] [until:DATE]",
  async run(asker, args) {
    const text = args.replaceAll(FILTER, " ").trim();
    if (args === "") throw new RequestError("Say what to look for, as in `/hilo search launch date`.");
    const hits = await asker.search.query(asker.viewer, { ...filtersIn(args), text, limit: HITS });
    if (hits.length === 0) return "Nothing found. Try other words or fewer filters.";
    return hits.map((hit) => `- ${describe(asker, hit, text)}`).join("\n");
  },
};

function filtersIn(args: string): Filters {
  const pairs = args.matchAll(FILTER).map(([, name = "", value]) => [name.toLowerCase(), value] as const);
  const given = Object.fromEntries(pairs);
  return { person: given.from, channel: given.in, since: given.since, until: given.until };
}

function describe(
  { directory, chat, viewer }: Asker,
  { ref, text, atMs, entry }: Hit,
  query: string,
): string {
  const excerpt = excerptOf(viewer.withNames(text), query, HIT_CHARS);
  const words = inline(excerpt, excerpt.length);
  const time = formatTime(atMs);
  if (!entry) return `Memory \`${ref}\`, ${time}: ${words}`;

  const origin = inline(`${authorOf(directory, entry)} in ${viewer.nameOf(entry.conversation)}`);
  const link = linkTo(chat, entry);
  const when = link ? `[${time}](${link})` : time;
  return `${origin}, ${when}: ${words}`;
}
