import { describe, expect, test } from "vitest";
import { WORKSPACE } from "../../src/ifc/label.ts";
import { MINUTE_MS, SECOND_MS } from "../../src/support/clock.ts";
import { call, send } from "../fakes/model.ts";
import type { FakeSlack } from "../fakes/slack/index.ts";
import { type Hilo, setUpHilo, viewerFor } from "../harness.ts";

async function setUp() {
  const hilo = await setUpHilo("slack");
  return { hilo, slack: hilo.chat as FakeSlack };
}

async function started() {
  const world = await setUp();
  await world.hilo.start();
  await world.hilo.idle();
  return world;
}

/** The clock is not moved, so an answer that waits for a rate limit comes too late. */
async function expectPromptAnswer(hilo: Hilo, person: string, conversation: string) {
  const said = hilo.chat.say(person, conversation, "@hilo what is the plan?");
  await expect.poll(() => hilo.repliesTo(said), { timeout: 15 * SECOND_MS }).toEqual(["Noted."]);
}

describe("with 5,000 people, 500 channels, 1,000 DMs and a status change a second", () => {
  async function setUpCompany() {
    const { hilo, slack } = await setUp();
    const people = Array.from({ length: 5000 }, (_, index) => slack.addPerson(`person${index}`));
    const channels = Array.from({ length: 500 }, (_, index) =>
      slack.addChannel(`channel${index}`, { private: index % 5 === 0, members: [people[index]!] }),
    );
    for (const person of people.slice(0, 1000)) slack.dm(person);
    slack.changeStatusEvery(SECOND_MS);
    return { hilo, slack, people, channels };
  }

  test("answers come within 15 seconds of the first start, of a restart and of a dropped socket", async () => {
    const { hilo, slack, people, channels } = await setUpCompany();
    const ask = async (...indices: number[]) => {
      for (const index of indices) await expectPromptAnswer(hilo, people[index]!, channels[index]!);
    };
    hilo.model.script = ({ calls }) =>
      calls.length === 0 ? call("search", { query: "plan" }) : send("Noted.");
    await hilo.start();
    // Search would like to know the readers of each private channel that has a message.
    for (let index = 0; index < 500; index += 5) slack.say(people[index]!, channels[index]!, "the plan");
    await ask(401, 405);

    await hilo.restart();
    await ask(411, 415, 425);

    slack.sockets.drop();
    await slack.settled();
    await ask(441, 445);
  });

  test("work that goes on during an outage leaves enough of Slack's limit for the reconnection", async () => {
    const { hilo, slack, people, channels } = await setUpCompany();
    await hilo.start();
    await expectPromptAnswer(hilo, people[1]!, channels[1]!);
    await hilo.passTime(MINUTE_MS, MINUTE_MS);
    const { directory } = hilo.services;

    slack.beginOutage();
    await expect.poll(() => directory.isConnected).toBe(false);
    for (let step = 0; step < 5; step++) {
      const resolving = directory.resolve([WORKSPACE]);
      await Promise.race([resolving, expect.poll(() => slack.traffic.inFlight).toBe(0)]);
      await hilo.steady();
      await hilo.passTime(10 * SECOND_MS, 10 * SECOND_MS);
    }
    slack.endOutage();
    await hilo.restart();
    await expectPromptAnswer(hilo, people[2]!, channels[2]!);
    expect(slack.limited.get("users.list")).toBeUndefined();
  });
});

test("a change that comes while the list of people is on its way wins over the list, which is kept", async () => {
  const { hilo, slack } = await setUp();
  for (let index = 0; index < 30; index++) slack.addPerson(`person${index}`);
  slack.fault = async ({ method }) => {
    if (method !== "users.list" || slack.calls.get(method) !== 2) return;
    slack.changeUser(hilo.alice, { is_restricted: true });
    await slack.settled();
  };
  await hilo.start();
  await hilo.idle();

  const { fullMembers } = hilo.services.directory;
  expect([fullMembers.has(hilo.alice), fullMembers.has(hilo.bob)]).toEqual([false, true]);
  expect(slack.calls.get("users.list")).toBe(2);
});

describe("a change to a person that Slack sends again after a break", () => {
  /** Slack misses Hilo with what `change` sends, and tries again a minute after Hilo has reconnected. */
  async function redelivered(change: (slack: FakeSlack, alice: string) => void, later = change) {
    const { hilo, slack } = await started();
    slack.sockets.drop();
    change(slack, hilo.alice);
    await hilo.idle();
    later(slack, hilo.alice);
    await hilo.idle();
    slack.calls.clear();
    slack.sockets.retry();
    await hilo.idle();
    return { isMember: hilo.services.directory.fullMembers.has(hilo.alice), calls: [...slack.calls.keys()] };
  }

  test("costs no call if it is a status", async () => {
    expect(await redelivered((slack, alice) => slack.changeStatus(alice))).toEqual({
      isMember: true,
      calls: [],
    });
  });

  test("does not make a member again of someone who has since become a guest", async () => {
    const outcome = await redelivered(
      (slack, alice) => slack.changeStatus(alice),
      (slack, alice) => slack.changeUser(alice, { is_restricted: true }),
    );
    expect(outcome).toEqual({ isMember: false, calls: ["users.list"] });
  });
});

test("a turn does not wait behind the reading ahead of its own channel", async () => {
  const { hilo, slack } = await setUp();
  const members = [hilo.alice];
  const channels = Array.from({ length: 11 }, (_, index) =>
    slack.addChannel(`c${index}`, { private: true, members }),
  );
  await hilo.start();
  await expect.poll(() => slack.calls.get("conversations.info")).toBe(10);
  await hilo.steady();
  await expectPromptAnswer(hilo, hilo.alice, channels[10]!);
});

test("a turn does not wait behind the news of channels that Hilo is not in", async () => {
  const { hilo, slack } = await started();
  for (let index = 0; index < 100; index++) slack.emit({ type: "channel_archive", channel: `COLD${index}` });
  await hilo.idle();
  await expectPromptAnswer(hilo, hilo.alice, slack.addChannel("new"));
});

test.each(["users.list", "conversations.members"])(
  "while %s fails nothing is answered, after a minute that is a problem, and it ends by itself",
  async (failing) => {
    const { hilo, slack } = await setUp();
    slack.fault = ({ method }) => (method === failing ? "rejected" : undefined);
    await hilo.start();
    const said = slack.say(hilo.alice, hilo.general, "@hilo hello");
    const problems = () => [...hilo.services.health.problems.keys()];
    await hilo.steady();
    await hilo.passTime(30 * SECOND_MS, 10 * SECOND_MS);
    expect(problems()).toEqual([]);
    await hilo.passTime(40 * SECOND_MS, 10 * SECOND_MS);
    expect(problems()).toEqual(["rosters"]);
    expect(hilo.repliesTo(said)).toEqual([]);

    slack.fault = undefined;
    await hilo.passTime(2 * MINUTE_MS, 20 * SECOND_MS);
    expect(problems()).toEqual([]);
    await expect.poll(() => hilo.repliesTo(said)).toContain("Noted.");
  },
);

test("after a start, a public channel is named before its roster has been read, and a private one is not", async () => {
  const { hilo, slack } = await started();
  const { alice, bob } = hilo;
  const deals = slack.addChannel("deals");
  const board = slack.addChannel("board", { private: true, members: [bob] });
  await hilo.ask(alice, deals, "@hilo the plan is to sign on Friday");
  await hilo.ask(bob, board, "@hilo hello");
  await hilo.ask(alice, slack.dm(alice), "hello");
  await hilo.stop();

  slack.fault = ({ method }) => (method === "conversations.members" ? "server_error" : undefined);
  await hilo.start();
  const earlier = hilo.model.requests.length;
  slack.say(alice, slack.dm(alice), "what is the plan?");
  await expect.poll(() => hilo.model.requests[earlier]?.prompt).toContain("· #deals thread");
  expect(hilo.services.directory.roster(deals)).toBeUndefined();
  const names = [deals, board].map((id) => viewerFor(hilo, alice).nameOf(id));
  expect(names).toEqual(["#deals", "a conversation"]);
});
