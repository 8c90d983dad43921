import type { Command } from "commander";
import { describeFinding } from "./checks/examine.ts";

export function register(program: Command): void {
  program
    .command("doctor")
    .description("find why Hilo does not start or does not answer, and name each fix")
    .option("--json", "print one line of JSON for each check")
    .action(doctor);
}

async function doctor({ json }: { json?: boolean }): Promise<void> {
  const { checkAll } = await import("./checks/index.ts");
  let faults = 0;
  for await (const finding of checkAll()) {
    console.log(json ? JSON.stringify(finding) : describeFinding(finding));
    if (!finding.ok) faults++;
  }
  if (faults > 0) process.exitCode = 1;
  if (json) return;
  console.log(
    faults > 0
      ? `\n${faults} to fix.`
      : "\nNothing to fix. If one message got no answer, write `@Hilo /hilo why` in its thread.",
  );
}
