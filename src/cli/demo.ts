import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import { startTour } from "../app.ts";
import { OPENING, transcript } from "../console/tour/transcript.ts";

export async function demo(): Promise<void> {
  // Leaving early, or a reader that closes the pipe, must still remove the tour's folder.
  const leaving = new AbortController();
  const leave = (): void => leaving.abort();
  process.once("SIGINT", leave).once("SIGTERM", leave);
  process.stdout.on("error", leave);

  const tour = await startTour(() => "http://localhost");
  try {
    console.log(OPENING);
    for await (const scene of transcript(tour)) {
      console.log(scene);
      if (tour.played < tour.length) await pause(leaving);
      if (leaving.signal.aborted) return;
    }
    console.log(
      "That is the tour. `hilo start` has it in the browser, and `hilo init` connects Slack or Discord.",
    );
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
