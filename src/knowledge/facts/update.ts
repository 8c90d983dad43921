import { z } from "zod";
import type { Executor } from "../../agent/feature.ts";
import { quote } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { Effects } from "../../delivery/effects.ts";
import { sourcesSchema } from "../../delivery/sources.ts";
import { whoSees } from "../../directory/names.ts";
import { collapse } from "../../ifc/flow.ts";
import { WORKSPACE } from "../../ifc/label.ts";
import type { LogChanges } from "../../store/log.ts";
import type { Transaction } from "../../store/store.ts";
import { RequestError } from "../../support/errors.ts";
import { bareItemName } from "../items/item.ts";
import { IN_DOUBT } from "../items/item.ts";
import type { Placement } from "../items/placement.ts";
import type { Shelf } from "../items/shelf.ts";
import * as write from "../items/write.ts";
import { type CheckNeeds, checkRelevance, rejectionId } from "./check.ts";
import type { Fact, Facts } from "./facts.ts";

export interface UpdateNeeds extends CheckNeeds {
  readonly effects: Effects;
  readonly logChanges: LogChanges;
}

interface FactsUpdate extends write.ItemEffect {
  readonly kind: "facts_update";
  readonly add: readonly string[];
  /** As the run saw them. */
  readonly remove: readonly Pick<Fact, "ref" | "revision" | "content">[];
}

const MAX_CHANGES = 100;

const schema = z.object({
  add: z.array(z.string()).max(MAX_CHANGES).default([]),
  remove: z.array(z.string()).max(MAX_CHANGES).default([]),
  sources: sourcesSchema,
  override: z.string().optional().describe("A rejection's id, to insist"),
  for: write.audienceSchema,
});

export function updateTool(facts: Facts, shelf: Shelf<string>, needs: UpdateNeeds): Tool {
  const executor = updateExecutor(facts);
  return defineTool({
    name: "facts_update",
    description: "Add one-line premises that bind other threads; remove outdated ones by id.",
    schema,
    async run(args, run) {
      const add = [...new Set(args.add.map((text) => facts.checked(text)))];
      const removed: Fact[] = [];
      for (const ref of new Set(args.remove.map(bareItemName)))
        removed.push(await write.itemToChange(run, facts, ref));
      if (add.length + removed.length === 0) throw new RequestError("Give a fact to add or an id to remove.");
      const lines = (await shelf.open(run)).map((line) => line.text);
      const sources = await write.citeForItem(run, args.sources);
      const placement = await placementOfUpdate(run, removed, args.for);

      const change = { add, remove: removed.map((fact) => fact.ref) };
      const id = rejectionId(facts.store.workspace, placement.home, change);
      const objection =
        args.override?.trim() === id ? undefined : await checkRelevance(needs, run, change, lines);
      if (objection !== undefined) {
        const advice = `If it belongs all the same, make the same call with override "${id}".`;
        const text = `Rejected by the relevance check (rejection id ${id}):\n${quote(objection)}\n${advice}`;
        return { text, isError: true };
      }

      const remove = removed.map(({ ref, revision, content }) => ({ ref, revision, content }));
      const effect: FactsUpdate = { kind: "facts_update", home: placement.home, add, remove, sources };
      const hold = (tx: Transaction): undefined => {
        for (const text of add) write.seeRevised(run, facts.namesake(tx, placement, text));
      };
      await facts.prepare(placement, add.map(facts.nameOf));
      return needs.effects.attempt(run, executor, { effect, destination: placement.label }, { hold });
    },
  });
}

/** An update that removes facts is seen by all who read any of them, and what it adds takes their place. */
async function placementOfUpdate(
  run: Run,
  removed: readonly Fact[],
  audience: "here" | "team" | undefined,
): Promise<Placement> {
  const asked = await write.placementFor(run, audience);
  const [first] = removed;
  if (!first) return asked;

  const home = audience === "team" ? asked.home : first.home;
  if (removed.some((fact) => fact.home !== home)) {
    throw new RequestError("These changes are for different audiences. Make one call for each.");
  }
  if (audience === "team") return asked;
  const shared = first.label.filter((each) => removed.every((fact) => fact.label.includes(each)));
  // A new fact for the team does not rest on the public channels where the facts that it replaces were made.
  return { home, label: home === WORKSPACE ? collapse(shared, run.here.directory) : shared };
}

export function updateExecutor(facts: Facts): Executor<FactsUpdate> {
  const { directory } = facts;
  return {
    kind: "facts_update",
    title: (_, destination) => `change the facts for ${whoSees(directory, destination)}`,
    content({ add, remove, sources = [] }) {
      const removals = remove.map(({ content }) => ({ name: "Remove", value: content }));
      const additions = add.map((value) => ({ name: "Add", value }));
      return write.withSources([...removals, ...additions], sources);
    },
    apply(tx, admitted, origin) {
      const author = write.authorFrom(origin);
      const placement = write.placementOf(admitted);
      const sources = write.standingSources(tx, admitted.effect);
      const lines = [`Updated the facts for ${whoSees(directory, placement.label)}.`];
      for (const { ref, revision } of admitted.effect.remove) {
        const fact = facts.current(ref);
        // Nobody may remove a correction that they have not seen.
        if (fact.revision !== revision) {
          throw new RequestError(`The fact ${ref} has been corrected meanwhile. Nothing was changed.`);
        }
        facts.remove(tx, fact, author);
        lines.push(`Removed ${ref}.`);
      }
      for (const content of admitted.effect.add) {
        lines.push(factLine(facts.put(tx, placement, { content, author, sources })));
      }
      return lines.join("\n");
    },
  };
}

export function factLine({ ref, content, isInDoubt }: Fact): string {
  return `[${ref}] ${isInDoubt ? `(${IN_DOUBT}) ` : ""}${quote(content)}`;
}
