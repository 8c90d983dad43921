import type { CommandSpec } from "../chat/types.ts";
import type { Asker } from "./asker.ts";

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

/** The `bare` of a verb that counts as a command only when it stands alone. */
export const NO_ARGUMENTS: RegExp = /^$/;

/** The first word as people type it: in any case, in quotes or backticks, with a full stop after it. */
export function firstWord(args: string): { word: string; rest: string } {
  const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(args.trim()) ?? [];
  return { word: word.replaceAll(/^[`'"“‘*_]+|[`'"”’*_.,!?:]+$/g, "").toLowerCase(), rest };
}
