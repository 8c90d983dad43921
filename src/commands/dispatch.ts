import { closest, distance } from "fastest-levenshtein";
import { ChatError } from "../chat/errors.ts";
import type { CommandRequest, Suggestion } from "../chat/types.ts";
import type { PersonId } from "../ifc/readers.ts";
import { isStoreFailing } from "../store/condition.ts";
import { placeOf } from "../store/entry.ts";
import { RequestError } from "../support/errors.ts";
import { inline } from "../support/inline.ts";
import { askerFor } from "./asker.ts";
import { firstWord } from "./first-word.ts";
import { problemsFor } from "./problems.ts";
import type { Services } from "./services.ts";
import { COMMANDS } from "./table.ts";

const MAX_COMMAND_CHARS = 4000;
const MAX_SLIPS = 2;
const WHOLE_ID = /\b[ts]-?\d/;
/** Code takes this at a person's word. From a DM, a model would need their approval to cancel what others see. */
const CANCELLING =
  /^(?:(?:please|can you|could you) )*(?:cancel|stop) (?:task )?(T-?\d+)(?:,? please)?[.!?]*$/i;

/** Runs what follows `/hilo`. Resolves to Markdown for the asker alone, whatever goes wrong. */
export async function runCommand(services: Services, request: CommandRequest): Promise<string> {
  try {
    return await tryCommand(services, request);
  } catch {
    const refusal = "I cannot use my database just now. Try again later.";
    return [refusal, ...problemsFor(services, request.person)].join("\n\n");
  }
}

/** As `runCommand`, for a command that can wait: it rejects if the store is failing. */
export async function tryCommand(services: Services, request: CommandRequest): Promise<string> {
  const { word, rest } = firstWord(request.text.trim().replace(/^\/hilo\b/i, ""));
  const command = COMMANDS.find(({ verb }) => verb === (word || "help"));
  try {
    const asker = await askerFor(services, request.person, placeOf(request));
    if (!command) return unknownVerb(word);
    if (rest.length > MAX_COMMAND_CHARS) return `A command can have at most ${MAX_COMMAND_CHARS} characters.`;
    return await command.run(asker, rest);
  } catch (error) {
    if (error instanceof RequestError || error instanceof ChatError) return error.message;
    if (isStoreFailing(error)) throw error;
    services.logger.error({ err: error, verb: command?.verb }, "a command failed");
    return "That failed on my side. Please try again.";
  }
}

/** Ways to finish a command that is being typed: those whose id or description has each word typed so far. */
export async function suggest(services: Services, person: PersonId, text: string): Promise<Suggestion[]> {
  const { word, rest } = firstWord(text);
  const offers = COMMANDS.find(({ verb }) => verb === word)?.offers;
  if (!offers) return [];
  const asker = await askerFor(services, person).catch(() => undefined);
  const all = asker ? await offers(asker, rest) : [];
  const typed = rest.toLowerCase();
  // Enter takes the first one, which must not turn `T-1` into `T-12`.
  if (WHOLE_ID.test(typed)) return all.filter(({ args }) => args.toLowerCase() === typed);
  const words = typed.split(/\s+/);
  return all.filter(({ args, about }) =>
    words.every((each) => `${args} ${about}`.toLowerCase().includes(each)),
  );
}

function unknownVerb(word: string): string {
  const verbs = COMMANDS.map(({ verb }) => verb);
  const nearest = closest(word, verbs);
  const guess = distance(word, nearest) <= MAX_SLIPS ? ` Did you mean \`/hilo ${nearest}\`?` : "";
  return `There is no command "${inline(word, 40)}".${guess} \`/hilo help\` lists them. For anything else, mention me or send me a DM.`;
}

export function isCommand(message: string): boolean {
  return commandIn(message) !== undefined;
}

/** The command in a message that addresses Hilo, if the whole of it is one. */
export function commandIn(message: string): string | undefined {
  if (message.length > MAX_COMMAND_CHARS) return undefined;
  const text = unwrapped(message.trim().replace(/^@?[Hh]ilo\b[\s,:]*|\s*@Hilo$/g, ""));
  const explicit = /^\\?\/hilo(?:\s+(.*))?$/is.exec(text);
  if (explicit) return explicit[1] ?? "";
  if (CANCELLING.test(text)) return text.replace(CANCELLING, "cancel $1");

  const { word, rest } = firstWord(text);
  const isBare = COMMANDS.find(({ verb }) => verb === word)?.bare?.test(rest);
  return isBare ? text : undefined;
}

/** People copy a command with its quotes, its bold or its backticks. */
function unwrapped(text: string): string {
  return text
    .replace(/^“(.*)”\.?$/s, "$1")
    .replace(/^([*_"]{1,3})(.*)\1\.?$/s, "$2")
    .replace(/^`+([^`]*)`+\.?$/, "$1")
    .trim();
}
