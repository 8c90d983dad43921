import { describe, expect, test } from "vitest";
import { FEATURE_SCOPES, REQUIRED_SCOPES } from "../../src/platforms/slack/manifest.ts";
import type { FakeDiscord } from "../fakes/discord/index.ts";
import { call, type Script, send } from "../fakes/model.ts";
import type { FakeSlack } from "../fakes/slack/index.ts";
import { linkTo, PLATFORMS, refOf } from "../harness.ts";
import { silence } from "../tasks/setup.ts";
import { citing, type Scene, startScene, together } from "./scene.ts";

function act(words: string, verb: string, text?: string): Script {
  return ({ all }) => call("act", { ref: refOf(all, words), do: verb, text });
}

/** The latest thing that the model was told. */
function told({ hilo }: Scene) {
  return hilo.model.requests.at(-1)?.last;
}

describe.each(PLATFORMS)("on %s", (platform) => {
  test("a reaction can be the whole answer, and one that fails is reported", async () => {
    const scene = await startScene(platform);
    const { hilo, chat, alice, general, ask } = scene;
    const thumb: Script = ({ all }) =>
      together(
        call("act", { ref: refOf(all, "thanks"), do: "react", text: "👍🏽" }),
        call("stay_silent", { reason: "" }),
      );
    const thanks = await ask(alice, general, [thumb], "thanks");
    expect(chat.shown).toMatchObject([{ kind: "reaction", id: thanks.id, text: "👍" }]);
    expect(hilo.model.requests).toHaveLength(1);

    const busy = await ask(
      alice,
      general,
      [act("look into", "react", "👀"), send("Found it.")],
      "look into it",
    );
    expect(hilo.repliesTo(busy)).toEqual(["Found it."]);

    await ask(alice, general, [act("unicorn", "react", "🦄")], "unicorn");
    expect(told(scene)).toContain("one of 👍");

    chat.fault = ({ method }) => (/reactions/.test(method) ? "rejected" : undefined);
    scene.router = () => silence;
    await ask(alice, general, [act("cheers", "react", "🎉")], "cheers");
    expect(hilo.model.requests.at(-1)?.prompt).toContain("A reaction was not delivered");
  });

  test("a long message is edited and deleted in all its parts, and search follows", async () => {
    const scene = await startScene(platform);
    const { hilo, chat, alice, bob, general, deals, ask, command } = scene;
    const long = `The launch is in March. ${"Details follow. ".repeat(platform === "slack" ? 900 : 400)}`;
    await ask(alice, general, [send(long, { to: "#deals" })]);
    expect(hilo.postsIn(deals).length).toBeGreaterThan(1);
    await hilo.restart();

    await ask(alice, general, [act("launch is in March", "edit", long.repeat(2))]);
    expect(told(scene)).toContain("too long");
    await ask(bob, deals, [act("launch is in March", "delete")]);
    expect(told(scene)).toContain("Only the person for whom");
    await ask(alice, general, [act("request 0", "delete")]);
    expect(told(scene)).toContain("only your own");

    let hasFailed = false;
    chat.fault = ({ method }) => {
      if (hasFailed || !/^(chat\.delete|DELETE)/.test(method)) return undefined;
      hasFailed = true;
      return "lost_response";
    };
    const fixed = "The launch is in April, @bob: https://example.com/plan";
    await ask(alice, general, [act("launch is in March", "edit", fixed)]);
    expect(hilo.postsIn(deals)).toEqual([expect.stringMatching(/On behalf of alice:.*April, @bob/s)]);
    expect(chat.shown.filter(({ kind }) => kind === "edit")).toMatchObject([{ pinged: [] }]);
    expect(await command(bob, "search launch")).toContain("April");
    expect(await command(bob, "search launch")).not.toContain("March");

    const asked = await ask(chat.owner, general, [act("launch is in April", "delete")]);
    expect(hilo.postsIn(deals)).toEqual([]);
    expect(await command(bob, "search launch")).not.toContain("April");
    expect(await command(chat.owner, `why ${linkTo(hilo, asked)}`)).toContain("delete my message in #deals");
  });

  test("an edit that carries something private needs an approval of its exact text", async () => {
    const { hilo, chat, alice, general, board, ask, command } = await startScene(platform);
    const question = await ask(alice, general, [send("The deal is open.")]);
    await ask(alice, board, [act("deal is open", "edit", "The deal is zebra."), call("request_release")]);
    const code = await hilo.releaseCode(alice);
    expect(hilo.repliesTo(question)).toEqual(["The deal is open."]);
    expect(hilo.postsIn(chat.dm(alice)).join()).toMatch(/On behalf of alice:.*The deal is zebra\./s);
    await command(alice, `approve ${code}`);
    await hilo.idle();
    expect(hilo.repliesTo(question)).toEqual([expect.stringContaining("The deal is zebra.")]);
  });

  test("a group is pinged only while an owner allows it, and the model is told why not", async () => {
    const scene = await startScene(platform);
    const { hilo, chat, alice, bob, gus, general, clients, ask, command } = scene;
    const oncall = chat.addGroup("oncall", [bob]);
    chat.addGroup("layoffs", [bob]);
    async function ping(text: string, conversation = general, person = alice) {
      const earlier = hilo.model.requests.length;
      await ask(person, conversation, [send(text), send(text)]);
      return { pinged: chat.posts.at(-1)?.pinged, reason: hilo.model.requests[earlier + 1]?.last };
    }

    expect(await ping("@oncall help")).toEqual({
      pinged: [],
      reason: expect.stringContaining("pings allow"),
    });
    expect(await command(alice, "pings allow @oncall")).toContain("Only an owner");
    expect(await command(chat.owner, "pings allow @everyone")).toContain("never");
    const mention = platform === "discord" ? `<@&${oncall}>` : "@oncall";
    expect(await command(chat.owner, `pings allow ${mention}`)).toContain("@oncall can now");
    expect(await command(alice, "pings")).toContain("I may ping @oncall.");
    expect(await ping("@oncall and @bob, not `@layoffs`")).toEqual({
      pinged: expect.arrayContaining([oncall, bob]),
    });
    expect(await ping("请@oncall的人和@bobさん")).toEqual({ pinged: expect.arrayContaining([oncall, bob]) });
    expect(await ping("@here help")).toEqual({ pinged: [], reason: expect.stringContaining("never") });
    expect(await ping("@oncall", chat.dm(alice))).toEqual({
      pinged: [],
      reason: expect.stringContaining("only in channels"),
    });

    await command(chat.owner, "guests allow @gus");
    expect(await ping("@oncall", clients, gus)).toEqual({
      pinged: [],
      reason: expect.stringContaining("full member"),
    });
    const [real, madeUp] = [await ping("@layoffs", clients, gus), await ping("@picnics", clients, gus)];
    expect(real.reason?.replaceAll("layoffs", "picnics")).toBe(madeUp.reason);

    chat.addGroup("picnics", [bob]);
    expect((await ping("@picnics")).reason).toContain("No owner has allowed");

    await command(chat.owner, "pings remove @oncall");
    expect((await ping("@oncall help")).pinged).toEqual([]);
  });

  test("a post for someone elsewhere says for whom, and sources say what they are", async () => {
    const { hilo, chat, alice, bob, general, deals, ask } = await startScene(platform);
    await ask(alice, general, [
      send("Lunch?", { to: "@bob", done: false }),
      send("Asked.", { to: "@alice" }),
    ]);
    expect(hilo.postsIn(chat.dm(bob))).toEqual([expect.stringMatching(/^.On behalf of alice:.\n\nLunch\?$/)]);
    expect(hilo.postsIn(chat.dm(alice))).toEqual(["Asked."]);

    const url = "https://www.example.com/pricing/?utm=1";
    await ask(bob, deals, [send("Noted.")], `the lease ends in April, see ${url}`);
    const answer: Script = ({ all }) => send("April.", { sources: [refOf(all, "lease ends"), url] });
    const [reply] = hilo.repliesTo(await ask(alice, general, [answer]));
    expect(reply).toMatch(/[|[]#deals, bob, \d+ \w+ \d{4}[>\]].* · .*[|[]example\.com\/pricing[>\]]/);
  });

  test("a source's title tells nothing of a message that the readers may not read", async () => {
    const { hilo, chat, alice, general, board, deals, ask, command } = await startScene(platform);
    const link = linkTo(hilo, chat.say(alice, board, "the deal is zebra"));
    const [reply] = hilo.repliesTo(await ask(alice, general, [send("No idea.", { sources: [link] })], link));
    expect(reply).toMatch(/[|[]a message[>\]]/);

    await ask(alice, general, [send("Noted.")], "we move in May");
    await ask(alice, board, [
      citing(["move in May"], "send", { to: "#deals", text: "Moving" }),
      call("request_release"),
    ]);
    await command(alice, `approve ${await hilo.releaseCode(alice)}`);
    await hilo.idle();
    const everyPart = /On behalf of alice.*Moving.*#general, alice, /s;
    expect(hilo.postsIn(chat.dm(alice)).join()).toMatch(everyPart);
    expect(hilo.postsIn(deals).join()).toMatch(everyPart);
  });

  test("a new channel is greeted once, and those from before the first start never", async () => {
    const { hilo, chat, general } = await startScene(platform);
    await hilo.idle();
    const fresh = chat.addChannel("fresh");
    await hilo.idle();
    await hilo.stop();
    const missed = chat.addChannel("missed");
    await hilo.start();
    for (const channel of [general, fresh]) {
      const self = (chat as unknown as FakeSlack).hilo;
      if (platform === "slack") chat.leave(channel, self);
      else (chat as unknown as FakeDiscord).guild.setAccess(channel, { [self]: { deny: ["view"] } });
      await hilo.idle();
      chat.join(channel, self);
      await hilo.idle();
    }
    expect(chat.posts.map(({ conversation }) => conversation)).toEqual([fresh, missed]);
    expect(chat.posts[0]?.text).toMatch(/I read this channel.*mention me/s);
  });
});

test("on Discord, a role lets nobody into a private thread, and a forum is not greeted", async () => {
  const scene = await startScene("discord");
  const { hilo, alice, bob, general, ask, command } = scene;
  const chat = scene.chat as unknown as FakeDiscord;
  await hilo.idle();
  chat.addGroup("On call", [bob]);
  chat.guild.addRole("Admins");
  chat.addChannel("ideas", { type: "forum" });
  const thread = chat.addPrivateThread(general, [alice]);
  await command(chat.owner, "pings allow @On call");
  await ask(alice, thread, [send("@On-call help"), send("@On-call help")]);
  expect(chat.posts).toMatchObject([{ conversation: thread, pinged: [] }]);
  expect(chat.readers(thread)).not.toContain(bob);
  expect(await command(chat.owner, "pings allow @Admins")).toContain("Allow anyone to");
  expect(await command(chat.owner, "status")).not.toContain("not delivered");
});

test("on Slack, an app without the scope for groups says which it lacks", async () => {
  const scene = await startScene("slack");
  const { hilo, chat, alice, general, ask, command } = scene;
  (chat as unknown as FakeSlack).app.scopes = [...REQUIRED_SCOPES, ...FEATURE_SCOPES];
  expect(await command(chat.owner, "pings allow @oncall")).toContain("usergroups:read");
  const asked = await ask(alice, general, [send("@oncall help"), send("@oncall help")]);
  expect(told(scene)).toContain("usergroups:read");
  expect(hilo.repliesTo(asked)).toEqual(["@oncall help"]);
});
