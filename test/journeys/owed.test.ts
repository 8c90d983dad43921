/** Every request and result ends in an answer or a notice, whatever comes between. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../src/support/clock.ts";
import { call, type ScriptAnswer, send } from "../fakes/model.ts";
import { busyThreads, inputsOf, refOf, startHilo } from "../harness.ts";
import { finish, latch, never, obedientRouter, reaches, silence, startWithTasks } from "../tasks/setup.ts";
import { together } from "./scene.ts";

describe("a send that is held", () => {
  /** Bob writes while the model makes `draft`. `next` gets the text that the model is shown after it. */
  async function interrupt(draft: ScriptAnswer, next: (shown: string) => ScriptAnswer) {
    const writing = latch();
    const hilo = await startHilo("slack", {
      script(request) {
        // Bob's remark then gets a turn of its own, which finds nothing left to say.
        if (!inputsOf(request).includes("launch")) return silence;
        return request.calls.length === 0 ? writing.hold(draft) : next(request.results.join("\n"));
      },
    });
    const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo when do we launch?");
    await writing.reached();
    hilo.chat.say(hilo.bob, hilo.general, "@hilo note that May is off", { thread: said.thread });
    await hilo.chat.settled();
    writing.open();
    await hilo.idle();
    return hilo.repliesTo(said);
  }

  test.each([
    ["a second send", send("So book May")],
    ["stay_silent", silence],
  ])("holds %s of the same step too", async (_, second) => {
    const draft = together(send("In May", { done: false }), second);
    expect(await interrupt(draft, () => send("Not in May"))).toEqual(["Not in May"]);
  });

  test("can then cite the message that held it", async () => {
    const citing = (shown: string) => send("Not in May", { sources: [refOf(shown, "May is off")] });
    expect(await interrupt(send("In May"), citing)).toEqual([expect.stringMatching(/Not in May.*Sources/s)]);
  });
});

test("stay_silent does not end a step whose send has failed", async () => {
  const hilo = await startHilo("slack", {
    script: ({ calls }) => (calls.length === 0 ? together(send("Hi", { to: "there" }), silence) : send("Hi")),
  });
  expect(await hilo.ask(hilo.alice, hilo.general, "@hilo hello")).toEqual(["Hi"]);
});

test("a request that comes after a refusal is not closed by the release", async () => {
  const searching = latch();
  const hilo = await startHilo("slack", {
    script(request) {
      if (!inputsOf(request).includes("announce")) return send("Four");
      if (request.calls.length === 0) return send("News", { to: "#general" });
      if (request.calls.length === 1) return searching.hold(call("search", { query: "news" }));
      return call("request_release");
    },
  });
  const dm = hilo.chat.dm(hilo.alice);
  hilo.chat.say(hilo.alice, dm, "announce it");
  await searching.reached();
  hilo.chat.say(hilo.alice, dm, "and what is two and two?");
  await hilo.chat.settled();
  searching.open();
  await hilo.idle();

  expect(hilo.postsIn(dm)).toEqual([expect.stringContaining("/hilo approve"), "Four"]);
});

test("a request does not wait behind the many results that wait for a release", async () => {
  // That is more than one turn takes.
  const starts = Array.from({ length: 55 }, (_, index) => call("task_start", { goal: `Part ${index}` }));
  const working = latch();
  const hilo = await startWithTasks("slack", {
    worker: () => working.hold(finish("Done")),
    router(request) {
      if (inputsOf(request).includes("them all") && request.calls.length === 0) return together(...starts);
      if (!inputsOf(request).includes("announce")) return obedientRouter(request);
      return request.calls.length === 0 ? send("News", { to: "#general" }) : call("request_release");
    },
  });
  const { alice, board, chat } = hilo;
  const said = await hilo.startTask("them all", alice, board);
  const say = (text: string) => chat.say(alice, board, `@hilo ${text}`, { thread: said.thread });
  say("announce it");
  await hilo.releaseCode(alice);
  working.open();
  await reaches(hilo, "T-55", "done");

  say("what is two and two?");
  await expect.poll(() => hilo.repliesTo(said)).toContain("Noted.");
  expect(hilo.reportsIn(said)).toEqual([]);
});

test("a request does not join a turn that has read too much to answer in its thread", async () => {
  const writing = latch();
  const hilo = await startWithTasks("slack", {
    worker: () => never,
    router(request) {
      if (!inputsOf(request).includes("the board")) return send("Four");
      if (request.calls.length === 0) return call("read", { ref: "#board", scope: "requester" });
      return writing.hold(send("Nothing new", { to: "@alice" }));
    },
  });
  const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo what is new from the board?");
  await writing.reached();
  hilo.chat.say(hilo.bob, hilo.general, "@hilo what is two and two?", { thread: said.thread });
  await hilo.chat.settled();
  writing.open();
  await hilo.idle();

  expect(hilo.postsIn(hilo.chat.dm(hilo.alice))).toEqual(["Nothing new"]);
  expect(hilo.repliesTo(said)).toEqual([expect.stringContaining("by DM"), "Four"]);
});

describe("a turn that a restart cut short", () => {
  async function cutShort() {
    const hilo = await startHilo("slack", {
      script: ({ calls }) => (calls.length === 0 ? send("One", { done: false }) : never),
    });
    const dm = hilo.chat.dm(hilo.alice);
    hilo.chat.say(hilo.alice, dm, "first question");
    await expect.poll(() => hilo.model.requests).toHaveLength(2);
    await expect.poll(() => hilo.postsIn(dm)).toEqual(["One"]);
    await hilo.steady();
    return { hilo, dm };
  }

  test("still owes a reply to a request that it had not been shown", async () => {
    const { hilo, dm } = await cutShort();
    hilo.chat.say(hilo.alice, dm, "second question");
    await hilo.chat.settled();
    hilo.model.script = ({ last }) => (last.includes("second question") ? send("Two") : { text: "Done." });
    await hilo.restart();
    await hilo.idle();

    expect(hilo.postsIn(dm)).toEqual(["One", "Two"]);
  });

  test("is not taken up by a later request once its own has become too old", async () => {
    const { hilo, dm } = await cutShort();
    await hilo.stop();
    hilo.clock.advance(14 * DAY_MS);
    hilo.model.script = ({ calls }) => send(calls.length === 0 ? "A new turn" : "The old turn");
    await hilo.start();
    await hilo.idle();

    expect((await hilo.ask(hilo.alice, dm, "hello again")).at(-1)).toBe("A new turn");
  });
});

describe("a result", () => {
  /** The result joins a turn for a person's message, which `ending` then ends. */
  async function joinTurn(...ending: ScriptAnswer[]) {
    const work = latch();
    const thinking = latch();
    const hilo = await startWithTasks("slack", {
      worker: () => work.hold(finish("42")),
      router(request) {
        if (!inputsOf(request).includes("lunch")) return obedientRouter(request);
        return ending[request.calls.length - 1] ?? thinking.hold(call("task_list"));
      },
    });
    const said = await hilo.startTask("Think", hilo.alice, hilo.board);
    hilo.chat.say(hilo.alice, hilo.board, "lunch, anyone?", { thread: said.thread });
    await thinking.reached();
    work.open();
    await reaches(hilo, "T-1", "done");
    thinking.open();
    await hilo.idle();
    return { hilo, said };
  }

  test("that joins a turn which stays silent gets a turn of its own", async () => {
    const { hilo, said } = await joinTurn(silence);
    expect(hilo.reportsIn(said)).toEqual([expect.stringContaining("42")]);
  });

  test("that was reported before its turn asked for a release is not reported again", async () => {
    const report = send("Report: 42", { done: false });
    const { hilo, said } = await joinTurn(report, send("Lunch", { to: "#general" }), call("request_release"));
    await hilo.command(`deny ${await hilo.releaseCode(hilo.alice)}`);
    await hilo.idle();
    expect(hilo.reportsIn(said)).toEqual(["Report: 42"]);
  });

  test("that neither its thread nor a DM can take leaves a notice that says so", async () => {
    const work = latch();
    const hilo = await startWithTasks("slack", {
      worker: ({ calls }) =>
        calls.length === 0 ? work.hold(call("read", { ref: "#board", scope: "requester" })) : finish("42"),
    });
    const said = await hilo.startTask("Think");
    await work.reached();
    hilo.chat.fault = ({ method }) => (method === "conversations.open" ? "rejected" : undefined);
    work.open();

    await expect.poll(() => hilo.repliesTo(said).at(-1)).toContain("can be shown neither here nor");
    expect(hilo.repliesTo(said).join()).not.toContain("42");
  });

  test.each(["Worker", "turn"])(
    "is reported after a long outage of the platform that meets its %s",
    async (run) => {
      const work = latch();
      const hilo = await startWithTasks("slack", {
        worker: () => (run === "Worker" ? work.hold(finish("42")) : finish("42")),
        async router(request) {
          const reply = await obedientRouter(request);
          return run === "turn" && inputsOf(request).includes("Result of") ? work.hold(reply) : reply;
        },
      });
      const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo start Think");
      await work.reached();
      hilo.chat.fault = () => "server_error";
      hilo.chat.beginOutage();
      await expect.poll(async () => (await fetch(`${hilo.app.url}/healthz`)).status).toBe(503);
      work.open();
      await hilo.passTime(200 * MINUTE_MS, MINUTE_MS);

      hilo.chat.fault = undefined;
      hilo.chat.endOutage();
      await expect
        .poll(async () => {
          await hilo.passTime(5000, 5000);
          return hilo.reportsIn(said);
        })
        .toEqual([expect.stringContaining("42")]);
    },
  );
});

test("a post whose file is gone is given up, and does not block its thread", async () => {
  const hilo = await startHilo("slack", { speed: 20 });
  const dm = hilo.chat.dm(hilo.alice);
  hilo.model.script = (request) => {
    const asked = inputsOf(request);
    if (asked.includes("not delivered")) return send("The file is lost");
    return send("Here it is", { files: [`${refOf(asked, "send this back")}.1`] });
  };
  hilo.chat.onShown = () => rmSync(join(hilo.env.HILO_DATA_DIR, "blobs"), { recursive: true, force: true });

  const file = { name: "plan.txt", mediaType: "text/plain", bytes: Buffer.from("The plan") };
  hilo.chat.say(hilo.alice, dm, "send this back", { files: [file] });

  await expect.poll(() => hilo.postsIn(dm)).toEqual(["Here it is", "The file is lost"]);
});

test("someone whose request another person stops is told so", async () => {
  const hilo = await startHilo("slack", { script: () => never });
  const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo think hard");
  await expect.poll(() => hilo.model.requests).toHaveLength(1);

  hilo.chat.say(hilo.bob, hilo.general, "@hilo stop", { thread: said.thread });

  await expect.poll(() => hilo.repliesTo(said)).toEqual([expect.stringContaining("stopped")]);
});

test("when turns must queue, a person's goes before a result that has waited longer", async () => {
  const work = latch();
  const thinking = latch();
  const hilo = await startWithTasks("slack", {
    options: { router: { concurrency: 1 } },
    worker: () => work.hold(finish("42")),
    router: (request) =>
      inputsOf(request).includes("slow") ? thinking.hold(silence) : obedientRouter(request),
  });
  await hilo.startTask("Think");
  hilo.chat.say(hilo.bob, hilo.general, "@hilo a slow one");
  await thinking.reached();
  work.open();
  await reaches(hilo, "T-1", "done");
  hilo.chat.say(hilo.bob, hilo.general, "@hilo a quick one");
  await expect.poll(() => busyThreads(hilo)).toBe(3);
  thinking.open();
  await hilo.idle();

  expect(hilo.model.requests.slice(-2).map(inputsOf)).toEqual([
    expect.stringContaining("a quick one"),
    expect.stringContaining("Result of T-1"),
  ]);
});
