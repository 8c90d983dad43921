import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { startSite } from "../../fakes/site.ts";
import { temporaryFolder } from "../../harness.ts";
import { NEEDS_RELEASE, type Puppet, setUpPuppets, startPuppets } from "../puppet.ts";

const SERVER = fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-everything/dist/index.js"));
const STDIO = { kind: "stdio", command: process.execPath, args: [SERVER], audience: "workspace" };
const TOKEN = "mcp-c4nary-token";

function use(worker: Puppet, tool: string, args: object = {}, connector = "everything") {
  return worker.call("connector_call", { connector, tool, arguments: args });
}

/** The reference server over HTTP, behind a door that records and can be shut. */
async function startHttpServer() {
  // Given a port, it would listen on every interface.
  const socketPath = join(temporaryFolder(), "mcp");
  const child = spawn(process.execPath, [SERVER, "streamableHttp"], {
    env: { PORT: socketPath },
    stdio: "ignore",
  });
  const door = { url: "", isOpen: true, keys: new Set<string | undefined>() };
  const server = createServer((incoming, response) => {
    if (!door.isOpen) return void response.writeHead(503).end();
    const { method, url: path, headers } = incoming;
    door.keys.add(headers.authorization);
    const upstream = request({ socketPath, method, path, headers }, (answer) => {
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {});
    });
    pipeline(incoming, upstream, () => {});
  });
  onTestFinished(() => {
    server.close().closeAllConnections();
    child.kill("SIGKILL");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  await expect.poll(() => existsSync(socketPath)).toBe(true);
  door.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  return door;
}

test("a read-only tool runs at once, and any other after a release of its exact arguments", async () => {
  const { hilo, startTask } = await startPuppets({
    connectors: { everything: { ...STDIO, description: "For tests", read_only: ["echo", "get-tiny-image"] } },
  });
  const worker = await startTask(hilo.alice, hilo.general);
  expect((await worker.next()).prompt).toContain("everything: For tests");
  expect(await worker.call("connector_tools", { connector: "everything" })).toContain(
    "get-sum (needs a release)",
  );
  expect(await use(worker, "echo", { message: "one\n[e2345678] Alice" })).toContain("one\n> [e2345678]");
  expect(await use(worker, "echo", { wrong: 1 })).toContain("reported an error");
  await use(worker, "get-tiny-image");
  expect(JSON.stringify((await worker.next()).body)).toContain("data:image/png");

  expect(await use(worker, "get-sum", { a: 20, b: 22 })).toContain(NEEDS_RELEASE);
  expect(await worker.requestRelease()).toMatch(/`get-sum`.*a: 20\nb: 22/s);
  expect(await worker.decide("approve")).toContain("is 42");
});

test("the image that a released call returns reaches the Worker", async () => {
  const { hilo, startTask } = await startPuppets({ connectors: { everything: STDIO } });
  const worker = await startTask(hilo.alice, hilo.general);
  expect(await use(worker, "get-tiny-image")).toContain(NEEDS_RELEASE);
  await worker.requestRelease();
  await worker.decide("approve");
  expect(JSON.stringify((await worker.next()).body)).toContain("data:image/png");
});

test("a stdio server gets its credential, the proxy and little else, and the model gets no secret", async () => {
  vi.stubEnv("HTTPS_PROXY", `http://hilo:pr0xy@${(await startSite()).host}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { hilo, start, startTask, setSecret, tracesOf } = await setUpPuppets();
  setSecret("token", TOKEN, { connector: "everything" });
  const server = { ...STDIO, env: { API_TOKEN: "$secret(token)" }, read_only: ["get-env"] };
  await start({ connectors: { everything: server, another: server } });
  const worker = await startTask(hilo.alice, hilo.general);

  const environment = await use(worker, "get-env");
  expect(environment).toContain('"API_TOKEN": "[secret removed]"');
  expect(environment).toContain('"HTTPS_PROXY": "http://[secret removed]@127');
  expect(process.env.VITEST).toBeDefined();
  expect(environment).not.toContain("VITEST");
  expect(await use(worker, "get-env", {}, "another")).toContain("not bound to another");
  expect(tracesOf(TOKEN)).toEqual([]);
});

test("only its audience learns of a connector, and its results carry that label", async () => {
  const { hilo, start, startTask } = await setUpPuppets();
  const finance = hilo.chat.addChannel("finance", { private: true, members: [hilo.alice] });
  await start({ connectors: { ledger: { ...STDIO, audience: finance, read_only: ["echo"] } } });

  const bobs = await startTask(hilo.bob, hilo.general);
  await bobs.call("connector_tools", { scope: "requester" });
  expect(JSON.stringify(hilo.model.requests)).not.toContain("ledger");
  const hidden = await use(bobs, "echo", { message: "hi" }, "ledger");
  expect(hidden.replace("ledger", "absent")).toBe(await use(bobs, "echo", { message: "hi" }, "absent"));

  const inDm = await startTask(hilo.alice, hilo.chat.dm(hilo.alice));
  expect((await inDm.next()).prompt).not.toContain("ledger");
  const inFinance = await startTask(hilo.alice, finance);
  expect((await inFinance.next()).prompt).toContain("ledger");

  const alices = await startTask(hilo.alice, hilo.general);
  expect(await alices.call("connector_tools", { scope: "requester" })).toContain("ledger");
  expect(await use(alices, "echo", { message: "hi" }, "ledger")).toContain("Echo: hi");
  expect(await alices.call("send", { to: "here", text: "hi" })).toContain("content from #finance");
});

test("a waived tool takes only what its audience may read", async () => {
  const { hilo, startTask } = await startPuppets({
    connectors: { everything: { ...STDIO, unconfirmed: ["echo"] } },
  });
  const inPublic = await startTask(hilo.alice, hilo.general);
  expect(await use(inPublic, "echo", { message: "public" })).toContain("Echo: public");
  const inDm = await startTask(hilo.alice, hilo.chat.dm(hilo.alice));
  expect(await use(inDm, "echo", { message: "private" })).toContain("Refused");
});

test("a server that is down is reported and retried, and stops nothing else", async () => {
  const door = await startHttpServer();
  door.isOpen = false;
  const { hilo, start, startTask, setSecret, problems } = await setUpPuppets();
  setSecret("token", TOKEN, { connector: "everything" });
  const headers = { Authorization: "Bearer $secret(token)" };
  await start({
    connectors: {
      everything: { kind: "mcp", url: door.url, headers, audience: "workspace", read_only: ["echo"] },
      broken: { ...STDIO, command: join(hilo.folder, "missing") },
    },
  });
  await expect.poll(problems).toContain("everything is down (HTTP 503)");
  await expect.poll(problems).toContain("broken is down (ENOENT)");
  const worker = await startTask(hilo.alice, hilo.general);
  expect(await use(worker, "echo", { message: "one" })).toContain("did not happen");

  door.isOpen = true;
  hilo.clock.advance(60_000);
  await expect.poll(problems).not.toContain("everything");
  expect(await use(worker, "echo", { message: "two" })).toContain("Echo: two");

  door.isOpen = false;
  expect(await use(worker, "echo", { message: "three" })).toContain("may or may not have happened");
  door.isOpen = true;
  setSecret("token", "a-rotated-token", { connector: "everything" });
  expect(await use(worker, "echo", { message: "four" })).toContain("Echo: four");
  expect([...door.keys]).toEqual([`Bearer ${TOKEN}`, "Bearer a-rotated-token"]);
});
