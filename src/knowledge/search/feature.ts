import { z } from "zod";
import type { Feature } from "../../agent/feature.ts";
import { formatTime, quote, renderEntry } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { Workspace } from "../../agent/workspace.ts";
import type { Reader } from "../../ifc/flow.ts";
import { excerptOf } from "./excerpt.ts";
import { Finder, type Hit, type Query } from "./finder.ts";
import { Indexer, type SearchItem } from "./indexer.ts";

export interface Search extends Feature {
  /** Inside a commit: makes something from memory searchable, in place of whatever had its ref. */
  putItem(item: SearchItem): void;
  /** Belongs in a commit. */
  removeItem(ref: string): void;
  /** The best hits that the reader may read, best first. A bad date is a `RequestError`. */
  query(reader: Reader, query: Query): Promise<Hit[]>;
}

const TOOL_HITS = 10;
const TOOL_HIT_CHARS = 800;
const SECTION_HITS = 4;
const SECTION_HIT_CHARS = 500;

export function createSearch(workspace: Workspace): Search {
  const indexer = new Indexer(workspace);
  const finder = new Finder(workspace, workspace.directory, indexer);
  const tools = [searchTool(finder)];
  return {
    tools: { turn: tools, worker: tools, triage: tools },
    section: async (run, request) => (run.kind === "turn" ? hitsSection(finder, run, request) : undefined),
    putItem: (item) => indexer.putItem(item),
    removeItem: (ref) => indexer.removeItem(ref),
    query: (reader, query) => finder.query(reader, query),
  };
}

function searchTool(finder: Finder): Tool {
  return defineTool({
    name: "search",
    description:
      "Search past messages, results and memory by any of these words, untranslated. Dates: YYYY-MM-DD.",
    schema: z.object({
      query: z.string(),
      scope: z.enum(["here", "requester"]).optional(),
      person: z.string().optional(),
      channel: z.string().optional(),
      since: z.string().optional(),
      until: z.string().optional(),
    }),
    async run({ query, scope, ...filters }, run) {
      const skipsMemory = run.kind === "worker";
      // The request would be its own best hit.
      const inputs = run.workspace.mailbox.inputs(run.place, TOOL_HITS);
      const skipped = new Set(inputs.map((input) => input.entry.id));
      const hits = await finder.query(run.reader(scope), {
        ...filters,
        text: query,
        limit: TOOL_HITS,
        skipsMemory,
        skipped,
      });
      if (hits.length === 0) return { text: "No hits. Try other words or fewer filters." };
      const excerpts = hits.map((hit) => ({ ...hit, text: excerptOf(hit.text, query, TOOL_HIT_CHARS) }));
      return { text: show(run, excerpts, Number.POSITIVE_INFINITY) };
    },
  });
}

async function hitsSection(finder: Finder, run: Run, request: string): Promise<string | undefined> {
  const hits = await finder.glance(run.place.conversation, request, SECTION_HITS, run.shownEntries);
  if (hits.length === 0) return undefined;
  return `# Search hits for the request (perhaps unrelated or outdated)\n${show(run, hits, SECTION_HIT_CHARS)}`;
}

/** The hits have been checked for the run's reader. */
function show(run: Run, hits: readonly Hit[], maxChars: number): string {
  const rendered = hits.map(({ ref, label, text, atMs, entry }) => {
    run.see(label);
    if (entry) return renderEntry(run, { ...entry, text }, maxChars);
    const cut = text.length > maxChars ? `${text.slice(0, maxChars).toWellFormed()}…` : text;
    return `[${ref}] Memory · ${formatTime(atMs)}\n${quote(cut)}`;
  });
  return rendered.join("\n");
}
