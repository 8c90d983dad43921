import { Command } from "commander";
import { RequestError, SetupError } from "../support/errors.ts";
import { register as audit } from "./audit.ts";
import { register as backup } from "./backup.ts";
import { register as demo } from "./demo.ts";
import { register as doctor } from "./doctor.ts";
import { register as exportVerb } from "./export.ts";
import { register as importVerb } from "./import.ts";
import { register as init } from "./init.ts";
import { register as manifest } from "./manifest.ts";
import { register as search } from "./search.ts";
import { register as secret } from "./secret.ts";
import { register as skill } from "./skill.ts";
import { register as start } from "./start.ts";
import { hiloVersion } from "./version.ts";

/** Each verb loads its heavy parts only when it runs. */
const VERBS = [
  start,
  demo,
  init,
  doctor,
  manifest,
  importVerb,
  exportVerb,
  search,
  skill,
  secret,
  audit,
  backup,
];

export function createProgram(): Command {
  const program = new Command("hilo")
    .description("An agent that a whole team shares in Slack or Discord.")
    .version(hiloVersion(), "-v, --version", "print Hilo's version");
  for (const register of VERBS) register(program);
  return program;
}

export async function runProgram(): Promise<void> {
  try {
    await createProgram().parseAsync();
  } catch (error) {
    if (!(error instanceof SetupError || error instanceof RequestError)) throw error;
    console.error(`hilo: ${error.message}`);
    process.exitCode = 1;
  }
}
