import { describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../src/support/clock.ts";
import { call, type Script, type ScriptReply, send } from "../fakes/model.ts";
import { busyThreads, inputsOf, PLATFORMS, type PlatformName } from "../harness.ts";
import { cardOf, finish, latch, obedientRouter, reaches, silence, startWithTasks } from "../tasks/setup.ts";
import { inStepsOf } from "./in-time.ts";
import { startScene } from "./scene.ts";

const inTime = inStepsOf(MINUTE_MS);
const WAITS = expect.stringContaining("need not ask again");

/** A provider that gives every call `state.fault` while that is set. */
async function startWithProvider(platform: PlatformName, worker: Script = () => finish("42")) {
  const state: { fault?: ScriptReply | undefined } = {};
  const router: Script = (request) => {
    if (!inputsOf(request).includes("every hour")) return obedientRouter(request);
    return request.calls.length > 0
      ? silence
      : call("schedule", { goal: "Check", when: "0 * * * *", zone: "UTC" });
  };
  const hilo = await startWithTasks(platform, {
    speed: 100,
    router: (request) => state.fault ?? router(request),
    worker: (request) => state.fault ?? worker(request),
  });
  return { hilo, state };
}

test("a wait that a secret chose leaves no trace once its turn has withdrawn", async () => {
  const scene = await startScene("slack", { speed: 100 });
  const { hilo, chat, alice } = scene;
  await hilo.ask(alice, scene.board, "the deal is zebra");
  const isToldByDm = () => hilo.postsIn(chat.dm(alice)).length > 0;
  const said = scene.say(alice, scene.general, [
    ({ all }) =>
      all.includes("You withdrew") ? { status: 503 } : call("read", { ref: "#board", scope: "requester" }),
    () => (isToldByDm() ? send("zebra") : { status: 503 }),
    call("withdraw"),
  ]);

  await inTime(hilo, () => hilo.repliesTo(said)).toEqual([WAITS]);
  expect(hilo.postsIn(chat.dm(alice))).toEqual([WAITS]);
});

describe.each(PLATFORMS)("on %s", (platform) => {
  test("a request waits out the provider's outage with one notice, across a restart", async () => {
    const { hilo, state } = await startWithProvider(platform);
    state.fault = { status: 500 };
    const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo hello");
    await inTime(hilo, () => hilo.repliesTo(said)).toEqual([WAITS]);
    await hilo.passTime(5 * MINUTE_MS, MINUTE_MS);
    await hilo.restart();
    await hilo.passTime(25 * MINUTE_MS, MINUTE_MS);
    expect(await hilo.command("status", hilo.chat.owner)).toContain("HTTP 500");

    state.fault = undefined;
    await inTime(hilo, () => hilo.repliesTo(said)).toEqual([WAITS, "Noted."]);
    expect(await hilo.command("status", hilo.chat.owner)).not.toContain("HTTP 500");
  });

  test("a Task waits with one notice, and goes on from its last step", async () => {
    const second = latch();
    const { hilo, state } = await startWithProvider(platform, ({ calls }) =>
      calls.length === 0
        ? second.hold(call("task_progress", { text: "Begun" }))
        : finish(`${calls.length} step`),
    );
    const said = await hilo.startTask("Think");
    await second.reached();
    state.fault = { status: 529 };
    second.open();
    await inTime(hilo, () => cardOf(hilo, "T-1")?.text).toContain("waiting for the model");
    const edits = () => hilo.chat.shown.filter(({ kind }) => kind === "edit").length;
    const before = edits();
    await hilo.passTime(2 * HOUR_MS, 5 * MINUTE_MS);
    expect(edits()).toBe(before);

    state.fault = undefined;
    await inTime(hilo, () => hilo.reportsIn(said)).toEqual([expect.stringContaining("1 step")]);
    expect(hilo.repliesTo(said).filter((text) => text.includes("T-1 waits"))).toHaveLength(1);
  });
});

test("a Task's card says that it runs again once the model has answered", async () => {
  let isDown = true;
  const second = latch();
  const { hilo } = await startWithProvider("slack", ({ calls }) => {
    if (isDown) return { status: 529 };
    return calls.length === 0 ? call("search", { query: "x" }) : second.hold(finish("42"));
  });
  await hilo.startTask("Think");
  await inTime(hilo, () => cardOf(hilo, "T-1")?.text).toContain("waiting for the model");
  isDown = false;
  await inTime(hilo, () => cardOf(hilo, "T-1")?.text).toContain("running");
  second.open();
});

test("many waiting requests cost one try a minute, and all are answered once one succeeds", async () => {
  const { hilo, state } = await startWithProvider("slack");
  state.fault = { status: 401 };
  const asked = Array.from({ length: 12 }, (_, index) =>
    hilo.chat.say(hilo.alice, hilo.chat.addChannel(`room-${index}`), "@hilo hello"),
  );
  await hilo.idle();
  await hilo.passTime(3 * MINUTE_MS, 20 * SECOND_MS);
  const before = hilo.model.requests.length;
  await hilo.passTime(5 * MINUTE_MS, 20 * SECOND_MS);
  expect(hilo.model.requests.length - before).toBeLessThanOrEqual(6);

  state.fault = undefined;
  await hilo.passTime(MINUTE_MS, MINUTE_MS);
  await expect
    .poll(() => asked.map((said) => hilo.repliesTo(said)))
    .toEqual(asked.map(() => [WAITS, "Noted."]));
});

test("a provider that fails in two ways by turns gets its asker one notice for each", async () => {
  const { hilo, state } = await startWithProvider("slack");
  state.fault = { status: 401 };
  const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo hello");
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual([WAITS]);
  state.fault = { status: 500 };
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual([WAITS, WAITS]);
  state.fault = { status: 401 };
  await hilo.restart();
  await hilo.idle();

  state.fault = undefined;
  await inTime(hilo, () => hilo.repliesTo(said).at(-1)).toBe("Noted.");
  expect(hilo.repliesTo(said)).toEqual([WAITS, WAITS, "Noted."]);
});

test("an outage is over once the provider turns a request down", async () => {
  const { hilo, state } = await startWithProvider("slack");
  state.fault = { status: 401 };
  const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo hello");
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual([WAITS]);

  state.fault = { status: 400 };
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual([WAITS, expect.stringContaining("refused")]);
  expect(await hilo.command("status", hilo.chat.owner)).not.toContain("are waiting");
});

test("a provider that hangs gets its asker the same one notice, long before it is given up", async () => {
  const { hilo, state } = await startWithProvider("slack");
  state.fault = "hang";
  const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo hello");
  await expect.poll(() => hilo.model.requests).toHaveLength(1);
  await hilo.passTime(4 * MINUTE_MS, MINUTE_MS);
  await expect.poll(() => hilo.repliesTo(said)).toEqual([WAITS]);
  await hilo.passTime(30 * MINUTE_MS, MINUTE_MS);

  state.fault = undefined;
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual([WAITS, "Noted."]);
});

test("a second message in a thread that waits gets no second notice, and `stop` ends the wait", async () => {
  const { hilo, state } = await startWithProvider("slack");
  state.fault = { status: 401 };
  const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo hello");
  await hilo.idle();
  expect(await hilo.ask(hilo.alice, hilo.general, "still there?", said.thread)).toEqual([WAITS]);
  await hilo.ask(hilo.alice, hilo.general, "stop", said.thread);

  state.fault = undefined;
  await hilo.passTime(5 * MINUTE_MS, MINUTE_MS);
  expect(hilo.repliesTo(said)).toEqual([WAITS]);
  expect(busyThreads(hilo)).toBe(0);
});

test("after a day a request is given up with a notice, and a Task fails and can be retried", async () => {
  const work = latch();
  const { hilo, state } = await startWithProvider("slack", ({ calls }) =>
    calls.length === 0 ? work.hold(call("task_progress", { text: "Begun" })) : finish("42"),
  );
  const task = await hilo.startTask("Think");
  await work.reached();
  state.fault = { status: 401 };
  work.open();
  const said = hilo.chat.say(hilo.bob, hilo.general, "@hilo hello");
  await reaches(hilo, "T-1", "waiting");
  await hilo.idle();

  hilo.clock.advance(DAY_MS);
  await inTime(hilo, () => hilo.repliesTo(said)).toEqual([WAITS, expect.stringContaining("give it up")]);
  await inTime(hilo, () => cardOf(hilo, "T-1")?.buttons).toEqual(["Retry"]);

  state.fault = undefined;
  await hilo.chat.click(hilo.alice, cardOf(hilo, "T-1")!, "Retry");
  await inTime(hilo, () => hilo.reportsIn(task)).toEqual([expect.stringContaining("42")]);
});

test("a request that has waited a day does not take a newer one with it", async () => {
  const { hilo, state } = await startWithProvider("slack");
  state.fault = { status: 401 };
  const dm = hilo.chat.dm(hilo.alice);
  await hilo.ask(hilo.alice, dm, "hello");
  hilo.clock.advance(DAY_MS - 5 * MINUTE_MS);
  await hilo.ask(hilo.alice, dm, "and today?");
  await hilo.passTime(10 * MINUTE_MS, MINUTE_MS);

  state.fault = undefined;
  await inTime(hilo, () => hilo.postsIn(dm)).toEqual([WAITS, "Noted."]);
});

test("the thread hears that a leaver's Task has ended, and nobody can retry it in their name", async () => {
  const { hilo } = await startWithProvider("slack", () => ({ status: 401 }));
  const said = await hilo.startTask("Think");
  await reaches(hilo, "T-1", "waiting");
  hilo.chat.removePerson(hilo.alice);
  await inTime(hilo, () => hilo.repliesTo(said).at(-1)).toContain("T-1 has ended");
  expect(await hilo.command("retry T-1", hilo.bob)).toContain("Ask me for it yourself");
});

test("a start with the clock a month ahead gives up nothing that waits, and fires nothing early", async () => {
  const { hilo, state } = await startWithProvider("slack");
  hilo.clock.advance(HOUR_MS - (hilo.clock.now() % HOUR_MS) + MINUTE_MS);
  await hilo.ask(hilo.alice, hilo.general, "@hilo check every hour");
  hilo.chat.fault = ({ text }) => (text === "Noted." ? "server_error" : undefined);
  const unposted = hilo.chat.say(hilo.bob, hilo.general, "@hilo hello");
  await expect.poll(() => hilo.services.waitingPosts()).toBe(1);
  state.fault = { status: 401 };
  const unanswered = hilo.chat.say(hilo.bob, hilo.general, "@hilo hello");
  await expect.poll(() => hilo.repliesTo(unanswered)).toEqual([WAITS]);
  await hilo.stop();

  hilo.chat.fault = state.fault = undefined;
  hilo.clockErrorMs = 30 * DAY_MS;
  await hilo.start();
  await hilo.idle();
  expect([hilo.repliesTo(unposted), hilo.repliesTo(unanswered)]).toEqual([["Noted."], [WAITS, "Noted."]]);
  expect(await hilo.command("tasks")).toContain("no Tasks");
  expect(await hilo.command("status", hilo.chat.owner)).toContain("clock is wrong");
});

test("a schedule is not paused by an outage, and its runs do not pile up", async () => {
  const { hilo, state } = await startWithProvider("slack");
  await hilo.ask(hilo.alice, hilo.general, "@hilo check every hour");
  state.fault = { status: 401 };
  await hilo.passTime(6 * HOUR_MS, 10 * MINUTE_MS);

  expect(await hilo.command("schedules")).not.toContain("paused");
  expect(await hilo.command("tasks")).toMatch(/^(?!.*T-2).*T-1/s);
});

test("a request on which the provider keeps failing, while it answers others, is given up", async () => {
  const hilo = await startWithTasks("slack", {
    speed: 100,
    worker: () => finish("42"),
    router: (request) => (inputsOf(request).includes("cursed") ? { status: 401 } : send("Noted.")),
  });
  const said = hilo.chat.say(hilo.alice, hilo.chat.dm(hilo.alice), "cursed");
  await inTime(hilo, async () => {
    await hilo.ask(hilo.bob, hilo.general, "@hilo hello");
    return hilo.repliesTo(said);
  }).toEqual([WAITS, expect.stringContaining("hilo doctor")]);
});
