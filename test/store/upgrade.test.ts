/** Today's Hilo opens a data folder that the first release wrote, and all that was under way goes on. */
import { hash } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MIGRATIONS } from "../../src/store/schema/index.ts";
import { MINUTE_MS } from "../../src/support/clock.ts";
import type { Said, Shown } from "../fakes/chat.ts";
import { call, type Script, send } from "../fakes/model.ts";
import { json, startSite } from "../fakes/site.ts";
import type { FakeSlack } from "../fakes/slack/index.ts";
import { inputsOf, isTurn, isWorker, setUpHilo } from "../harness.ts";
import { finish, never, obedientRouter } from "../tasks/setup.ts";
import { restore } from "./released/dump.ts";
import { CREDENTIAL, type Notes, optionsFor } from "./released/fixture.ts";

const FIXTURE = join(import.meta.dirname, "released");
const readNotes = (): Notes => JSON.parse(readFileSync(join(FIXTURE, "notes.json"), "utf8"));
const { writtenAtMs, ids, said, releases, bobsCookie } = readNotes();
const { alice, bob, general, board } = ids;

const router: Script = (request) => {
  const asked = inputsOf(request);
  const file = /\bf[2-9a-z]{7}\b/.exec(asked.split("fruit was found")[1] ?? "")?.[0];
  if (file) return send("Report: One fruit was found", { files: [file] });
  if (asked.includes("two parts")) return send(request.calls.length === 0 ? "Part one" : "Part two");
  if (asked.includes("two and two")) return send("Four");
  if (asked.includes("tell everyone"))
    return request.calls.length === 0 ? send("We buy Initech", { to: "#general" }) : send(request.last);
  return obedientRouter(request);
};

/** Its result repeats the last thing that it was told. */
const echoingWorker: Script = ({ last, calls }) => finish(calls.length === 0 ? "A fresh start" : last);

async function upgrade(worker = echoingWorker) {
  const crm = await startSite({ "/notes": json({ id: 7 }) });
  const hilo = await setUpHilo("slack", {
    speed: 20,
    options: optionsFor(crm.url),
    script: (request) => (isTurn(request) ? router(request) : worker(request)),
  });
  cpSync(join(FIXTURE, "folder"), hilo.env.HILO_DATA_DIR, { recursive: true });
  restore(readFileSync(join(FIXTURE, "hilo.sql"), "utf8"), join(hilo.env.HILO_DATA_DIR, "hilo.sqlite"));
  hilo.clock.advance(writtenAtMs + MINUTE_MS - hilo.clock.now());
  (hilo.chat as FakeSlack).load(readNotes().slack, () => hilo.clock.now());
  await hilo.start();
  await hilo.idle();

  return {
    hilo,
    crm,
    command: (person: string, text: string) => hilo.chat.command(person, general, text),
    /** Waits for a report in a thread, and gives all of that thread's new messages. */
    reported: async (thread: Said) => {
      await expect.poll(() => hilo.repliesTo(thread).join()).toContain("Report:");
      await hilo.idle();
      return hilo.repliesTo(thread);
    },
    promptFor: async (person: string, conversation: string) => {
      await hilo.ask(person, conversation, "@hilo hello");
      return hilo.model.requests.findLast((request) => inputsOf(request).includes("hello"))?.prompt;
    },
  };
}

test("the first migration is the text that was released", () => {
  expect(hash("sha256", MIGRATIONS["001-first-format"] ?? "")).toBe(
    "49c32d83f3e1da7ef28252da4dac6f25b5d25b855e35c0b2f1cd6f0b2b806eaa",
  );
});

describe("after an upgrade from the first release", () => {
  test("the post, the turn, the request and the results that were cut short each arrive once", async () => {
    const { hilo, reported } = await upgrade();
    await reported(said.running);
    await reported(said.unreported);
    await hilo.restart();
    await hilo.idle();

    expect(hilo.repliesTo(said.outbox)).toEqual(["It is at noon"]);
    expect(hilo.repliesTo(said.interrupted)).toEqual(["Part two"]);
    expect(hilo.repliesTo(said.mailbox)).toEqual(["Four"]);
    expect(hilo.repliesTo(said.running)).toEqual([expect.stringMatching(/^Report: T-1 .*version 2/)]);
    expect(hilo.repliesTo(said.unreported)).toEqual(["Report: One fruit was found", "fruit.txt"]);
    const file = hilo.chat.posts.find(({ kind }) => kind === "file");
    expect(new TextDecoder().decode(file?.bytes)).toBe("apples\n");
    expect(hilo.chat.posts).toHaveLength(6);
  });

  test("the running Task goes on from its steps, with its source and its change, and edits its old card", async () => {
    const { hilo, command, reported } = await upgrade();
    await reported(said.running);

    const [resumed, ...others] = hilo.model.requests.filter(isWorker);
    expect(others).toEqual([]);
    expect(resumed?.calls.map(({ name }) => name)).toEqual(["send", "task_progress"]);
    expect(resumed?.all).toContain("the vendor quoted 1200 dollars");
    expect(resumed?.all).toContain("Give it in euros");
    const edits = () =>
      hilo.chat.shown.filter(({ kind, thread }) => kind === "edit" && thread === said.running.thread);
    await expect.poll(() => edits().at(-1)?.text).toMatch(/T-1.*done/);
    expect(await command(bob, "task T-1")).toMatch(/Check the quote.*Give it in euros/s);
  });

  test("cancelling the running Task lists what it did before", async () => {
    const { command } = await upgrade(() => never);
    expect(await command(bob, "cancel T-1")).toMatch(/T-1 is cancelled.*post in #general/s);
  });

  test("the waiting Task takes its answer", async () => {
    const { hilo, reported } = await upgrade();
    await hilo.ask(alice, general, "update T-2 On Friday", said.waiting.thread);
    const reports = (await reported(said.waiting)).filter((text) => text.startsWith("Report:"));
    expect(reports).toEqual([expect.stringContaining("On Friday")]);
  });

  test("the post's release is performed once, by its old button, for its approver alone", async () => {
    const { hilo, command } = await upgrade();
    const announcements = () => hilo.postsIn(general).filter((text) => text.includes("party"));
    await command(bob, `approve ${releases.post.code}`);
    await hilo.idle();
    expect(announcements()).toEqual([]);

    await hilo.chat.click(alice, releases.post as Said as Shown, "Approve");
    await hilo.idle();
    expect(announcements()).toEqual(["The party is on Friday"]);
    await command(alice, `approve ${releases.post.code}`);
    await hilo.idle();
    expect(announcements()).toHaveLength(1);
  });

  test("the Worker's outside call is made once it is approved, with the stored credential", async () => {
    const { hilo, crm, command, reported } = await upgrade();
    expect(crm.requests).toEqual([]);
    await command(alice, `approve ${releases.call.code}`);

    expect(await reported(said.calling)).toEqual([expect.stringContaining('{"id":7}')]);
    expect(crm.requests).toMatchObject([
      { body: '{"text":"Called back"}', headers: { "x-key": CREDENTIAL } },
    ]);
    expect(JSON.stringify(hilo.model.requests)).not.toContain(CREDENTIAL);
  });

  test("the schedule fires at its time, with the next Task id", async () => {
    const { hilo, command, reported } = await upgrade();
    expect(await command(bob, "schedules")).toMatch(/S-1.*Sum up the day/);
    expect(hilo.repliesTo(said.schedule)).toEqual([]);
    await hilo.stop();
    hilo.clock.advance(30 * MINUTE_MS);
    await hilo.start();

    expect((await reported(said.schedule)).at(-1)).toMatch(/Report: T-5 .*A fresh start/);
  });

  test("the team's items keep their revisions and sources, and their creator can still change them", async () => {
    const { hilo, command } = await upgrade();
    const memory = await command(bob, `memory ${said.memory.item}`);
    for (const words of ["March 17", "March 3", said.memory.id.replace(".", "")])
      expect(memory).toContain(words);
    const fact = await command(bob, `facts ${said.fact.item}`);
    for (const words of ["Thursdays", "Fridays"]) expect(fact).toContain(words);
    expect(await command(bob, "skills weekly-report")).toMatch(/Begin with the risks.*outline\.md/s);
    expect((await command(bob, "skills history weekly-report")).match(/alice/g)?.length).toBeGreaterThan(1);
    expect(await command(bob, "search Atlas launches")).toContain("March 17");
    expect(await command(bob, "search vendor")).toContain("quoted 1200");

    const edit = { name: "weekly-report", description: "Weekly", instructions: "Begin with the costs" };
    hilo.model.script = ({ calls }) => (calls.length === 0 ? call("skill_write", edit) : send("Done."));
    await hilo.ask(alice, general, "@hilo mend it again");
    expect(await command(bob, "skills weekly-report")).toContain("Begin with the costs");
  });

  test("private items and messages are found by their readers only", async () => {
    const { command } = await upgrade();
    const commands = [
      "memory",
      `memory ${said.privateMemory.item}`,
      "facts",
      "skills board-minutes",
      "search buying",
    ];
    for (const text of commands) {
      expect(await command(alice, text), text).toContain("Initech");
      expect(await command(bob, text), text).not.toContain("Initech");
    }
  });

  test("prompts have the summary, and the facts and skills of their audience", async () => {
    const { hilo, promptFor } = await upgrade();
    const forBob = await promptFor(bob, hilo.chat.dm(bob));
    for (const words of ["In short: the office moves to Lisbon", "We ship on Thursdays", "weekly-report"])
      expect(forBob).toContain(words);
    expect(forBob).not.toMatch(/Initech|board-minutes/);
    expect(await promptFor(alice, board)).toContain("The Initech bid is 40 million");
  });

  test("the policy still rules out a release", async () => {
    const { hilo } = await upgrade();
    expect(await hilo.ask(alice, board, "@hilo tell everyone")).toEqual([
      expect.stringContaining("allows no release"),
    ]);
  });

  test("the console session still works, and shows the old records that its person may read", async () => {
    const { hilo } = await upgrade();
    const page = async (path: string) =>
      (await fetch(hilo.app.url + path, { headers: { cookie: bobsCookie } })).text();
    expect(await page("/tasks/T-3")).toContain("fruit.txt");
    expect(await page("/memory")).toContain("March 17");
    expect(await page("/audit")).toContain(said.fact.item);
    for (const path of ["/memory", "/facts", "/audit"])
      expect(await page(path), path).not.toMatch(/Initech|#board/);
  });
});
