import { createInterface } from "node:readline";
import { personName } from "../directory/names.ts";
import type { Viewer } from "../directory/viewer.ts";
import type { Filters } from "../knowledge/search/filters.ts";
import { Finder, type Hit } from "../knowledge/search/finder.ts";
import { Indexer } from "../knowledge/search/indexer.ts";
import { systemClock } from "../support/clock.ts";
import { withWorkspace } from "./context.ts";

interface Options extends Filters {
  readonly json?: boolean;
  readonly limit: number;
  readonly workspace?: string;
}

export async function search(words: string[], { json, workspace, ...filters }: Options): Promise<void> {
  await withWorkspace({ write: false, workspace }, async ({ store, directory, member }) => {
    // Nothing is written here, so the index has no changes to follow.
    const finder = new Finder(new Indexer(store, { listen: () => () => {} }), directory, systemClock);
    const queries =
      words.length > 0 ? [words.join(" ")] : createInterface({ input: process.stdin, crlfDelay: Infinity });
    for await (const query of queries) {
      const hits = await finder.query(member, { ...filters, text: query });
      console.log(json ? JSON.stringify({ query, hits: hits.map(asJson) }) : asText(hits, member));
    }
  });
}

function asJson({ ref, author, text, entry }: Hit): object {
  return { ref, conversation: entry?.conversation ?? null, message: entry?.message ?? null, author, text };
}

function asText(hits: readonly Hit[], viewer: Viewer): string {
  if (hits.length === 0) return "Nothing found.";
  const lines = hits.map(({ ref, author, text, atMs, entry }) => {
    const place = entry ? viewer.nameOf(entry.conversation) : "memory";
    const day = new Date(atMs).toISOString().slice(0, 10);
    // Control characters in a message could command the terminal.
    const words = text.replaceAll(/[\p{Cc}\s]+/gu, " ");
    return `${ref}  ${day}  ${place}  ${personName(viewer.directory, author)}\n  ${words}`;
  });
  return lines.join("\n");
}
