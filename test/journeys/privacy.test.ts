import { describe, expect, test } from "vitest";
import { call, send } from "../fakes/model.ts";
import { gatedScript, inputsOf, type PlatformName, PLATFORMS, refOf, setUpHilo } from "../harness.ts";

async function withBoard(platform: PlatformName) {
  const hilo = await setUpHilo(platform, { speed: 20 });
  const guest = hilo.chat.addPerson("gus", { guest: true });
  const board = hilo.chat.addChannel("board", { private: true, members: [hilo.alice] });
  const project = hilo.chat.addChannel("project");
  await hilo.start();
  await hilo.ask(hilo.alice, board, "@hilo the merger is with Initech");
  const mergerRef = refOf(hilo.model.requests[0]!.prompt, "Initech");
  return { hilo, guest, board, project, mergerRef, lastRequest: () => hilo.model.requests.at(-1)! };
}

describe.each(PLATFORMS)("privacy on %s", (platform) => {
  test("two people who DM in turn never reach each other's prompt", async () => {
    const { hilo, lastRequest } = await withBoard(platform);
    await hilo.ask(hilo.alice, hilo.chat.dm(hilo.alice), "my salary is ninety");
    await hilo.ask(hilo.bob, hilo.chat.dm(hilo.bob), "what is the salary, and the merger?");
    expect(lastRequest().all).not.toMatch(/ninety|Initech|board/);
    await hilo.ask(hilo.alice, hilo.chat.dm(hilo.alice), "as I said");
    expect(lastRequest().prompt).toContain("ninety");
  });

  test("the main conversation reaches another channel, but not one with a guest or with unlisted readers", async () => {
    const { hilo, guest, project, lastRequest } = await withBoard(platform);
    await hilo.ask(hilo.bob, hilo.general, "@hilo March 3 is ruled out");
    await hilo.ask(hilo.alice, project, "@hilo draft it");
    expect(lastRequest().prompt).toContain("March 3");

    for (const options of [{ members: [guest] }, { unlisted: true }]) {
      const channel = hilo.chat.addChannel(`outer${Object.keys(options)[0]}`, options);
      expect(await hilo.ask(hilo.alice, channel, "@hilo is March ruled out?")).toEqual(["Noted."]);
      expect(lastRequest().all).not.toContain("March 3");
    }
  });

  test("a channel that turns private leaves the main conversation", async () => {
    const { hilo, project, lastRequest } = await withBoard(platform);
    await hilo.ask(hilo.alice, project, "@hilo the codename is Otter");
    hilo.chat.setPrivate(project, true);
    await hilo.ask(hilo.bob, hilo.general, "@hilo what is the codename?");
    expect(lastRequest().all).not.toContain("Otter");
  });

  test("a channel that turns private no longer reaches its members' DMs unasked", async () => {
    const { hilo, project, lastRequest } = await withBoard(platform);
    await hilo.ask(hilo.alice, project, "@hilo the codename is Otter");
    hilo.chat.join(project, hilo.alice);
    hilo.chat.setPrivate(project, true);
    await hilo.ask(hilo.alice, hilo.chat.dm(hilo.alice), "hello");
    expect(lastRequest().all).not.toContain("Otter");
  });

  test("a send that fails anyway does not tell a public turn which private channels its requester has", async () => {
    const { hilo, lastRequest } = await withBoard(platform);
    const probes = ["#board", "#nothing"].map((to) => send("x", { to, sources: ["e2222222"] }));
    hilo.model.script = ({ calls }) => probes[calls.length] ?? call("stay_silent");
    await hilo.ask(hilo.alice, hilo.general, "@hilo probe");
    const [hidden, missing] = lastRequest().results;
    expect(hidden).toBe(missing);
  });

  test("what is hidden fails just as what does not exist", async () => {
    const { hilo, mergerRef, lastRequest } = await withBoard(platform);
    const probes = (ref: string, channel: string) => [
      call("read", { ref, scope: "requester" }),
      call("read", { ref: channel, scope: "requester" }),
      send("x", { to: ref }),
      send("x", { to: channel }),
    ];
    const resultsOf = async (ref: string, channel: string) => {
      hilo.model.script = ({ calls }) => probes(ref, channel)[calls.length] ?? call("stay_silent");
      await hilo.ask(hilo.bob, hilo.general, "@hilo probe");
      return lastRequest().results.map((text) => text.replaceAll(ref, "REF").replaceAll(channel, "#C"));
    };
    expect(await resultsOf(mergerRef, "#board")).toEqual(await resultsOf("e2222222", "#nothing"));
    expect(lastRequest().results).toHaveLength(4);
  });

  test("after a wider read, no wording or source list gets a send through, and a DM does", async () => {
    const { hilo, mergerRef, lastRequest } = await withBoard(platform);
    const steps = [
      call("read", { ref: mergerRef, scope: "requester" }),
      send("It is Initech", { sources: [mergerRef] }),
      send("Nothing secret here"),
      send("It is Initech", { to: "@alice" }),
    ];
    hilo.model.script = ({ calls }) => steps[calls.length]!;
    expect(await hilo.ask(hilo.alice, hilo.general, "@hilo who is it?")).toEqual([
      expect.stringContaining("by DM"),
    ]);
    expect(lastRequest().results.slice(1)).toEqual([
      expect.stringMatching(/Refused.*#board/),
      expect.stringContaining("withdraw"),
    ]);
    expect(hilo.postsIn(hilo.chat.dm(hilo.alice))).toEqual(["It is Initech"]);
    expect(await hilo.chat.command(hilo.bob, hilo.general, "why")).not.toContain("board");
    expect(await hilo.chat.command(hilo.alice, hilo.general, "why")).toContain("Refused");
  });

  test("a turn that withdraws starts again with nothing of the wider read, and cannot repeat it", async () => {
    const { hilo, mergerRef, lastRequest } = await withBoard(platform);
    const read = call("read", { ref: mergerRef, scope: "requester" });
    hilo.model.script = ({ calls, prompt }) => {
      const steps = prompt.includes("You withdrew")
        ? [read, call("withdraw"), send("Not here")]
        : [read, send("Initech"), call("withdraw")];
      return steps[calls.length]!;
    };
    expect(await hilo.ask(hilo.alice, hilo.general, "@hilo who is it?")).toEqual(["Not here"]);
    expect(lastRequest().all).not.toContain("Initech");
    expect(lastRequest().results).toEqual([
      expect.stringContaining("closed"),
      expect.stringContaining("once"),
    ]);
  });

  test("a guest who joins while the model writes is not shown the draft", async () => {
    const { hilo, guest, project } = await withBoard(platform);
    await hilo.ask(hilo.bob, hilo.general, "@hilo the margin is 40%");
    const gate = gatedScript(({ calls }) =>
      calls.length === 0 ? send("It is 40%") : send("It is 40%", { to: "@alice" }),
    );
    hilo.model.script = gate.script;
    hilo.chat.say(hilo.alice, project, "@hilo what is the margin?");
    await gate.reached;
    hilo.chat.join(project, guest);
    await hilo.chat.settled();
    gate.open();
    await hilo.idle();
    expect(hilo.postsIn(project).join()).not.toContain("40%");
    expect(hilo.postsIn(hilo.chat.dm(hilo.alice))).toEqual(["It is 40%"]);
  });

  test("a guest who joins while the model writes does not learn a linked channel's name", async () => {
    const { hilo, guest } = await withBoard(platform);
    const team = hilo.chat.addChannel("team", { private: true, members: [hilo.alice] });
    const otter = hilo.chat.addChannel("project-otter");
    // This has Hilo look the channel up, so that it knows the name.
    await hilo.chat.command(hilo.alice, otter, "audience");
    const gate = gatedScript(({ calls, prompt }) =>
      calls.length === 0 ? send(/#project-\w+/.exec(prompt)![0]) : call("stay_silent"),
    );
    hilo.model.script = gate.script;
    hilo.chat.say(hilo.alice, team, `@hilo what is <#${otter}> for?`);
    await gate.reached;
    hilo.chat.join(team, guest);
    await hilo.chat.settled();
    gate.open();
    await hilo.idle();
    expect(hilo.model.requests.at(-1)?.last).toContain("Refused");
    expect(hilo.postsIn(team).join()).not.toContain("otter");
  });

  test("the gate is asked again at delivery, and the Router then answers from a new view", async () => {
    const { hilo, guest, project, lastRequest } = await withBoard(platform);
    await hilo.ask(hilo.bob, hilo.general, "@hilo the margin is 40%");
    hilo.model.script = ({ all }) => send(all.includes("40%") ? "It is 40%" : "I cannot say here");
    hilo.chat.fault = async ({ kind, text }) => {
      if (kind !== "post" || !text?.includes("40%")) return undefined;
      hilo.chat.fault = undefined;
      hilo.chat.join(project, guest);
      await hilo.chat.settled();
      return "rate_limited";
    };
    const said = hilo.chat.say(hilo.alice, project, "@hilo what is the margin?");
    await expect.poll(() => hilo.repliesTo(said)).toEqual(["I cannot say here"]);
    expect(inputsOf(lastRequest())).toContain("was not delivered");
  });

  test("`audience` names who reads here and what may be drawn on, and nothing hidden", async () => {
    const { hilo, guest, project } = await withBoard(platform);
    expect(await hilo.chat.command(hilo.alice, hilo.chat.dm(hilo.alice), "audience")).toMatch(
      /public channels.*board/,
    );
    expect(await hilo.chat.command(hilo.bob, hilo.general, "audience")).not.toContain("board");
    hilo.chat.join(project, guest);
    await hilo.chat.settled();
    const reply = await hilo.chat.command(hilo.alice, project, "audience");
    expect(reply).toContain("gus");
    expect(reply).not.toContain("public channels");
  });
});

test("on Slack, a roster that cannot be read delays the answer and never admits", async () => {
  const { hilo, guest, project } = await withBoard("slack");
  await hilo.ask(hilo.bob, hilo.general, "@hilo the margin is 40%");
  hilo.model.script = ({ all }) => send(all.includes("40%") ? "It is 40%" : "I cannot say here");
  let failures = 0;
  hilo.chat.fault = ({ kind }) => (kind === "roster" && failures++ < 4 ? "server_error" : undefined);
  hilo.chat.join(project, guest);
  expect(await hilo.ask(hilo.alice, project, "@hilo what is the margin?")).toEqual(["I cannot say here"]);
  expect(failures).toBeGreaterThan(4);
});
