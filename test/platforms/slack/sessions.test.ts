import { expect, test } from "vitest";
import { FEATURE_SCOPES, REQUIRED_SCOPES } from "../../../src/platforms/slack/manifest.ts";
import type { FakeSlack } from "../../fakes/slack/index.ts";
import { startScene } from "../../journeys/scene.ts";
import { never } from "../../tasks/setup.ts";
import { connect, installedSlack } from "./harness.ts";

async function atWork() {
  const scene = await startScene("slack");
  const slack = scene.chat as FakeSlack;
  const said = scene.say(scene.alice, scene.clients, [() => never]);
  await expect.poll(() => slack.working).toEqual([{ conversation: scene.clients, thread: said.thread }]);
  await expect.poll(() => scene.hilo.model.requests).toHaveLength(1);
  const whispers = () => slack.shown.filter(({ kind }) => kind === "private");
  return { ...scene, slack, said, whispers };
}

test("Stop ends the answer and the status with no model, once, however often Slack sends it", async () => {
  const { hilo, slack, alice, said, whispers } = await atWork();
  slack.emit(slack.clickStop(alice, said));
  await hilo.idle();
  expect(whispers()).toMatchObject([{ text: "I have stopped answering.", readers: new Set([alice]) }]);
  expect(slack.working).toEqual([]);
  expect(hilo.model.requests).toHaveLength(1);
});

test("Stop stops nothing for someone whom Hilo does not serve", async () => {
  const { hilo, slack, gus, said, whispers } = await atWork();
  slack.clickStop(gus, said);
  await expect.poll(whispers).toMatchObject([{ readers: new Set([gus]) }]);
  expect(hilo.services.router.busy).toHaveLength(1);
});

test("Stop ends a status that no turn is left to end", async () => {
  const { hilo, slack, alice, said } = await atWork();
  slack.fault = ({ method }) => (method.includes("setStatus") ? "rejected" : undefined);
  await hilo.ask(alice, said.conversation, "stop", said.thread);
  expect(slack.working).toHaveLength(1);
  slack.fault = undefined;
  slack.clickStop(alice, said);
  await expect.poll(() => slack.working).toEqual([]);
});

test.each([
  ["a status", true],
  ["an hourglass", false],
])("%s that a process leaves behind is cleared by the next", async (_, isAgent) => {
  const slack = await installedSlack();
  const ana = slack.addPerson("ana");
  const said = slack.say(ana, slack.addChannel("general", { members: [ana] }), "hello");
  if (!isAgent) slack.app.scopes = [...REQUIRED_SCOPES, ...FEATURE_SCOPES];
  const memory = new Map<string, string>();
  const first = await connect(slack, {}, memory);
  first.chat.poster.showWorking(said);
  await expect.poll(() => slack.working).toHaveLength(1);
  slack.fault = ({ method }) => (/setStatus|reactions/.test(method) ? "server_error" : undefined);
  await first.platform.stop();
  expect(slack.working).toHaveLength(1);

  slack.fault = undefined;
  await connect(slack, {}, memory);
  await expect.poll(() => slack.working).toEqual([]);
  await expect.poll(() => [...memory.keys()].filter((key) => key.startsWith("slack-sign:"))).toEqual([]);
});
