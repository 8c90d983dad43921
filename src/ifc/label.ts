/** `workspace`, or the id of a conversation. */
export type Audience = string;

/** A reader must be in every one of these audiences. They are sorted and distinct. */
export type Label = readonly Audience[];

export const WORKSPACE: Audience = "workspace";

/** Anyone at all may read it. As a destination, it is the outside world. */
export const OPEN: Label = [];

export function labelOf(...audiences: Audience[]): Label {
  return [...new Set(audiences)].sort();
}

/** The label of something that draws on both. */
export function union(first: Label, second: Label): Label {
  return second.every((audience) => first.includes(audience)) ? first : labelOf(...first, ...second);
}

/** Text that a run has made or fetched, with its label. */
export interface Labelled {
  readonly text: string;
  readonly label: Label;
}

/** The stored form. Equal labels have equal text. */
export function encodeLabel(label: Label): string {
  return label.join(" ");
}

export function decodeLabel(text: string): Label {
  return text === "" ? OPEN : text.split(" ");
}
