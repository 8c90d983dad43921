import { rmSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { databaseBytes, scratchFolder } from "./child.ts";
import type { BenchModel } from "./model.ts";
import { type Contender, percentile, type Subject } from "./subject.ts";

const MESSAGES = 500;
const MEASURED = 100;
const BURST = 40;
/** Some peers drop messages. The p95 is then of those that they answer. */
const BURST_PATIENCE_MS = 100_000;
const STARTS = 5;

/** One person asks 500 times, each time after the last answer. Gives the CPU of each of the last 100. */
export async function cpuPerMessageMs(subject: Subject) {
  for (let asked = 0; asked < MESSAGES - MEASURED; asked++) await subject.ask(0);
  const before = subject.cpuMs();
  for (let asked = 0; asked < MEASURED; asked++) await subject.ask(0);
  return (subject.cpuMs() - before) / MEASURED;
}

export async function steady(contender: Contender, model: BenchModel) {
  const folder = scratchFolder();
  const subject = await contender.start(model, folder, "steady");
  model.calls = [];
  const cpuMs = await cpuPerMessageMs(subject);
  const memoryMib = subject.memoryMib();
  await subject.stop();
  const databaseMb = databaseBytes(folder) / 1e6;
  rmSync(folder, { recursive: true });
  return {
    "CPU ms a message": cpuMs,
    "model calls an answer": model.calls.length / MESSAGES,
    "instructions and tools, kB": (model.calls[0]?.fixedBytes ?? 0) / 1000,
    "memory, MiB": memoryMib,
    "database, MB": databaseMb,
  };
}

/** 40 people at once, with a model that takes one second, after a single message to warm up. */
export async function burst(contender: Contender, model: BenchModel) {
  const subject = await contender.start(model, scratchFolder(), "burst");
  await subject.ask(0);
  await delay(1500);

  model.calls = [];
  model.delayMs = 1000;
  const startedMs = performance.now();
  const answeredAt: number[] = [];
  const asking = Array.from({ length: BURST }, async (_, person) =>
    answeredAt.push(await subject.ask(person)),
  );
  await Promise.race([Promise.all(asking), delay(BURST_PATIENCE_MS)]);
  // A peer makes its closing call after the last send.
  await delay(1500);
  model.delayMs = 0;
  await subject.stop();
  return {
    "burst answers": answeredAt.length,
    "burst p95, s": (percentile(answeredAt, 0.95) - startedMs) / 1000,
    "burst prompt tokens, thousands": model.calls.reduce((sum, call) => sum + call.bytes / 4, 0) / 1000,
  };
}

/** The median of five, after a first that creates the database. */
export async function start(contender: Contender, model: BenchModel) {
  const folder = scratchFolder();
  const times: number[] = [];
  for (let run = 0; run <= STARTS; run++) {
    const subject = await contender.start(model, folder, "steady");
    times.push(subject.startMs);
    await subject.stop();
  }
  return { "start to ready, s": percentile(times.slice(1), 0.5) / 1000 };
}
