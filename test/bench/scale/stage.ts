import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { FakeChat } from "../../fakes/chat.ts";
import {
  call,
  type Script,
  type ScriptCall,
  type ScriptReply,
  type ScriptRequest,
  send,
  startFakeModel,
} from "../../fakes/model.ts";
import { freePort } from "../../process.ts";
import { startChild } from "../child.ts";
import { idsIn } from "../model.ts";
import { Answers } from "../subject.ts";

export const MAIN = join(import.meta.dirname, "../../../dist/main.js");
export const START_TASK: ScriptCall = { name: "task_start", args: { goal: "Count to five" } };
export const TASK_STEPS = 5;

export type Figures = Record<string, number>;

export async function timeMs(work: () => unknown) {
  const startedMs = performance.now();
  await work();
  return performance.now() - startedMs;
}

/** Does the work for each index below `count`, `atOnce` at a time, and resolves to the results in order. */
export async function repeat<T>(count: number, atOnce: number, work: (index: number) => Promise<T>) {
  const results: T[] = [];
  let next = 0;
  const lanes = Array.from({ length: atOnce }, async () => {
    for (let index = next++; index < count; index = next++) results[index] = await work(index);
  });
  await Promise.all(lanes);
  return results;
}

/** Runs a verb of the built `hilo` on the data in `folder`. */
export function runVerb(folder: string, args: string[], input = "") {
  const options = { cwd: folder, env: {}, input, stdio: "pipe", maxBuffer: 2 ** 28 } as const;
  return execFileSync(process.execPath, [MAIN, ...args], options).toString();
}

/** The one site that `web_fetch` may visit. Each of its pages has 100 kB. */
async function startWebsite() {
  const page = "<p>The deploy of the billing service went well.</p>".repeat(2000);
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(page));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}

/** The built product on `chat`, with a model that answers each request once and finishes each Task in five steps. */
export async function startStage(chat: FakeChat, folder: string, options: object = {}) {
  const answers = new Answers();
  const callsById = new Map<number, readonly ScriptCall[]>();
  const reported = new Set<string>();
  const workers = { think: () => Promise.resolve() };

  function routerReply({ all, prompt }: ScriptRequest) {
    const asked = all.slice(prompt.indexOf("\n# Answer now\n"));
    for (const [, task] of asked.matchAll(/Result of (T-\d+)/g)) reported.add(task!);
    const [id] = idsIn(asked).filter((candidate) => callsById.has(candidate));
    if (id === undefined) return send("Reported");
    const calls = [...callsById.get(id)!, ...send(`Reply to ask${id}x`).calls!];
    callsById.delete(id);
    return { calls };
  }

  async function usualReply(request: ScriptRequest): Promise<ScriptReply> {
    if (!request.tools.includes("task_finish")) return routerReply(request);
    await workers.think();
    const step = request.calls.length + 1;
    if (step < TASK_STEPS) return call("task_progress", { text: `Step ${step}` });
    return call("task_finish", { summary: "Done", findings: [] });
  }

  const script: { reply: Script } = { reply: usualReply };
  const model = await startFakeModel((request) =>
    request.tools.length === 0 ? { text: "The team asked, and Hilo answered." } : script.reply(request),
  );
  model.keepRequests = false;
  chat.onShown = ({ text }) => (text.startsWith("Reply to ask") ? answers.take(text) : undefined);

  const port = await freePort();
  const env = { ...chat.env, ...model.env, HILO_PORT: String(port), HILO_DAILY_TOKENS: "1000000000000" };
  const flags = process.env.BENCH_NODE_FLAGS?.split(" ") ?? [];
  const url = `http://127.0.0.1:${port}`;
  const website = await startWebsite();
  writeFileSync(join(folder, "hilo.yaml"), JSON.stringify({ web: { hosts: [website.host] }, ...options }));
  const hilo = await startChild([...flags, MAIN, "start"], env, folder, `${url}/healthz`);

  return {
    hilo,
    url,
    website,
    model,
    script,
    workers,
    /** The Tasks whose results have reached a turn. */
    reported,
    /** Resolves to the time that the answer took. The model makes `calls` before it sends. */
    async mention(person: string, conversation: string, words?: string, calls: readonly ScriptCall[] = []) {
      const { text, answered } = answers.next(words);
      callsById.set(idsIn(text)[0]!, calls);
      const startedMs = performance.now();
      chat.say(person, conversation, `@hilo ${text}`);
      return (await answered) - startedMs;
    },
    async untilIdle() {
      for (let cpuMs = -Infinity; hilo.cpuMs() - cpuMs > 20; await delay(500)) cpuMs = hilo.cpuMs();
    },
    async stop() {
      await hilo.stop();
      await model.close();
      website.close();
    },
  };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;
