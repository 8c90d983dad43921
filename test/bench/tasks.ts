// 1,000 Tasks of five steps with a model that takes no time: CPU per step, and a mention's latency meanwhile.
// Hilo is its own process, so the fakes' CPU is not counted. It needs Linux: `node test/bench/tasks.ts`.
import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { call, type Script, send, startFakeModel } from "../fakes/model.ts";
import { startFakeSlack } from "../fakes/slack/index.ts";
import { spawnHilo } from "../process.ts";

const PEOPLE = 20;
const REQUESTS = 200;
const TASKS_PER_REQUEST = 5;
const TASKS = REQUESTS * TASKS_PER_REQUEST;
const STEPS = 5;
const PROBE_PAUSE_MS = 25;
const MS_PER_CPU_TICK = 10;

const allQueued = Promise.withResolvers<void>();
const reported = new Set<string>();

const script: Script = async ({ tools, calls, prompt, all }) => {
  if (tools.includes("task_finish")) {
    await allQueued.promise;
    if (calls.length < STEPS - 1) return call("task_progress", { text: `Step ${calls.length + 1}` });
    return call("task_finish", { summary: "Done", findings: [] });
  }
  if (tools.length === 0) return { text: "Many Tasks were done." };

  const asked = all.slice(prompt.indexOf("\n# Answer now\n"));
  if (asked.includes("ping")) return send("pong");
  const results = [...asked.matchAll(/Result of (T-\d+)/g)];
  for (const [, task] of results) reported.add(task!);
  if (results.length > 0) return send("Reported");
  const start = { name: "task_start", args: { goal: "Count to five" } };
  return { calls: [...Array.from({ length: TASKS_PER_REQUEST }, () => start), ...send("Started").calls!] };
};

const chat = await startFakeSlack();
const model = await startFakeModel(script);
model.keepRequests = false;
const people = Array.from({ length: PEOPLE }, (_, index) => chat.addPerson(`person${index}`));
const work = chat.addChannel("work");
const lobby = chat.addChannel("lobby");

const hilo = await spawnHilo({ env: { ...chat.env, ...model.env, HILO_DAILY_TOKENS: "1000000000" } });

function cpuMs() {
  const fields = readFileSync(`/proc/${hilo.pid}/stat`, "utf8").split(") ")[1]!.split(" ");
  const [userTicks, systemTicks] = fields.slice(11, 13).map(Number);
  return (userTicks! + systemTicks!) * MS_PER_CPU_TICK;
}

/** Resolves to the time that the answer took. */
function mention(person: string, channel: string, text: string, answer: string) {
  const startedMs = performance.now();
  const { thread } = chat.say(person, channel, `@hilo ${text}`);
  return new Promise<number>((resolve) => {
    chat.onShown = (shown) => {
      if (shown.thread === thread && shown.text === answer) resolve(shown.atMs - startedMs);
    };
  });
}

try {
  await hilo.ready();
  for (let index = 0; index < REQUESTS; index++)
    await mention(people[index % PEOPLE]!, work, "begin", "Started");

  const before = { atMs: performance.now(), cpuMs: cpuMs() };
  const latenciesMs = [];
  allQueued.resolve();
  while (reported.size < TASKS) {
    latenciesMs.push(await mention(chat.owner, lobby, "ping", "pong"));
    await delay(PROBE_PAUSE_MS);
  }

  latenciesMs.sort((a, b) => a - b);
  const percentile = (share: number) => latenciesMs[Math.ceil(latenciesMs.length * share) - 1]!.toFixed(1);
  const perStepMs = (cpuMs() - before.cpuMs) / (TASKS * STEPS);
  console.log(`${TASKS} Tasks of ${STEPS} steps: ${((performance.now() - before.atMs) / 1000).toFixed(1)} s`);
  console.log(`CPU per step, with its share of cards, reports and mentions: ${perStepMs.toFixed(2)} ms`);
  console.log(
    `${latenciesMs.length} mentions meanwhile: p50 ${percentile(0.5)} ms, p95 ${percentile(0.95)} ms`,
  );
} finally {
  await hilo.kill();
  await Promise.all([chat.close(), model.close()]);
}
