import { expect, onTestFinished, test } from "vitest";
import { SlackApi } from "../../../src/platforms/slack/api.ts";
import { z } from "zod";
import { MINUTE_MS, SECOND_MS } from "../../../src/support/clock.ts";
import { untilSteady } from "../../fakes/traffic.ts";
import { TestClock } from "../../harness.ts";
import { connected, settingsFor, textParcel } from "./harness.ts";

/** Its timers fire only when the test moves it. */
class StillClock extends TestClock {
  #nowMs = Date.now();
  constructor() {
    super(1e-6);
  }
  override now() {
    return this.#nowMs;
  }
  override advance(ms: number) {
    this.#nowMs += ms;
    super.advance(0);
  }
}

async function limitedSlack() {
  const clock = new StillClock();
  const world = await connected(clock);
  const { slack, general } = world;
  const steady = () => untilSteady(() => slack.traffic.changes + slack.traffic.inFlight * performance.now());
  async function pass(totalMs: number, stepMs = SECOND_MS) {
    for (let passedMs = 0; passedMs < totalMs; passedMs += stepMs) {
      await steady();
      clock.advance(stepMs);
    }
    await steady();
  }
  /** The API of one process. */
  function startApi() {
    const stopping = new AbortController();
    onTestFinished(() => stopping.abort());
    const api = SlackApi.create(slack.env.SLACK_BOT_TOKEN, {
      ...settingsFor(slack),
      clock,
      signal: stopping.signal,
    });
    return { api, stop: () => stopping.abort() };
  }
  /** Starts that many reads of a method that allows 50 a minute, and counts those that are done. */
  function reads(api: SlackApi, count: number) {
    const progress = { done: 0 };
    for (let index = 0; index < count; index++) {
      api.read("conversations.info", { channel: general }, z.unknown()).then(
        () => progress.done++,
        () => {},
      );
    }
    return progress;
  }
  return { ...world, clock, steady, pass, startApi, reads };
}

test("background work takes half of a limit, and people's calls are never refused, across a restart too", async () => {
  const { slack, pass, startApi, reads } = await limitedSlack();
  const first = startApi();
  const backfill = reads(first.api.as("background"), 200);
  await pass(50 * SECOND_MS, 5 * SECOND_MS);
  expect(backfill.done).toBe(25);
  first.stop();

  const { api } = startApi();
  reads(api.as("background"), 200);
  await pass(5 * SECOND_MS, 5 * SECOND_MS);
  const people = reads(api, 15);
  await pass(0);
  expect(people.done).toBe(15);
  expect(slack.limited.size).toBe(0);
});

test("a check goes before background work, and neither stops while people use nearly all", async () => {
  const { slack, pass, startApi, reads } = await limitedSlack();
  const { api } = startApi();
  reads(api, 30);
  const [background, checks] = [reads(api.as("background"), 20), reads(api.as("check"), 20)];
  await pass(0);
  expect([background.done, checks.done]).toEqual([1, 9]);

  await pass(50 * SECOND_MS, 5 * SECOND_MS);
  expect([background.done, checks.done]).toEqual([3, 11]);
  expect(slack.limited.size).toBe(0);
});

test("an answer's first check does not wait behind the checks of a backlog", async () => {
  const { pass, startApi, reads } = await limitedSlack();
  const { api } = startApi();
  reads(api.as("check"), 200);
  await pass(30 * SECOND_MS, 5 * SECOND_MS);
  const first = reads(api.as("first_check"), 3);
  await pass(0);
  expect(first.done).toBe(3);
});

test("after a refusal, calls wait as long as Slack asks and then go one at a time", async () => {
  const { slack, pass, startApi, reads } = await limitedSlack();
  const { api } = startApi();
  reads(api, 51);
  await pass(0);
  const later = reads(api, 30);
  await pass(55 * SECOND_MS, 5 * SECOND_MS);
  expect(slack.calls.get("conversations.info")).toBe(51);

  await pass(11 * SECOND_MS, 1.2 * SECOND_MS);
  expect(later.done).toBeGreaterThan(1);
  expect(later.done).toBeLessThan(10);
  await pass(MINUTE_MS, 1.2 * SECOND_MS);
  expect(later.done).toBe(30);
  expect(slack.limited.get("conversations.info")).toBe(1);
});

test("a post that had to wait is not made until it is asked for again, and other channels do not wait", async () => {
  const { slack, general, poster, pass } = await limitedSlack();
  const parcel = textParcel({ conversation: general, thread: "" }, "hi");
  for (let count = 0; count < 20; count++) await poster.post(parcel);
  await expect(poster.post(parcel)).rejects.toMatchObject({ kind: "rate_limited", retryAfterMs: 1000 });

  const waiting = poster.post(parcel).catch((error: unknown) => error);
  await poster.post({ ...parcel, conversation: slack.addChannel("other") });
  await pass(SECOND_MS);
  expect(await waiting).toMatchObject({ kind: "rate_limited", retryAfterMs: 1 });
  expect(slack.posts).toHaveLength(21);
  await poster.post(parcel);
  expect(slack.limited.get("chat.postMessage")).toBe(1);
});

test("a post that Slack is slow to accept is doubtful, and lands all the same", async () => {
  const { slack, general, poster, clock } = await limitedSlack();
  const parcel = textParcel({ conversation: general, thread: "" }, "hi");
  slack.spoilNextPost({ delayMs: 21 * SECOND_MS });
  const posting = poster.post(parcel).catch((error: unknown) => error);
  await expect.poll(() => slack.calls.get("chat.postMessage")).toBe(1);
  clock.advance(15 * SECOND_MS);
  expect(await posting).toMatchObject({ kind: "doubtful" });
  expect(await poster.find(parcel, clock.now())).toBe("absent");

  clock.advance(6 * SECOND_MS);
  await expect.poll(() => poster.find(parcel, clock.now())).toEqual({ id: expect.any(String) });
});

test("an event that finds no socket comes again after one minute and after five more, and is then lost", async () => {
  const { slack, ana, general, hilo, pass } = await limitedSlack();
  slack.changeStatusEvery(60 * MINUTE_MS);
  slack.beginOutage();
  slack.say(ana, general, "lost");
  await pass(2 * MINUTE_MS, MINUTE_MS);
  slack.say(ana, general, "at the last try");
  await pass(4 * MINUTE_MS, MINUTE_MS);
  slack.endOutage();
  await pass(MINUTE_MS, MINUTE_MS);
  await slack.settled();
  expect(hilo.messages()).toEqual([]);

  await pass(MINUTE_MS, MINUTE_MS);
  await slack.settled();
  expect(hilo.messages()).toMatchObject([{ text: "at the last try" }]);
  expect(slack.sockets.unacked).toBe(0);
});
