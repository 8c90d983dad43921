import { z } from "zod";
import type { Content, Field } from "../../agent/feature.ts";
import type { Run } from "../../agent/run.ts";
import type { Origin } from "../../agent/run-state.ts";
import { cite } from "../../delivery/sources.ts";
import { Viewer } from "../../directory/viewer.ts";
import type { Admitted, Effect } from "../../ifc/gate.ts";
import { union } from "../../ifc/label.ts";
import type { Transaction } from "../../store/store.ts";
import { RequestError } from "../../support/errors.ts";
import type { Author, Item, ItemEnvelope, ItemSource, SealedItem } from "./item.ts";
import type { Items } from "./items.ts";
import { type Placement, placementIn, TEAM } from "./placement.ts";
import { isDeleted } from "./rows.ts";

/** An agent's change to items. Its destination is their label. */
export interface ItemEffect extends Effect {
  readonly home: string;
  readonly sources?: readonly ItemSource[];
}

/** The `for` argument of the tools that write items. */
export const audienceSchema: z.ZodType<"here" | "team" | undefined> = z.enum(["here", "team"]).optional();

/** Where a run's write goes: under its own label, unless it asks for the whole team. */
export async function placementFor(run: Run, audience: "here" | "team" | undefined): Promise<Placement> {
  run.refuseIfSetOff("write memory, facts or skills");
  const { directory } = run.here;
  if (audience !== "team") {
    await directory.resolve(run.label);
    return placementIn(run.place.conversation, run.label, directory);
  }
  // Elsewhere, a name that is taken or a list that is full would tell guests of the team's items.
  if (await run.here.allows(TEAM.label)) return TEAM;
  throw new RequestError('Only a conversation of full members can write for the team. Leave out "for".');
}

export async function citeForItem(run: Run, refs: readonly string[]): Promise<ItemSource[]> {
  return (await cite(run, refs)).map(({ ref, label, link }) => ({ ref, label, link }));
}

/** A source can be deleted while the write waits for its release. */
export function standingSources(tx: Transaction, { sources = [] }: ItemEffect): ItemSource[] {
  const standing = sources.filter(({ ref }) => !isDeleted(tx, ref));
  if (standing.length > 0 || sources.length === 0) return standing;
  throw new RequestError("Its sources have been deleted meanwhile. Nothing was remembered.");
}

/** Opens an item that a run wants to change. It uses the requester's access only if the run already has. */
export async function itemToChange<Content>(
  run: Run,
  items: Items<Content>,
  ref: string,
): Promise<Item<Content>> {
  for (const viewer of run.inheritance.usesOwnAccess ? run.viewers : [run.here]) {
    const item = await viewer.openOne(items.current(ref));
    if (item) return item;
  }
  return items.failAsMissing();
}

/** A write's result tells of the item that it revises, so call this before the gate is asked. */
export function seeRevised(run: Run, item: ItemEnvelope | undefined): undefined {
  if (item) run.see(item.label);
}

/** Opens the item that an effect revises, if the effect's run or its destination already covers that item. */
export function openRevised<Content>(
  items: Items<Content>,
  { proposal }: Admitted<ItemEffect>,
  item: SealedItem<Content> | undefined,
): Item<Content> | undefined {
  const viewer = new Viewer(items.directory, { flowsTo: union(proposal.label, proposal.destination) });
  return item && (viewer.openNow([item])[0] ?? items.failAsMissing());
}

/**
 * Unlike a post, an item is shown again and again, to whoever reads its label by then. So it keeps all of its
 * run's label, strict policies included, unless a person released it.
 */
export function placementOf({ proposal, effect }: Admitted<ItemEffect>): Placement {
  const { release, destination, label } = proposal;
  return { home: effect.home, label: release ? destination : union(destination, label) };
}

export function authorFrom({ authority, run }: Origin): Author {
  return { person: authority.people[0], run };
}

/** For an approver. An address that the model wrote is shown to the letter, as is a ref that has no link. */
export function withSources(fields: readonly Field[], sources: readonly ItemSource[]): Content {
  const isLinked = ({ ref, link }: ItemSource): boolean => link !== undefined && link !== ref;
  const refs = sources.filter((source) => !isLinked(source)).map(({ ref }) => ref);
  return {
    fields: refs.length > 0 ? [...fields, { name: "It cites", value: refs.join(", ") }] : fields,
    links: { name: "Its sources", urls: sources.filter(isLinked).flatMap(({ link }) => link ?? []) },
  };
}
