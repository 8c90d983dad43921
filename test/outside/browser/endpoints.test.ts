import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { findChromium } from "../../../src/outside/browser/chromium.ts";
import { connectToEndpoint } from "../../../src/outside/browser/remote/connect.ts";
import { VERSION_HEADER } from "../../../src/outside/browser/remote/line.ts";
import { startSite } from "../../fakes/site.ts";
import { freePort, runHilo } from "../../process.ts";
import { startPuppets } from "../puppet.ts";
import { canIsolate, startEndpoint } from "./endpoint.ts";
import { refIn } from "./hotel.ts";

const SECRET = "not-the-secret-of-any-endpoint";
const executablePath = findChromium(undefined);
const canRun = process.env.HILO_TEST_SKIP_NOTHING || (executablePath && canIsolate);

const addressOf = (host: string) => `ws://hilo:${SECRET}@${host}`;
const deadAddress = async () => addressOf(`127.0.0.1:${await freePort()}`);

async function otherVersionAddress() {
  const { server, host } = await startSite();
  new WebSocketServer({ server }).on("headers", (headers) =>
    headers.push(`${VERSION_HEADER}: Playwright 1.0.0`),
  );
  return addressOf(host);
}

async function setUp(endpoints: string[]) {
  const site = await startSite({ "/": "Opening hours" });
  const puppets = await startPuppets({
    web: { hosts: [site.host] },
    browser: { enabled: true, sandbox: false, executable: "/none/here", endpoints },
  });
  const newWorker = () => puppets.startTask(puppets.hilo.alice, puppets.hilo.general, `${site.url}/`);
  return { ...puppets, site, newWorker };
}

async function doctorWith(endpoints: string[]) {
  const cwd = mkdtempSync(join(tmpdir(), "hilo-doctor-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(
    join(cwd, "hilo.yaml"),
    JSON.stringify({ browser: { enabled: true, sandbox: false, endpoints } }),
  );
  const { stdout, stderr } = await runHilo(["doctor"], { cwd });
  return stdout + stderr;
}

describe.skipIf(!canRun)("a browser endpoint with no network of its own", () => {
  test("that was killed has its files removed by its next start", async () => {
    const killed = await startEndpoint();
    const { site, newWorker } = await setUp([killed.address]);
    await (await newWorker()).call("browser_open", { url: `${site.url}/` });
    await killed.kill();
    expect(killed.profiles()).toBe(1);

    expect((await startEndpoint(killed.folder)).files()).toEqual([]);
  });

  test("reads and downloads through the core, under the core's rules, and keeps nothing", async () => {
    const endpoint = await startEndpoint();
    const { site, newWorker, problems } = await setUp([endpoint.address]);
    const unlisted = await startSite();
    site.routes["/"] = `<img src="${unlisted.url}/pixel"><a href="/rates">Rates</a>`;
    site.routes["/rates"] = {
      headers: { "content-type": "text/plain", "content-disposition": "attachment; filename=rates.txt" },
      body: `Single: 120 euros\n${"A line of small print.\n".repeat(200_000)}`,
    };
    const worker = await newWorker();

    const page = await worker.call("browser_open", { url: site.url });
    expect(page).toContain(`${unlisted.host} is a private address`);
    expect(unlisted.connections).toBe(0);
    const saved = await worker.call("browser_act", {
      steps: [{ action: "follow", ref: refIn(page, "Rates") }],
    });
    const ref = /"rates.txt" as (\w+)/.exec(saved)?.[1];
    expect(await worker.call("read", { ref })).toContain("Single: 120 euros");
    expect(problems()).toBe("");

    expect(endpoint.profiles()).toBe(1);
    await worker.call("browser_close");
    await expect.poll(() => endpoint.files().filter((name) => /chromium|playwright/i.test(name))).toEqual([]);
  });

  test("shares the windows with another, is skipped when down, and fails only its own Task", async () => {
    const [first, second] = await Promise.all([startEndpoint(), startEndpoint()]);
    const { site, newWorker, tracesOf } = await setUp([await deadAddress(), first.address, second.address]);
    const [one, two] = [await newWorker(), await newWorker()];
    for (const worker of [one, two]) await worker.call("browser_open", { url: site.url });
    expect([first.profiles(), second.profiles()]).toEqual([1, 1]);

    site.routes["/slow"] = () => first.kill().then(() => "Too late");
    expect(await one.call("browser_open", { url: `${site.url}/slow` })).toContain("its browser stopped");
    expect(await one.call("browser_snapshot")).toContain("its browser stopped");
    expect(await two.call("browser_snapshot")).toContain("Opening hours");
    expect(await one.call("browser_open", { url: site.url })).toContain("Opening hours");
    expect(second.profiles()).toBe(2);

    expect(tracesOf("a browser endpoint was skipped")).toEqual(["logs"]);
    expect([SECRET, first.secret, second.secret].flatMap(tracesOf)).toEqual([]);
  });

  test("loses its window when it is cut off in silence", async () => {
    const endpoint = await startEndpoint();
    const site = await startSite();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const context = await connectToEndpoint({
      address: endpoint.address,
      proxy: site.url,
      hasSandbox: false,
    });
    const page = await context.newPage();

    endpoint.cutOff();
    const reading = page.title();
    vi.advanceTimersByTime(30_000);
    await expect(reading).rejects.toThrow("closed");
    expect(context.pages()).toEqual([]);
  });

  test("is checked by doctor, which names each fault and no address", async () => {
    const endpoint = await startEndpoint();
    const plain = await chromium.launchServer({
      executablePath: executablePath ?? "",
      host: "127.0.0.1",
      wsPath: "/",
    });
    onTestFinished(() => plain.kill());

    const report = await doctorWith([
      endpoint.address,
      endpoint.address.replace(endpoint.secret, SECRET),
      await deadAddress(),
      await otherVersionAddress(),
      addressOf(new URL(plain.wsEndpoint()).host),
    ]);

    expect(report).toMatch(/ok +Browser endpoint 1: /);
    expect(report).toContain("FIX  Browser endpoint 2: It refused the secret");
    expect(report).toContain("FIX  Browser endpoint 3: It does not answer");
    expect(report).toContain("FIX  Browser endpoint 4: It has another version");
    expect(report).toContain("FIX  Browser endpoint 5: It is not `hilo browser`");
    expect(report).not.toMatch(new RegExp(`${SECRET}|${endpoint.secret}`));
  });

  test.runIf(process.getuid?.() === 0)("is refused if it cannot give Chromium its sandbox", async () => {
    const [{ address }, site] = [await startEndpoint(), await startSite()];
    await expect(connectToEndpoint({ address, proxy: site.url, hasSandbox: true })).rejects.toThrow(
      "sandbox",
    );
  });
});

test("with no endpoint that works, a Worker is told why", async () => {
  const { site, newWorker } = await setUp([await otherVersionAddress()]);
  const answer = await (await newWorker()).call("browser_open", { url: site.url });
  expect(answer).toMatch(/No browser is available.*\n.*endpoint 1: It has another version/);
  expect(site.connections).toBe(0);
});

test("a malformed address is refused without being quoted", async () => {
  const report = await doctorWith([`ws://127.0.0.1:${await freePort()}/${SECRET}`]);
  expect(report).toContain("ws://hilo:SECRET@HOST:PORT");
  expect(report).not.toContain(SECRET);
});

test("`hilo browser` does not start without a secret", async () => {
  const ended = await runHilo(["browser"]);
  expect(ended).toMatchObject({ code: 1, stderr: expect.stringContaining("Set HILO_BROWSER_SECRET") });
});
