import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import type { Finding } from "../../src/support/finding.ts";
import { startFakeModel } from "../fakes/model.ts";
import { startHilo } from "../harness.ts";
import { type Ended, runHilo } from "../process.ts";
import { addDiscord, setUpScene, workingModel } from "./scene.ts";

const MCP_SERVER = fileURLToPath(
  import.meta.resolve("@modelcontextprotocol/server-everything/dist/index.js"),
);

function findingsOf({ stdout }: Ended): Finding[] {
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function faultsOf(ended: Ended) {
  const faults = findingsOf(ended).filter(({ ok }) => !ok);
  return Object.fromEntries(faults.map(({ check, detail }) => [check, detail]));
}

test("a sound set-up passes before its first start, and nothing is written", async () => {
  const { run, cwd } = await setUpScene();
  const discord = await addDiscord();
  discord.addChannel("lobby");

  const ended = await run(["doctor", "--json"], discord.env);

  expect(faultsOf(ended)).toEqual({});
  expect(findingsOf(ended).map(({ check }) => check)).toEqual(
    expect.arrayContaining([
      "Settings",
      "Disk",
      "Database",
      "Slack scopes",
      "Discord intents",
      "Chromium",
      "Model",
    ]),
  );
  expect(ended.code).toBe(0);
  expect(readdirSync(cwd)).toEqual([]);
});

test("it finds every fault in one run", async () => {
  const { run, cwd, slack, model } = await setUpScene();
  const fallback = await startFakeModel(workingModel);
  onTestFinished(() => fallback.close());
  model.script = () => ({ status: 401 });
  slack.app.socketMode = false;
  mkdirSync(join(cwd, "data"));
  writeFileSync(join(cwd, "data/hilo.sqlite"), "This is no database. ".repeat(100));
  const server = { kind: "stdio", audience: "workspace", command: process.execPath, args: [MCP_SERVER] };
  const connectors = {
    sound: { ...server, read_only: ["echo"] },
    misspelt: { ...server, read_only: ["ecoh"] },
    absent: { ...server, command: join(cwd, "absent") },
    keyless: { ...server, env: { TOKEN: "$secret(crm)" } },
  };
  const browser = { enabled: true, executable: join(cwd, "absent") };
  writeFileSync(join(cwd, "hilo.yaml"), JSON.stringify({ connectors, browser }));

  const ended = await run(["doctor", "--json"], {
    HILO_FALLBACK_MODEL: "compatible:spare",
    HILO_FALLBACK_MODEL_URL: fallback.env.HILO_MODEL_URL,
    HILO_SMALL_MODEL: "compatible:small",
    HILO_SMALL_MODEL_URL: model.env.HILO_MODEL_URL,
  });

  expect(faultsOf(ended)).toEqual({
    "Small model": expect.stringContaining("compatible:small did not accept"),
    Database: expect.stringContaining("hilo restore"),
    "Slack Socket Mode": expect.stringContaining("turn it on"),
    Chromium: expect.stringContaining("Install it"),
    "Connector misspelt": expect.stringContaining("no tool named ecoh"),
    "Connector absent": expect.stringContaining("check its command"),
    "Connector keyless": expect.stringContaining("hilo secret set crm"),
    Model: expect.stringContaining("did not accept the API key"),
  });
  expect(ended.code).toBe(1);
});

test("it names a connector's approvers, and finds ids that nobody can answer for", async () => {
  const { run, cwd, slack, alice } = await setUpScene();
  const discord = await addDiscord();
  discord.addChannel("lobby");
  const [dana, leaver] = [discord.addPerson("dana"), slack.addPerson("leaver")];
  slack.removePerson(leaver);
  const sound = [alice, slack.addGroup("oncall", [alice]), dana, discord.addGroup("ops", [dana])];
  const wrong = ["U0TYPO", "S0TYPO", "12345", "oncall", leaver];
  const api = {
    kind: "api",
    url: "http://127.0.0.1:1",
    audience: "workspace",
    tools: { undo: { path: "/" } },
  };
  const connectors = {
    sound: { ...api, approvers: { undo: sound } },
    wrong: { ...api, approvers: { undo: [alice, ...wrong] } },
    elsewhere: { ...api, workspace: discord.workspace, approvers: { undo: [alice, dana] } },
  };
  writeFileSync(join(cwd, "hilo.yaml"), JSON.stringify({ connectors, browser: { enabled: false } }));

  const ended = await run(["doctor", "--json"], discord.env);

  expect(faultsOf(ended)).toEqual({
    "Approvers of wrong": expect.stringContaining(`the id ${wrong.join(", ")}. Mend`),
    "Approvers of elsewhere": expect.stringContaining(`the id ${alice}. Mend`),
  });
  expect(ended.stdout).toContain("undo needs alice or @oncall or dana or @ops.");
});

test("it says when the budget is why Hilo does not answer", async () => {
  const hilo = await startHilo("slack", { script: workingModel, env: { HILO_DAILY_TOKENS: "100" } });
  await hilo.ask(hilo.alice, hilo.general, "@hilo hello");

  const ended = await runHilo(["doctor"], { env: hilo.env });

  expect(ended.stdout).toMatch(/FIX {2}Budget of .* of 100 tokens are spent today. Raise HILO_DAILY_TOKENS/);
  expect(ended.stdout).toContain("1 to fix.");
});

test("malformed settings are a finding too", async () => {
  const ended = await runHilo(["doctor", "--json"], { env: { HILO_PORT: "eighty" } });
  expect(faultsOf(ended)).toEqual({ Settings: expect.stringContaining("HILO_PORT must be a whole number") });
});
