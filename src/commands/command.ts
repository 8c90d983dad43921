import type { CommandSpec, Place } from "../chat/types.ts";
import { withNamesFor } from "../directory/names.ts";
import type { Reader } from "../ifc/flow.ts";
import { WORKSPACE } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Services } from "./services.ts";

/** Each conversation that a command mentions may cost a call to the platform. */
const MAX_LOOKED_UP = 10;

/** Someone whom Hilo serves, and where they asked. A slash command has no thread. */
export interface Asker extends Services {
  readonly person: PersonId;
  readonly place: Place;
  /** The person, for `directory.readable`. */
  readonly reader: Reader;
}

/** One `/hilo` verb. Code runs it at once: it waits for no model, and no model can issue it. */
export interface Command extends CommandSpec {
  /**
   * The arguments with which a bare message, such as "tasks" in a DM, counts as this command. Keep it narrow:
   * "help me with this" is for the model. Without it, only a message that starts with `/hilo` counts.
   */
  readonly bare?: RegExp;
  /**
   * Returns Markdown for the asker alone, so it holds only what they may read. `args` is trimmed. A
   * `RequestError` is shown to them. After a crash it may be run a second time.
   */
  run(asker: Asker, args: string): Promise<string>;
}

/** For `bare`. */
export const NO_ARGUMENTS: RegExp = /^$/;

/** Typed text that is to be stored, with names for the ids of its mentions. A private conversation stays an id. */
export async function textToKeep({ workspace: { directory } }: Asker, typed: string): Promise<string> {
  const mentioned = Array.from(typed.matchAll(/<#([\w-]+)>/g), ([, id = ""]) => id);
  await directory.resolve(mentioned.slice(0, MAX_LOOKED_UP));
  return withNamesFor(directory, typed, { destination: [WORKSPACE] });
}

/** The first word as people type it: in any case, in quotes or backticks, with a full stop after it. */
export function firstWord(args: string): { word: string; rest: string } {
  const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(args.trim()) ?? [];
  return { word: word.replaceAll(/^[`'"“‘*_]+|[`'"”’*_.,!?:]+$/g, "").toLowerCase(), rest };
}
