import type { Conversation } from "../chat/types.ts";
import { difference, type PersonId, type Roster } from "../ifc/readers.ts";

/** A channel can go on listing someone who has left the company. Counted as its reader, they would be a guest. */
export function withoutDeactivated(
  conversation: Conversation | undefined,
  deactivated: ReadonlySet<PersonId>,
): Roster | undefined {
  if (!conversation || conversation.kind === "dm" || deactivated.size === 0) return conversation;
  const { possibly } = conversation;
  if (possibly === "unlisted") return conversation;
  return { ...conversation, possibly: { ...possibly, people: difference(possibly.people, deactivated) } };
}
