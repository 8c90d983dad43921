import { describe, expect, test } from "vitest";
import { db } from "../../../src/store/query.ts";
import { call, send } from "../../fakes/model.ts";
import { type HiloOptions, linkTo, refOf } from "../../harness.ts";
import { idIn, startTeam } from "./team.ts";

const MEMORY = { kind: "general", subject: "Merger", text: "We buy Acme" };
const SKILL = { name: "due-diligence", description: "Check Acme", instructions: "Old steps" };

/** #deals is public until `closeDeals`. After that, alice and the owner read it, and bob does not. */
async function startWithDeals(options?: HiloOptions) {
  const team = await startTeam(options);
  const { chat, hilo, alice } = team;
  const deals = chat.addChannel("deals", { members: [alice, team.owner] });
  await hilo.idle();
  return {
    ...team,
    deals,
    async closeDeals() {
      chat.setPrivate(deals, true);
      await hilo.idle();
    },
    async say(conversation: string, text: string) {
      const said = chat.say(alice, conversation, text);
      await hilo.idle();
      return { ...said, ref: refOf(await team.use(alice, conversation, "search", { query: text }), text) };
    },
    /** Reads each source, so that it may be cited, and then remembers. */
    async remember(sources: string[], more: object = {}) {
      const reads = sources.map((ref) => call("read", { ref }));
      const write = call("memory_write", { ...MEMORY, sources, ...more });
      return idIn((await team.turn(alice, team.general, [...reads, write])).results.at(-1));
    },
  };
}

describe("when a channel turns private", () => {
  test("what was made there is the team's before, and only its readers' afterwards", async () => {
    const team = await startWithDeals();
    const { alice, bob, deals, general } = team;
    const result = await team.use(alice, deals, "memory_write", MEMORY);
    expect(result).toContain("for the whole team.");
    await team.use(alice, deals, "facts_update", { add: ["Acme is for sale"] });
    await team.use(alice, deals, "skill_write", SKILL);
    await team.chat.command(team.owner, deals, "facts add-here Acme wants cash");
    await team.chat.command(alice, deals, "skills copy research-brief acme-brief");

    const marks = ["We buy Acme", "Acme is for sale", "Acme wants cash", "due-diligence", "acme-brief"];
    const marksIn = (text: string) => marks.filter((mark) => text.includes(mark));
    const prompted = async (person: string, conversation: string) =>
      marksIn((await team.turn(person, conversation, [], "what of the merger?")).prompt);
    const listed = async (person: string) => {
      const lists = ["memory", "facts", "skills"].map((verb) => team.command(person, verb));
      return marksIn((await Promise.all(lists)).join("\n"));
    };
    expect(await prompted(bob, general)).toEqual(marks);
    expect(await listed(bob)).toEqual(marks);

    await team.closeDeals();
    expect(await prompted(bob, general)).toEqual([]);
    expect(await prompted(alice, team.chat.dm(alice))).toEqual([]);
    expect(await listed(bob)).toEqual([]);
    expect(await team.command(bob, "search Acme")).toContain("Nothing found");
    for (const ref of [idIn(result), "skill:due-diligence"]) {
      expect(await team.use(bob, general, "read", { ref, scope: "requester" })).toContain("There is nothing");
    }
    expect(await prompted(alice, deals)).toEqual(marks);
    expect(await listed(alice)).toEqual(marks);
    expect(await team.command(alice, "memory")).toContain("readers of #deals");
  });

  test("names and bounds span the public channels, and a hidden item takes up neither", async () => {
    const team = await startWithDeals({ options: { knowledge: { max_skills: 1 } } });
    const { alice, bob, deals, general } = team;
    const write = (more: object) => team.use(bob, general, "skill_write", { ...SKILL, ...more });
    await team.use(alice, deals, "skill_write", SKILL);
    expect(await write({})).toContain("Only its creator");
    expect(await write({ name: "other" })).toContain("The list is full");

    await team.closeDeals();
    expect(await write({ instructions: "New steps" })).toContain("(revision 1), for the whole team");
    const read = (conversation: string) =>
      team.use(alice, conversation, "read", { ref: "skill:due-diligence" });
    expect(await read(deals)).toContain("Old steps");
    expect(await read(team.chat.dm(alice))).toContain("New steps");
  });

  test("a memory that cites it follows it", async () => {
    const team = await startWithDeals();
    await team.remember([(await team.say(team.deals, "Acme said yes")).ref]);
    expect(await team.command(team.bob, "memory")).toContain("We buy Acme");
    await team.closeDeals();
    expect(await team.command(team.bob, "memory")).toContain("I remember nothing");
    expect(await team.command(team.alice, "memory")).toContain("We buy Acme");
  });

  test("a fact that replaced one of its facts elsewhere stays, and so does a released one", async () => {
    const team = await startWithDeals();
    const { alice, bob, deals, general } = team;
    const old = idIn(await team.use(alice, deals, "facts_update", { add: ["Bid in May"] }));
    const kept = idIn(await team.use(alice, deals, "facts_update", { add: ["Bid low"] }));
    await team.use(bob, general, "facts_update", { add: ["Bid in June"], remove: [old] });
    await team.closeDeals();
    expect(await team.command(bob, "facts")).toMatch(/^[^\n]*Bid in June[^\n]*$/);

    const replace = call("facts_update", { add: ["Bid high"], remove: [kept], for: "team" });
    const { results } = await team.turn(alice, deals, [replace, call("request_release")]);
    expect(results[0]).toMatch(/^Refused/);
    await team.approve(alice);
    expect(await team.command(bob, "facts")).toContain("Bid high");
  });
});

describe("when a memory's sources are deleted", () => {
  test("each loses its link, and with the last the memory is removed", async () => {
    const team = await startWithDeals();
    const { alice, bob, general, hilo } = team;
    const first = await team.say(team.deals, "They said yes");
    const second = await team.say(team.deals, "Papers signed");
    const id = await team.remember([first.ref, second.ref]);

    team.chat.remove(first);
    const { replies } = await team.turn(bob, general, [
      call("read", { ref: id }),
      send("Yes", { sources: [id] }),
    ]);
    for (const text of [replies[0], await team.command(bob, `memory ${id}`)]) {
      expect(text).toContain(linkTo(hilo, second));
      expect(text).not.toContain(linkTo(hilo, first));
    }

    team.chat.remove(second);
    const asked = await team.turn(alice, general, [call("read", { ref: id })], "what of the merger?");
    expect(asked.prompt).not.toContain("We buy Acme");
    expect(asked.results[0]).toContain("There is nothing");
    expect(await team.use(alice, general, "memory_write", { ...MEMORY, supersedes: id })).toContain(
      "no memory",
    );
    expect(await team.command(bob, "memory")).toContain("I remember nothing");
    expect(await team.command(bob, "search Acme")).toContain("Nothing found");
    expect(await team.command(bob, `memory ${id}`)).toContain("Removed, because its sources were deleted");
    expect(await team.command(bob, `forget ${id}`)).toContain("Forgotten");
  });

  test("only the current revision's sources count, and erasing forgets them", async () => {
    const team = await startWithDeals();
    const first = await team.say(team.deals, "They said yes");
    const id = await team.remember([first.ref]);
    await team.remember([(await team.say(team.deals, "Papers signed")).ref], { text: "We own Acme" });
    team.chat.remove(first);
    await team.hilo.idle();
    expect(await team.command(team.bob, "memory")).toContain("We own Acme");

    await team.command(team.bob, `forget ${id}`);
    expect(team.hilo.services.store.all(db.selectFrom("citations").selectAll())).toEqual([]);
  });

  test("a memory that rests only on itself or on another such memory goes too", async () => {
    const team = await startWithDeals();
    const said = await team.say(team.deals, "They said yes");
    const id = await team.remember([said.ref]);
    await team.remember([id, said.ref]);
    await team.remember([id], { subject: "Consequence" });
    team.chat.remove(said);
    await team.hilo.idle();
    expect(await team.command(team.bob, "memory")).toContain("I remember nothing");
  });

  test("a write that waited for its release keeps nothing", async () => {
    const team = await startWithDeals();
    const said = await team.say(team.board, "They said yes");
    const write = call("memory_write", { ...MEMORY, sources: [said.ref], for: "team" });
    await team.turn(team.alice, team.board, [
      call("read", { ref: said.ref }),
      write,
      call("request_release"),
    ]);
    const code = await team.hilo.releaseCode(team.alice);
    team.chat.remove(said);
    await team.hilo.idle();
    await team.command(team.alice, `approve ${code}`);
    expect(await team.command(team.bob, "memory")).toContain("I remember nothing");
  });
});

test("whoever stores an item is told who will read it, guests included", async () => {
  const team = await startTeam();
  const { chat, owner, clients } = team;
  const withGuests = "the whole team and the guests of #clients";
  expect(await team.use(team.alice, clients, "memory_write", MEMORY)).toContain(withGuests);
  expect(await chat.command(owner, clients, "skills copy research-brief ours")).toContain(withGuests);
  const added = await chat.command(owner, clients, "facts add-here Net 30");
  expect(added).toContain(withGuests);
  expect(await chat.command(owner, chat.dm(owner), `facts correct ${idIn(added)} Net 60`)).toContain(
    withGuests,
  );
  expect(await chat.command(owner, team.board, "facts add Net 90")).toContain("the whole team");
});
