import { z } from "zod";
import type { Feature } from "../../agent/feature.ts";
import { formatTime, quote, renderEntry } from "../../agent/render.ts";
import { defineTool } from "../../agent/tool.ts";
import type { Viewer } from "../../directory/viewer.ts";
import { excerptOf } from "./excerpt.ts";
import { filterShape } from "./filters.ts";
import type { Finder, Hit } from "./finder.ts";

const TOOL_HITS = 10;
const TOOL_HIT_CHARS = 800;
const SECTION_HITS = 4;
const SECTION_HIT_CHARS = 500;

const schema = z.object({
  query: z.string(),
  scope: z.enum(["here", "requester"]).optional(),
  ...filterShape,
});

export function searchFeature(finder: Finder): Feature {
  const tool = defineTool({
    name: "search",
    description:
      "Search past messages, results and memory by any of these words, untranslated. Dates: YYYY-MM-DD.",
    schema,
    async run({ query: text, scope, ...filters }, run) {
      const viewer = run.viewer(scope);
      const skipsMemory = run.state.kind === "worker";
      // The request would be its own best hit.
      const skipped = new Set(run.state.kind === "turn" ? run.state.inputs : []);
      const hits = await finder.query(viewer, { ...filters, text, limit: TOOL_HITS, skipsMemory, skipped });
      if (hits.length === 0) return { text: "No hits. Try other words or fewer filters." };
      const excerpts = hits.map((hit) => ({ ...hit, text: excerptOf(hit.text, text, TOOL_HIT_CHARS) }));
      return { text: show(viewer, excerpts, Number.POSITIVE_INFINITY) };
    },
  });

  return {
    tools: { turn: [tool], worker: [tool], triage: [tool] },
    async section({ state, view, shownEntries }, request) {
      if (state.kind !== "turn") return undefined;
      const hits = await finder.glance(view, request, SECTION_HITS, shownEntries);
      if (hits.length === 0) return undefined;
      return `# Search hits for the request (perhaps unrelated or outdated)\n${show(view, hits, SECTION_HIT_CHARS)}`;
    },
  };
}

function show(viewer: Viewer, hits: readonly Hit[], maxChars: number): string {
  const rendered = hits.map(({ ref, text, atMs, entry }) => {
    if (entry) return renderEntry(viewer, { ...entry, text }, maxChars);
    const cut = text.length > maxChars ? `${text.slice(0, maxChars).toWellFormed()}…` : text;
    return `[${ref}] Memory · ${formatTime(atMs)}\n${quote(cut)}`;
  });
  return rendered.join("\n");
}
