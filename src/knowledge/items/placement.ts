import type { ConversationId } from "../../chat/types.ts";
import type { Directory } from "../../directory/directory.ts";
import { labelName } from "../../directory/names.ts";
import { collapse, hasMembersOnly, mayRead } from "../../ifc/flow.ts";
import { encodeLabel, type Label, union, WORKSPACE } from "../../ifc/label.ts";
import type { PersonId, Readers } from "../../ifc/readers.ts";
import { RequestError } from "../../support/errors.ts";

/** Who may read an item, and whose it is. */
export interface Placement {
  readonly label: Label;
  /**
   * The conversation that keeps it, or `workspace`. Two turns in one DM can differ in their labels by what they
   * happened to be shown, so the label alone cannot tell which items belong together.
   */
  readonly home: string;
}

export const TEAM: Placement = { label: [WORKSPACE], home: WORKSPACE };

/** For something with this label that is written in this conversation. */
export function placementIn(conversation: ConversationId, label: Label): Placement {
  if (label.includes(conversation)) return { label, home: conversation };
  return { label, home: encodeLabel(withoutWorkspace(label)) || WORKSPACE };
}

/** For what a person stores by command in a conversation, drawing on `source`. */
export async function placementByCommand(
  directory: Directory,
  person: PersonId,
  conversation: ConversationId,
  source: Label,
): Promise<Placement> {
  const label = union([conversation], source);
  if (!(await directory.allows({ people: [person] }, label))) {
    throw new RequestError("I cannot tell who reads this conversation. Ask in one that I am in, or by DM.");
  }
  const mayCollapse = hasMembersOnly(conversation, directory);
  return placementIn(conversation, mayCollapse ? collapse(label, directory) : label);
}

/** Names and bounds apply only between such labels, so that neither tells of an item that is hidden. */
export function haveSameReaders(first: Label, second: Label, readers: Readers): boolean {
  return mayRead({ destination: first }, second, readers) && mayRead({ destination: second }, first, readers);
}

/** Names conversations, so it is only for those who may read the label. */
export function whoSees(directory: Directory, label: Label): string {
  const conversations = withoutWorkspace(label);
  if (conversations.length === 0) return "the whole team";
  const names = conversations.map((conversation) => labelName(directory, [conversation]));
  return `readers of ${names.join(" who also read ")}`;
}

function withoutWorkspace(label: Label): Label {
  return label.filter((audience) => audience !== WORKSPACE);
}
