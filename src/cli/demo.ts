import type { Command } from "commander";

export function register(program: Command): void {
  program.command("demo").description("play the tour in the terminal; it needs no key and no chat app");
}
