import { authorOf, formatTime } from "../agent/render.ts";
import { audienceName, withNamesFor } from "../directory/names.ts";
import { linkTo } from "../knowledge/reading.ts";
import { excerptOf } from "../knowledge/search/excerpt.ts";
import type { Filters } from "../knowledge/search/filters.ts";
import type { Hit } from "../knowledge/search/finder.ts";
import { RequestError } from "../support/errors.ts";
import { inline } from "../support/inline.ts";
import { type Asker, type Command } from "./command.ts";

const HITS = 8;
const HIT_CHARS = 240;
const FILTER = /(?<!\S)(from|in|since|until): ?(\S+)/gi;

const search: Command = {
  verb: "search",
  summary: "Search the messages, results and memory that you may read",
  usage: "WORDS [from:@person] [in:#channel] [since:DATE] [until:DATE]",
  async run(asker, args) {
    const text = args.replaceAll(FILTER, " ").trim();
    if (args === "") throw new RequestError("Say what to look for, as in `/hilo search launch date`.");
    const hits = await asker.search.query(asker.reader, { ...filtersIn(args), text, limit: HITS });
    if (hits.length === 0) return "Nothing found. Try other words or fewer filters.";
    return hits.map((hit) => `- ${describe(asker, hit, text)}`).join("\n");
  },
};

export const searchCommands: Command[] = [search];

function filtersIn(args: string): Filters {
  const given = new Map(args.matchAll(FILTER).map(([, name = "", value]) => [name.toLowerCase(), value]));
  return {
    person: given.get("from"),
    channel: given.get("in"),
    since: given.get("since"),
    until: given.get("until"),
  };
}

function describe({ workspace, reader }: Asker, { ref, text, atMs, entry }: Hit, query: string): string {
  const { directory } = workspace;
  const excerpt = excerptOf(withNamesFor(directory, text, reader), query, HIT_CHARS);
  const words = inline(excerpt, excerpt.length);
  const time = formatTime(atMs);
  if (!entry) return `Memory \`${ref}\`, ${time}: ${words}`;

  const origin = inline(`${authorOf(workspace, entry)} in ${audienceName(directory, entry.conversation)}`);
  const link = linkTo(workspace, entry);
  const when = link ? `[${time}](${link})` : time;
  return `${origin}, ${when}: ${words}`;
}
