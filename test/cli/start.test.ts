import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { call, send } from "../fakes/model.ts";
import { isWorker } from "../harness.ts";
import { runHilo } from "../process.ts";
import { addDiscord, expectOneLine, setUpScene } from "./scene.ts";

describe("a fault of the set-up gives one line that names the fix", () => {
  test.each<[string, Record<string, string>, RegExp]>([
    ["a missing key", { HILO_MODEL: "anthropic:some-model" }, /ANTHROPIC_API_KEY is not set/],
    ["a missing URL", { HILO_MODEL_URL: "" }, /HILO_MODEL_URL is not set/],
    ["a missing token", { SLACK_APP_TOKEN: "" }, /SLACK_APP_TOKEN must start with xapp-/],
    ["a malformed model", { HILO_MODEL: "some-model" }, /HILO_MODEL must be PROVIDER:NAME/],
    ["a malformed number", { HILO_DAILY_TOKENS: "lots" }, /HILO_DAILY_TOKENS must be a whole number/],
    ["a revoked token", { SLACK_BOT_TOKEN: "xoxb-revoked" }, /does not accept SLACK_BOT_TOKEN/],
  ])("%s", async (_, env, fix) => {
    const scene = await setUpScene();
    expectOneLine(await scene.run(["start"], env), fix);
  });

  test("swapped tokens", async () => {
    const { run, env } = await setUpScene();
    const swapped = { SLACK_BOT_TOKEN: env.SLACK_APP_TOKEN, SLACK_APP_TOKEN: env.SLACK_BOT_TOKEN };
    expectOneLine(await run(["start"], swapped), /are swapped/);
  });

  test("a missing scope", async () => {
    const { run, slack } = await setUpScene();
    slack.app.scopes = ["chat:write"];
    expectOneLine(await run(["start"]), /lacks .*users:read.*reinstall/);
  });

  test("a taken port", async () => {
    const { run } = await setUpScene();
    const other = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => void other.close());
    await once(other, "listening");
    const { port } = other.address() as AddressInfo;
    expectOneLine(await run(["start"], { HILO_PORT: String(port) }), /Set HILO_PORT to a free port/);
  });

  test("a data folder that is a file", async () => {
    const { run, cwd } = await setUpScene();
    writeFileSync(join(cwd, "data"), "");
    expectOneLine(await run(["start"]), /set HILO_DATA_DIR/);
  });
});

test("beside a running Hilo, a second one is refused and the verbs that only read work", async () => {
  const { run, spawn, slack, alice, general } = await setUpScene();
  const hilo = await spawn();
  await hilo.ready();
  slack.say(alice, general, "@hilo the walrus is booked");
  await expect.poll(() => slack.posts.length).toBe(1);

  expectOneLine(await run(["start"]), /Another Hilo is using .* Stop it first/);
  expect((await run(["search", "walrus"])).stdout).toContain("the walrus is booked");
  expect((await run(["audit"])).stdout).toContain("#general");
  expect((await run(["export"])).code).toBe(0);
  const doctor = await run(["doctor"], { HILO_PORT: new URL(hilo.url).port });
  expect(doctor.stdout).toContain("Hilo is running on");
  expect(doctor.code).toBe(0);

  slack.say(alice, general, "@hilo still there?");
  await expect.poll(() => slack.posts.length).toBe(2);
});

test("/healthz follows the connection", async () => {
  const { spawn, slack } = await setUpScene();
  const hilo = await spawn();
  const status = async () => (await fetch(`${hilo.url}/healthz`)).status;
  await hilo.ready();

  slack.beginOutage();
  await expect.poll(status).toBe(503);
  slack.endOutage();
  await expect.poll(status).toBe(200);
});

test("SIGTERM does not wait for a turn or a Worker, and the next start finishes both", async () => {
  const { spawn, slack, model, alice, general } = await setUpScene();
  const task = { goal: "Count the chairs", context: "", deliverable: "A number", sources: [] };
  model.script = (request) =>
    model.requests.length === 1 && !isWorker(request) ? call("task_start", task) : "hang";
  const first = await spawn();
  await first.ready();
  slack.say(alice, general, "@hilo count the chairs");
  await expect.poll(() => model.requests.some(isWorker)).toBe(true);
  const asked = model.requests.length;
  const question = slack.say(alice, slack.dm(alice), "Are you there?");
  await expect.poll(() => model.requests.length).toBeGreaterThan(asked);

  const ended = await first.kill("SIGTERM");
  expect(ended).toMatchObject({ code: 0, stderr: "" });
  expect(ended.stdout).not.toContain('"level":50');

  let hasWorkerResumed = false;
  model.script = (request) => {
    hasWorkerResumed ||= isWorker(request);
    return isWorker(request) ? call("task_finish", { summary: "Twelve", findings: [] }) : send("Here.");
  };
  await (await spawn()).ready();
  const answers = () => slack.posts.filter((post) => post.conversation === question.conversation);
  await expect.poll(answers).toMatchObject([{ text: "Here." }]);
  await expect.poll(() => hasWorkerResumed).toBe(true);
});

describe("Slack and Discord in one process", () => {
  async function setUpBoth() {
    const scene = await setUpScene();
    const discord = await addDiscord();
    const [dora, lobby] = [discord.addPerson("dora"), discord.addChannel("lobby")];
    async function expectAnswerOnDiscord() {
      const before = discord.posts.length;
      await discord.settled();
      discord.say(dora, lobby, "@hilo hello");
      await expect.poll(() => discord.posts.length).toBe(before + 1);
    }
    return { ...scene, discord, expectAnswerOnDiscord };
  }

  test("both answer, and Discord goes on while Slack is down", async () => {
    const { spawn, slack, discord, alice, general, expectAnswerOnDiscord } = await setUpBoth();
    const hilo = await spawn(discord.env);
    await hilo.ready();
    await slack.settled();
    slack.say(alice, general, "@hilo hello");
    await expect.poll(() => slack.posts.length).toBe(1);
    await expectAnswerOnDiscord();

    slack.beginOutage();
    await expectAnswerOnDiscord();
    expect((await hilo.kill("SIGTERM")).code).toBe(0);
  });

  test("a bad Slack token is logged, and Discord is served", async () => {
    const { spawn, discord, expectAnswerOnDiscord } = await setUpBoth();
    const hilo = await spawn({ ...discord.env, SLACK_BOT_TOKEN: "xoxb-revoked" });
    await hilo.ready();
    await expectAnswerOnDiscord();
    await expect.poll(() => hilo.output).toContain("does not accept SLACK_BOT_TOKEN");
  });

  test("a bad Discord token is logged, and Slack is served", async () => {
    const { spawn, slack, discord, alice, general } = await setUpBoth();
    const hilo = await spawn({ ...discord.env, DISCORD_TOKEN: "not.a.token" });
    await hilo.ready();
    slack.say(alice, general, "@hilo hello");
    await expect.poll(() => slack.posts.length).toBe(1);
    await expect.poll(() => hilo.output).toContain("DISCORD_TOKEN");
  });
});

test("--version prints the package's version", async () => {
  const { version } = JSON.parse(readFileSync(join(import.meta.dirname, "../../package.json"), "utf8"));
  expect((await runHilo(["--version"])).stdout).toBe(`${version}\n`);
});
