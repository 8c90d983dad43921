import { isCancel, password, text } from "@clack/prompts";
import { unquoted } from "../../config/variables.ts";
import { SetupError } from "../../support/errors.ts";

export async function answerTo<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await prompt;
  if (!isCancel(answer)) return answer as Exclude<T, symbol>;
  throw new SetupError("Stopped. Each finished step is saved, and `hilo init` can be run again.");
}

/** `findFault` gives the reason why an answer will not do. */
export async function askText(
  message: string,
  current: string | undefined,
  findFault: (answer: string) => string | undefined = requireSomething,
): Promise<string> {
  const validate = (typed = ""): string | undefined => findFault(unquoted(typed));
  return unquoted(await answerTo(text({ message, initialValue: current, validate })));
}

/** The current value is never shown. */
export async function askSecret(message: string, current: string | undefined): Promise<string | undefined> {
  const hint = current === undefined ? "" : " (Enter keeps the current one)";
  const typed = await answerTo(password({ message: `${message}${hint}` }));
  return unquoted(typed) || current;
}

function requireSomething(answer: string): string | undefined {
  return answer === "" ? "This is needed." : undefined;
}
