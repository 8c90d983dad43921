import type { Content, Field } from "../agent/feature.ts";

// How a value is shown to its approver: readably, and so that no two values look the same.

/** JSON with more long texts than this shows the rest in place, with their escapes. */
const MAX_TEXTS = 20;
const MAX_SHORT_TEXT_CHARS = 100;
const PLAIN_KEY = /^\w[\w.-]*$/;
const MARKS: Record<string, string> = { "\t": "⇥   ", " ": "␣", "\n": "↵" };

const EMOJI = String.raw`(?<emoji>\p{RGI_Emoji})`;
const UNSEEN = String.raw`[[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cs}\p{Z}\u2800]--[ \n\t]]`;
/** Without this, a value could pass for another by holding the marks themselves. */
const OUR_OWN_MARKS = String.raw`[⇥␣↵]|<(?=U\+)`;
const TO_SPELL_OUT = new RegExp(`${EMOJI}|${UNSEEN}|${OUR_OWN_MARKS}`, "gv");
/** Tabs, spaces at the end of a line, and a line break at either end of the value. */
const TO_MARK = /\t|(?<! ) +(?=\n|$)|^\n|\n$/g;

/** Gives a sign to each character that would show as nothing, or as a plain space. */
export function visible(text: string): string {
  return text
    .replaceAll(TO_SPELL_OUT, (character, emoji) => emoji ?? `<U+${hexOf(character)}>`)
    .replaceAll(TO_MARK, (blanks, at: number) => {
      const marks = Array.from(blanks, (blank) => MARKS[blank]).join("");
      return blanks === "\n" && at === 0 ? `${marks}\n` : marks;
    });
}

/** Puts text in a code fence that the text cannot close. There, a link cannot hide its address. */
export function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${text}\n${fence}`;
}

/**
 * Shows a text that holds JSON strings, which `write` makes with `quote`. Each long one, and each that would need
 * escapes, becomes a field of its own. What stands in its place has no quotes, so no string can pass for it.
 */
export function withTextsApart(write: (quote: (value: string) => string) => string): Content {
  const fields: Field[] = [];
  const text = write((value) => {
    const literal = JSON.stringify(value);
    const isPlain = literal.length <= MAX_SHORT_TEXT_CHARS && !literal.includes("\\");
    if (isPlain || fields.length === MAX_TEXTS) return literal;
    const name = `Text ${fields.length + 1}`;
    fields.push({ name, value });
    return `(${name}, below)`;
  });
  return { text, fields };
}

/**
 * The members of a JSON object or array, each on its own line, with what is nested indented. `quote` writes each
 * string that is not a key. Strings keep their quotes, so that none can pass for a number or for another line.
 */
export function outline(quote: (value: string) => string, json: object): string[] {
  return Object.entries(json).flatMap(([key, value]: [string, unknown]) => {
    const lead = Array.isArray(json) ? "-" : `${PLAIN_KEY.test(key) ? key : JSON.stringify(key)}:`;
    const nested = typeof value === "object" && value !== null ? outline(quote, value) : [];
    if (nested.length === 0)
      return `${lead} ${typeof value === "string" ? quote(value) : JSON.stringify(value)}`;
    const lines = nested.map((line) => `  ${line}`);
    return lead === "-" ? lines.with(0, `- ${nested[0]}`) : [lead, ...lines];
  });
}

function hexOf(character: string): string {
  return (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
}
