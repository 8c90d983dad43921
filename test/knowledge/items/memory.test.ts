import { describe, expect, test } from "vitest";
import { db } from "../../../src/store/query.ts";
import { call, send } from "../../fakes/model.ts";
import { isWorker, refOf, viewerFor } from "../../harness.ts";
import { idIn, startTeam } from "./team.ts";

function memory(text: string, more: object = {}) {
  return { kind: "general", subject: "Launch date", text, sources: [], ...more };
}

describe("memory", () => {
  test("after a correction and a restart, a newcomer gets the current decision, its past and a link", async () => {
    const team = await startTeam();
    const { alice, general } = team;
    const id = idIn(await team.use(alice, general, "memory_write", memory("3 May, for the fair")));
    const { results } = await team.turn(
      alice,
      general,
      [
        ({ prompt }) =>
          call(
            "memory_write",
            memory("17 May, for the audit", { subject: "launch  DATE", sources: [refOf(prompt, "slipped")] }),
          ),
      ],
      "it slipped",
    );
    expect(results[0]).toContain(`[${id}], for the whole team`);
    expect(results[0]).toContain("> 3 May, for the fair");

    await team.hilo.restart();
    const dave = team.chat.addPerson("dave");
    const steps = [call("read", { ref: id }), send("17 May", { sources: [id] })];
    const asked = await team.turn(dave, team.chat.dm(dave), steps, "what is the launch date?");
    expect(asked.prompt).toContain("17 May, for the audit");
    expect(asked.prompt).not.toContain("3 May");
    expect(asked.results[0]).toMatch(/Current · Hilo for alice.*17 May.*sources.*Superseded.*3 May/is);
    expect(asked.replies[0]).toContain(`/archives/${general}/`);
  });

  test.each(["edited", "deleted"])("memories and facts are in doubt once a source is %s", async (how) => {
    const team = await startTeam();
    const { hilo, chat, alice, owner, general } = team;
    const source = chat.say(alice, general, "We launch on 3 May");
    await hilo.idle();
    const sourcesIn = (prompt: string) => ["We launch", "please"].map((words) => refOf(prompt, words));
    const { results } = await team.turn(alice, general, [
      ({ prompt }) => call("memory_write", memory("3 May", { sources: sourcesIn(prompt) })),
      ({ prompt }) => call("facts_update", { add: ["Launch: 3 May"], sources: sourcesIn(prompt) }),
    ]);
    const [id, fact] = results.map(idIn);
    async function doubts() {
      const asked = await team.turn(alice, general, [call("read", { ref: id })], "what is the launch date?");
      const lines = asked.prompt.split("\n");
      const inPrompt = [id, fact].map((ref) => lines.find((line) => line.startsWith(`[${ref}]`)));
      const commands = ["memory", `memory ${id}`, "facts", "search launch date"];
      const listed = await Promise.all(commands.map((command) => team.command(alice, command)));
      return new Set([...inPrompt, asked.results[0], ...listed].map((text) => text?.includes("has changed")));
    }
    expect(await doubts()).toEqual(new Set([false]));

    if (how === "edited") chat.edit(source, "We launch on 17 May");
    else chat.remove(source);
    await hilo.idle();
    expect(await doubts()).toEqual(new Set([true]));

    await team.command(alice, `memory correct ${id} 17 May`);
    // The same words say that it still holds.
    await team.command(owner, `facts correct ${fact} Launch: 3 May`);
    expect(await doubts()).toEqual(new Set([false]));
  });

  test("each person lists what they may read, and a hidden memory looks like none", async () => {
    const team = await startTeam();
    const { alice, bob, general } = team;
    const result = await team.use(alice, team.board, "memory_write", memory("secretly in June"));
    const id = idIn(result);
    expect(result).toContain("readers of #board");
    expect(await team.command(alice, "memory")).toContain("secretly in June");
    expect(await team.command(bob, "memory")).toContain("I remember nothing");

    for (const text of ["memory ID", "forget ID", "memory correct ID never"]) {
      const hidden = await team.command(bob, text.replace("ID", id));
      expect(hidden).toBe(await team.command(bob, text.replace("ID", "k2222222")));
    }
    const supersede = (ref: string) =>
      team.use(bob, general, "memory_write", memory("x", { supersedes: ref }));
    expect(await supersede(id)).toBe(await supersede("k2222222"));
    expect(await team.use(bob, general, "memory_write", memory("in May"))).not.toContain("supersedes");
    expect(await team.command(alice, `memory ${id}`)).not.toContain("in May");
  });

  test.each([
    ['Ship the "Q3" plan', '"q3" SHIP', "q4"],
    ["Ｓｈｉｐ the ﬁnal plan", "ship final", "first"],
    ["Проект Ölfeld", "ПРОЕКТ ölfeld", "план"],
  ])("%s is found by the words %s, and not by %s", async (text, words, other) => {
    const team = await startTeam();
    const id = idIn(await team.use(team.alice, team.general, "memory_write", memory(text)));
    expect(await team.command(team.bob, `memory ${words}`)).toContain(id);
    expect(await team.command(team.bob, `memory ${words} ${other}`)).not.toContain(id);
  });

  test("a DM's memory is superseded there, whatever else its turns were shown", async () => {
    const team = await startTeam();
    const dm = team.chat.dm(team.alice);
    const id = idIn(await team.use(team.alice, dm, "memory_write", memory("first")));
    await team.command(team.owner, "facts add The office is in Lyon");
    expect(idIn(await team.use(team.alice, dm, "memory_write", memory("second")))).toBe(id);
  });

  test("what a turn read elsewhere neither replaces nor reaches its channel's memory", async () => {
    const team = await startTeam();
    const { alice, general } = team;
    await team.use(alice, general, "memory_write", memory("in May"));
    const secret = idIn(await team.use(alice, team.board, "memory_write", memory("really in June")));
    await team.turn(alice, general, [
      call("read", { ref: secret, scope: "requester" }),
      call("memory_write", memory("June, says the board")),
    ]);
    const listed = await team.command(team.bob, "memory");
    expect(listed).toContain("in May");
    expect(listed).not.toContain("June");
  });

  test("remembering for the team from a DM takes a release, and its source stays private", async () => {
    const team = await startTeam();
    const { alice, bob } = team;
    await team.turn(
      alice,
      team.chat.dm(alice),
      [
        ({ prompt }) =>
          call("memory_write", memory("9 June", { for: "team", sources: [refOf(prompt, "keep")] })),
        call("request_release"),
      ],
      "keep this for the team",
    );
    expect(await team.command(bob, "memory")).not.toContain("9 June");

    await team.approve(alice);
    const id = idIn(await team.command(bob, "memory june"));
    expect(await team.command(bob, `memory ${id}`)).toMatch(/9 June$/);
    expect(await team.command(alice, `memory ${id}`)).toContain("Sources");
    const cited = await team.turn(alice, team.general, [
      call("read", { ref: id }),
      send("Ok", { sources: [id] }),
    ]);
    expect(cited.results[0]).not.toContain("sources");
    expect(cited.replies).toEqual(["Ok"]);
  });

  test("a private turn cannot supersede the team's memory without a release", async () => {
    const team = await startTeam();
    const id = idIn(await team.use(team.alice, team.general, "memory_write", memory("in May")));
    const result = await team.use(team.alice, team.board, "memory_write", memory("June", { supersedes: id }));
    expect(result).toMatch(/^Refused.*request_release/s);
    expect(await team.command(team.bob, `memory ${id}`)).not.toContain("June");
  });

  test("a conversation with guests cannot write for the team", async () => {
    const team = await startTeam();
    const result = await team.use(team.alice, team.clients, "memory_write", memory("x", { for: "team" }));
    expect(result).toContain("Only a conversation of full members");
  });

  test("a strict policy follows a memory", async () => {
    const team = await startTeam();
    const legal = team.chat.addChannel("legal");
    await team.chat.settled();
    await team.chat.command(team.owner, legal, "policy never");
    await team.use(team.alice, legal, "memory_write", memory("under review", { for: "team" }));
    const [item] = await team.hilo.services.knowledge.memory.list(viewerFor(team.hilo, team.bob), {
      limit: 1,
    });
    expect(item?.label).toContain(legal);
  });

  test("an episode supersedes one of the same day only", async () => {
    const team = await startTeam();
    const write = async (text: string) =>
      idIn(await team.use(team.alice, team.general, "memory_write", memory(text, { kind: "episode" })));
    const dayMs = 86_400_000;
    team.hilo.clock.advance(dayMs - (team.hilo.clock.now() % dayMs));
    const first = await write("one");
    expect(await write("two")).toBe(first);
    team.hilo.clock.advance(dayMs);
    expect(await write("three")).not.toBe(first);
  });

  test("a person corrects a memory, and forgetting leaves nothing of it or its revisions", async () => {
    const team = await startTeam();
    const id = idIn(await team.use(team.alice, team.general, "memory_write", memory("zebrafish")));
    await team.command(team.bob, `memory correct \`${id}\` narwhal`);
    expect(await team.command(team.bob, "search narwhal")).toContain(id);
    expect(await team.command(team.bob, "search zebrafish")).toContain("Nothing found");

    expect(await team.command(team.bob, `forget ${id.toUpperCase()}`)).toContain("Forgotten");
    expect(await team.command(team.bob, "search narwhal")).toContain("Nothing found");
    const { store } = team.hilo.services;
    expect(store.all(db.selectFrom("item_revisions").selectAll())).toEqual([]);
  });

  test("a Worker gets a memory that is a source of its Task verbatim, and can read and cite it", async () => {
    const team = await startTeam();
    const id = idIn(await team.use(team.alice, team.general, "memory_write", memory("in May")));
    const steps = [
      call("read", { ref: id }),
      call("task_finish", { summary: "May", findings: [{ text: "It is May", sources: [id] }] }),
    ];
    team.check = ({ calls }) => steps[calls.length] ?? { text: "Refused." };
    const brief = { goal: "Find the launch date", context: "None", deliverable: "A date", sources: [id] };
    await team.turn(team.alice, team.general, [call("read", { ref: id }), call("task_start", brief)]);

    await expect.poll(() => team.command(team.alice, "task T-1")).toContain(`sources: ${id}`);
    const [first, afterRead] = team.hilo.model.requests.filter(isWorker);
    expect(first?.all).toContain("in May");
    expect(afterRead?.last).toContain("in May");
  });

  test("a Worker can neither write memory nor read any other", async () => {
    const team = await startTeam();
    const id = idIn(await team.use(team.alice, team.general, "memory_write", memory("in May")));
    team.check = ({ calls }) =>
      calls.length === 0 ? call("read", { ref: id }) : call("task_finish", { summary: "No", findings: [] });
    const brief = { goal: "Find the launch date", context: "None", deliverable: "A date", sources: [] };
    await team.use(team.alice, team.general, "task_start", brief);

    const afterRead = () => team.hilo.model.requests.filter(isWorker)[1];
    await expect.poll(afterRead).toBeDefined();
    expect(afterRead()?.last).toContain("There is nothing with the ref");
    expect(afterRead()?.all).not.toContain("in May");
    expect(afterRead()?.tools).not.toContain("memory_write");
  });
});
