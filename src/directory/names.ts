import type { ConversationId } from "../chat/types.ts";
import { mayRead, type Reader } from "../ifc/flow.ts";
import { type Audience, type Label, WORKSPACE } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Directory } from "./directory.ts";

/** People choose their own names, so one must not be able to pass for markup or for a header. */
export function plainName(name: string): string {
  return name
    .replaceAll(/[\p{Cc}\p{Zl}\p{Zp}[\]<>`|*·]/gu, " ")
    .trim()
    .slice(0, 80);
}

export function personName(directory: Directory, id: PersonId): string {
  return plainName(directory.people.get(id)?.name ?? id);
}

/** A conversation's name is as private as its content: show this only to those who may read it. */
export function audienceName(directory: Directory, audience: Audience): string {
  if (audience === WORKSPACE) return "the workspace";
  const conversation = directory.conversations.lastKnown.get(audience);
  if (conversation?.kind === "dm") {
    const parties = [...conversation.surely.people].map((person) => personName(directory, person));
    return `the DM with ${parties.join(" and ")}`;
  }
  if (conversation?.kind === "group") return "a group DM";
  return conversation?.name ? `#${plainName(conversation.name)}` : "a conversation";
}

export function labelName(directory: Directory, label: Label): string {
  return label.map((audience) => audienceName(directory, audience)).join(" and ") || "anyone";
}

/** Turns `<@ID>` and `<#ID>` into names. Only a conversation that passes `mayName` is named. */
export function withNames(
  directory: Directory,
  text: string,
  mayName: (id: ConversationId) => boolean,
): string {
  if (!text.includes("<")) return text;
  return text.replaceAll(/<([@#])([\w-]+)>/g, (whole, sigil: string, id: string) => {
    if (sigil === "#") return mayName(id) ? audienceName(directory, id) : whole;
    const person = directory.people.get(id);
    return person ? `@${plainName(person.handle)}` : whole;
  });
}

/** Text as a person or a destination may be shown it. */
export function withNamesFor(directory: Directory, text: string, reader: Reader): string {
  return withNames(directory, text, (id) => mayRead(reader, [id], directory));
}
