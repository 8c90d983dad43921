import { RequestError } from "../support/errors.ts";
import { type Command, firstWord } from "./command.ts";

/** A code, perhaps in quotes or backticks. Every code has a digit, so "approve invoices" is none. */
export const CODE: RegExp = /^[^\p{L}\p{N}]*(?=[a-z]*\d)[a-z\d]{8}[^\p{L}\p{N}]*$/iu;

function answer(decision: "approve" | "deny"): Command["run"] {
  return async ({ releases, person }, args) => {
    const code = firstWord(args).word.toUpperCase();
    if (code === "")
      throw new RequestError(`Give the code from the prompt in our DM: \`/hilo ${decision} CODE\`.`);
    return releases.answer(person, code, decision);
  };
}

export const releaseCommands: Command[] = [
  {
    verb: "approve",
    usage: "CODE",
    summary: "Permit what I asked you about, once",
    bare: CODE,
    run: answer("approve"),
  },
  { verb: "deny", usage: "CODE", summary: "Refuse what I asked you about", bare: CODE, run: answer("deny") },
];
