import { RequestError } from "../support/errors.ts";
import { inline } from "../support/inline.ts";
import { type Asker, textToKeep } from "./asker.ts";
import { firstWord } from "./first-word.ts";
import { boundedList, confirmation, historyText, listLine } from "./items.ts";

export const FACTS_USAGE = "[ID | add TEXT | add-here TEXT | correct ID TEXT | delete ID]";

export async function facts(asker: Asker, args: string): Promise<string> {
  const { knowledge, place } = asker;
  if (!knowledge.facts.isOn) return "Facts are switched off in this Hilo's configuration.";
  const { word, rest } = firstWord(await textToKeep(asker, args));
  const { word: ref, rest: text } = firstWord(rest);
  switch (word) {
    case "":
    case "list":
      return list(asker);
    case "add":
      return confirmation(asker, "Added", await knowledge.facts.add(asker, rest));
    case "add-here":
      return confirmation(asker, "Added", await knowledge.facts.add(asker, rest, place.conversation));
    case "correct":
      return confirmation(asker, "Corrected", await knowledge.facts.correct(asker, ref, text));
    case "delete":
      await knowledge.facts.delete(asker, ref);
      return "Deleted. Its history stays until `/hilo forget ID`.";
    default:
      return history(asker, word);
  }
}

async function list(asker: Asker): Promise<string> {
  const readable = await asker.knowledge.facts.list(asker.viewer);
  if (readable.length === 0) return "There are no facts that you may read.";
  return boundedList(
    readable.map((fact) => listLine(asker, fact, inline(fact.content, fact.content.length))),
  );
}

async function history(asker: Asker, ref: string): Promise<string> {
  const { knowledge, viewer } = asker;
  const fact = await knowledge.facts.find(viewer, ref);
  if (!fact)
    throw new RequestError(`There is no such fact that you may read. Use \`/hilo facts ${FACTS_USAGE}\`.`);
  return historyText(asker, fact, await knowledge.facts.history(viewer, fact), (text) => text);
}
