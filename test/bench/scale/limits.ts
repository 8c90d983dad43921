// Where one process tops out. The model takes no time unless a measure says so.
// Usage, after `npm run build`: node test/bench/scale/limits.ts [burst|dm|chatter|queue|workers|workspaces]...
import { loadavg } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { startFakeDiscord } from "../../fakes/discord/index.ts";
import { scratchFolder } from "../child.ts";
import { percentile } from "../subject.ts";
import { type Company, SIZES, startCompany } from "./company.ts";
import { type Figures, repeat, type Stage, START_TASK, startStage, TASK_STEPS, timeMs } from "./stage.ts";

const PROBE_PAUSE_MS = 25;

/** Runs `measure` in a new workspace of 40 people. `options` are those of hilo.yaml. */
async function inNewWorkspace(measure: (stage: Stage, company: Company) => Promise<Figures>, options = {}) {
  const company = await startCompany(SIZES.empty, "slack");
  const stage = await startStage(company.chat, scratchFolder(), options);
  const figures = { ...(await measure(stage, company)), "memory, MiB": stage.hilo.memoryMib() };
  await stage.stop();
  await company.chat.close();
  return figures;
}

/** So many people ask at the same moment, each in a thread of their own. */
async function* burst() {
  for (const threads of [100, 1000, 5000]) {
    yield await inNewWorkspace(async (stage, { people, publicChannel }) => {
      const cpuBeforeMs = stage.hilo.cpuMs();
      const timesMs = await repeat(threads, threads, (index) =>
        stage.mention(people[index % people.length]!, publicChannel),
      );
      return {
        threads,
        "first answer, ms": Math.min(...timesMs),
        "last answer, ms": Math.max(...timesMs),
        "CPU ms an answer": (stage.hilo.cpuMs() - cpuBeforeMs) / threads,
      };
    });
  }
}

/** One DM that grows to 10,000 entries. */
async function* dm() {
  yield await inNewWorkspace(async (stage, { chat }) => {
    const timesMs = await repeat(5000, 1, () => stage.mention(chat.owner, chat.dm(chat.owner)));
    return {
      "p50 ms at 1,000 entries": percentile(timesMs.slice(400, 600), 0.5),
      "p50 ms at 10,000 entries": percentile(timesMs.slice(-200), 0.5),
    };
  });
}

/** Messages that do not address Hilo, at a steady rate, and the wait of a mention among them. */
async function* chatter() {
  const ticks = 40;
  const tickMs = 100;
  for (const perSecond of [500, 2000, 4000, 8000, 16_000]) {
    yield await inNewWorkspace(async (stage, { chat, people, channels, publicChannel }) => {
      const mentions: Promise<number>[] = [];
      const startedMs = performance.now();
      for (let tick = 1; tick <= ticks; tick++) {
        for (let index = 0; index < (perSecond * tickMs) / 1000; index++) {
          const { id } = channels[index % channels.length]!;
          chat.say(
            people[10]!,
            id,
            `Build ${tick}.${index} of the billing service passed all its checks today.`,
          );
        }
        mentions.push(stage.mention(chat.owner, publicChannel));
        await delay(startedMs + tick * tickMs - performance.now());
      }
      const timesMs = await Promise.all(mentions);
      return {
        "offered a second": perSecond,
        "stored a second": (perSecond * ticks * tickMs) / (performance.now() - startedMs),
        "mention p50, ms": percentile(timesMs, 0.5),
        "last mention, ms": timesMs.at(-1)!,
      };
    });
  }
}

/** So many Tasks run at once, with a model that takes 2 s a call. Without Hilo's share they would end in 10 s. */
async function* workers() {
  const modelMs = 2000;
  for (const tasks of [100, 1000, 3000]) {
    const measure = async (stage: Stage, company: Company) => {
      stage.workers.think = () => delay(modelMs);
      return { tasks, ...(await runTasks(stage, company, tasks)) };
    };
    yield await inNewWorkspace(measure, { tasks: { concurrency: tasks } });
  }
}

/** 1,000 Tasks wait for the default number of slots. */
async function* queue() {
  yield await inNewWorkspace((stage, company) => runTasks(stage, company, 1000));
}

/** Holds the Workers until all Tasks are started, then times them until the last is reported. */
async function runTasks(stage: Stage, { chat, people, channels, publicChannel }: Company, tasks: number) {
  const { think } = stage.workers;
  const allStarted = Promise.withResolvers<void>();
  stage.workers.think = () => allStarted.promise.then(think);
  const calls = Array.from({ length: 5 }, () => START_TASK);
  await repeat(tasks / calls.length, 4, (index) =>
    stage.mention(people[index % people.length]!, channels[2]!.id, "Count", calls),
  );

  const cpuBeforeMs = stage.hilo.cpuMs();
  const timesMs: number[] = [];
  allStarted.resolve();
  const totalMs = await timeMs(async () => {
    for (; stage.reported.size < tasks; await delay(PROBE_PAUSE_MS)) {
      timesMs.push(await stage.mention(chat.owner, publicChannel));
    }
  });
  return {
    "all reported, ms": totalMs,
    "CPU ms a step, with cards, reports and mentions":
      (stage.hilo.cpuMs() - cpuBeforeMs) / (tasks * TASK_STEPS),
    "mention p50, ms": percentile(timesMs, 0.5),
    "mention p95, ms": percentile(timesMs, 0.95),
  };
}

/**
 * Discord servers of 20 people and 5 channels. Discord allows 2,500 on one connection, and lists the members of
 * only about 100 a minute, so the mentions go to the first ones.
 */
async function* workspaces() {
  for (const count of [1, 100, 1000, 2500]) {
    const chat = await startFakeDiscord({ withoutRateLimits: true });
    const people = Array.from({ length: 20 }, (_, index) => chat.addPerson(`person${index}`));
    const lobbies = Array.from({ length: count }, (_, index) => {
      const guild = index === 0 ? chat.guild : chat.addGuild(`server${index}`);
      if (index > 0) for (const person of people) guild.admit(person);
      return Array.from({ length: 5 }, (_, channel) => guild.addChannel(`channel${channel}`))[0]!;
    });
    const stage = await startStage(chat, scratchFolder());
    await stage.untilIdle();
    const timesMs = await repeat(40, 1, (index) => stage.mention(chat.owner, lobbies[index % count]!));
    yield {
      workspaces: count,
      "start to ready, ms": stage.hilo.startMs,
      "CPU ms in all": stage.hilo.cpuMs(),
      "mention p50, ms": percentile(timesMs, 0.5),
      "memory, MiB": stage.hilo.memoryMib(),
    };
    await stage.stop();
    await chat.close();
  }
}

const wanted = process.argv.slice(2);
for (const measure of [burst, dm, chatter, queue, workers, workspaces]) {
  if (wanted.length > 0 && !wanted.includes(measure.name)) continue;
  for await (const figures of measure()) {
    const cells = Object.entries({ ...figures, load: loadavg()[0]! }).map(
      ([name, value]) => `${name}: ${Number(value.toPrecision(3))}`,
    );
    console.log(`${measure.name} | ${cells.join(" | ")}`);
  }
}
