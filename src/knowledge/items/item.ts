import type { Directory } from "../../directory/directory.ts";
import { personName } from "../../directory/names.ts";
import type { Label } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Placement } from "./placement.ts";

/** Stands for whoever runs the `hilo` command. */
export const OPERATOR: PersonId = "";

export interface Author {
  readonly person: PersonId;
  /** Set when an agent wrote it for them. */
  readonly run?: string | undefined;
}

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

/** A memory, a fact or a skill as its latest revision has it. Its label covers all of this, and its history. */
export interface Item<Content> extends Placement {
  readonly ref: string;
  readonly name: string;
  readonly creator: PersonId;
  readonly revision: number;
  readonly isRemoved: boolean;
  readonly content: Content;
  readonly author: Author;
  readonly atMs: number;
}

export function authorName(directory: Directory, { person, run }: Author): string {
  if (person === OPERATOR) return run ? "Hilo" : "the operator";
  const name = personName(directory, person);
  return run ? `Hilo for ${name}` : name;
}

export function oneLine(text: string): string {
  return text.replaceAll(/[\s\p{Cc}]+/gu, " ").trim();
}

/** Texts that differ only in case, spacing or Unicode form are equal once folded. */
export function fold(text: string): string {
  return oneLine(text.normalize("NFKC").toLowerCase());
}

/** A ref as people and models write it: in any case, in brackets or in backticks. */
export function bareRef(written: string): string {
  return written
    .trim()
    .replaceAll(/^[[`]+|[\]`]+$/g, "")
    .toLowerCase();
}

export function isItemRef(text: string): boolean {
  return /^k[a-z0-9]{7}$/.test(text);
}
