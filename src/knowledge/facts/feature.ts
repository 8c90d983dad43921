import type { Feature } from "../../agent/feature.ts";
import type { Run, Watch } from "../../agent/run.ts";
import { mayRead } from "../../ifc/flow.ts";
import type { Items } from "../items/items.ts";
import { listSource, sourceWithHistory } from "../items/read.ts";
import { fitLines, type Line, Shelf } from "../items/shelf.ts";
import type { KnowledgeOptions } from "../options.ts";
import { factLine, updateExecutor, updateTool } from "./update.ts";

const LIST_REF = "facts";
/** Added to a fact's text by its id and its quote mark. */
const LINE_OVERHEAD_CHARS = 13;

export function factsFeature(items: Items<string>, options: KnowledgeOptions): Feature {
  // A release that was asked for before facts were switched off still needs its executor.
  const executors = [updateExecutor(items)];
  if (!options.facts) return { executors };

  const shelf = new Shelf(items, factLine);
  const tools = [updateTool(items, shelf, options)];
  // Room for two full lists: the conversation's own and the team's.
  const maxChars = 2 * options.max_facts * (options.max_fact_chars + LINE_OVERHEAD_CHARS);

  return {
    tools: { turn: tools, worker: tools, triage: tools },
    executors,
    async section(run) {
      const shown = await run.readable(run.here, shelf.candidatesFor(run));
      run.watches.push(watchFacts(run, items, shelf, shown));
      if (shown.length === 0) return undefined;
      const lines = shown.map((line) => line.text);
      return `# Facts\nThe team's current premises:\n${fitLines(lines, maxChars, LIST_REF)}`;
    },
    find(ref, run) {
      if (ref === LIST_REF) return listSource(run, items, factLine);
      const fact = items.rows.byRef(ref);
      return fact && sourceWithHistory(run, items, fact, { noun: "Fact", textOf: (text) => text });
    },
  };
}

/** Tells of each change that another made to the facts of the run's view, once. */
function watchFacts(run: Run, items: Items<string>, shelf: Shelf<string>, shown: readonly Line[]): Watch {
  const known = new Map(shown.map((line) => [line.ref, line.revision]));

  return () => {
    const { directory } = run.workspace;
    const lines = shelf.candidatesFor(run);
    const news: string[] = [];

    for (const { ref, revision, label, text } of lines) {
      if (known.get(ref) === revision || !mayRead(run.here, label, directory)) continue;
      const change = known.has(ref) ? "Corrected" : "Added";
      known.set(ref, revision);
      if (items.rows.byRef(ref)?.author.run === run.id) continue;
      run.see(label);
      news.push(`${change}: ${text}`);
    }

    for (const ref of new Set(known.keys()).difference(new Set(lines.map((line) => line.ref)))) {
      const fact = items.rows.byRef(ref);
      const isOnlyOutOfView = fact?.isRemoved === false;
      known.delete(ref);
      if (!isOnlyOutOfView && fact?.author.run !== run.id)
        news.push(`Removed, and no longer holds: [${ref}]`);
    }
    return news.length === 0 ? undefined : `The facts changed.\n${news.join("\n")}`;
  };
}
