import { describe, expect, test } from "vitest";
import { call, send } from "../fakes/model.ts";
import {
  busyThreads,
  inputsOf,
  isTurn,
  isWorker,
  PLATFORMS,
  refOf,
  storedTask,
  taskCounts,
} from "../harness.ts";
import {
  cardOf,
  finish,
  latch,
  never,
  obedientRouter,
  reaches,
  silence,
  start,
  startWithTasks,
  stateOf,
} from "./setup.ts";

test("a report outlasts a stop that comes while it waits for Slack's rate limit", async () => {
  const worker = latch();
  const hilo = await startWithTasks("slack", { speed: 1, worker: () => worker.hold(finish("42")) });
  const said = await hilo.startTask("Count");
  // After a restart, the report is looked for in history before it is posted.
  await hilo.restart();
  await hilo.passTime(20_000, 10_000);
  await hilo.idle();
  hilo.chat.fault = ({ kind }) => (kind === "history" ? "rate_limited" : undefined);
  worker.open();
  await expect.poll(() => taskCounts(hilo, hilo.alice)).toMatchObject({ done: 1 });
  await hilo.steady();
  await hilo.stop();

  hilo.chat.fault = undefined;
  await hilo.start();
  await hilo.passTime(20_000, 10_000);
  await hilo.idle();
  expect(hilo.repliesTo(said).slice(1)).toEqual([expect.stringMatching(/^Report: T-1 is done/)]);
});

describe.each(PLATFORMS)("a Task's result on %s", (platform) => {
  test("a Worker gets its sources verbatim and nothing else, and its findings come back with links", async () => {
    const hilo = await startWithTasks(platform, {
      router(request) {
        if (!inputsOf(request).includes("check the date") || request.calls.length > 0)
          return obedientRouter(request);
        return start("Check the date", { sources: [refOf(request.prompt, "not before May 9")] });
      },
      worker: ({ all }) =>
        finish("May 9 holds", [{ text: "Not earlier", sources: [/Source (\w+)/.exec(all)?.[1]] }]),
    });
    await hilo.ask(hilo.bob, hilo.general, "@hilo we ship not before May 9");
    await hilo.ask(hilo.bob, hilo.general, "@hilo lunch is at noon");
    const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo check the date");

    await expect.poll(() => hilo.reportsIn(said)).toHaveLength(1);
    expect(hilo.reportsIn(said)[0]).toMatch(/May 9 holds.*Not earlier.*https:/s);
    const brief = hilo.model.requests.find(isWorker)?.all;
    expect(brief).toContain("we ship not before May 9");
    expect(brief).not.toContain("lunch");
    expect(await hilo.command("task T-1", hilo.bob)).toMatch(/done.*tokens.*May 9 holds.*https:/s);
  });

  test("a new message is answered while a Worker runs, and the result then starts a turn of its own", async () => {
    const work = latch();
    const hilo = await startWithTasks(platform, { worker: () => work.hold(finish("42")) });
    const said = await hilo.startTask("Think");
    await work.reached();
    expect(await hilo.ask(hilo.bob, hilo.general, "any news?", said.thread)).toContain("Noted.");
    expect(hilo.model.requests.findLast(isTurn)?.prompt).toContain("[T-1] running");

    work.open();
    await expect.poll(() => hilo.reportsIn(said)).toEqual([expect.stringContaining("42")]);
  });

  test("a result that finds its lane busy waits in the mailbox, and joins between model calls", async () => {
    const [work, turn] = [latch(), latch()];
    const hilo = await startWithTasks(platform, {
      worker: () => work.hold(finish("42")),
      router: (request) =>
        inputsOf(request).includes("slow") && request.calls.length === 0
          ? turn.hold(call("task_list"))
          : obedientRouter(request),
    });
    const said = await hilo.startTask("Think");
    hilo.chat.say(hilo.alice, hilo.general, "a slow question", { thread: said.thread });
    await turn.reached();
    work.open();
    await reaches(hilo, "T-1", "done");
    expect(await hilo.command("tasks")).toContain("on its way");

    turn.open();
    await hilo.idle();
    expect(hilo.reportsIn(said)).toHaveLength(1);
    expect(hilo.model.requests.at(-1)?.calls).toEqual([{ name: "task_list", args: {} }]);
  });

  test("a result waits while its thread awaits a release, and is not shown as done", async () => {
    const work = latch();
    const hilo = await startWithTasks(platform, {
      worker: () => work.hold(finish("42")),
      router(request) {
        if (!inputsOf(request).includes("announce")) return obedientRouter(request);
        return request.calls.length === 0 ? send("News", { to: "#general" }) : call("request_release");
      },
    });
    const said = await hilo.startTask("Think", hilo.alice, hilo.board);
    await hilo.ask(hilo.alice, hilo.board, "announce it", said.thread);
    const code = await hilo.releaseCode(hilo.alice);
    work.open();
    await reaches(hilo, "T-1", "done");
    await hilo.idle();
    expect(hilo.reportsIn(said)).toEqual([]);
    expect(await hilo.command("tasks")).toContain("until the approval in its thread is settled");
    expect(await taskCounts(hilo, hilo.alice)).toMatchObject({
      reporting: 1,
      done: 0,
    });
    await expect.poll(() => cardOf(hilo, "T-1")?.text).toContain("held until the approval is settled");

    await hilo.command(`deny ${code}`);
    await expect.poll(() => hilo.reportsIn(said)).toHaveLength(1);
    await expect.poll(() => cardOf(hilo, "T-1")?.text).toContain("· done");
  });

  test("at a DM's top level, a result waits only for a release of its own request", async () => {
    const work = latch();
    const hilo = await startWithTasks(platform, {
      worker: () => work.hold(finish("42")),
      router(request) {
        if (!inputsOf(request).includes("announce")) return obedientRouter(request);
        const steps = [start("Own"), send("News", { to: "#general" }), call("request_release")];
        return steps[request.calls.length]!;
      },
    });
    const dm = hilo.chat.dm(hilo.alice);
    await hilo.startTask("Unrelated", hilo.alice, dm);
    await hilo.ask(hilo.alice, dm, "announce it");
    const code = await hilo.releaseCode(hilo.alice);
    work.open();
    await expect.poll(() => cardOf(hilo, "T-1")?.text).toContain("· done");
    await expect.poll(() => cardOf(hilo, "T-2")?.text).toContain("held until the approval is settled");

    await hilo.command(`deny ${code}`);
    await expect.poll(() => cardOf(hilo, "T-2")?.text).toContain("· done");
  });

  test.each([true, false])(
    "silence on a held result points to it, unless it was passed on: %s",
    async (isPassedOn) => {
      const work = latch();
      const hilo = await startWithTasks(platform, {
        worker: () => work.hold(finish("42")),
        router(request) {
          const inputs = inputsOf(request);
          if (inputs.includes("Result of T-1")) return silence;
          const result = /\[(\w+)\] Result of T-1/.exec(request.all)?.[1];
          if (inputs.includes("where is it")) return send("Here", { sources: isPassedOn ? [result!] : [] });
          if (!inputs.includes("announce")) return obedientRouter(request);
          return request.calls.length === 0 ? send("News", { to: "#general" }) : call("request_release");
        },
      });
      const said = await hilo.startTask("Think", hilo.alice, hilo.board);
      await hilo.ask(hilo.alice, hilo.board, "announce it", said.thread);
      const code = await hilo.releaseCode(hilo.alice);
      work.open();
      await reaches(hilo, "T-1", "done");
      await hilo.ask(hilo.alice, hilo.board, "where is it?", said.thread);

      await hilo.command(`deny ${code}`);
      await expect.poll(() => cardOf(hilo, "T-1")?.text).toContain("· done");
      expect(hilo.repliesTo(said).some((text) => text.includes("T-1 has ended"))).toBe(!isPassedOn);
    },
  );

  test("a change sets the old result aside, and a cancelled sibling's is never reported", async () => {
    const work = latch();
    const hilo = await startWithTasks(platform, {
      worker({ all }) {
        if (all.includes("Price the tools")) return work.hold(finish("SIBLING"));
        return all.includes("must run locally") ? finish("LOCAL") : work.hold(finish("CLOUD"));
      },
    });
    const said = await hilo.startTask("Compare the tools");
    await hilo.ask(hilo.alice, hilo.general, "start Price the tools", said.thread);
    await work.reached(2);
    await hilo.ask(hilo.alice, hilo.general, "update T-1 everything must run locally", said.thread);
    await hilo.ask(hilo.alice, hilo.general, "drop T-2", said.thread);
    work.open();

    await expect.poll(() => hilo.reportsIn(said)).toEqual([expect.stringMatching(/version 2.*LOCAL/)]);
    expect(stateOf(hilo, "T-2")).toBe("cancelled");
    const routerSaw = hilo.model.requests.filter(isTurn).map((request) => request.all);
    expect(routerSaw.join()).not.toMatch(/CLOUD|SIBLING/);
    expect(await hilo.command("task T-1")).toMatch(
      /changed by alice: everything.*latest change was set aside/is,
    );
  });

  test("a change reopens a Task that has finished and is not yet reported", async () => {
    const reporting = latch();
    const hilo = await startWithTasks(platform, {
      worker: ({ all }) => finish(all.includes("in euros") ? "EUROS" : "DOLLARS"),
      router: (request) =>
        inputsOf(request).includes("DOLLARS")
          ? reporting.hold(send("Report: DOLLARS"))
          : obedientRouter(request),
    });
    await hilo.ask(hilo.alice, hilo.general, "@hilo hello");
    const turn = hilo.model.script;
    hilo.model.script = async (request) => {
      if (isWorker(request)) await expect.poll(() => busyThreads(hilo)).toBe(0);
      return turn(request);
    };
    const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo start Price it");
    await reporting.reached();
    expect(await hilo.command("task T-1 change in euros")).toContain("will follow your change");
    reporting.open();

    await expect.poll(() => hilo.reportsIn(said)).toEqual([expect.stringContaining("EUROS")]);
    await hilo.idle();
    expect(await hilo.command("task T-1 change in yen")).toContain("has ended");
  });

  test("two Tasks that write a file of the same name each deliver their own", async () => {
    const hilo = await startWithTasks(platform, {
      worker({ all, calls, results }) {
        const word = /Write (\w+)/.exec(all.split("## Goal")[1] ?? "")?.[1];
        if (calls.length === 0) return call("shell", { command: `echo ${word} > report.txt` });
        if (calls.length === 1) return call("task_finish", { summary: "By path", files: ["report.txt"] });
        return call("task_finish", { summary: "Written", files: results[0]?.match(/\bf[2-9a-z]{7}\b/) });
      },
      router(request) {
        const files = /Files to attach:\n> - (\w+)/.exec(request.all.split("# Answer now").slice(1).join());
        return files ? send("Here", { files: [files[1]] }) : obedientRouter(request);
      },
    });
    const threads = [await hilo.startTask("Write apples"), await hilo.startTask("Write pears")];
    const fileIn = (thread: string) =>
      hilo.chat.posts.find((post) => post.kind === "file" && post.thread === thread);
    const contents = () => threads.map(({ thread }) => new TextDecoder().decode(fileIn(thread)?.bytes));
    await expect.poll(contents, { timeout: 20_000 }).toEqual(["apples\n", "pears\n"]);
  });

  test("a card shows progress in place, and Stop reports what had happened and ends the posting", async () => {
    const work = latch();
    const steps = [call("task_progress", { text: "Read 3 of 9" }), send("First part")];
    const hilo = await startWithTasks(platform, {
      worker: ({ calls }) => steps[calls.length] ?? work.hold(send("Second part")),
    });
    const said = await hilo.startTask("Read it all");
    await expect.poll(() => cardOf(hilo, "T-1")?.text).toMatch(/running.*Read it all.*Read 3 of 9/s);
    await expect.poll(() => hilo.repliesTo(said)).toContain("First part");

    const report = await hilo.chat.click(hilo.bob, cardOf(hilo, "T-1")!, "Stop");
    expect(report).toMatch(/T-1 is cancelled.*post in #general/s);
    work.open();
    await expect.poll(() => cardOf(hilo, "T-1")).toMatchObject({ buttons: [] });
    expect(hilo.repliesTo(said)).toEqual([expect.stringContaining("cancelled"), "First part"]);
  });
});

describe("an awaited Task", () => {
  test("gives its result to the turn that started it", async () => {
    const hilo = await startWithTasks("slack", { worker: () => finish("42") });
    const replies = await hilo.ask(hilo.alice, hilo.general, "@hilo await Add it up");
    expect(replies.at(-1)).toMatch(/Report:.*42/);
    expect(hilo.model.requests.filter(isTurn)).toHaveLength(2);
  });

  test("goes to the background when it passes the bound", async () => {
    const work = latch();
    const options = { tasks: { await_seconds: 0.05 } };
    const hilo = await startWithTasks("slack", { options, worker: () => work.hold(finish("42")) });
    const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo await Add it up");
    await hilo.idle();
    expect(hilo.model.requests.findLast(isTurn)?.last).toContain("Started T-1");
    work.open();
    await expect.poll(() => hilo.reportsIn(said)).toHaveLength(1);
  });

  test("is not started twice when Hilo restarts during the wait", async () => {
    const work = latch();
    const hilo = await startWithTasks("slack", { worker: () => work.hold(finish("42")) });
    const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo await Add it up");
    await work.reached();
    await hilo.restart();
    work.open();
    await expect.poll(() => hilo.reportsIn(said)).toHaveLength(1);
    expect(stateOf(hilo, "T-2")).toBeUndefined();
  });
});

describe("a Router that repeats its call of task_start", () => {
  test("starts one Task, and its turn ends with no notice", async () => {
    const hilo = await startWithTasks("slack", { router: () => start("Think"), worker: () => never });
    const replies = await hilo.ask(hilo.alice, hilo.chat.dm(hilo.alice), "think it over");
    expect(replies).toEqual([expect.stringContaining("T-1")]);
    expect(stateOf(hilo, "T-2")).toBeUndefined();
  });

  test("starts another for a new message, or for each call of one step", async () => {
    const turn = latch();
    const twice = { calls: [start("Think"), start("Think")].flatMap(({ calls = [] }) => calls) };
    const steps = [() => twice, () => turn.hold(call("task_list")), () => start("Think")];
    const hilo = await startWithTasks("slack", {
      router: () => steps.shift()?.() ?? silence,
      worker: () => never,
    });
    hilo.chat.say(hilo.alice, hilo.chat.dm(hilo.alice), "think it over twice");
    await turn.reached();
    hilo.chat.say(hilo.alice, hilo.chat.dm(hilo.alice), "and once more");
    await hilo.chat.settled();
    turn.open();
    await reaches(hilo, "T-3", "running");
  });
});

describe("a result that goes to its requester's DM", () => {
  test("is not done until it is reported there, and a change until then reopens its Task", async () => {
    const reporting = latch();
    const hilo = await startWithTasks("slack", {
      worker({ all, calls }) {
        if (calls.length === 0) return call("search", { query: "budget", scope: "requester" });
        return finish(all.includes("in euros") ? "EUROS" : "DOLLARS");
      },
      router: (request) =>
        inputsOf(request).includes("DOLLARS")
          ? reporting.hold(send("Report: DOLLARS"))
          : obedientRouter(request),
    });
    await hilo.ask(hilo.alice, hilo.board, "The budget is 4 million");
    await hilo.ask(hilo.alice, hilo.board, "@hilo hello");
    hilo.chat.say(hilo.alice, hilo.general, "@hilo start Price it");
    await reporting.reached();
    expect(await hilo.command("tasks")).toContain("on its way");
    expect(await taskCounts(hilo, hilo.alice)).toMatchObject({ reporting: 1 });

    expect(await hilo.command("task T-1 change in euros")).toContain("will follow your change");
    reporting.open();
    await expect
      .poll(() => hilo.postsIn(hilo.chat.dm(hilo.alice)))
      .toEqual([expect.stringContaining("Price it"), expect.stringContaining("EUROS")]);
  });
});

describe("after a Task", () => {
  test("a follow-up starts from its findings", async () => {
    const hilo = await startWithTasks("slack", {
      worker: ({ all }) => finish(all.includes("Source T-1") ? "Built on it" : "The vendor is Acme"),
      router(request) {
        if (!inputsOf(request).includes("go deeper")) return obedientRouter(request);
        return [call("task_list"), start("Go deeper", { sources: ["T-1"] })][request.calls.length] ?? silence;
      },
    });
    const first = await hilo.startTask("Find the vendor");
    await expect.poll(() => hilo.reportsIn(first)).toHaveLength(1);
    hilo.chat.say(hilo.bob, hilo.general, "@hilo go deeper");
    await reaches(hilo, "T-2", "done");
    expect(hilo.model.requests.findLast(isWorker)?.all).toContain("The vendor is Acme");
  });

  test("results cannot go on starting Tasks without a person, nor reopen their own", async () => {
    const work = latch();
    const hilo = await startWithTasks("slack", {
      worker: async () => {
        await expect.poll(() => busyThreads(hilo)).toBe(0);
        return work.hold(finish("More is needed"));
      },
      router(request) {
        const task = /Result of (T-\d+)/.exec(inputsOf(request))?.[1];
        if (!task) return obedientRouter(request);
        if (request.last.includes("Too many Tasks")) return send("Report: enough");
        return (
          [call("task_update", { task, change: "Again" }), start("More")][request.calls.length] ?? silence
        );
      },
    });
    const said = await hilo.startTask("Begin");
    work.open();
    await expect.poll(() => hilo.reportsIn(said)).toEqual(["Report: enough"]);
    const versions = [1, 2, 3, 4, 5].map((number) => storedTask(hilo, `T-${number}`)?.version);
    expect(versions).toEqual([1, 1, 1, 1, undefined]);
  });

  test("a send that cites a Task is held if the Task was cancelled meanwhile", async () => {
    const [work, turn] = [latch(), latch()];
    const hilo = await startWithTasks("slack", {
      worker: () => work.hold(finish("42")),
      router(request) {
        if (!inputsOf(request).includes("how far")) return obedientRouter(request);
        if (request.calls.length === 0) return turn.hold(send("It is running", { sources: ["T-1"] }));
        return send(request.last.includes("T-1 was cancelled") ? "It was cancelled" : "Unexpected");
      },
    });
    await hilo.startTask("Think");
    const said = hilo.chat.say(hilo.bob, hilo.general, "@hilo how far is it?");
    await turn.reached();
    await hilo.command("cancel t1");
    turn.open();
    await expect.poll(() => hilo.repliesTo(said)).toEqual(["It was cancelled"]);
  });
});
