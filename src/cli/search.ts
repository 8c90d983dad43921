import { createInterface } from "node:readline";
import { type Command, InvalidArgumentError } from "commander";
import { personName } from "../directory/names.ts";
import type { Viewer } from "../directory/viewer.ts";
import type { Filters } from "../knowledge/search/filters.ts";
import type { Hit } from "../knowledge/search/finder.ts";
import { systemClock } from "../support/clock.ts";

const MAX_LIMIT = 1000;

interface Options extends Filters {
  readonly json?: boolean;
  readonly limit: number;
  readonly workspace?: string;
}

export function register(program: Command): void {
  program
    .command("search")
    .description("search what every full member may read")
    .argument("[query...]", "any text; without it, one query a line is read from standard input")
    .option("--json", "print one line of JSON for each query")
    .option("--limit <n>", `the most hits for a query, up to ${MAX_LIMIT}`, parseLimit, 10)
    .option("--person <name>", "only what this person wrote")
    .option("--channel <name>", "only this channel")
    .option("--since <date>", "from this day on (YYYY-MM-DD, UTC)")
    .option("--until <date>", "up to and including this day")
    .option("--workspace <id>", "the workspace, if the data folder has several")
    .action(search);
}

async function search(words: string[], { json, workspace, ...filters }: Options): Promise<void> {
  const { withWorkspace } = await import("./context.ts");
  const { Finder } = await import("../knowledge/search/finder.ts");
  const { Indexer } = await import("../knowledge/search/indexer.ts");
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

function parseLimit(text: string): number {
  const limit = Number(text);
  if (Number.isInteger(limit) && limit >= 1 && limit <= MAX_LIMIT) return limit;
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_LIMIT}.`);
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
