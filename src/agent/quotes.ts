import { LEFT_OUT } from "./render.ts";
import type { Step } from "./run-state.ts";

// A step quotes an entry or its attachment as a header line, "[ref] …", followed by lines that start with ">"
// or "(". Only code writes a header, so these patterns find every copy that code has made.

const HEADER = /^\[(e\w{7})(?:\.\d+)?\] /gm;
const ANY_HEADER = /(?<=^\[)[\w.:-]+(?=\] )/gm;
const WHOLE_QUOTE = /^\[(e\w{7})(?:\.\d+)?\] .*\n>.*(?:\n[>(].*)*/gm;
const MAY_HOLD = "is a message whose files this result may quote.";

const NOTES = {
  deleted: "was deleted. Do not use it.",
  edited: "was edited since. Read it again if you need it.",
  hidden: "is in a conversation that you cannot read.",
  refused: `is ${LEFT_OUT}.`,
};

export type Erasure = keyof typeof NOTES;

export interface Quote {
  readonly ref: string;
  readonly text: string;
}

/** A header for a result that could hold an attachment's words anywhere, and so is erased whole with it. */
export function mayHoldFilesOf(ref: string): string {
  return `[${ref}] ${MAY_HOLD}`;
}

export function quotedRefs(step: Step): string[] {
  return textsOf(step).flatMap((text) => Array.from(text.matchAll(HEADER), ([, ref = ""]) => ref));
}

/** The refs of all that a text lists: entries, files, items, skills and Tasks. */
export function headerRefs(text: string): string[] {
  return text.match(ANY_HEADER) ?? [];
}

export function quotesIn(step: Step): Quote[] {
  const matches = textsOf(step).flatMap((text) => [...text.matchAll(WHOLE_QUOTE)]);
  return matches.map(([text, ref = ""]) => ({ ref, text }));
}

function textsOf(step: Step): string[] {
  if (step.role === "assistant") return [];
  if (step.role === "tool") return [step.text];
  return step.content.flatMap((part) => (part.kind === "text" ? [part.text] : []));
}

/** The step with a note in the place of the entry's words, and without any picture that may be the entry's. */
export function withoutQuote(step: Step, ref: string, what: Erasure): Step {
  if (step.role === "assistant" || !quotedRefs(step).includes(ref)) return step;
  if (step.role === "tool" && what === "deleted" && step.text.includes(mayHoldFilesOf(ref)))
    return {
      ...step,
      text: `[${ref}] ${NOTES.deleted} This result may have quoted its files, and is erased.`,
    };
  const quote = new RegExp(String.raw`^\[${ref}(\.\d+)?\] .*(\n[>(].*)*`, "gm");
  const erase = (text: string): string =>
    text.replaceAll(quote, (block, file = "") =>
      block.endsWith(MAY_HOLD) ? block : `[${ref}${file}] ${NOTES[what]}`,
    );
  if (step.role === "tool") return { ...step, text: erase(step.text), images: undefined };

  const quotesFile = step.content.some((part) => part.kind === "text" && part.text.includes(`[${ref}.`));
  const kept = step.content.filter((part) => part.kind === "text" || !quotesFile);
  return {
    ...step,
    content: kept.map((part) => (part.kind === "text" ? { ...part, text: erase(part.text) } : part)),
  };
}
