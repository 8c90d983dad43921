import { z } from "zod";
import type { Origin } from "../../agent/feature.ts";
import type { Run } from "../../agent/run.ts";
import type { ToolResult } from "../../agent/tool.ts";
import { attempt } from "../../delivery/attempt.ts";
import type { Admitted, Effect } from "../../ifc/gate.ts";
import { union } from "../../ifc/label.ts";
import { RequestError } from "../../support/errors.ts";
import { type Author, type Item, OPERATOR } from "./item.ts";
import type { Items } from "./items.ts";
import { type Placement, placementIn, TEAM } from "./placement.ts";

/** An agent's change to items. Its destination is their label. */
export interface ItemEffect extends Effect {
  readonly home: string;
}

/** The `for` argument of the tools that write items. */
export const audienceSchema: z.ZodType<"here" | "team" | undefined> = z.enum(["here", "team"]).optional();

/** Where a run's write goes: under its own label, unless it asks for the whole team. */
export async function placementFor(run: Run, audience: "here" | "team" | undefined): Promise<Placement> {
  const { conversation } = run.place;
  if (audience !== "team") {
    await run.workspace.directory.resolve([conversation]);
    run.see([conversation]);
    return placementIn(conversation, run.label);
  }
  // Elsewhere, a name that is taken or a list that is full would tell guests of the team's items.
  if (await run.workspace.directory.allows(run.here, TEAM.label)) return TEAM;
  throw new RequestError('Only a conversation of full members can write for the team. Leave out "for".');
}

/** An item that a run wants to change, and so has to see. */
export async function itemToChange<Content>(
  run: Run,
  items: Items<Content>,
  ref: string,
): Promise<Item<Content>> {
  const isReadableHere = (await items.find(run.here, ref)) !== undefined;
  const mayReadWider = run.state.hasReadWider && !run.state.isConfined;
  const item = await items.get(!isReadableHere && mayReadWider ? run.reader("requester") : run.here, ref);
  run.see(item.label);
  return items.current(item.ref);
}

export interface Write<Content, E extends ItemEffect> {
  readonly effect: E;
  readonly placement: Placement;
  /** Asked in the transaction: the items that the effect would revise. Its result tells of them. */
  revises(): (Item<Content> | undefined)[];
  /** Throws if the run may not revise this one, so that nobody is asked to release it in vain. */
  check?(item: Item<Content>): void;
}

export async function attemptWrite<Content, E extends ItemEffect>(
  run: Run,
  items: Items<Content>,
  write: Write<Content, E>,
): Promise<ToolResult> {
  const { effect, placement } = write;
  await items.prepare(placement);
  const seeRevised = (): undefined => {
    for (const item of write.revises()) {
      if (!item) continue;
      run.see(item.label);
      write.check?.(item);
    }
  };
  return attempt(run, { effect, destination: placement.label }, { hold: seeRevised });
}

/**
 * Unlike a post, an item is shown again and again, to whoever reads its label by then. So it keeps all of its
 * run's label, strict policies included, unless a person released it.
 */
export function placementOf({ proposal, effect }: Admitted<ItemEffect>): Placement {
  const { release, destination, label } = proposal;
  return { home: effect.home, label: release ? destination : union(destination, label) };
}

export function authorFrom({ requesters, run }: Origin): Author {
  return { person: requesters[0] ?? OPERATOR, run };
}
