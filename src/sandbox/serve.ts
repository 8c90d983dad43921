import { Worker } from "node:worker_threads";
import { RequestError } from "../support/errors.ts";
import { childScript } from "./scripts.ts";

/** The child's side of `runChild`: it does one job while a watchdog limits its memory. The parent then kills it. */
export function serve<Input>(work: (input: Input) => Promise<unknown>): void {
  const send = process.send?.bind(process);
  if (!send) throw new Error("This script is started by Hilo, through runChild.");
  new Worker(childScript(import.meta, "watchdog"), { argv: process.argv.slice(2) });

  process.once("message", async (input) => {
    try {
      send({ output: await work(input as Input) });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      send({ refusal: error.message });
    }
  });
}
