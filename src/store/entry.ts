import type { Attachment, MessageId, Place } from "../chat/types.ts";
import type { Label } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Sealed } from "../ifc/sealed.ts";
import type { EntryKind } from "./schema/log.ts";

/** A bare address was stored by an earlier version, which showed it as a number. */
export type SourceLink = string | { readonly url: string; readonly title: string };

export interface NewEntry extends Place {
  readonly kind: EntryKind;
  /** A person, Hilo itself, or for a result the id of its Task. */
  readonly author: PersonId;
  readonly authorName?: string | undefined;
  readonly text: string;
  /** The log adds the entry's own conversation, because an entry tells where it was written. */
  readonly label: Label;
  readonly atMs: number;
  readonly editedAtMs?: number | undefined;
  readonly message?: MessageId | undefined;
  readonly attachments?: readonly Attachment[] | undefined;
  /** To a reply's sources. They are for people, and stay out of prompts. */
  readonly links?: readonly SourceLink[] | undefined;
  /**
   * Hilo has it only because a run has read it from the platform. Search and the lists leave it out: if they did
   * not, a run could spell a secret to anyone who searches, by its choice of what to read.
   */
  readonly isFetched?: boolean | undefined;
}

/** What code may know of an entry without opening it. No viewer has checked it, so open the entry before showing any. */
export interface Envelope
  extends Place,
    Pick<NewEntry, "kind" | "author" | "atMs" | "message" | "isFetched"> {
  readonly id: number;
  readonly ref: string;
  /** The length of its text. */
  readonly chars: number;
  /** Set for an exchange with Hilo: its place in the main conversation or in a private one. */
  readonly stream?: string | undefined;
  readonly position?: number | undefined;
  /** The model's provider refuses it, so prompts leave its text out. */
  readonly isRefused?: boolean | undefined;
}

export interface Entry extends NewEntry, Envelope {}

export type SealedEntry = Sealed<Entry, Envelope>;

/** The stream of the main conversation. A private conversation's stream has the conversation's id. */
export const MAIN = "main";

export function placeKey({ conversation, thread }: Place): string {
  return `${conversation}/${thread}`;
}

export function isSamePlace(first: Place, second: Place): boolean {
  return first.conversation === second.conversation && first.thread === second.thread;
}

/** Drops whatever else an entry, a message or a row carries. */
export function placeOf({ conversation, thread }: Place): Place {
  return { conversation, thread };
}
