import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "../process.ts";
import { startChild } from "./child.ts";
import type { BenchModel } from "./model.ts";
import * as claw from "./peers/openclaw/config.mjs";
import { Answers, type Contender } from "./subject.ts";

const ROOT = join(import.meta.dirname, "peers");
const NO_TELEMETRY = { DO_NOT_TRACK: "1", LANGSMITH_TRACING: "false", MASTRA_TELEMETRY_DISABLED: "1" };
const SESSION = "agent:main:team";

async function post(url: string, body: object, headers: Record<string, string> = {}) {
  const request = {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "content-type": "application/json", ...headers },
  };
  const response = await fetch(url, request);
  if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
  await response.arrayBuffer();
}

/** The peers speak no chat protocol. All 40 people write to their one shared conversation. */
function asker(model: BenchModel, deliver: (text: string) => Promise<unknown>) {
  const answers = new Answers();
  model.onEffect = (text) => answers.takeIfAwaited(text);
  return async (person: number) => {
    const { text, answered } = answers.next();
    await deliver(`person${person}: ${text}`);
    return answered;
  };
}

function library(name: string): Contender {
  return {
    name,
    async start(model, folder, mode) {
      const port = await freePort();
      const url = `http://127.0.0.1:${port}`;
      const env = { ...NO_TELEMETRY, STATE_DIR: folder, FAKE_URL: model.url, PORT: String(port), MODE: mode };
      const child = await startChild([join(ROOT, name, "peer.mjs")], env, folder, `${url}/healthz`);
      return { ...child, ask: asker(model, (text) => post(`${url}/message`, { text })) };
    },
  };
}

const openClaw: Contender = {
  name: "openclaw",
  async start(model, folder, mode) {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    for (const name of [".openclaw", "tmp"]) mkdirSync(join(folder, name), { recursive: true });
    const config = { ...claw.config(model.url, port), logging: { file: join(folder, "gateway.log") } };
    writeFileSync(join(folder, ".openclaw/openclaw.json"), JSON.stringify(config));
    const args = [join(ROOT, "openclaw/node_modules/openclaw/openclaw.mjs"), "gateway", "run"];
    const env = { ...NO_TELEMETRY, ...claw.env, FAKE_URL: model.url, TMPDIR: join(folder, "tmp") };
    const child = await startChild(args, env, folder, `${url}/readyz`);

    const headers = { authorization: `Bearer ${claw.TOKEN}`, "x-openclaw-session-key": SESSION };
    const complete = (content: string) =>
      post(
        `${url}/v1/chat/completions`,
        { model: "openclaw", messages: [{ role: "user", content }] },
        headers,
      );
    return { ...child, ask: asker(model, mode === "burst" ? await chatSender(port) : complete) };
  },
};

/** OpenClaw's `chat.send`, the path on which it can fold waiting messages into a running turn. */
async function chatSender(port: number) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  const waiting = new Map<string, () => void>();
  socket.addEventListener("message", ({ data }) => waiting.get(JSON.parse(data).id)?.());
  const request = (method: string, params: object) =>
    new Promise<void>((resolve) => {
      const id = randomUUID();
      waiting.set(id, resolve);
      socket.send(JSON.stringify({ type: "req", id, method, params }));
    });

  await once(socket, "message");
  await request("connect", {
    minProtocol: 4,
    maxProtocol: 4,
    client: { id: "gateway-client", version: "1", platform: "linux", mode: "backend" },
    role: "operator",
    scopes: ["operator.read", "operator.write"],
    auth: { token: claw.TOKEN },
  });
  return (message: string) =>
    request("chat.send", { sessionKey: SESSION, message, idempotencyKey: randomUUID() });
}

/** A peer that dies is started again on its data, and asked again. Its CPU time carries over. */
function revived(contender: Contender): Contender {
  return {
    name: contender.name,
    async start(model, folder, mode) {
      let subject = await contender.start(model, folder, mode);
      const cpuMs = { earlier: 0, latest: 0 };
      async function ask(person: number) {
        const answeredAtMs = await subject.ask(person).catch(async () => {
          console.error(`${contender.name} died, and is started again:\n${subject.output().slice(-600)}`);
          await subject.stop();
          cpuMs.earlier += cpuMs.latest;
          subject = await contender.start(model, folder, mode);
          return subject.ask(person);
        });
        cpuMs.latest = subject.cpuMs();
        return answeredAtMs;
      }
      if (mode === "burst") return subject;
      return {
        ...subject,
        ask,
        cpuMs: () => cpuMs.earlier + subject.cpuMs(),
        memoryMib: () => subject.memoryMib(),
        stop: () => subject.stop(),
      };
    },
  };
}

export const PEERS: Contender[] = [library("mastra"), library("deepagents"), revived(openClaw)];
