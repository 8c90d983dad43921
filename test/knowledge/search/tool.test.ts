import { describe, expect, test } from "vitest";
import { TEAM } from "../../../src/knowledge/items/placement.ts";
import { call, type Script, send } from "../../fakes/model.ts";
import { isWorker, PLATFORMS, setUpHilo } from "../../harness.ts";

function searcher(args: object): Script {
  return ({ calls }) => (calls.length === 0 ? call("search", args) : send("Done."));
}

describe.each(PLATFORMS)("search on %s", (platform) => {
  async function startWithHistory(script?: Script) {
    const hilo = await setUpHilo(platform, { script });
    const random = hilo.chat.addChannel("random");
    const board = hilo.chat.addChannel("board", { private: true, members: [hilo.alice] });
    await hilo.start();
    hilo.chat.say(hilo.bob, random, "The launch moved to 9 June because of the audit");
    hilo.chat.say(hilo.alice, board, "The launch budget is CANARY");
    await hilo.idle();
    return hilo;
  }

  test("a turn opens with hits from public channels, at no extra model call", async () => {
    const hilo = await startWithHistory();
    await hilo.ask(hilo.alice, hilo.chat.dm(hilo.alice), "Why did the launch move?");
    const [request, ...others] = hilo.model.requests;
    expect(request?.prompt).toContain("because of the audit");
    expect(request?.prompt).not.toContain("CANARY");
    expect(request?.prompt.split("Why did the launch move?")).toHaveLength(2);
    expect(others).toEqual([]);
  });

  test("the tool finds what the destination may read, and not the request itself", async () => {
    const hilo = await startWithHistory(searcher({ query: "launch" }));
    expect(await hilo.ask(hilo.alice, hilo.general, "@hilo what of the launch?")).toEqual(["Done."]);
    const result = hilo.model.requests[1]?.results[0];
    expect(result).toContain("because of the audit");
    expect(result).not.toMatch(/CANARY|what of the launch/);
  });

  test("a hit that only stands near a match says so", async () => {
    const hilo = await startWithHistory(searcher({ query: "database" }));
    const eng = hilo.chat.addChannel("eng");
    hilo.chat.say(hilo.alice, eng, "Which database?");
    hilo.chat.say(hilo.bob, eng, "Postgres");
    await hilo.idle();
    await hilo.ask(hilo.alice, hilo.general, "@hilo look it up");
    const result = hilo.model.requests[1]?.results[0];
    expect(result?.match(/.+(?=\n\(no match itself)/g)).toEqual(["> Postgres"]);
    const listed = await hilo.chat.command(hilo.bob, hilo.general, "search database");
    expect(listed.match(/near a match: .*/g)).toEqual(["near a match: Postgres"]);
    expect(listed.split("\n").at(-1)).toContain("near a match");
  });

  test("a request's link brings up no message merely for having a link too", async () => {
    const hilo = await startWithHistory();
    const eng = hilo.chat.addChannel("eng");
    hilo.chat.say(hilo.bob, eng, "Lunch is at https://menu.example/soup");
    hilo.chat.say(hilo.bob, eng, "I wrote https://wiki.example/rfc42");
    await hilo.idle();
    await hilo.ask(hilo.alice, hilo.chat.dm(hilo.alice), "Explain https://wiki.example/rfc42");
    expect(hilo.model.requests[0]?.prompt).toContain("I wrote");
    expect(hilo.model.requests[0]?.prompt).not.toContain("Lunch");
  });

  test("the tool takes other wordings", async () => {
    const hilo = await startWithHistory(searcher({ query: "estreno aplazado", also: ["launch postponed"] }));
    await hilo.ask(hilo.alice, hilo.general, "@hilo ¿y el estreno?");
    expect(hilo.model.requests[1]?.results[0]).toContain("because of the audit");
    expect(hilo.model.requests[1]?.results[0]).not.toContain("CANARY");
  });

  test("what it finds for the requester alone cannot be sent in public", async () => {
    const hilo = await startWithHistory(searcher({ query: "launch", scope: "requester" }));
    const replies = await hilo.ask(hilo.alice, hilo.general, "@hilo what of the launch?");
    expect(hilo.model.requests[1]?.results[0]).toContain("CANARY");
    expect(replies).not.toContain("Done.");
  });

  test("a Worker finds messages and no memory", async () => {
    const hilo = await startWithHistory((request) => {
      const brief = { goal: "Look it up", context: "", deliverable: "A line", sources: [] };
      if (!isWorker(request))
        return hilo.model.requests.length === 1 ? call("task_start", brief) : send("Done.");
      if (request.calls.length === 0) return call("search", { query: "launch" });
      return call("task_finish", { summary: "Found", findings: [] });
    });
    const { store, knowledge } = hilo.services;
    const content = { kind: "general", subject: "Note", text: "launch memory" } as const;
    await store.commit((tx) => knowledge.memory.put(tx, TEAM, { content, author: { person: hilo.bob } }));
    await hilo.ask(hilo.alice, hilo.general, "@hilo research the launch");

    const lastStep = () => hilo.model.requests.filter(isWorker)[1]?.all;
    await expect.poll(lastStep).toContain("because of the audit");
    expect(lastStep()).not.toContain("launch memory");
    expect(hilo.model.requests[0]?.prompt).toContain("launch memory");
  });

  test("/hilo search shows each person what they may read, with links", async () => {
    const hilo = await startWithHistory();
    const toBob = await hilo.chat.command(hilo.bob, hilo.general, "search launch");
    expect(toBob).toMatch(/https:\S+.*because of the audit/);
    expect(toBob).not.toContain("CANARY");
    const toAlice = await hilo.chat.command(hilo.alice, hilo.general, "search launch in:#board from:@alice");
    expect(toAlice).toContain("CANARY");
    expect(toAlice).not.toContain("audit");

    const inHidden = await hilo.chat.command(hilo.bob, hilo.general, "search launch in:#board");
    expect(inHidden).toBe(await hilo.chat.command(hilo.bob, hilo.general, "search launch in:#absent"));
    expect(hilo.model.requests).toEqual([]);
  });
});

const DETAILS = "It covers the usual ground at some length. ".repeat(12);

test("past the three best hits, Hilo's own answers are cut to the match, with the ref for the rest", async () => {
  const hilo = await setUpHilo("slack", { script: () => send(`${DETAILS} The ferry leaves at nine.`) });
  await hilo.start();
  for (let count = 0; count < 5; count++) await hilo.ask(hilo.bob, hilo.general, "@hilo when?");
  hilo.model.script = searcher({ query: "ferry" });
  await hilo.ask(hilo.alice, hilo.chat.dm(hilo.alice), "look it up");
  const result = hilo.model.requests.at(-1)?.results[0];
  expect(result?.match(/ferry leaves at nine/g)).toHaveLength(5);
  expect(result?.match(/\(cut: read e\w{7} for the rest\)/g)).toHaveLength(2);
});
