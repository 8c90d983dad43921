import type { Feature } from "../../agent/feature.ts";
import type { Run } from "../../agent/run.ts";
import type { Watch } from "../../agent/run-hooks.ts";
import { itemSource, listSource } from "../items/read.ts";
import { fitLines, type Line, Shelf } from "../items/shelf.ts";
import type { Facts } from "./facts.ts";
import { factLine, type UpdateNeeds, updateExecutor, updateTool } from "./update.ts";

const LIST_REF = "facts";
/** Added to a fact's text by its id and its quote mark. */
const LINE_OVERHEAD_CHARS = 13;

export function factsFeature(facts: Facts, needs: UpdateNeeds): Feature {
  // A release that was asked for before facts were switched off still needs its executor.
  const executors = [updateExecutor(facts)];
  if (!facts.isOn) return { executors };

  const shelf = new Shelf(facts, factLine);
  needs.logChanges.listen(
    (_, { orphans, outdatesHolders }) => (orphans?.length || outdatesHolders) && shelf.clear(),
  );
  const tools = [updateTool(facts, shelf, needs)];
  // There is room for two full lists: the conversation's own and the team's.
  const maxChars = 2 * facts.options.max_facts * (facts.options.max_fact_chars + LINE_OVERHEAD_CHARS);

  return {
    tools: { turn: tools, worker: tools, triage: tools },
    executors,
    async section(run) {
      const shown = await shelf.open(run);
      run.watches.push(watchFacts(run, facts, shelf, shown));
      if (shown.length === 0) return undefined;
      const lines = shown.map((line) => line.text);
      return `# Facts\nThe team's current premises:\n${fitLines(lines, maxChars, LIST_REF)}`;
    },
    find: (ref) =>
      ref === LIST_REF ? listSource(facts, factLine) : itemSource(facts, ref, () => "Fact", String),
  };
}

/** Reports, once, each change that someone else has made to the facts in the run's view. */
function watchFacts(run: Run, facts: Facts, shelf: Shelf<string>, shown: readonly Line[]): Watch {
  const revisions = new Map(shown.map((line) => [line.ref, line.revision]));

  return (_sources, isPeek) => {
    const known = isPeek ? new Map(revisions) : revisions;
    const lines = shelf.candidatesFor(run);
    const news: string[] = [];

    for (const line of lines) {
      if (known.get(line.ref) === line.revision || !run.here.allowsNow(line.label)) continue;
      const change = known.has(line.ref) ? "Corrected" : "Added";
      known.set(line.ref, line.revision);
      if (line.author.run !== run.id)
        news.push(...run.here.openNow([line]).map(({ text }) => `${change}: ${text}`));
    }

    for (const ref of new Set(known.keys()).difference(new Set(lines.map((line) => line.ref)))) {
      const fact = facts.byRef(ref);
      const isOnlyOutOfView = fact?.isRemoved === false;
      known.delete(ref);
      if (!isOnlyOutOfView && fact?.author.run !== run.id)
        news.push(`Removed, and no longer holds: [${ref}]`);
    }
    return news.length === 0 ? undefined : `The facts changed.\n${news.join("\n")}`;
  };
}
