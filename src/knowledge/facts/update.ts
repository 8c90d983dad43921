import { z } from "zod";
import type { Executor } from "../../agent/feature.ts";
import { quote } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { RequestError } from "../../support/errors.ts";
import type { Items } from "../items/items.ts";
import { type Placement, whoSees } from "../items/placement.ts";
import type { Shelf } from "../items/shelf.ts";
import {
  attemptWrite,
  audienceSchema,
  authorFrom,
  type ItemEffect,
  itemToChange,
  placementFor,
  placementOf,
} from "../items/write.ts";
import type { KnowledgeOptions } from "../options.ts";
import { checkRelevance, rejectionId } from "./check.ts";
import { type Fact, factText } from "./facts.ts";

interface FactsUpdate extends ItemEffect {
  readonly kind: "facts_update";
  readonly add: readonly string[];
  /** As the run saw them. */
  readonly remove: readonly Pick<Fact, "ref" | "revision" | "content">[];
}

const MAX_CHANGES = 100;

const schema = z.object({
  add: z.array(z.string()).max(MAX_CHANGES).default([]),
  remove: z.array(z.string()).max(MAX_CHANGES).default([]),
  override: z.string().optional().describe("A rejection's id, to insist"),
  for: audienceSchema,
});

export function updateTool(items: Items<string>, shelf: Shelf<string>, options: KnowledgeOptions): Tool {
  return defineTool({
    name: "facts_update",
    description: "Add one-line premises that bind other threads; remove outdated ones by id.",
    schema,
    async run(args, run) {
      const add = [...new Set(args.add.map((text) => factText(text, options)))];
      const removed = await factsToRemove(run, items, args.remove);
      if (add.length + removed.length === 0) throw new RequestError("Give a fact to add or an id to remove.");
      const shown = await run.readable(run.here, shelf.candidatesFor(run));
      const placement = await placementOfUpdate(run, removed, args.for);

      const change = { add, remove: removed.map((fact) => fact.ref) };
      const id = rejectionId(run, placement.home, change);
      const lines = shown.map((line) => line.text);
      const objection = args.override?.trim() === id ? undefined : await checkRelevance(run, change, lines);
      if (objection !== undefined) {
        const advice = `If it belongs all the same, make the same call with override "${id}".`;
        const text = `Rejected by the relevance check (rejection id ${id}):\n${quote(objection)}\n${advice}`;
        return { text, isError: true };
      }

      const remove = removed.map(({ ref, revision, content }) => ({ ref, revision, content }));
      const effect: FactsUpdate = { kind: "facts_update", home: placement.home, add, remove };
      const revises = (): (Fact | undefined)[] => add.map((text) => items.namesake(placement, text));
      return attemptWrite(run, items, { effect, placement, revises });
    },
  });
}

async function factsToRemove(run: Run, items: Items<string>, refs: readonly string[]): Promise<Fact[]> {
  const facts = new Map<string, Fact>();
  for (const ref of refs) {
    const fact = await itemToChange(run, items, ref);
    facts.set(fact.ref, fact);
  }
  return [...facts.values()];
}

/** An update that removes facts is seen by all who read any of them, and what it adds takes their place. */
async function placementOfUpdate(
  run: Run,
  removed: readonly Fact[],
  audience: "here" | "team" | undefined,
): Promise<Placement> {
  const asked = await placementFor(run, audience);
  const [first] = removed;
  if (!first) return asked;

  const home = audience === "team" ? asked.home : first.home;
  if (removed.some((fact) => fact.home !== home)) {
    throw new RequestError("These changes are for different audiences. Make one call for each.");
  }
  const label = first.label.filter((shared) => removed.every((fact) => fact.label.includes(shared)));
  return { home, label };
}

export function updateExecutor(items: Items<string>): Executor<FactsUpdate> {
  const { directory } = items.keeper;

  /** Nobody removes a correction that they have not seen. */
  function unchanged({ ref, revision }: FactsUpdate["remove"][number]): Fact {
    const fact = items.current(ref);
    if (fact.revision === revision) return fact;
    throw new RequestError(`The fact ${ref} has been corrected meanwhile. Nothing was changed.`);
  }

  return {
    kind: "facts_update",
    title: (_, destination) => `change the facts for ${whoSees(directory, destination)}`,
    content({ add, remove }) {
      const removals = remove.map(({ ref, content }) => `Remove ${ref}: ${content}`);
      return { text: [...removals, ...add.map((text) => `Add: ${text}`)].join("\n") };
    },
    apply(admitted, origin) {
      const author = authorFrom(origin);
      const placement = placementOf(admitted);
      const lines = [`Updated the facts for ${whoSees(directory, placement.label)}.`];
      for (const fact of admitted.effect.remove.map(unchanged)) {
        items.remove(fact, author);
        lines.push(`Removed ${fact.ref}.`);
      }
      for (const content of admitted.effect.add) {
        lines.push(factLine(items.put(placement, { content, author })));
      }
      return lines.join("\n");
    },
  };
}

export function factLine({ ref, content }: Fact): string {
  return `[${ref}] ${quote(content)}`;
}
