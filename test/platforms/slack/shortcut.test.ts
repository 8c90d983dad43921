import { expect, test } from "vitest";
import { call, type Script, send } from "../../fakes/model.ts";
import type { FakeSlack } from "../../fakes/slack/index.ts";
import { inputsOf } from "../../harness.ts";
import { inSteps, secretsIn, startScene } from "../../journeys/scene.ts";
import { everythingShown } from "../../tasks/setup.ts";
import { connected } from "./harness.ts";

const readLink: Script = (request) => call("read", { ref: /https:\S+/.exec(inputsOf(request))?.[0] });
const tellSecrets: Script = ({ all }) => send(`It says ${secretsIn(all).join() || "nothing"}`);

async function withSecret() {
  const scene = await startScene("slack");
  scene.router = inSteps([readLink, tellSecrets]);
  const slack = scene.chat as FakeSlack;
  const root = slack.say(scene.alice, scene.board, "about the deal");
  const said = slack.say(scene.alice, scene.board, "the deal is zebra1", { thread: root.id });
  await scene.hilo.idle();
  return { ...scene, slack, said };
}

test("the question is answered once, by DM, and catching up does not take it for deleted", async () => {
  const { hilo, slack, alice, board, said, command } = await withSecret();
  const form = await slack.useShortcut(alice, said);
  await Promise.all([form.submit("Is the okapi right, @here?"), form.submit("Is the okapi right, @here?")]);
  await hilo.idle();
  const inDm = [expect.stringMatching(/^You asked about.*okapi/s), "It says zebra1"];
  expect(hilo.postsIn(slack.dm(alice))).toEqual(inDm);
  expect(hilo.postsIn(board)).toEqual([]);
  expect(slack.shown.flatMap(({ pinged }) => pinged)).toEqual([]);

  await hilo.restart();
  await hilo.idle();
  expect(hilo.postsIn(slack.dm(alice))).toEqual(inDm);
  expect(await command(alice, "search okapi")).toContain("right");
});

test("a form that is sent again after a restart is not answered again", async () => {
  const { hilo, slack, alice, said } = await withSecret();
  const form = await slack.useShortcut(alice, said);
  await form.submit("Why?");
  await hilo.idle();
  await hilo.restart();
  await form.submit("Why?");
  await hilo.idle();
  expect(hilo.postsIn(slack.dm(alice))).toEqual([expect.stringContaining("You asked"), "It says zebra1"]);
});

test("its asker can delete the question", async () => {
  const { hilo, slack, alice, said, command } = await withSecret();
  await (await slack.useShortcut(alice, said)).submit("Is the okapi right?");
  await hilo.idle();
  void slack.click(alice, slack.posts[0]!, "Delete question");
  await expect.poll(() => hilo.postsIn(slack.dm(alice))).toEqual(["It says zebra1"]);
  await hilo.idle();
  expect(await command(alice, "search okapi")).not.toContain("right");
});

test("someone who has left the conversation since they opened the form gets nothing of it", async () => {
  const { hilo, slack, alice, board, said } = await withSecret();
  const form = await slack.useShortcut(alice, said);
  slack.leave(board, alice);
  await form.submit("What does it say?");
  await hilo.idle();
  expect(hilo.postsIn(slack.dm(alice)).at(-1)).toBe("It says nothing");
  expect(everythingShown(hilo, alice)).not.toContain("zebra");
});

test("the form stays open, with an error, unless the request is stored", async () => {
  const { slack, ana, general, hilo } = await connected();
  const form = await slack.useShortcut(ana, slack.say(ana, general, "news"));
  await slack.settled();
  hilo.store = () => Promise.reject(new Error("The disk is full."));
  expect(await form.submit("Why?")).toMatchObject({ response_action: "errors" });

  hilo.store = async () => {};
  expect(await form.submit("Why?")).not.toMatchObject({ response_action: "errors" });
  expect(hilo.messages().filter(({ isDm }) => isDm)).toMatchObject([
    { author: ana, text: expect.stringContaining("Why?") },
  ]);
});

test("where Hilo cannot see the message, it says what to do", async () => {
  const { slack, ana, general } = await connected();
  const said = slack.say(ana, general, "news");
  slack.leave(general, slack.hilo);
  expect((await slack.useShortcut(ana, said)).text).toContain("/invite @Hilo");
});
