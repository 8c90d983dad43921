import { z } from "zod";
import type { Feature } from "../../agent/feature.ts";
import { authorOf, formatTime, LEFT_OUT, quote, renderEntry } from "../../agent/render.ts";
import { accountOf } from "../../agent/spend.ts";
import { defineTool } from "../../agent/tool.ts";
import { plainName } from "../../directory/names.ts";
import type { Viewer } from "../../directory/viewer.ts";
import { RequestError } from "../../support/errors.ts";
import { requestersZone, type ZoneOf } from "../chat/period.ts";
import { IN_DOUBT } from "../items/item.ts";
import type { Hit } from "./documents.ts";
import type { Embedder } from "./embedder.ts";
import { excerptOf } from "./excerpt.ts";
import { filterShape } from "./filters.ts";
import type { Finder } from "./finder.ts";

const TOOL_HITS = 10;
/** The order of hits is fixed only this far, since a search ranks the best 50 matches. */
const MAX_PAGES = 5;
const TOOL_HIT_CHARS = 800;
const SECTION_HITS = 4;
const SECTION_HIT_CHARS = 500;
/** Hilo's own answers are long, and mostly say again what their sources say. Only a search's best hits show more. */
const ANSWER_CHARS = 250;
const BEST_HITS = 3;

const NARROW_DOWN = "Narrow the search by channel, person or dates.";
const NEIGHBOUR = "(no match itself: it stands near one)";

/** Any two links share these words, so they would bring up whatever message has a link. */
const SCHEME_AND_HOST = /\bhttps?:\/\/[\w.:-]+/gi;

const schema = z.object({
  query: z.string(),
  also: z.array(z.string()).optional(),
  scope: z.enum(["here", "requester"]).optional(),
  page: z.number().min(1).transform(Math.floor).optional(),
  ...filterShape,
});

export function searchFeature(finder: Finder, embedder: Embedder | undefined, zoneOf: ZoneOf): Feature {
  const tool = defineTool({
    name: "search",
    description:
      "Search chat, files and memory. Always give `also`: 2-4 rewordings, likely answers, translations. Dates: YYYY-MM-DD.",
    schema,
    async run({ query: text, also = [], scope, page = 1, ...filters }, run) {
      if (page > MAX_PAGES) throw new RequestError(`There are at most ${MAX_PAGES} pages. ${NARROW_DOWN}`);
      const viewer = run.viewer(scope);
      const skipsMemory = run.state.kind === "worker";
      // The request would be its own best hit.
      const skipped = new Set(run.state.kind === "turn" ? run.state.inputs : []);
      // The hits of earlier pages are opened too, because what stands on this one tells how many they are.
      const limit = page * TOOL_HITS;
      const zone = filters.since || filters.until ? await requestersZone(zoneOf, run) : undefined;
      const embedding = await embedder?.ofQuery(text, accountOf(run), run.signal);
      const query = { ...filters, zone, text, also, embedding, limit, skipsMemory, skipped };
      const found = await finder.query(viewer, query);
      const hits = found.slice(limit - TOOL_HITS);
      if (found.length === 0)
        return {
          text: "No hits. Try other words or fewer filters. Old or scanned files match by name only.",
        };
      if (hits.length === 0) return { text: "There are no more hits." };
      const words = [text, ...also].join(" ");
      const lines = hits.flatMap((hit, rank) => {
        const isBrief = hit.entry?.kind === "reply" && !hit.file && rank >= BEST_HITS;
        const excerpt = excerptOf(hit.text, words, isBrief ? ANSWER_CHARS : TOOL_HIT_CHARS);
        const shown = show(viewer, hit, excerpt);
        return hit.isNeighbour ? [shown, NEIGHBOUR] : [shown];
      });
      if (hits.length === TOOL_HITS)
        lines.push(
          `There may be more hits. ${page < MAX_PAGES ? `For those, give page ${page + 1}.` : NARROW_DOWN}`,
        );
      return { text: lines.join("\n") };
    },
  });

  return {
    tools: { turn: [tool], worker: [tool], triage: [tool] },
    async section({ state, view, shownEntries }, request) {
      if (state.kind !== "turn") return undefined;
      const hits = await finder.glance(
        view,
        request.replaceAll(SCHEME_AND_HOST, " "),
        SECTION_HITS,
        shownEntries,
      );
      if (hits.length === 0) return undefined;
      const lines = hits.map((hit) => {
        const excerpt =
          hit.entry?.kind === "reply"
            ? excerptOf(hit.text, request, ANSWER_CHARS)
            : hit.text.slice(0, SECTION_HIT_CHARS).toWellFormed();
        return show(view, hit, excerpt);
      });
      return ["# Search hits for the request (perhaps unrelated or outdated)", ...lines].join("\n");
    },
  };
}

function show(viewer: Viewer, { ref, text, atMs, entry, file, isInDoubt }: Hit, excerpt: string): string {
  if (entry && file) {
    // By this header, agent/quotes.ts erases the excerpt if its message is deleted.
    const name = `[${ref}] File ${JSON.stringify(plainName(file.name))}, page ${file.page}`;
    const header = [
      name,
      authorOf(viewer.directory, entry),
      viewer.nameOf(entry.conversation),
      formatTime(atMs),
    ];
    return `${header.join(" · ")}\n${entry.isRefused ? `(${LEFT_OUT})` : quote(excerpt)}`;
  }
  const shown = entry
    ? renderEntry(viewer, { ...entry, text: excerpt }, Infinity)
    : `[${ref}] Memory · ${formatTime(atMs)}${isInDoubt ? ` · ${IN_DOUBT}` : ""}\n${quote(excerpt)}`;
  return excerpt === text ? shown : `${shown}\n(cut: read ${ref} for the rest)`;
}
