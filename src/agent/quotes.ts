import type { Step } from "./run-state.ts";

// A step quotes an entry or its attachment as a header line, "[ref] …", followed by lines that start with ">"
// or "(". Only code writes a header, so these patterns find every copy that code has made.

const HEADER = /^\[(e\w{7})(?:\.\d+)?\] /gm;

const NOTES = {
  deleted: "was deleted. Do not use it.",
  edited: "was edited since. Read it again if you need it.",
  hidden: "is in a conversation that you cannot read.",
};

export function quotedRefs(step: Step): string[] {
  if (step.role === "assistant") return [];
  const texts =
    step.role === "tool" ? [step.text] : step.content.map((part) => (part.kind === "text" ? part.text : ""));
  return texts.flatMap((text) => Array.from(text.matchAll(HEADER), ([, ref = ""]) => ref));
}

/** The step with a note in the place of the entry's words, and without any picture that may be the entry's. */
export function withoutQuote(step: Step, ref: string, what: keyof typeof NOTES): Step {
  if (step.role === "assistant" || !quotedRefs(step).includes(ref)) return step;
  const quote = new RegExp(String.raw`^\[${ref}(\.\d+)?\] .*(\n[>(].*)*`, "gm");
  const erase = (text: string): string => text.replaceAll(quote, `[${ref}$1] ${NOTES[what]}`);
  if (step.role === "tool") return { ...step, text: erase(step.text), images: undefined };

  const quotesFile = step.content.some((part) => part.kind === "text" && part.text.includes(`[${ref}.`));
  const kept = step.content.filter((part) => part.kind === "text" || !quotesFile);
  return {
    ...step,
    content: kept.map((part) => (part.kind === "text" ? { ...part, text: erase(part.text) } : part)),
  };
}
