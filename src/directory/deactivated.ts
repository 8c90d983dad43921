import type { Conversation } from "../chat/types.ts";
import { type Circle, difference, type PersonId, type Roster } from "../ifc/readers.ts";

/** A channel can go on listing someone who has left the company. Counted as its reader, they would be a guest. */
export function withoutDeactivated(
  conversation: Omit<Conversation, "name"> | undefined,
  deactivated: ReadonlySet<PersonId>,
): Roster | undefined {
  if (!conversation || conversation.kind === "dm" || deactivated.size === 0) return conversation;
  const without = (circle: Circle): Circle => ({ ...circle, people: difference(circle.people, deactivated) });
  const { surely, possibly } = conversation;
  return {
    ...conversation,
    surely: without(surely),
    possibly: possibly === "unlisted" ? possibly : without(possibly),
  };
}
