import { expect, test } from "vitest";
import { db } from "../../../src/store/query.ts";
import type { FakeDiscord } from "../../fakes/discord/index.ts";
import { call, type Script, send } from "../../fakes/model.ts";
import { inputsOf, isWorker, setUpHilo } from "../../harness.ts";

async function setUp(script?: Script) {
  const hilo = await setUpHilo("discord", { speed: 20, ...(script && { script }) });
  const chat = hilo.chat as FakeDiscord;
  const ask = (person: string, { conversation, id }: { conversation: string; id: string }, text: string) =>
    chat.interactions.ask(person, conversation, id, "Ask Hilo", text);
  return { hilo, chat, ask, alice: hilo.alice, bob: hilo.bob, general: hilo.general };
}

test.each([
  ["@hilo, why did we **move** the launch? <@123> https://example.com/a", "why did we move the launch?"],
  ["@hilo is ||the butler|| guilty?", "is guilty?"],
  [`@hilo ${"長".repeat(200)}`, `${"長".repeat(60)}…`],
  ["@hilo can BOB tell *me* what 5*3 is?", "can bob tell me what 5*3 is?"],
  ["@hilo", "Hilo"],
])("a thread is named after its question: %s", async (question, name) => {
  const { hilo, chat, alice, bob, general } = await setUp();
  await hilo.start();
  const said = chat.say(alice, general, question.replace("BOB", `<@${bob}>`));
  await hilo.idle();
  expect(chat.threadName(said.id)).toBe(name);
});

test("a thread's name follows an edit, and goes with a message that is deleted while Hilo is down", async () => {
  const { hilo, chat, alice, general } = await setUp();
  await hilo.start();
  const [first, second] = [chat.say(alice, general, "@hilo one"), chat.say(alice, general, "@hilo two")];
  await hilo.idle();
  chat.edit(first, "@hilo three");
  await expect.poll(() => chat.threadName(first.id)).toBe("three");
  chat.remove(first);
  await expect.poll(() => chat.threadName(first.id)).toBe("Hilo");

  await hilo.stop();
  chat.archive(second.id);
  chat.remove(second);
  await hilo.start();
  await expect.poll(() => chat.threadName(second.id)).toBe("Hilo");
});

test.each(["a failure", "a restart"])(
  "a deleted message leaves its thread's name despite %s",
  async (what) => {
    const { hilo, chat, alice, general } = await setUp();
    await hilo.start();
    const said = chat.say(alice, general, "@hilo is zebra-2 the password?");
    await hilo.idle();
    let tries = 0;
    chat.fault = ({ method }) => (method.startsWith("PATCH") && ++tries ? "server_error" : undefined);
    chat.remove(said);
    await expect.poll(() => tries).toBeGreaterThan(0);
    await hilo.idle();

    if (what === "a restart") await hilo.stop();
    chat.fault = undefined;
    if (what === "a restart") await hilo.start();
    await expect.poll(() => chat.threadName(said.id)).toBe("Hilo");
  },
);

test("a thread loses its name also if Discord's answer was lost when it was opened", async () => {
  const { hilo, chat, alice, general } = await setUp();
  await hilo.start();
  let tries = 0;
  chat.fault = ({ method }) => (/^POST.*threads/.test(method) && tries++ === 0 ? "lost_response" : undefined);
  const said = chat.say(alice, general, "@hilo is zebra-2 the password?");
  await expect.poll(() => hilo.repliesTo(said)).toEqual(["Noted."]);
  expect(chat.threadName(said.id)).toContain("zebra-2");
  chat.remove(said);
  await expect.poll(() => chat.threadName(said.id)).toBe("Hilo");
});

test.each(["active", "archived"])(
  "a thread that is %s loses its name also if a crash kept Hilo from noting it",
  async (state) => {
    const { hilo, chat, alice, general } = await setUp();
    await hilo.start();
    const said = chat.say(alice, general, "@hilo is zebra-2 the password?");
    await hilo.idle();
    const settings = db.deleteFrom("settings").where("key", "=", `discord:named:${said.id}`);
    expect(await hilo.services.store.commit((tx) => tx.run(settings).changes)).toBe(1);
    await hilo.stop();
    if (state === "archived") chat.archive(said.id);
    chat.remove(said);
    await hilo.start();
    await expect.poll(() => chat.threadName(said.id)).toBe("Hilo");
  },
);

test("the messages of a deleted thread or channel are found no more", async () => {
  const { hilo, chat, alice, general } = await setUp();
  const random = chat.addChannel("random");
  await hilo.start();
  const { thread } = chat.say(alice, general, "okapi at the top");
  chat.say(alice, general, "okapi in the thread", { thread });
  chat.say(alice, random, "okapi elsewhere");
  const found = async () =>
    (await chat.command(alice, general, "search okapi")).match(/the top|the thread|elsewhere/g);
  await expect.poll(found).toHaveLength(3);
  chat.deleteChannel(thread);
  chat.deleteChannel(random);
  await expect.poll(found).toEqual(["the top"]);
});

test("a thread has no subject where someone who reads the audit log cannot read its channel", async () => {
  const { hilo, chat, alice, bob, general } = await setUp();
  const board = chat.addChannel("board", { private: true, members: [alice] });
  chat.guild.setHolders(chat.guild.addRole("moderator", ["viewAuditLog"]), [bob]);
  await hilo.start();
  const asked = [board, general].map((channel) => chat.say(alice, channel, "@hilo the merger?"));
  await hilo.idle();
  expect(asked.map(({ id }) => chat.threadName(id))).toEqual(["Hilo", "the merger?"]);
});

test("Ask Hilo puts a question about a message in its asker's name, and it is answered once", async () => {
  const { hilo, chat, ask, alice, bob, general } = await setUp(() => send("It is about the launch."));
  await hilo.start();
  const said = chat.say(bob, general, "We slip to May");
  expect(await ask(alice, said, "Why, @everyone?")).toMatch(/^alice asks about .*\nWhy, @.?everyone\?$/);
  await hilo.idle();
  await hilo.restart();
  await hilo.idle();

  expect(hilo.model.requests.map(inputsOf)).toEqual([
    expect.stringMatching(/alice[^]*in reply to .* @Hilo Why/),
  ]);
  expect(hilo.model.requests[0]?.prompt).toContain("We slip to May");
  expect(hilo.repliesTo(said)).toEqual(["It is about the launch."]);
  expect(chat.posts.flatMap(({ pinged }) => pinged)).toEqual([]);
});

test("only its asker can delete a question, and Hilo then forgets it", async () => {
  const { hilo, chat, ask, alice, bob, general } = await setUp();
  await hilo.start();
  await ask(alice, chat.say(bob, general, "We slip to May"), "Is the okapi right?");
  await hilo.idle();
  const question = chat.posts[0]!;
  expect(await chat.click(bob, question, "Delete question")).toContain("Only whoever asked");
  expect(await chat.command(bob, general, "search okapi")).toContain("right");

  await chat.click(alice, question, "Delete question");
  await hilo.idle();
  expect(chat.posts.map(({ text }) => text)).toEqual(["Noted."]);
  expect(await chat.command(bob, general, "search okapi")).not.toContain("right");
});

test("a question that was posted but not heard is found after a restart", async () => {
  const { hilo, chat, ask, alice, bob, general } = await setUp(() => send("It is about the launch."));
  await hilo.start();
  const said = chat.say(bob, general, "We slip to May");
  await hilo.idle();
  let responses = 0;
  chat.fault = ({ method }) => {
    if (method.includes("callback") && ++responses === 2) chat.beginOutage();
    return undefined;
  };
  await ask(alice, said, "");
  await hilo.stop();
  expect(hilo.model.requests).toEqual([]);
  chat.endOutage();
  await hilo.start();
  await expect.poll(() => hilo.repliesTo(said)).toEqual(["It is about the launch."]);
  expect(hilo.model.requests.map(inputsOf)).toEqual([expect.stringContaining("What is this about?")]);
});

test("Ask Hilo posts nothing for someone who may not write there", async () => {
  const { hilo, chat, ask, alice, bob, general } = await setUp();
  chat.guild.setAccess(general, { [alice]: { deny: ["send"] } });
  await hilo.start();
  expect(await ask(alice, chat.say(bob, general, "News"), "Buy my course")).toContain("cannot write here");
  await hilo.idle();
  expect(chat.posts).toEqual([]);
  expect(hilo.model.requests).toEqual([]);
});

test("a command offers the ids that its typist may read, by their words", async () => {
  const { hilo, chat, alice, bob, general } = await setUp((request) => {
    if (isWorker(request)) return new Promise(() => {});
    const goal = /Research .*/.exec(inputsOf(request))?.[0];
    return request.calls.length === 0
      ? call("task_start", { goal })
      : call("stay_silent", { reason: "Begun." });
  });
  await hilo.start();
  await hilo.ask(alice, general, `@hilo Research vendors ${"at length ".repeat(20)}`);
  await hilo.ask(alice, chat.dm(alice), "Research the merger");
  const offered = async (person: string, text: string, where = general) =>
    (await chat.interactions.suggestions(person, where, text)).map(({ value }) => value).sort();

  expect(await offered(alice, "cancel")).toEqual(["T-1", "T-2"]);
  expect(await offered(alice, "task merg", chat.dm(alice))).toEqual(["T-2"]);
  expect(await offered(alice, "task t-1")).toEqual(["T-1"]);
  expect(await offered(alice, "task T-1 change it")).toEqual([]);
  expect(await offered(alice, "retry")).toEqual([]);
  expect(await offered(bob, "cancel")).toEqual(["T-1"]);
});
