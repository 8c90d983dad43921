import { authorOf } from "../agent/render.ts";
import { linkTo } from "../knowledge/chat/message.ts";
import { IN_DOUBT } from "../knowledge/items/item.ts";
import { excerptOf } from "../knowledge/search/excerpt.ts";
import type { Hit } from "../knowledge/search/documents.ts";
import { RequestError } from "../support/errors.ts";
import { inline } from "../support/inline.ts";
import { type Asker, timeFor } from "./asker.ts";

const HITS = 8;
const HIT_CHARS = 240;
const FILTER = /(?<!\S)(from|in|since|until): ?(\S+)/gi;

export async function search(asker: Asker, args: string): Promise<string> {
  const text = args.replaceAll(FILTER, " ").trim();
  if (args === "") throw new RequestError("Say what to look for, as in `/hilo search launch date`.");
  const pairs = args.matchAll(FILTER).map(([, name = "", value]) => [name.toLowerCase(), value] as const);
  const { from: person, in: channel, since, until } = Object.fromEntries(pairs);
  const found = await asker.search.query(asker.viewer, {
    person,
    channel,
    since,
    until,
    text,
    limit: 3 * HITS,
  });
  // A model can use a message that only stands near a match. A person wants those with the words first.
  const hits = found.toSorted((a, b) => Number(!!a.isNeighbour) - Number(!!b.isNeighbour)).slice(0, HITS);
  if (hits.length === 0) return "Nothing found. Try other words or fewer filters.";
  return hits.map((hit) => `- ${describe(asker, hit, text)}`).join("\n");
}

function describe(asker: Asker, hit: Hit, query: string): string {
  const { directory, chat, viewer } = asker;
  const { ref, text, atMs, entry, file, isNeighbour, isInDoubt } = hit;
  const excerpt = excerptOf(viewer.withNames(text), query, HIT_CHARS);
  const words = inline(excerpt, excerpt.length);
  const time = timeFor(asker, atMs);
  if (!entry) return `Memory \`${ref}\`, ${time}${isInDoubt ? ` (${IN_DOUBT})` : ""}: ${words}`;

  const origin = inline(`${authorOf(directory, entry)} in ${viewer.nameOf(entry.conversation)}`);
  const inFile = file ? `, in ${inline(file.name)}` : "";
  const near = isNeighbour ? ", near a match" : "";
  const link = linkTo(chat, entry);
  const when = link ? `[${time}](${link})` : time;
  return `${origin}, ${when}${inFile}${near}: ${words}`;
}
