import type { ConversationId } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { isReader } from "../ifc/flow.ts";
import type { Label } from "../ifc/label.ts";
import { includes, NOBODY, type PersonId } from "../ifc/readers.ts";

/**
 * Whether an automated run may still act for the people who set it up: they are served, read its label and
 * may write in its conversation. It rejects while that cannot be told, so that an outage ends nothing.
 */
export async function mayActFor(
  directory: Directory,
  people: readonly PersonId[],
  label: Label,
  conversation: ConversationId,
): Promise<boolean> {
  await directory.require([...label, conversation]);
  const writers = directory.roster(conversation)?.writers ?? NOBODY;
  return people.every(
    (person) =>
      directory.people.isServed(person) &&
      isReader(person, label, directory) &&
      includes(writers, person, directory.fullMembers),
  );
}
