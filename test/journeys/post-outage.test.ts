import { describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../src/support/clock.ts";
import { send } from "../fakes/model.ts";
import type { FakeSlack } from "../fakes/slack/index.ts";
import { gatedScript, inputsOf, PLATFORMS, startHilo } from "../harness.ts";
import { silence } from "../tasks/setup.ts";
import { inStepsOf } from "./in-time.ts";

const inTime = inStepsOf(10 * SECOND_MS);

describe.each(PLATFORMS)("on %s", (platform) => {
  test("posts wait out an outage at one try a minute, the owners are told, and each arrives once", async () => {
    const hilo = await startHilo(platform, { speed: 20 });
    const status = () => hilo.chat.command(hilo.chat.owner, hilo.general, "status");
    let tries = 0;
    hilo.chat.fault = ({ kind, text }) => {
      if (kind !== "post" || text !== "Noted.") return undefined;
      tries++;
      return "server_error";
    };
    const asked = [1, 2, 3, 4].map(() => hilo.chat.say(hilo.alice, hilo.general, "@hilo hello"));
    await expect.poll(() => tries).toBeGreaterThanOrEqual(asked.length);
    await hilo.passTime(40 * MINUTE_MS, 30 * SECOND_MS);
    expect(await status()).toContain("Posts are stuck");
    expect(tries).toBeLessThan(60);

    hilo.chat.fault = undefined;
    await inTime(hilo, () => asked.map((said) => hilo.repliesTo(said))).toEqual(asked.map(() => ["Noted."]));
    await hilo.idle();
    expect(await status()).not.toContain("stuck");
    expect(hilo.model.requests).toHaveLength(asked.length);
  });

  test("when the end of a long answer is rejected, the DM carries only that", async () => {
    const words = "word ".repeat(platform === "slack" ? 1400 : 360);
    const long = [0, 1, 2, 3].map((part) => `PART${part} ${words}`).join("\n\n");
    const hilo = await startHilo(platform, {
      speed: 20,
      script: (request) => (inputsOf(request).includes("write it") ? send(long) : silence),
    });
    let rejections = 1;
    hilo.chat.fault = ({ text }) => (text?.includes("PART3") && rejections-- > 0 ? "rejected" : undefined);

    const thread = await hilo.ask(hilo.alice, hilo.general, "@hilo write it");
    const dm = hilo.postsIn(hilo.chat.dm(hilo.alice));
    expect(thread.join()).toContain("PART0");
    expect([...thread, ...dm].join().match(/PART\d/g)).toEqual(["PART0", "PART1", "PART2", "PART3"]);
    expect(hilo.model.requests.at(-1)?.prompt).toContain("PART0");
  });
});

test("an answer that still waits is dropped when its question is deleted", async () => {
  const hilo = await startHilo("slack", { speed: 20 });
  const dm = hilo.chat.dm(hilo.alice);
  let tries = 0;
  hilo.chat.fault = ({ kind }) => (kind === "post" && ++tries > 0 ? "server_error" : undefined);
  const said = hilo.chat.say(hilo.alice, dm, "is hunter2 a good password?");
  await expect.poll(() => tries).toBeGreaterThan(0);
  hilo.chat.remove(said);
  await expect.poll(() => hilo.services.waitingPosts()).toBe(0);

  hilo.chat.fault = undefined;
  hilo.model.script = () => send("Hello");
  hilo.chat.say(hilo.alice, dm, "hello");
  await inTime(hilo, () => hilo.postsIn(dm)).toEqual(["Hello"]);
});

test("a post that lands after it was made again is deleted, across a restart", async () => {
  const hilo = await startHilo("slack", { speed: 20 });
  const slack = hilo.chat as FakeSlack;
  const firstPost = Promise.withResolvers<undefined>();
  let posts = 0;
  slack.fault = ({ kind }) => (kind === "post" && posts++ === 0 ? firstPost.promise : undefined);
  const said = slack.say(hilo.alice, hilo.general, "@hilo hello");
  await expect.poll(() => posts).toBe(1);
  await hilo.stop();
  await hilo.start();
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual(["Noted."]);
  await expect.poll(() => hilo.services.waitingPosts()).toBe(0);
  await hilo.restart();

  firstPost.resolve(undefined);
  await expect.poll(() => hilo.repliesTo(said)).toEqual(["Noted.", "Noted."]);
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual(["Noted."]);
});

test("of two attempts that land after the post was given up, one stays", async () => {
  const hilo = await startHilo("slack", {
    speed: 20,
    script: (request) => (inputsOf(request).includes("hello") ? send("Noted.") : silence),
  });
  const late = Promise.withResolvers<undefined>();
  let posts = 0;
  hilo.chat.fault = ({ text }) => (text !== "Noted." ? undefined : ++posts <= 2 ? late.promise : "rejected");
  const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo hello");
  for (const attempts of [1, 2]) {
    await inTime(hilo, () => posts).toBe(attempts);
    await hilo.restart();
  }
  await inTime(hilo, () => hilo.postsIn(hilo.chat.dm(hilo.alice))).toHaveLength(1);

  late.resolve(undefined);
  await expect.poll(() => hilo.repliesTo(said)).toEqual(["Noted.", "Noted."]);
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual(["Noted."]);
});

/** Makes every post fail, and has alice ask something. */
async function askInOutage(hilo: Hilo) {
  let tries = 0;
  hilo.chat.fault = ({ kind }) => (kind === "post" && ++tries > 0 ? "server_error" : undefined);
  const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo hello");
  await expect.poll(() => tries).toBeGreaterThan(0);
  return said;
}

test.each([
  ["an answer", send("Noted."), "for over a day"],
  ["a notice", { status: 400 }, "My model refused"],
])("a request whose reply is %s is told so after a week without posting", async (_, reply, words) => {
  const hilo = await startHilo("slack", { speed: 100, script: () => reply });
  const said = await askInOutage(hilo);
  await hilo.passTime(7 * DAY_MS, 4 * HOUR_MS);

  hilo.chat.fault = undefined;
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual([expect.stringContaining(words)]);
});

test.each([
  ["alice", []],
  ["bob", [expect.stringContaining("bob stopped me")]],
] as const)("a `stop` by %s reaches alice's answer that waits", async (name, notices) => {
  const hilo = await startHilo("slack", { speed: 20 });
  const said = await askInOutage(hilo);
  expect(await hilo.chat.command(hilo.bob, hilo.general, "stop")).toContain("Nothing of yours");
  hilo.chat.say(hilo[name], hilo.general, "stop", { thread: said.thread });
  await expect.poll(() => hilo.chat.shown.map(({ text }) => text)).toContain("I have stopped answering.");

  hilo.chat.fault = undefined;
  await inTime(hilo, () => hilo.services.waitingPosts()).toBe(0);
  expect(hilo.repliesTo(said)).toEqual(notices);
});

test("the owners are not told that posts are stuck once they no longer are", async () => {
  const hilo = await startHilo("slack", { speed: 20 });
  const said = await askInOutage(hilo);
  await hilo.passTime(10 * MINUTE_MS, 30 * SECOND_MS);

  hilo.chat.fault = undefined;
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual(["Noted."]);
  await hilo.passTime(15 * MINUTE_MS, MINUTE_MS);
  expect(hilo.postsIn(hilo.chat.dm(hilo.chat.owner))).toEqual([]);
});

test("an answer that meets a revoked token is posted once the token is mended", async () => {
  const model = gatedScript(() => send("Noted."));
  const hilo = await startHilo("slack", { speed: 20, script: model.script });
  const { app, env } = hilo.chat as FakeSlack;
  const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo hello");
  await model.reached;
  await hilo.steady();
  app.validTokens.delete(env.SLACK_BOT_TOKEN);
  model.open();
  await expect.poll(() => hilo.logs.join()).toContain("does not accept SLACK_BOT_TOKEN");
  await hilo.steady();
  await hilo.stop();

  app.validTokens.add(env.SLACK_BOT_TOKEN);
  await hilo.start();
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual(["Noted."]);
});

test("after a restart, posts that wait in many channels leave Slack's limits to a new request", async () => {
  const hilo = await startHilo("slack", { speed: 20 });
  const slack = hilo.chat as FakeSlack;
  const [quiet = "", ...busy] = Array.from({ length: 61 }, (_, index) => slack.addChannel(`team${index}`));
  slack.fault = ({ kind }) => (kind === "post" ? "server_error" : undefined);
  const waiting = busy.map((channel) => slack.say(hilo.alice, channel, "@hilo hello"));
  while (hilo.services.waitingPosts() < busy.length) await hilo.passTime(10 * SECOND_MS, 10 * SECOND_MS);
  await hilo.stop();
  hilo.clock.advance(MINUTE_MS);
  slack.fault = undefined;
  slack.limited.clear();

  await hilo.start();
  const said = slack.say(hilo.bob, quiet, "@hilo hello");
  await expect.poll(() => hilo.repliesTo(said)).toEqual(["Noted."]);
  while (hilo.services.waitingPosts() > 0) await hilo.passTime(10 * SECOND_MS, 10 * SECOND_MS);
  expect(waiting.flatMap((each) => hilo.repliesTo(each))).toHaveLength(busy.length);
  expect([...slack.limited.keys()]).toEqual([]);
}, 180_000);
