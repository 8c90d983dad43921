import { describe, expect, test } from "vitest";
import { call, type Script, type ScriptRequest, send } from "../fakes/model.ts";
import { inputsOf, messagesAwaitingTriage, PLATFORMS, type PlatformName, refOf } from "../harness.ts";
import { latch, silence, startWithTasks } from "./setup.ts";

const BATCH_SECONDS = 12;
const isTriage = (request: ScriptRequest) => request.tools.includes("hand_over");

async function withTriage(platform: PlatformName, worker: Script, tasks: object = {}) {
  const hilo = await startWithTasks(platform, {
    worker,
    router: (request) => send(inputsOf(request).includes("Triage handed over") ? "On it" : "Noted."),
    options: { tasks: { triage_batch_seconds: BATCH_SECONDS, ...tasks } },
  });
  expect(await hilo.command("triage on")).toContain("is on");
  return Object.assign(hilo, {
    triageRequests: () => hilo.model.requests.filter(isTriage),
    async endBatch() {
      await hilo.idle();
      hilo.clock.advance(BATCH_SECONDS * 1000);
    },
    async triaged() {
      await expect.poll(() => messagesAwaitingTriage(hilo)).toBe(0);
      await hilo.idle();
    },
  });
}

describe.each(PLATFORMS)("triage on %s", (platform) => {
  test("reads a batch in one call, and replies, reacts and hands over in the right threads", async () => {
    const hilo = await withTriage(platform, ({ prompt }) => ({
      calls: [
        { name: "send", args: { to: refOf(prompt, "wifi"), text: "It is on the fridge" } },
        { name: "react", args: { ref: refOf(prompt, "shipped"), emoji: "🎉" } },
        { name: "hand_over", args: { ref: refOf(prompt, "disk is full") } },
      ],
    }));
    const texts = ["where is the wifi code?", "we shipped", "the disk is full", "nice weather"];
    const [question, news, alert, chatter] = texts.map((text) => hilo.chat.say(hilo.bob, hilo.general, text));
    await hilo.endBatch();
    await hilo.triaged();

    expect(hilo.triageRequests()).toHaveLength(1);
    expect(hilo.repliesTo(question!)).toEqual(["It is on the fridge"]);
    expect(hilo.chat.shown.filter((shown) => shown.kind === "reaction")).toMatchObject([{ id: news!.id }]);
    expect(hilo.repliesTo(alert!)).toEqual(["On it"]);
    expect(hilo.repliesTo(chatter!)).toEqual([]);
  });

  test("rereads a thread that changed before it replies", async () => {
    const thinking = latch();
    const hilo = await withTriage(platform, ({ calls }) =>
      calls.length === 0 ? thinking.hold(send("It is on the fridge")) : silence,
    );
    const said = hilo.chat.say(hilo.bob, hilo.general, "where is the wifi code?");
    await hilo.endBatch();
    await thinking.reached();
    await hilo.ask(hilo.alice, hilo.general, "I sent it to you", said.thread);
    thinking.open();

    await expect.poll(() => hilo.triageRequests()[1]?.last).toMatch(/Held.*I sent it to you/s);
    expect(hilo.repliesTo(said)).toEqual([]);
  });

  test("costs nothing in other channels, or once it is off", async () => {
    const hilo = await withTriage(platform, () => silence);
    hilo.chat.say(hilo.alice, hilo.board, "a question elsewhere?");
    hilo.chat.say(hilo.bob, hilo.general, "a question just before?");
    await hilo.idle();
    expect(await hilo.command("triage off", hilo.bob)).toContain("is off");
    hilo.chat.say(hilo.bob, hilo.general, "a question after?");
    await hilo.endBatch();
    await hilo.triaged();
    expect(hilo.model.requests).toEqual([]);
    expect(hilo.postsIn(hilo.general)).toEqual([
      expect.stringContaining("is on"),
      expect.stringContaining("is off"),
    ]);
  });
});

describe("triage", () => {
  test("stops at its own budget, while mentions are still answered", async () => {
    const hilo = await withTriage("slack", () => silence, { triage_daily_tokens: 10 });
    for (const text of ["one", "two"]) {
      hilo.chat.say(hilo.bob, hilo.general, text);
      await hilo.endBatch();
      await hilo.triaged();
    }
    expect(hilo.triageRequests()).toHaveLength(1);
    expect(await hilo.command("triage")).toContain("budget");
    expect(await hilo.ask(hilo.bob, hilo.general, "@hilo hello")).toEqual(["Noted."]);
  });

  test("cannot read wider, write memory or speak elsewhere, and its plain text is silence", async () => {
    const tries = [
      call("search", { query: "budget", scope: "requester" }),
      call("memory_write", { kind: "general", subject: "x", text: "y", sources: [] }),
      send("Psst", { to: "#board" }),
      send("Psst", { to: "@bob" }),
    ];
    const hilo = await withTriage("slack", ({ calls }) => tries[calls.length] ?? { text: "Psst" });
    hilo.chat.say(hilo.bob, hilo.general, "tell the board");
    await hilo.endBatch();
    await hilo.triaged();
    expect(hilo.triageRequests().at(-1)?.results).toEqual(
      ["closed to this run", "no tool named", "only in its channel", "only in its channel"].map((words) =>
        expect.stringContaining(words),
      ),
    );
    expect(hilo.chat.shown.map((shown) => shown.text).join()).not.toContain("Psst");
  });

  test("reads the memory of its channel's audience, not its sponsor's, and cannot change it", async () => {
    const remember = (text: string) =>
      call("memory_write", { kind: "general", subject: "launch", text, sources: [] });
    const hilo = await withTriage("slack", () => silence);
    const refs: string[] = [];
    for (const [conversation, text] of [
      [hilo.general, "It is in May"],
      [hilo.board, "It slips to June"],
    ] as const) {
      hilo.model.script = ({ calls, last }) => (calls.length === 0 ? remember(text) : send(last));
      const [reply = ""] = await hilo.ask(hilo.alice, conversation, "@hilo remember the date");
      refs.push(/\bk\w{7}\b/.exec(reply)?.[0] ?? "");
    }

    const search = call("search", { query: "launch" });
    const tries = [remember("It is off"), search, ...refs.map((ref) => call("read", { ref }))];
    hilo.model.script = ({ calls }) => tries[calls.length] ?? silence;
    hilo.chat.say(hilo.bob, hilo.general, "when is the launch?");
    await hilo.endBatch();
    await hilo.triaged();

    const request = hilo.triageRequests().at(-1)!;
    const [written, found, teams] = request.results;
    expect(refs).not.toContain("");
    expect(request.results).toHaveLength(tries.length);
    expect(written).toContain("no tool named");
    expect(found).toContain("It is in May");
    expect(teams).toContain("It is in May");
    expect(request.all).not.toContain("June");
  });

  test("does not reply twice when Hilo restarts in the middle of a batch", async () => {
    const thinking = latch();
    const hilo = await withTriage("slack", ({ calls }) =>
      calls.length === 0 ? send("Once", { done: false }) : thinking.hold(silence),
    );
    const said = hilo.chat.say(hilo.bob, hilo.general, "anyone?");
    await hilo.endBatch();
    await thinking.reached();
    await hilo.restart();
    thinking.open();
    await hilo.endBatch();
    await hilo.triaged();
    expect(thinking.arrivals).toBe(2);
    expect(hilo.repliesTo(said)).toEqual(["Once"]);
  });

  test("ends when whoever switched it on has left", async () => {
    const hilo = await withTriage("slack", () => silence);
    hilo.chat.removePerson(hilo.alice);
    hilo.chat.say(hilo.bob, hilo.general, "anyone?");
    await hilo.endBatch();
    await hilo.triaged();
    expect(hilo.postsIn(hilo.general).at(-1)).toContain("no longer has access");
    expect(hilo.model.requests).toEqual([]);
  });

  test("is refused in a DM", async () => {
    const hilo = await withTriage("slack", () => silence);
    expect(await hilo.chat.command(hilo.bob, hilo.chat.dm(hilo.bob), "triage on")).toContain("for channels");
  });
});
