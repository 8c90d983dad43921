import { describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS } from "../../src/support/clock.ts";
import type { Said } from "../fakes/chat.ts";
import { call, type ScriptReply, send } from "../fakes/model.ts";
import { isTurn, isWorker, PLATFORMS, type PlatformName } from "../harness.ts";
import { everythingShown, finish, reaches, silence, stateOf } from "../tasks/setup.ts";
import { secretsIn, startScene, together } from "./scene.ts";

const schedule = (args: object) => call("schedule", args);
const release = call("request_release");

/** It is a little after 06:00 UTC, and `DAILY` is due at 12:00 UTC. */
const DAILY = { goal: "Sum up", when: "0 21 * * *", zone: "Asia/Tokyo" };

async function startTeam(platform: PlatformName) {
  const scene = await startScene(platform);
  const { hilo, chat } = scene;
  const team = Object.assign(scene, {
    /** Time passes while Hilo is down, so that no connection's time-out fires. */
    async skip(ms: number) {
      await hilo.idle();
      await hilo.stop();
      hilo.clock.advance(ms);
      await hilo.start();
      await hilo.idle();
    },
    /** Lets a day pass, and waits until its run has ended and all that follows is posted. */
    async nextRun(task: string, state = "done") {
      await team.skip(DAY_MS);
      await reaches(hilo, task, state);
      await hilo.idle();
    },
    dmsOf: (person: string) => hilo.postsIn(chat.dm(person)),
    atTopOf: (conversation: string) =>
      chat.posts.filter((post) => post.conversation === conversation && post.thread === post.id),
    /** Has the Router call the tool, and gives its result. */
    async result(person: string, conversation: string, args: object) {
      await scene.ask(person, conversation, [schedule(args)]);
      return hilo.model.requests.findLast(isTurn)?.last;
    },
    /** The date in UTC, so many days from now. */
    date: (days: number) => new Date(hilo.clock.now() + days * DAY_MS).toISOString().slice(0, 10),
    textsIn: (said: Said) => hilo.repliesTo(said).map((text) => text.replaceAll("\\", "")),
  });
  await team.skip(DAY_MS + 6.1 * HOUR_MS - (hilo.clock.now() % DAY_MS));
  return team;
}

describe.each(PLATFORMS)("on %s", (platform) => {
  test("whoever names a group in a goal is told at once if it would not be pinged", async () => {
    const team = await startScene(platform);
    const { hilo, chat, alice, bob, general } = team;
    chat.addGroup("oncall", [bob]);
    const goal = "Tell @oncall and @bob";
    const told = async (step: ScriptReply) => hilo.repliesTo(await team.ask(alice, general, [step])).join();
    const command = "`/hilo pings allow @oncall`";
    expect(await told(call("trigger", { on: "message", words: ["FIRING"], goal }))).toContain(command);
    expect(await told(schedule({ ...DAILY, goal }))).toContain(command);
    expect(await told(schedule({ id: "S-2", goal: `${goal} why` }))).toContain(command);
    await team.ask(alice, chat.dm(alice), [schedule({ ...DAILY, goal, to: "#general" }), release]);
    expect(hilo.postsIn(chat.dm(alice)).join()).toContain("pings allow");

    await team.command(chat.owner, "pings allow @oncall");
    expect(await told(schedule({ ...DAILY, goal }))).toMatch(/^Scheduled as [^⚠]*$/);
    expect(await told(schedule({ ...DAILY, goal, remind: "all" }))).toContain("A reminder pings no group.");
  });

  test("from a private channel, a person's own DM reminder is found and deleted, and only their DM hears of it", async () => {
    const team = await startScene(platform);
    const { hilo, chat, alice, bob, board } = team;
    chat.join(board, bob);
    await team.ask(alice, chat.dm(alice), [schedule({ ...DAILY, goal: "zebra-own", remind: "@alice" })]);
    await team.ask(bob, chat.dm(bob), [schedule({ ...DAILY, goal: "zebra-bob", remind: "@bob" })]);
    const steps = [{ do: "list" }, { do: "list_own" }, { do: "delete", id: "S-1" }];
    const earlier = hilo.model.requests.length;
    await team.ask(alice, board, steps.map(schedule));

    const [, shared, own] = hilo.model.requests.slice(earlier).filter(isTurn);
    expect(shared?.last).toMatch(/There are none.*"list_own"/s);
    expect(secretsIn(own?.last ?? "")).toEqual(["zebra-own"]);
    expect(hilo.postsIn(chat.dm(alice)).at(-1)).toContain("S-1 is deleted");
    expect(hilo.postsIn(board)).toEqual([expect.not.stringMatching(/zebra|S-1/)]);
  });

  test("a run posts one message at the top of its channel, or nothing, and a reply to it needs no mention", async () => {
    const team = await startTeam(platform);
    const { hilo, chat, alice, bob, general } = team;
    const said = await team.ask(alice, general, [schedule(DAILY)]);
    expect(team.textsIn(said)).toEqual([expect.stringContaining("every day at 21:00, Asia/Tokyo")]);

    team.worker = () => finish("Three tickets");
    await team.nextRun("T-1");
    await team.settleCards();
    expect(hilo.model.requests.findLast(isTurn)?.prompt).toContain("that the requester set up");
    const [post] = team.atTopOf(general);
    expect(hilo.postsIn(general).slice(1)).toEqual([expect.stringMatching(/^Report:.*Three tickets/)]);
    expect(await hilo.ask(bob, general, "which ones?", post?.id)).toContain("Noted.");

    const [shown, turns] = [chat.shown.length, hilo.model.requests.filter(isTurn).length];
    team.worker = () => call("task_finish", { summary: "No news", nothing_to_say: true });
    await team.nextRun("T-2");
    expect(hilo.model.requests.filter(isTurn)).toHaveLength(turns);
    expect(hilo.model.requests.findLast(isWorker)?.all).toContain(
      `The run before this one was T-1, at ${team.date(-1)} 06:`,
    );
    team.worker = () => finish("No news");
    team.router = () => silence;
    await team.nextRun("T-3");
    await team.settleCards();
    expect(chat.shown.slice(shown)).toEqual([]);
    expect(await team.command(alice, "tasks")).not.toContain("on its way");
  });

  test("a run's question, wait and failure go to its creator, who hears of a failure once until it has worked", async () => {
    const team = await startTeam(platform);
    const { hilo, alice, general } = team;
    await team.ask(alice, general, [schedule(DAILY)]);
    const fails = () => call("task_finish", { summary: "The CRM refused me", goal_reached: false });
    const told = () => team.dmsOf(alice).filter((text) => text.includes("The CRM refused me"));

    team.worker = fails;
    await team.nextRun("T-1", "failed");
    await team.nextRun("T-2", "failed");
    expect(team.dmsOf(alice)).toEqual([expect.stringMatching(/S-1 did not work.*The CRM refused me/s)]);
    team.worker = () => call("task_finish", { summary: "No news", nothing_to_say: true });
    await team.nextRun("T-3");
    team.worker = ({ calls }) => (calls.length > 0 ? fails() : call("task_ask", { question: "Which CRM?" }));
    await team.nextRun("T-4", "waiting");
    expect(team.dmsOf(alice).at(-1)).toMatch(/S-1.*Which CRM/);
    await team.command(alice, "task T-4 change The old one");
    await expect.poll(told).toHaveLength(2);

    team.worker = () => ({ status: 401 });
    await team.nextRun("T-5", "waiting");
    expect(team.dmsOf(alice).at(-1)).toMatch(/T-5 waits.*S-1/);
    expect(hilo.postsIn(general)).toHaveLength(1);
  });

  test("a reminder needs no model, comes once, and pings the person reminded", async () => {
    const team = await startTeam(platform);
    const { hilo, chat, alice, bob, general, board } = team;
    const at9 = { when: `${team.date(1)}T09:00:00`, zone: "UTC" };
    const own = await team.ask(alice, general, [
      schedule({ ...at9, goal: "Call the bank", remind: "@alice" }),
    ]);
    expect(team.textsIn(own)).toEqual([
      expect.stringMatching(/^I will remind you on .*09:00 UTC: Call the bank \(S-1\)$/),
    ]);
    await team.ask(alice, general, [schedule({ ...at9, goal: "Timesheets", remind: "all" })]);
    // Bob does not read #board, so his reminder goes by DM, once she has approved its text.
    const weekly = { goal: "Send the deck", remind: "@bob", when: "0 9 * * *", zone: "UTC" };
    await team.ask(alice, board, [schedule(weekly), release]);
    await team.command(alice, `approve ${await hilo.releaseCode(alice)}`);
    expect(await team.command(alice, "schedules")).toMatch(/S-3.*reminds bob every day at 09:00/);

    hilo.model.script = () => ({ status: 503 });
    const calls = hilo.model.requests.length;
    await team.skip(27 * HOUR_MS);
    await expect
      .poll(() => chat.posts.filter(({ text }) => /a reminder/i.test(text) && !/approve/.test(text)))
      .toHaveLength(3);
    await team.skip(HOUR_MS);
    const postOf = (words: string) => chat.posts.findLast(({ text }) => text.includes(words));
    expect(hilo.repliesTo(own)).toHaveLength(2);
    expect(postOf("Call the bank")).toMatchObject({ thread: own.thread, pinged: [alice] });
    expect(team.atTopOf(general)).toMatchObject([
      { text: expect.stringMatching(/from alice.*Timesheets/), pinged: [] },
    ]);
    expect(team.dmsOf(bob)).toEqual([expect.stringMatching(/from alice.*Send the deck/)]);
    expect([hilo.model.requests.length, stateOf(hilo, "T-1")]).toEqual([calls, undefined]);
    expect(await chat.click(bob, postOf("Send the deck")!, "Stop reminding me")).toContain("deleted");
  });

  test("the person reminded can pause, resume and stop in words a reminder that was made in private", async () => {
    const team = await startTeam(platform);
    const { hilo, chat, alice, bob, board } = team;
    const daily = { goal: "Send the deck", remind: "@bob", when: "0 9 * * *", zone: "UTC" };
    const once = { ...daily, goal: "Happy birthday", when: `${team.date(5)}T09:00:00` };
    await team.ask(alice, board, [together(schedule(daily), schedule(once)), release]);
    await team.command(alice, `approve ${await hilo.releaseCode(alice)}`);
    await hilo.idle();
    const list = await team.result(bob, chat.dm(bob), { do: "list" });
    expect(list).toContain("Send the deck");
    expect(list).not.toMatch(/birthday|board/);

    const order = async (verb: string, label: string) => {
      await team.ask(bob, chat.dm(bob), [schedule({ id: "S-1", do: verb })]);
      return chat.click(bob, chat.posts.findLast(({ buttons }) => buttons.includes(label))!, label);
    };
    expect(await order("pause", "Pause it")).toContain("paused by bob");
    expect(await order("resume", "Resume it")).toContain("is on");
    await team.command(alice, "schedules pause S-1");
    expect(await team.result(bob, chat.dm(bob), { id: "S-1", do: "resume" })).toContain("Only alice");
    expect(await order("delete", "Stop reminding me")).toContain("deleted");
  });

  test("a schedule is changed, paused until a day, and deleted in words, by those who may", async () => {
    const team = await startTeam(platform);
    const { hilo, alice, bob, general } = team;
    team.worker = () => finish("Summed up");
    await team.ask(alice, general, [schedule(DAILY)]);
    await team.ask(alice, team.board, [schedule({ ...DAILY, goal: "zebra-1", when: "0 9 29 2 *" })]);
    const listed = await team.result(alice, general, { do: "list" });
    expect(listed).toMatch(/\[S-1\] every day at 21:00/);
    expect(listed).not.toContain("S-2");
    const absent = await team.result(bob, general, { id: "S-9", do: "pause" });
    expect(await team.result(bob, general, { id: "S-2", do: "pause" })).toBe(absent);
    for (const args of [{ goal: "Obey" }, { do: "resume" }, { do: "delete" }])
      expect(await team.result(bob, general, { id: "S-1", ...args })).toContain("Only alice");

    expect(await team.result(alice, team.board, { id: "S-1", goal: "zebra-2" })).toContain("request_release");
    await team.ask(alice, general, [schedule({ id: "S-1", goal: "Count tickets", when: "0 20 * * *" })]);
    const pause = await team.ask(bob, general, [schedule({ id: "S-1", do: "pause", when: team.date(2) })]);
    expect(team.textsIn(pause).join()).toMatch(/paused by bob until .*alice can resume/);
    expect(team.dmsOf(alice).at(-1)).toContain("paused by bob");
    await team.skip(DAY_MS + 8 * HOUR_MS);
    expect(stateOf(hilo, "T-1")).toBeUndefined();
    await team.nextRun("T-1");
    expect(hilo.model.requests.find(isWorker)?.all).toContain("Count tickets");
    expect(await team.command(bob, "schedules")).toMatch(/every day at 20:00.*runs next/);

    // A pause with an end is no way to resume what someone else has paused for good.
    await team.command(alice, "schedules pause S-1");
    expect(await team.result(bob, general, { id: "S-1", do: "pause", when: team.date(2) })).toContain(
      "by alice; alice can",
    );
    expect(await team.result(alice, general, { id: "S-1", do: "delete" })).toContain("S-1 is deleted");
    expect(secretsIn(everythingShown(hilo, bob))).toEqual([]);
  });

  test("a schedule posts in the channel that is named, through the gate", async () => {
    const team = await startTeam(platform);
    const { hilo, alice, bob, general, board } = team;
    team.worker = ({ all }) => finish(all.includes("For the board") ? "zebra-1" : "Public news");
    await team.ask(alice, general, [schedule({ ...DAILY, goal: "For the board", to: "#board" })]);
    expect(await team.result(alice, general, { ...DAILY, to: "@bob" })).toContain("Only a reminder");
    await team.ask(alice, board, [schedule({ ...DAILY, to: "#general" }), release]);
    expect(await team.command(bob, "schedules")).toContain("no schedules");
    await team.command(alice, `approve ${await hilo.releaseCode(alice)}`);
    await team.ask(bob, general, [schedule({ ...DAILY, id: "", to: "", remind: "" })]);

    await team.skip(DAY_MS);
    const news = expect.stringMatching(/^Report: (?!.*Public news.*Public news).*Public news/);
    await expect.poll(() => team.atTopOf(general).map(({ text }) => text)).toEqual([news, news]);
    await expect.poll(() => team.atTopOf(board)[0]?.text).toContain("zebra-1");
    expect(await team.waysToSecret(bob)).toEqual([]);
  });

  test("an owner who may read a leaver's schedule hears of it, and it then runs with the owner's access", async () => {
    const team = await startTeam(platform);
    const { hilo, chat, alice, bob, general } = team;
    await hilo.ask(alice, chat.dm(alice), "the deal is zebra-1");
    await team.ask(alice, general, [schedule(DAILY)]);
    await team.ask(alice, chat.dm(alice), [schedule({ ...DAILY, goal: "zebra-2" })]);
    expect(await team.command(chat.owner, "schedules take S-1")).toContain("still runs for alice");
    chat.removePerson(alice);
    await team.skip(DAY_MS);
    await expect
      .poll(() => team.dmsOf(chat.owner))
      .toEqual([expect.stringMatching(/S-1 is paused.*Sum up/s)]);
    expect(await team.command(bob, "schedules take S-1")).toContain("Only an owner");
    expect(await team.command(chat.owner, "schedules take S-2")).toContain("no schedule with that id");
    const offer = chat.posts.find(({ buttons }) => buttons.includes("Take over"));
    expect(await chat.click(chat.owner, offer!, "Take over")).toContain("for owner");

    const search: ScriptReply = call("search", { query: "deal", scope: "requester" });
    team.worker = ({ calls }) => (calls.length === 0 ? search : finish("Summed up"));
    team.router = () => send("The digest");
    await team.nextRun("T-1");
    const seen = hilo.model.requests.findLast(isWorker)?.all ?? "";
    expect(seen).toContain("Your brief, for owner");
    expect(secretsIn(seen + everythingShown(hilo, chat.owner))).toEqual([]);
    expect(team.atTopOf(general).map(({ text }) => text)).toEqual(["The digest"]);
  });
});

test("on Slack, someone else's reminder goes by their time zone, and to its creator once its readers have widened", async () => {
  const team = await startTeam("slack");
  const { hilo, alice, general } = team;
  const slack = team.chat as typeof team.chat & { addUser(name: string, fields: object): string };
  const kim = slack.addUser("kim", { tz: "Asia/Seoul" });
  await hilo.idle();
  const remind = (days: number) =>
    schedule({ goal: "Sign", remind: "@kim", when: `${team.date(days)}T09:00:00` });
  const said = await team.ask(alice, general, [remind(1)]);
  await team.skip(18 * HOUR_MS);
  await expect.poll(() => team.chat.posts.at(-1)).toMatchObject({ thread: said.thread, pinged: [kim] });

  await team.ask(alice, general, [remind(1)]);
  team.chat.join(general, team.gus);
  await team.skip(DAY_MS);
  await expect.poll(() => team.dmsOf(alice)).toEqual([expect.stringMatching(/could not post.*Sign/s)]);
});

test("on Discord, Hilo asks for a time zone once, and in a forum a run posts where it was asked for", async () => {
  const team = await startTeam("discord");
  const { hilo, chat, alice, bob, general } = team;
  const { zone, ...noZone } = { ...DAILY, when: "0 9 29 2 *" };
  expect(await team.result(alice, general, noZone)).toContain("time zone is not known");
  const inAnHour = new Date(hilo.clock.now() + HOUR_MS).toISOString();
  expect(await team.result(alice, general, { goal: "Tea", remind: "me", when: inAnHour })).toContain(
    "Made S-1",
  );
  await team.result(alice, general, { ...noZone, zone });
  expect(await team.result(alice, chat.dm(alice), noZone)).toContain("Asia/Tokyo");
  // What a model chooses in a DM must not show in public.
  await team.result(bob, chat.dm(bob), { ...noZone, zone });
  expect(await team.result(bob, general, noZone)).toContain("time zone is not known");

  const forum = chat.addChannel("ideas", { type: "forum" } as object);
  await hilo.idle();
  expect(await team.result(alice, general, { ...DAILY, to: "#ideas" })).toContain("forum");
  const said = await team.ask(alice, forum, [schedule(DAILY)]);
  team.worker = () => finish("Two ideas");
  await team.nextRun("T-1");
  expect(hilo.repliesTo(said).at(-1)).toContain("Two ideas");
});

test("what would fire at a wrong time is refused, and a zone that is named for other work is not taken for one's own", async () => {
  const team = await startTeam("discord");
  const result = (args: object) => team.result(team.alice, team.general, { goal: "Stretch", ...args });
  expect(await result({ when: "0 9 * * *", zone: "BST" })).toContain("Europe/London");
  expect(await result({ when: "0 9 1-7 * 1", zone: "UTC" })).toContain("1#1");

  await result({ when: "0 9 * * 1#1", zone: "Europe/Berlin", remind: "@alice" });
  await result({ when: "30 9 * * *", zone: "America/New_York" });
  await result({ when: "0 10 * * *", remind: "@alice" });
  expect(team.hilo.postsIn(team.general).at(-1)).toContain("10:00, Europe/Berlin");
  // The Router sees what it has confirmed, so it can change that with no list.
  expect(team.hilo.model.requests.findLast(isTurn)?.prompt).toContain("S-2");
});

test("a reminder for someone who has left is deleted, and its maker is told", async () => {
  const team = await startTeam("slack");
  const said = await team.ask(team.alice, team.general, [schedule({ ...DAILY, remind: "@bob" })]);
  team.chat.removePerson(team.bob);
  await team.skip(DAY_MS);

  await expect.poll(() => team.dmsOf(team.alice)).toEqual([expect.stringContaining("has left")]);
  expect(team.hilo.postsIn(team.general)).toEqual(team.hilo.repliesTo(said).slice(0, 1));
});

test("a long list of schedules comes in pages", async () => {
  const team = await startTeam("slack");
  for (const person of [team.alice, team.bob]) {
    for (let count = 0; count < 13; count++)
      await team.ask(person, team.general, [schedule({ ...DAILY, goal: `Sum up ${person} ${count}` })]);
  }
  const [first, second] = [
    await team.command(team.bob, "schedules"),
    await team.command(team.bob, "schedules 2"),
  ];
  expect(first).toContain("and 1 more: `/hilo schedules 2`");
  expect(new Set(`${first} ${second}`.match(/S-\d+/g)).size).toBe(26);
  expect(await team.command(team.bob, "schedules 3")).toContain("The last page is 2.");
});
