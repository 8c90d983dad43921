import { existsSync } from "node:fs";
import { join } from "node:path";
import { databaseBytes, scratchFolder } from "../child.ts";
import type { Irc } from "../irc.ts";
import { percentile } from "../subject.ts";
import { addWork, type Company, type Size, startCompany, writeExport } from "./company.ts";
import { type Figures, repeat, runVerb, type Stage, startStage, timeMs } from "./stage.ts";

const WARM_UP_MENTIONS = 300;
const MENTIONS = 200;
const COMMAND_RUNS = 3;
const COMMANDS = [
  "help",
  "status",
  "audience",
  "policy",
  "guests",
  "why",
  "stop",
  "mute",
  "unmute",
  "triage",
  "tasks",
  "task T-1",
  "schedules",
  "search install the driver",
  "search from:person1",
  "memory",
  "memory nowhere",
  "facts",
  "skills",
];

/** A company of this size. If `folder` has its data from an earlier run, that is used again. */
export async function history(size: Size, irc: Irc, folder: string): Promise<Figures> {
  const company = await startCompany(size);
  const filling = existsSync(join(folder, "data")) ? {} : await fill(company, irc, folder);

  const stage = await startStage(company.chat, folder);
  const figures = {
    ...filling,
    "start to ready, ms": stage.hilo.startMs,
    "first mention after the start, ms": await stage.mention(company.chat.owner, company.publicChannel),
    ...(await mentions(stage, company, irc)),
    ...(await commands(company)),
    "memory, MiB": stage.hilo.memoryMib(),
  };
  await stage.stop();
  await company.chat.close();
  return { ...figures, "database, MB": databaseBytes(folder) / 1e6, ...(await verbs(folder)) };
}

async function fill(company: Company, irc: Irc, folder: string): Promise<Figures> {
  const exported = scratchFolder();
  writeExport(exported, company, irc);
  const figures = {
    "hilo import, ms": await timeMs(() => runVerb(folder, ["import", exported])),
    "hilo import again, ms": await timeMs(() => runVerb(folder, ["import", exported])),
  };
  const stage = await startStage(company.chat, folder);
  await addWork(stage, company, irc);
  await stage.untilIdle();
  await stage.stop();
  return figures;
}

async function mentions(
  stage: Stage,
  { chat, channels, people, publicChannel, guestChannel }: Company,
  irc: Irc,
) {
  const ask = (person: string, place: string, index: number) =>
    stage.mention(person, place, irc.question(index, 2));
  const askers = {
    "one public channel": (index: number) => ask(chat.owner, publicChannel, index),
    "the guest's channel": (index: number) => ask(chat.owner, guestChannel, index),
    "each channel in turn": (index: number) => ask(chat.owner, channels[index % channels.length]!.id, index),
    "each person's DM in turn": (index: number) => {
      const person = people[index % people.length]!;
      return ask(person, chat.dm(person), index);
    },
  };

  await repeat(WARM_UP_MENTIONS, 1, () => stage.mention(chat.owner, publicChannel));
  const figures: Figures = {};
  for (const [name, asker] of Object.entries(askers)) {
    const timesMs = await repeat(MENTIONS, 1, asker);
    figures[`mention in ${name}, p50 ms`] = percentile(timesMs, 0.5);
    figures[`mention in ${name}, p95 ms`] = percentile(timesMs, 0.95);
  }
  return figures;
}

/** The owner is in every channel, and so has the most to be shown. */
async function commands({ chat, publicChannel }: Company) {
  const figures: Figures = {};
  for (const command of COMMANDS) {
    const timesMs = await repeat(COMMAND_RUNS, 1, async () => {
      const shownBefore = chat.shown.length;
      const startedMs = performance.now();
      await chat.command(chat.owner, publicChannel, command);
      return chat.shown.slice(shownBefore).findLast(({ kind }) => kind === "private")!.atMs - startedMs;
    });
    figures[`/hilo ${command}, first ms`] = timesMs[0]!;
    figures[`/hilo ${command}, p50 ms`] = percentile(timesMs, 0.5);
  }
  return figures;
}

async function verbs(folder: string) {
  const figures: Figures = {};
  const argsByName = {
    search: ["search", "install the driver"],
    export: ["export", scratchFolder()],
    "export --private": ["export", "--private", scratchFolder()],
  };
  for (const [name, args] of Object.entries(argsByName)) {
    figures[`hilo ${name}, ms`] = await timeMs(() => runVerb(folder, args));
  }
  return figures;
}
