import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { closest, distance } from "fastest-levenshtein";
import { SetupError } from "../support/errors.ts";
import { environmentSchema } from "./environment.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

export const ASSIGNMENT: RegExp = /^(?<start>\s*(?:export\s+)?)(?<name>\w+)\s*=/;

const KNOWN = Object.keys(environmentSchema.shape);

/** What other bots call the same thing. */
const OTHER_NAMES: Variables = { DISCORD_BOT_TOKEN: "DISCORD_TOKEN", SLACK_TOKEN: "SLACK_BOT_TOKEN" };

/** The environment, and `.env` for what that leaves unset. A setting that would be silently ignored is refused. */
export function readVariables(environment: Variables, envFile: string): Variables {
  const fromFile = tidy(existsSync(envFile) ? readEnvFile(envFile) : {});
  const variables = { ...fromFile, ...tidy(environment) };
  for (const name of Object.keys(variables)) {
    const isInFile = Object.hasOwn(fromFile, name);
    // The environment is full of other programs' variables.
    if (KNOWN.includes(name) || !(isInFile || /^HILO_/i.test(name))) continue;
    const where = isInFile ? `In ${envFile}, ` : "";
    const meant = OTHER_NAMES[name] ?? resembling(name);
    if (meant && variables[meant] === undefined) {
      throw new SetupError(`${where}${name} is not a setting. Did you mean ${meant}?`);
    }
    if (isInFile && /^HILO_/i.test(name)) {
      throw new SetupError(`${where}${name} is not a setting. Remove it, or see docs/configuration.md.`);
    }
  }
  return variables;
}

/** The known name that this may be a misspelling of. One wrong letter in five is allowed. */
function resembling(name: string): string | undefined {
  const written = name.toUpperCase();
  const nearest = closest(written, KNOWN);
  return distance(written, nearest) <= nearest.length / 5 ? nearest : undefined;
}

/**
 * Node's parser skips a line that it does not understand, so this refuses it. The line may be a secret, and is
 * not quoted.
 */
function readEnvFile(file: string): Variables {
  const text = readText(file);
  const variables = parseEnv(text);
  const continuations = Object.values(variables).flatMap((value = "") => value.split("\n").slice(1));
  const isUnderstood = (line: string): boolean =>
    /^\s*(#|$)/.test(line) || ASSIGNMENT.test(line) || continuations.includes(line.replace(/["'`]\s*$/, ""));

  const index = text.split(/\r?\n/).findIndex((line) => !isUnderstood(line));
  if (index === -1) return variables;
  throw new SetupError(`Line ${index + 1} of ${file} is not NAME=value. Mend it, or start it with #.`);
}

/** A value without the spaces and quotes that come from pasting, word processors and `docker --env-file`. */
export function unquoted(value: string): string {
  return value.trim().replace(/^["'`“”„‘’](.*)["'`“”‘’]$/, "$1");
}

/** An empty variable is an unset one. */
function tidy(variables: Variables): Record<string, string> {
  const tidied = Object.entries(variables).map(([name, value = ""]) => [name, unquoted(value)]);
  return Object.fromEntries(tidied.filter(([, value]) => value !== ""));
}

/** A settings file's text, without the byte order mark that Windows editors add. */
export function readText(file: string): string {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
    // Neither parser ends a line at a lone carriage return, so one comment would swallow the file.
    return text.replaceAll(/\r(?!\n)/g, "\n");
  } catch (error) {
    const { code } = error as { code?: string };
    const isEncoding = code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw new SetupError(
      isEncoding
        ? `${file} is not UTF-8. Save it again as UTF-8.`
        : `${file} cannot be read (${code}). Check that it is a file, and its permissions.`,
    );
  }
}
