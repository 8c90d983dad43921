import { describe, expect, test } from "vitest";
import { DAY_MS } from "../../src/support/clock.ts";
import { call, send } from "../fakes/model.ts";
import { gatedScript, inputsOf, PLATFORMS, setUpHilo, startHilo } from "../harness.ts";

describe.each(PLATFORMS)("intake on %s", (platform) => {
  test("each mention is one entry, one model call and one answer, in its own thread", async () => {
    const hilo = await startHilo(platform, {
      script: (request) => send(`Re ${/item\d/.exec(inputsOf(request))?.[0]}`),
    });
    const asked = [1, 2, 3].map((index) => hilo.chat.say(hilo.alice, hilo.general, `@hilo item${index}`));
    await hilo.idle();
    expect(asked.map((said) => hilo.repliesTo(said))).toEqual([["Re item1"], ["Re item2"], ["Re item3"]]);
    expect(hilo.model.requests).toHaveLength(3);
  });

  test("other messages cost no model call, and are there when Hilo is asked", async () => {
    const hilo = await startHilo(platform);
    const bot = hilo.chat.addPerson("pager", { bot: true });
    hilo.chat.say(hilo.bob, hilo.general, "lunch is at noon, @everyone");
    hilo.chat.say(bot, hilo.general, "@hilo are you there?");
    await hilo.idle();
    hilo.clock.advance(7 * DAY_MS);
    await hilo.idle();
    expect(hilo.model.requests).toEqual([]);

    await hilo.ask(hilo.alice, hilo.general, "@hilo when do we eat?");
    expect(hilo.model.requests[0]?.prompt).toContain("lunch is at noon");
  });

  test("the first message of a new conversation stands before its answer", async () => {
    const hilo = await startHilo(platform);
    const dm = hilo.chat.dm(hilo.alice);
    await hilo.ask(hilo.alice, dm, "first question");
    await hilo.ask(hilo.alice, dm, "second question");
    expect(hilo.model.requests[1]?.prompt).toMatch(/first question.*Noted.*second question/s);
  });

  test("a follow-up needs no mention, until the thread is muted", async () => {
    const hilo = await startHilo(platform);
    const { thread } = hilo.chat.say(hilo.alice, hilo.general, "@hilo hello");
    await hilo.idle();
    expect(await hilo.ask(hilo.bob, hilo.general, "and then?", thread)).toHaveLength(2);

    await hilo.ask(hilo.bob, hilo.general, "@hilo mute", thread);
    expect(await hilo.ask(hilo.bob, hilo.general, "just us now", thread)).toHaveLength(2);
    expect(await hilo.ask(hilo.bob, hilo.general, "@hilo but you too", thread)).toHaveLength(3);
    await hilo.ask(hilo.bob, hilo.general, "@hilo unmute", thread);
    expect(await hilo.ask(hilo.bob, hilo.general, "back again", thread)).toHaveLength(4);
  });

  test("an edit that adds a mention wakes Hilo once", async () => {
    const hilo = await startHilo(platform);
    const said = hilo.chat.say(hilo.alice, hilo.general, "what is the plan?");
    hilo.chat.edit(said, "@hilo what is the plan?");
    await hilo.idle();
    hilo.chat.edit(said, "@hilo what is the plan now?");
    await hilo.idle();
    expect(hilo.repliesTo(said)).toEqual(["Noted."]);
  });

  test("an edit while the model writes holds the send and amends the request", async () => {
    const gate = gatedScript(({ all }) => send(all.includes("Friday") ? "See you Friday" : "See you Monday"));
    const hilo = await startHilo(platform, { script: gate.script });
    const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo book Monday");
    await gate.reached;
    hilo.chat.edit(said, "@hilo book Friday");
    await hilo.chat.settled();
    gate.open();
    await hilo.idle();
    expect(hilo.repliesTo(said)).toEqual(["See you Friday"]);
  });

  test("a deleted request gets no answer, and leaves every later view", async () => {
    const gate = gatedScript(() => send("Noted."));
    const hilo = await startHilo(platform, { script: gate.script });
    const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo my password is hunter2");
    await gate.reached;
    hilo.chat.remove(said);
    await hilo.chat.settled();
    gate.open();
    await hilo.idle();
    expect(hilo.postsIn(hilo.general)).toEqual([]);

    await hilo.ask(hilo.bob, hilo.general, "@hilo what was the password?");
    expect(hilo.model.requests.at(-1)?.all).not.toContain("hunter2");
  });

  test("a message that arrives as the answer is being posted is picked up", async () => {
    const hilo = await startHilo(platform);
    const dm = hilo.chat.dm(hilo.alice);
    hilo.chat.onShown = () => {
      hilo.chat.onShown = undefined;
      hilo.chat.say(hilo.alice, dm, "one more thing");
    };
    hilo.chat.say(hilo.alice, dm, "first thing");
    await expect.poll(() => hilo.postsIn(dm)).toEqual(["Noted.", "Noted."]);
  });

  test("tagged late in a thread that it has never seen, it reads all of it", async () => {
    const hilo = await setUpHilo(platform);
    const { thread } = hilo.chat.say(hilo.bob, hilo.general, "the root cause was DNS");
    for (let reply = 1; reply <= 120; reply++)
      hilo.chat.say(hilo.bob, hilo.general, `reply ${reply}.`, { thread });
    await hilo.start();
    await hilo.ask(hilo.alice, hilo.general, "@hilo catch me up", thread);
    for (const words of ["was DNS", "reply 1.", "reply 120."])
      expect(hilo.model.requests[0]?.prompt).toContain(words);
  });

  test("after an outage it reads the rosters again and answers what it missed, once", async () => {
    const hilo = await setUpHilo(platform, { speed: 10 });
    const guest = hilo.chat.addPerson("gus", { guest: true });
    const project = hilo.chat.addChannel("project");
    await hilo.start();
    await hilo.ask(hilo.alice, hilo.general, "@hilo the budget is 40k");
    await hilo.ask(hilo.alice, project, "@hilo hello");

    hilo.chat.beginOutage();
    hilo.chat.join(project, guest);
    const missed = hilo.chat.say(hilo.alice, project, "@hilo what is the budget?");
    hilo.chat.endOutage();
    await expect.poll(() => hilo.repliesTo(missed)).toEqual(["Noted."]);
    expect(hilo.model.requests.at(-1)?.all).not.toContain("40k");

    await hilo.restart();
    await hilo.idle();
    expect(hilo.chat.posts).toHaveLength(3);
  });

  test("a guest gets one notice, and service once the owner allows it", async () => {
    const hilo = await setUpHilo(platform);
    const guest = hilo.chat.addPerson("gus", { guest: true });
    const shared = hilo.chat.addChannel("shared", { members: [guest] });
    await hilo.start();
    expect(await hilo.ask(guest, shared, "@hilo hi")).toEqual([expect.stringContaining("full members")]);
    expect(await hilo.ask(guest, shared, "@hilo hi again")).toEqual([]);
    expect(hilo.model.requests).toEqual([]);

    expect(await hilo.chat.command(hilo.alice, shared, "guests allow @gus")).toContain("Only an owner");
    await hilo.chat.command(hilo.chat.owner, shared, "guests allow @gus");
    expect(await hilo.ask(guest, shared, "@hilo now?")).toEqual(["Noted."]);
  });

  test("a request that has waited two weeks is asked about, not acted on", async () => {
    const hilo = await startHilo(platform, { script: () => "hang" });
    const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo send the invoice");
    await expect.poll(() => hilo.model.requests).toHaveLength(1);
    await hilo.stop();
    hilo.clock.advance(14 * DAY_MS);
    hilo.model.script = () => call("stay_silent");
    await hilo.start();
    await expect.poll(() => hilo.repliesTo(said)).toEqual([expect.stringContaining("still need it")]);
    expect(hilo.model.requests).toHaveLength(1);
  });
});
