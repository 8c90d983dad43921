import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import type { z } from "zod";
import { SetupError } from "../support/errors.ts";
import { type Environment, environmentSchema } from "./environment.ts";
import { type FileOptions, fileSchema } from "./file.ts";
import { readText } from "./read-text.ts";

export interface Config {
  readonly env: Environment;
  readonly options: FileOptions;
  readonly dataDir: string;
  /** The `.env` that was read, or would be. */
  readonly envFile: string;
}

type Variables = Readonly<Record<string, string | undefined>>;

/** Reads the environment, then `.env` for what that leaves unset, and `hilo.yaml`, from the working folder. */
export function loadConfig(variables: Variables = process.env, folder: string = process.cwd()): Config {
  const envFile = resolve(folder, ".env");
  const fromFile = existsSync(envFile) ? parseEnv(readText(envFile)) : {};
  const env = check(environmentSchema, { ...tidy(fromFile), ...tidy(variables) }, "");

  const yamlFile = resolve(folder, env.HILO_CONFIG ?? "hilo.yaml");
  if (env.HILO_CONFIG && !existsSync(yamlFile))
    throw new SetupError(`HILO_CONFIG names ${yamlFile}, which does not exist.`);
  const options = check(fileSchema, existsSync(yamlFile) ? readYaml(yamlFile) : {}, `In ${yamlFile}, `);
  return { env, options, dataDir: resolve(folder, env.HILO_DATA_DIR), envFile };
}

/** An empty variable is an unset one, and quotes that a word processor curled are still quotes. */
function tidy(variables: Variables): Record<string, string> {
  const tidied = Object.entries(variables).map(([name, value = ""]) => [
    name,
    value.trim().replace(/^[“‘](.*)[”’]$/, "$1"),
  ]);
  return Object.fromEntries(tidied.filter(([, value]) => value !== ""));
}

function readYaml(file: string): unknown {
  const text = readText(file);
  // Most installations have no such file, and need not wait for its parser.
  const yaml: typeof import("yaml") = createRequire(import.meta.url)("yaml");
  try {
    // A section whose lines are all commented out is null.
    return yaml.parse(text, (_, value) => value ?? undefined, { logLevel: "error" }) ?? {};
  } catch (error) {
    throw new SetupError(`${file} is not valid YAML: ${(error as Error).message.split("\n")[0]}`);
  }
}

function check<T>(schema: z.ZodType<T>, value: unknown, prefix: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) =>
    [path.join("."), message].filter(Boolean).join(message.startsWith("must") ? " " : ": "),
  );
  throw new SetupError(`${prefix}${problems.join("; ")}. See docs/configuration.md.`);
}
