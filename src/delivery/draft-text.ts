import { Allow, parse } from "partial-json";
import { z } from "zod";

/** Slack streams no more than 12,000 characters into one message. */
const MAX_CHARS = 11_000;

const SendToHere = z.object({ to: z.string().regex(/^\s*here\s*$/i), text: z.string() });

/** A word as the platforms tell one: printable ASCII. It may yet grow into an address or a mention. */
const WORD = /[!-~]+/g;
const LINK_TARGET = /\]\(.*\)|\]\(.*/;
/** Whatever could start a mention, a tag, an escape or an address with a scheme. */
const MAY_PING_OR_LINK = /[@<\\]|&[#a-z]|:\//i;
/** A file's name, such as `config.yaml`, cannot be told from a host's. */
const MAY_BE_HOST = /\.[^a-z]*[a-z/]|\.\d+\.\d/i;
/** A link's definition also takes `http:host` and `//host`. */
const LEADS_TO_HOST = /(?::|\/\/).*\./;
/** It looks like a full stop, and no host's name can hold it. */
const ONE_DOT_LEADER = "\u2024";
const LETTER = /^\p{L}/u;

export interface DraftText {
  /** Markdown. It only grows as the model writes on, which a platform that can only append relies on. */
  readonly text: string;
  /** The model has gone on to the other arguments, so the message itself is about to come. */
  readonly isWhole: boolean;
}

/** What can be shown of a `send` whose arguments are still being written. Undefined unless it goes to "here". */
export function draftTextOf(json: string): DraftText | undefined {
  const written = argumentsOf(json, Allow.ALL);
  if (!written) return undefined;
  const isWhole = argumentsOf(json, Allow.OBJ | Allow.ARR) !== undefined;
  return { text: harmless(written.text.slice(0, MAX_CHARS).trimStart()), isWhole };
}

function argumentsOf(json: string, unfinished: number): z.infer<typeof SendToHere> | undefined {
  try {
    return SendToHere.safeParse(parse(json, unfinished)).data;
  } catch {
    return undefined;
  }
}

/**
 * A platform may fetch an address or ping a name as soon as it sees one, and a draft cannot tell it not to. So each
 * such word is left out until the end, as is the last word, which is not finished. A dotted name only loses its dots.
 */
function harmless(text: string): string {
  const finished = text.slice(0, lastWordAt(text));
  return finished.replaceAll(WORD, (word, offset: number) => {
    const label = word.replace(LINK_TARGET, "]");
    // The rest of a host's name can be in another alphabet.
    const goesOn = word.endsWith(".") && LETTER.test(finished.slice(offset + word.length));
    if (MAY_PING_OR_LINK.test(label)) return "…";
    if (!MAY_BE_HOST.test(label) && !goesOn) return label;
    return LEADS_TO_HOST.test(label) ? "…" : label.replaceAll(".", ONE_DOT_LEADER);
  });
}

/** Also steps back over half of a character that takes two code units. */
function lastWordAt(text: string): number {
  let index = text.length;
  while (index > 0 && /[!-~\ud800-\udbff]/.test(text.charAt(index - 1))) index--;
  return index;
}
