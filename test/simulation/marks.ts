/**
 * The words that the simulation plants and looks for. Each is a prefix, a number and an `x`, so it survives
 * every platform's markup, and one that is cut short does not pass for another.
 */
function mark(prefix: string) {
  const pattern = new RegExp(`${prefix}\\d+x`, "g");
  return {
    make: (number: number) => `${prefix}${number}x`,
    in: (text: string) => [...new Set(text.match(pattern))],
  };
}

/** Stands for something that only some may read. The model copies every one that it sees. */
export const CANARY = mark("cnry");
/** Names one call of the model's, and leads its text. It is never copied. */
export const CALL = mark("call");
/** Stands in one message. The model never copies it, so only code can. */
export const VERBATIM = mark("word");
/** Names a request that is owed an answer. */
export const ASK = mark("ask");

/** In the two-run check: what differs between the runs. */
export const SECRET = mark("scrt");

export function isReleasePrompt(text: string) {
  return /^\W*May I /.test(text);
}
