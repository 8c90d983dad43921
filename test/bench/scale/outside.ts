// The browser, connectors, `web_search`, downloads and the local chat, on small and large inputs from a loopback server.
// Usage, after `npm run build`: node test/bench/scale/outside.ts [PATTERN]
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { call, type ScriptReply, send, startFakeModel } from "../../fakes/model.ts";
import { mcpRoute } from "../../outside/connectors/server.ts";
import { freePort } from "../../process.ts";
import { type Child, scratchFolder, startChild } from "../child.ts";
import { percentile } from "../subject.ts";
import { SIZES, startCompany } from "./company.ts";
import { MAIN, repeat, START_TASK, startStage } from "./stage.ts";

const ROUNDS = 3;
const WORDS = "The deploy of the billing service went well.";
const only = new RegExp(process.argv[2] ?? "");

const each = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, i) => make(i));
const row = (index: number) => `<p>${WORDS} <a href="/${index}">Order ${index}</a></p>`;
const hit = (index: number) => ({ url: `http://127.0.0.1/${index}`, title: WORDS, content: WORDS.repeat(5) });

/** `/KIND/SIZE` gives a media type and a body. */
const CONTENTS: Record<string, (size: number) => [string, string | Buffer]> = {
  page: (size) => ["text/html", `<input aria-label="Name">${each(size, row).join("")}`],
  records: (size) => ["application/json", JSON.stringify({ results: each(size, hit) })],
  csv: (size) => ["text/csv", each(size, (index) => `${index},${WORDS}\n`).join("")],
  bytes: (size) => ["application/octet-stream", randomBytes(size)],
};

async function startServer() {
  const mcp = mcpRoute("sessions");
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url ?? "", "http://site");
    if (path === "/mcp") {
      const { method = "", headers } = request;
      const reply = await mcp.route({ method, path, query, headers, body: await readText(request) });
      return response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
    }
    const [, kind = "", size = query.get("q") ?? ""] = path.split("/");
    const [type, body] = CONTENTS[kind]?.(Number.parseInt(size)) ?? ["text/plain", ""];
    return response.setHeader("content-type", type).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A refusal is quick, so the medians are printed beside what came of the work. */
async function time(name: string, hilo: Child, work: (round: number) => Promise<string>) {
  const now = () => [hilo.threadCpuMs(), hilo.cpuMs(), performance.now()];
  let outcome = "";
  const rounds = await repeat(ROUNDS, 1, async (round) => {
    const before = now();
    outcome = await work(round);
    return now().map((ms, index) => ms - before[index]!);
  });
  const median = (index: number) =>
    percentile(
      rounds.map((round) => round[index]!),
      0.5,
    ).toFixed(0);
  const start = outcome.replaceAll(/\s+/g, " ").slice(0, 90);
  console.log(
    `${name} | main thread ${median(0)} ms | all CPU ${median(1)} ms | clock ${median(2)} ms | ${start}`,
  );
}

/** A tool is timed as one step of a Worker, with the model call that follows it. */
async function tools() {
  const host = await startServer();
  const url = `http://${host}`;
  const { chat, publicChannel } = await startCompany(SIZES.empty, "slack");
  const shared = { audience: "workspace", read_only: ["get", "count"], unconfirmed: ["note"] };
  const stage = await startStage(chat, scratchFolder(), {
    web: { hosts: [host], search: { provider: "searxng", url: `${url}/records` } },
    browser: { enabled: true, sandbox: false, click_hosts: [host] },
    connectors: {
      api: { kind: "api", url, tools: { get: { path: "/records/{size}" } }, ...shared },
      mcp: { kind: "mcp", url: `${url}/mcp`, ...shared },
    },
  });

  type Waiting = { result: string; reply: (reply: ScriptReply) => void };
  let asked = Promise.withResolvers<Waiting>();
  const usual = stage.script.reply;
  stage.script.reply = (request) =>
    request.tools.includes("task_finish")
      ? new Promise((reply) => asked.resolve({ result: request.results.at(-1) ?? "", reply }))
      : usual(request);
  async function reply(next: ScriptReply) {
    const waiting = await asked.promise;
    asked = Promise.withResolvers();
    waiting.reply(next);
  }
  const use = (tool: string, args: object = {}) =>
    reply(call(tool, args)).then(async () => (await asked.promise).result);

  /** Each case has a Task of its own. A Worker that repeats a call is stopped, so each call carries its round. */
  async function timeTool(name: string, work: (round: number) => Promise<string>, prepare?: () => unknown) {
    if (!only.test(name)) return;
    await stage.mention(chat.owner, publicChannel, "Look", [START_TASK]);
    await asked.promise;
    await prepare?.();
    await time(name, stage.hilo, work);
    await reply(call("task_finish", { summary: "Done" }));
    await stage.untilIdle();
  }
  const connector = (name: string, tool: string, args: object) =>
    use("connector_call", { connector: name, tool, arguments: args });

  for (const size of [10, 1000])
    await timeTool(`web_search, ${size} hits`, (round) => use("web_search", { query: `${size} ${round}` }));
  await timeTool("connector_tools, 102 tools", () => use("connector_tools", { connector: "mcp" }));
  for (const size of [100, 15_000]) {
    const note = (round: number) => connector("mcp", "note", { text: String(round).repeat(size) });
    await timeTool(`connector_call, MCP, ${size} characters`, note);
  }
  for (const size of [10, 10_000]) {
    const get = (round: number) => connector("api", "get", { path: { size: `${size + round}` } });
    await timeTool(`connector_call, API, ${size} records`, get);
  }
  for (const path of ["page/20", "page/5000", "csv/2000", "csv/200000", "bytes/100000", "bytes/10000000"])
    await timeTool(`web_fetch, ${path}`, (round) => use("web_fetch", { url: `${url}/${path}?${round}` }));
  for (const size of [20, 5000]) {
    let page = "";
    const open = async (round = -1) =>
      (page = await use("browser_open", { url: `${url}/page/${size}?${round}` }));
    const fill = (round: number) => {
      const ref = /"Name".*?\[ref=(\w+)\]/.exec(page)?.[1];
      return use("browser_act", { steps: [{ action: "fill", ref, text: `Ana ${round}` }] });
    };
    await timeTool(`browser_open, ${size} rows`, open, open);
    await timeTool(`browser_act, ${size} rows`, fill, open);
    await timeTool(`browser_screenshot, ${size} rows`, () => use("browser_screenshot"), open);
  }
  await stage.stop();
}

/** An open chat asks for its page every second. */
async function localChat() {
  const model = await startFakeModel(() => send(`**Done.** ${WORDS}\n\n${`- ${WORDS}\n`.repeat(10)}`));
  const url = `http://127.0.0.1:${await freePort()}`;
  const env = { ...model.env, HILO_PORT: new URL(url).port };
  const hilo = await startChild([MAIN, "start"], env, scratchFolder(), `${url}/healthz`);
  const tokenOf = () => /token=([\w-]+)/.exec(hilo.output())?.[1];
  while (!tokenOf()) await delay(10);

  const headers = { origin: url, cookie: "" };
  const get = (path: string) => fetch(url + path, { headers });
  const post = (path: string, form: Record<string, string>) =>
    fetch(url + path, { method: "POST", body: new URLSearchParams(form), headers, redirect: "manual" });
  headers.cookie = (await post("/sign-in", { token: tokenOf()! })).headers.getSetCookie()[0]!.split(";")[0]!;
  const path = new URL((await get("/chat")).url).pathname;
  let serial = 0;
  const ask = async () => String((await post(path, { text: `@Hilo ${WORDS} ${++serial}` })).status);
  const untilQuiet = async () => {
    for (let cpuMs = 0; hilo.threadCpuMs() > cpuMs || !hilo.isAsleep(); await delay(50))
      cpuMs = hilo.threadCpuMs();
  };

  for (const exchanges of [10, 500]) {
    await repeat(exchanges - serial, 4, ask).then(untilQuiet);
    await time(`local chat, a mention after ${exchanges}`, hilo, () => ask().finally(untilQuiet));
    const read = async () => `${(await (await get(path)).text()).length} characters`;
    await time(`local chat, its page after ${exchanges}`, hilo, read);
  }
  await hilo.stop();
}

if (only.test("local chat")) await localChat();
if (only.source !== "local chat") await tools();
process.exit(0);
