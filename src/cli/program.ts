import { Command } from "commander";
import { RequestError, SetupError } from "../support/errors.ts";
import { register as exportVerb } from "./export.ts";
import { register as importVerb } from "./import.ts";
import { register as manifest } from "./manifest.ts";
import { register as search } from "./search.ts";
import { register as secret } from "./secret.ts";
import { register as skill } from "./skill.ts";
import { register as start } from "./start.ts";

/** Each verb loads its heavy parts only when it runs. */
const VERBS = [start, manifest, importVerb, exportVerb, search, skill, secret];

export async function runProgram(): Promise<void> {
  const program = new Command("hilo").description("An agent that a whole team shares in Slack or Discord.");
  for (const register of VERBS) register(program);
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof SetupError || error instanceof RequestError)) throw error;
    console.error(`hilo: ${error.message}`);
    process.exitCode = 1;
  }
}
