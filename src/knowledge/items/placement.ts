import type { ConversationId } from "../../chat/types.ts";
import { collapse, hasMembersOnly, mayRead } from "../../ifc/flow.ts";
import { encodeLabel, type Label, union, WORKSPACE } from "../../ifc/label.ts";
import type { Rosters } from "../../ifc/readers.ts";
import { RequestError } from "../../support/errors.ts";
import type { Viewer } from "../../directory/viewer.ts";

/** Who may read an item, and whose it is. */
export interface Placement {
  /** It keeps public channels beside `workspace`, so that the item follows one that turns private. */
  readonly label: Label;
  /**
   * The conversation that keeps it, or `workspace`. Two turns in one DM can differ in their labels by what they
   * happened to be shown, so the label alone cannot tell which items belong together.
   */
  readonly home: string;
}

export const TEAM: Placement = { label: [WORKSPACE], home: WORKSPACE };

/** For what is written in a conversation. In a public channel without guests, its home is the workspace. */
export function placementIn(conversation: ConversationId, drawsOn: Label, rosters: Rosters): Placement {
  const whole = union([conversation], drawsOn);
  const collapsed = hasMembersOnly(conversation, rosters) ? collapse(whole, rosters) : whole;
  const label = union(whole, collapsed);
  if (collapsed.includes(conversation)) return { label, home: conversation };
  return { label, home: encodeLabel(collapsed.filter((audience) => audience !== WORKSPACE)) || WORKSPACE };
}

export async function placementByCommand(
  viewer: Viewer,
  conversation: ConversationId,
  drawsOn: Label,
): Promise<Placement> {
  if (await viewer.allows(union([conversation], drawsOn))) {
    return placementIn(conversation, drawsOn, viewer.directory);
  }
  throw new RequestError("I cannot tell who reads this conversation. Ask in one that I am in, or by DM.");
}

/** Names and bounds apply only among items with the same readers, so that neither reveals a hidden item. */
export function haveSameReaders(first: Label, second: Label, rosters: Rosters): boolean {
  return mayRead({ destination: first }, second, rosters) && mayRead({ destination: second }, first, rosters);
}
