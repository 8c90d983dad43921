import type { Viewer } from "../../directory/viewer.ts";
import type { Label } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Sealed } from "../../ifc/sealed.ts";
import type { Committer } from "../../store/store.ts";
import type { Placement } from "./placement.ts";

/** Stands for whoever runs the `hilo` command. */
export const OPERATOR: PersonId = "";

/** A person who changes an item by a command or in the console. */
export interface Caller {
  readonly person: PersonId;
  readonly viewer: Viewer;
  readonly store: Committer;
  /** The revision that their form showed. */
  readonly seen?: number | undefined;
}

export interface Author {
  readonly person: PersonId;
  /** Set when an agent wrote it for them. */
  readonly run?: string | undefined;
}

/** Stands as the author of a removal that Hilo made because all of the item's sources were deleted. */
export const SOURCES_DELETED: Author = { person: OPERATOR, run: "sources-deleted" };

/** The sign, for people and models, of an item that is in doubt. */
export const IN_DOUBT = "may be outdated: a source has changed since";

/** It keeps its own label, because a release can make an item wider than what it rests on. */
export interface ItemSource {
  readonly ref: string;
  readonly label: Label;
  readonly link?: string | undefined;
}

export interface Writing<Content> {
  readonly content: Content;
  readonly author: Author;
  readonly sources?: readonly ItemSource[];
}

export interface Revision<Content> extends Required<Writing<Content>> {
  readonly number: number;
  readonly atMs: number;
}

/** What code may know of an item without opening it. */
export interface ItemEnvelope extends Placement {
  readonly ref: string;
  readonly creator: PersonId;
  readonly revision: number;
  readonly isRemoved: boolean;
  /** A message that its latest revision rests on has been edited or deleted since. */
  readonly isInDoubt: boolean;
  readonly author: Author;
  readonly atMs: number;
}

/** A memory, a fact or a skill as its latest revision has it. Its label also covers its history. */
export interface Item<Content> extends ItemEnvelope {
  readonly name: string;
  readonly content: Content;
}

export type SealedItem<Content> = Sealed<Item<Content>, ItemEnvelope>;

export function hasLostSources({ author }: ItemEnvelope): boolean {
  return author.run === SOURCES_DELETED.run;
}

export function oneLine(text: string): string {
  return text.replaceAll(/[\s\p{Cc}]+/gu, " ").trim();
}

/** Texts that differ only in case, spacing or Unicode form are equal once folded. */
export function fold(text: string): string {
  return oneLine(text.normalize("NFKC").toLowerCase());
}

/** An item's ref or name as people and models write it: in any case, in brackets or in backticks. */
export function bareItemName(written: string): string {
  return written
    .trim()
    .replaceAll(/^[[`]+|[\]`]+$/g, "")
    .toLowerCase();
}

export function isItemRef(text: string): boolean {
  return /^k[a-z0-9]{7}$/.test(text);
}
