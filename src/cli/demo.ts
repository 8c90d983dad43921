import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import type { Command } from "commander";

export function register(program: Command): void {
  program
    .command("demo")
    .description("play the tour in the terminal; it needs no key and no chat app")
    .action(demo);
}

async function demo(): Promise<void> {
  const { startTour } = await import("../app.ts");
  const { Transcript } = await import("../console/tour/transcript.ts");
  // Leaving early, or a reader that closes the pipe, must still remove the tour's folder.
  const leaving = new AbortController();
  const leave = (): void => leaving.abort();
  process.once("SIGINT", leave).once("SIGTERM", leave);
  process.stdout.on("error", leave);

  const tour = await startTour(() => "http://localhost");
  try {
    const transcript = new Transcript(tour);
    console.log(transcript.opening());
    while (tour.played < tour.length) {
      if (tour.played > 0) await pause(leaving);
      if (leaving.signal.aborted) return;
      await tour.next();
      console.log(await transcript.latestScene());
    }
    console.log(transcript.closing());
  } finally {
    await tour.stop();
  }
}

async function pause(leaving: AbortController): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return;
  const terminal = createInterface({ input: process.stdin, output: process.stdout, signal: leaving.signal });
  const closed = once(terminal, "close").then(() => false);
  const answered = terminal.question("Press Enter to go on. ").then(() => true);
  const goesOn = await Promise.race([answered.catch(() => false), closed]);
  terminal.close();
  if (!goesOn) leaving.abort();
}
