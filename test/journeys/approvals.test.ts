/** Approvals as a busy person meets them: one prompt that explains itself, and one message in the thread. */
import { describe, expect, test } from "vitest";
import { call, send } from "../fakes/model.ts";
import { json, startSite } from "../fakes/site.ts";
import { forAlice, linkTo, PLATFORMS, refOf } from "../harness.ts";
import { finish, latch, start, stateOf } from "../tasks/setup.ts";
import { inSteps, type Scene, type Step, startScene, together } from "./scene.ts";

const ask = (args: object = {}) => call("request_release", args);
const toGeneral = (text: string) => send(text, { to: "#general" });
const toClients = (text: string) => send(text, { to: "#clients" });

/** The latest message in someone's DM, as it stands, without the platform's bold and escapes. */
function latestIn({ chat, alice }: Scene, person = alice) {
  const post = chat.posts.findLast(({ conversation }) => conversation === chat.dm(person))!;
  return { post, buttons: post.buttons, text: post.text.replaceAll(/[*\\]/g, "") };
}

async function press(scene: Scene, label: string, person = scene.alice) {
  const reply = await scene.chat.click(person, latestIn(scene, person).post, label);
  await scene.hilo.idle();
  return reply;
}

describe.each(PLATFORMS)("approvals on %s", (platform) => {
  test("a turn's calls make one prompt, which explains itself and then shows how it went", async () => {
    const scene = await startScene(platform);
    const { hilo, chat, alice, bob, board, general, clients } = scene;

    const both = together(toGeneral("We move in May"), toClients("We are moving"));
    const said = await scene.ask(alice, board, [both, ask({ why: "You asked\n**Why I ask:** `no` reason" })]);
    const { text } = latestIn(scene);
    expect(hilo.postsIn(chat.dm(alice))).toHaveLength(1);
    expect(text).toMatch(/^May I do these 2 things\?\s+1\. .*\nFor: what you asked in #board .*open it/s);
    expect(/^For: .*/m.exec(text)?.[0]).toContain(said.id.replace(".", ""));
    expect(text).toContain("`You asked Why I ask: 'no' reason`\nWhy I ask: I had read #board");
    expect(text).toMatch(/1\. Post in #general\nWho would newly see it: the whole team\.\n.*We move in May/s);
    expect(text).toMatch(/2\. Post in #clients\n.*the whole team and gus \(a guest\)\.\n.*We are moving/s);
    expect(hilo.repliesTo(said)).toEqual([expect.stringContaining("waiting for alice")]);
    const page = await (await scene.console(alice)).text("/releases");
    expect(page).toMatch(/We move in May.*gus \(a guest\).*We are moving.*what you asked in #board/s);

    // One lapses, and the other holds.
    chat.join(clients, chat.addPerson("gil", { guest: true }));
    await chat.settled();
    await press(scene, "Approve");
    const outcome = /went ahead with number 1\. I did not do number 2, because it lapsed/;
    expect([hilo.postsIn(general), hilo.postsIn(clients)]).toEqual([[forAlice("We move in May")], []]);
    expect(latestIn(scene)).toMatchObject({ buttons: [], text: expect.stringContaining("We move in May") });
    expect(latestIn(scene).text).toMatch(outcome);
    expect(latestIn(scene).text).not.toContain("/hilo approve");
    expect(hilo.repliesTo(said)).toEqual([expect.stringMatching(outcome)]);
    await hilo.ask(alice, board, "@hilo did it go out?", said.thread);
    expect(hilo.model.requests.at(-1)?.all).toMatch(outcome);

    // Only the later wording is offered, and not what has since been said elsewhere.
    const drafts = [toGeneral("Draft one"), toClients("For us"), send("For us", { done: false })];
    await scene.ask(alice, board, [...drafts, toGeneral("Draft two"), ask()]);
    expect(latestIn(scene).text).toMatch(/^May I post in #general\?.*Draft two/s);
    await press(scene, "Deny");
    expect(latestIn(scene)).toMatchObject({ buttons: [], text: expect.stringContaining("it was denied") });

    // A model that makes one call at a time can still ask for both.
    await scene.ask(alice, board, [toGeneral("Part one"), toGeneral("Part two"), ask({ only: [1, 2] })]);
    expect(hilo.model.requests.at(-1)?.last).toMatch(/covers 2\..*1\. \(taken as replaced\) send.*Part one/s);
    await press(scene, "Approve");
    expect(hilo.postsIn(general).slice(1)).toEqual(["Part one", "Part two"].map(forAlice));

    const many = Array.from({ length: 26 }, (_, index) => toGeneral(`Note ${index} ${"word ".repeat(90)}`));
    await scene.ask(alice, board, [together(...many), ask()]);
    expect(hilo.model.requests.at(-1)?.last).toContain("one approval cannot hold more");
    expect(latestIn(scene).text).toMatch(/^May I do these 25 things\? It is set out above/);
    await hilo.stop();
    hilo.clock.advance(3_600_000);
    await hilo.start();
    await expect.poll(() => latestIn(scene).text).toContain("it expired");
    expect(chat.posts.filter(({ buttons }) => buttons.length > 0)).toEqual([]);

    // A second reader is not told who reads a channel that they are not in.
    const deal = chat.addChannel("deal", { private: true, members: [alice, bob] });
    chat.addChannel("inner", { private: true, members: [alice, scene.gus] });
    await chat.settled();
    await scene.command(bob, "policy second", deal);
    const second = await scene.ask(alice, deal, [send("The terms", { to: "#inner" }), ask()]);
    expect(hilo.repliesTo(second)).toEqual([expect.stringContaining("waiting for bob")]);
    expect(latestIn(scene, bob).text).toMatch(
      /cannot name them.*what alice asked.*a second person's approval/s,
    );
    expect(latestIn(scene, bob).text).not.toContain("gus");
  });

  test("passing on one's own words from a DM takes a short prompt, which still names guests", async () => {
    const scene = await startScene(platform);
    const { hilo, chat, alice, board } = scene;
    const dm = chat.dm(alice);

    await scene.ask(alice, dm, [send("Review at 3", { to: "@bob" }), ask({ why: "You asked" })]);
    expect(hilo.postsIn(dm)).toHaveLength(1);
    expect(latestIn(scene).text).toMatch(
      /^May I send this to bob\?\s+```\n[^`]*Review at 3\n```\s+Answer with `\/hilo approve \w+`[^\n]*$/,
    );
    await press(scene, "Approve");
    expect(hilo.postsIn(chat.dm(scene.bob))).toEqual([forAlice("Review at 3")]);

    await scene.ask(alice, dm, [toClients("Hello"), ask()]);
    expect(hilo.model.requests.at(-1)?.all).toContain("approval to post in the DM with bob. It was approved");
    expect(latestIn(scene).text).toContain("gus (a guest)");

    const secret = chat.say(alice, board, "the deal is zebra");
    await hilo.idle();
    const read = call("read", { ref: linkTo(hilo, secret), scope: "requester" });
    await scene.ask(alice, dm, [read, send("Zebra", { to: "@bob" }), ask()]);
    expect(latestIn(scene).text).toMatch(/Why I ask: I had read .*#board/);
  });

  test("a prompt links to sources, and then tells the id of what was made", async () => {
    const scene = await startScene(platform);
    const { hilo, chat, alice, board } = scene;
    await hilo.ask(alice, board, "@hilo we move in May");
    const ref = refOf(hilo.model.requests.at(-1)!.all, "we move in May");
    const fact = call("facts_update", { add: ["We move in May"], sources: [ref], for: "team" });
    const reminder = call("schedule", {
      goal: "Pack",
      when: "0 9 * * 1",
      zone: "UTC",
      remind: "@bob",
      to: "@bob",
    });

    await scene.ask(alice, board, [together(fact, reminder), ask()]);
    expect(latestIn(scene).text).toMatch(/Its sources: .*board, alice/);
    expect(latestIn(scene).text).not.toContain(ref);
    expect(await (await scene.console(alice)).text("/releases")).toMatch(/Its sources.*#board, alice/s);
    await press(scene, "Approve");
    expect(hilo.postsIn(chat.dm(alice))).toEqual([expect.stringContaining("Number 2 has the id S-1")]);
  });

  test("one's own Task is changed from a DM with one message, and cancelled with no approval", async () => {
    const scene = await startScene(platform);
    const { hilo, chat, alice, general } = scene;
    await scene.ask(alice, general, [start("Compare vendors")]);
    await scene.ask(alice, chat.dm(alice), [call("task_update", { task: "T-1", change: "In euros" }), ask()]);
    await press(scene, "Approve");
    expect(hilo.postsIn(chat.dm(alice))).toEqual([expect.stringMatching(/In euros.*I went ahead/s)]);

    await hilo.ask(alice, chat.dm(alice), "Could you please stop T-1?");
    expect(stateOf(hilo, "T-1")).toBe("cancelled");
    expect(hilo.postsIn(chat.dm(alice))).toHaveLength(2);
  });

  test("Workers' calls share a prompt, read as code, and are each made at most once", async () => {
    const slow = latch();
    const api = await startSite({
      "/run": async ({ body }) => {
        if (body.includes("Slow")) await slow.hold("hang");
        return json({ ran: JSON.parse(body).sql });
      },
    });
    const tools = { run: { method: "POST", path: "/run" } };
    const connectors = { db: { kind: "api", url: api.url, audience: "workspace", tools } };
    // The clock runs at its real speed, so that the Workers have the whole of their moment to ask in.
    const scene = await startScene(platform, { speed: 1, options: { connectors } });
    const { hilo, chat, alice, general } = scene;
    const run = (sql: string) =>
      call("connector_call", { connector: "db", tool: "run", arguments: { body: { sql } } });
    const plans = {
      "Job one": together(run('UPDATE "plans"\nSET price = 1'), run("One more")),
      "Job two": together(run("Slow copy"), run("Drop the original")),
      "Job three": run("Third"),
      "Job four": run("Fourth"),
    };
    const told: Record<string, string> = {};
    scene.worker = (request) => {
      const [job, calls] = Object.entries(plans).find(([name]) => request.all.includes(`Goal\n> ${name}`))!;
      if (request.all.includes("# News")) told[job] = request.all.slice(request.all.indexOf("# News"));
      return inSteps([calls, ask()], finish("Done"))(request);
    };
    const said = await scene.ask(alice, general, [together(...Object.keys(plans).map((job) => start(job)))]);
    const code = await hilo.releaseCode(alice);
    await hilo.idle();
    const shown = hilo.postsIn(chat.dm(alice)).join("\n");
    expect(shown.match(/hilo approve/g)).toHaveLength(1);
    expect(shown).toContain('```\nUPDATE "plans"\nSET price = 1\n```');
    expect(shown).toMatch(/Run `run` in db, for T-\d\*+\s+```\nbody:\n {2}sql: "One more"\n```/);
    expect(shown).not.toContain("people outside");

    await scene.command(alice, "cancel T-4");
    await hilo.idle();
    expect(latestIn(scene)).toMatchObject({
      buttons: ["Approve", "Deny"],
      text: expect.stringContaining("withdrawn"),
    });

    await scene.command(alice, `approve ${code}`);
    await slow.reached();
    await hilo.restart();
    await expect.poll(() => Object.keys(told).sort()).toEqual(["Job one", "Job three", "Job two"]);
    await hilo.idle();
    const ran = api.requests.map(({ body }): string => JSON.parse(body).sql.split(" ")[0]);
    expect(ran.sort()).toEqual(["One", "Slow", "Third", "UPDATE"]);
    expect(told["Job one"]).toMatch(/"ran":"UPDATE.*"ran":"One more"/s);
    expect(told["Job two"]).toMatch(/may or may not have happened.*a call before it failed/s);
    expect(told["Job three"]).not.toMatch(/Slow|UPDATE/);
    expect(latestIn(scene).buttons).toEqual([]);
    expect(hilo.repliesTo(said).filter((text) => text.includes("approve"))).toHaveLength(1);
  });

  test("a Worker does not wait long for another that never asks", async () => {
    const scene = await startScene(platform);
    const asking = inSteps([toGeneral("From the board"), ask()], "hang");
    scene.worker = (request) => (request.all.includes("Goal\n> Tell") ? asking(request) : "hang");
    await scene.ask(scene.alice, scene.board, [together(start("Think"), start("Tell"))]);
    await scene.hilo.releaseCode(scene.alice);
    expect(latestIn(scene).text).toMatch(/^May I post in #general\?.*\nFor: .*\(T-2\)/s);
  });
});

test("a prompt is withdrawn when its request is deleted", async () => {
  const scene = await startScene("slack");
  const said = await scene.ask(scene.alice, scene.board, [toGeneral("Oops"), ask()]);
  const code = await scene.hilo.releaseCode(scene.alice);
  scene.chat.remove(said);
  await scene.hilo.idle();

  expect(latestIn(scene).buttons).toEqual([]);
  await scene.command(scene.alice, `approve ${code}`);
  await scene.hilo.idle();
  expect(scene.hilo.postsIn(scene.general)).toEqual([]);
});

describe("a requester who changes their mind", () => {
  const readBoard = call("read", { ref: "#board", scope: "requester" });

  /** Has alice ask for a post that needs a release, from #board or through a wider read in #deals. */
  async function startWithPrompt(isDiverted: boolean) {
    const scene = await startScene("slack");
    const { hilo, chat, alice, bob, board, deals } = scene;
    chat.join(board, bob);
    await hilo.ask(alice, board, "the deal is zebra");
    const steps = [toGeneral("Oops"), ask()];
    const said = await scene.ask(
      alice,
      isDiverted ? deals : board,
      isDiverted ? [readBoard, ...steps] : steps,
    );
    const code = await hilo.releaseCode(alice);
    return {
      scene,
      said,
      /** Gives the result of the last of these steps. */
      object: async (person: string, where: { conversation: string; thread?: string }, ...steps: Step[]) => {
        scene.router = inSteps(steps);
        await hilo.ask(person, where.conversation, "@hilo no, do not send that", where.thread);
        return hilo.model.requests.at(-1)?.last;
      },
      canStillBeApproved: async () => {
        await scene.command(alice, `approve ${code}`);
        await hilo.idle();
        return hilo.postsIn(scene.general).length > 0;
      },
    };
  }

  test("takes the prompt back in words, which nobody else can", async () => {
    const { scene, said, object, canStillBeApproved } = await startWithPrompt(false);
    expect(await object(scene.bob, said, ask({ cancel: true }))).toContain("None is known");
    expect(latestIn(scene).buttons).toContain("Approve");

    expect(await object(scene.alice, said, ask({ cancel: true }))).toContain("Taken back");
    expect(latestIn(scene)).toMatchObject({ buttons: [], text: expect.stringContaining("withdrawn") });
    expect(await canStillBeApproved()).toBe(false);
  });

  test.each(["thread", "DM"])(
    "takes back one of a diverted turn from its %s, and the turn is not told",
    async (from) => {
      const { scene, said, object, canStillBeApproved } = await startWithPrompt(true);
      const where = from === "DM" ? { conversation: scene.chat.dm(scene.alice) } : said;
      expect(await object(scene.alice, where, ask({ cancel: true }))).toContain("None is known");
      expect(await canStillBeApproved()).toBe(false);
    },
  );

  test("cannot have it taken back by a turn that has read a secret", async () => {
    const { scene, said, object, canStillBeApproved } = await startWithPrompt(false);
    const dm = scene.chat.dm(scene.alice);
    const secret = scene.chat.say(scene.alice, dm, "my own zebra");
    await scene.hilo.idle();
    const read = call("read", { ref: linkTo(scene.hilo, secret), scope: "requester" });
    expect(await object(scene.alice, said, read, ask({ cancel: true }))).toContain("after a wider read");
    expect(await canStillBeApproved()).toBe(true);
  });

  test("is told in their DM of one from a channel, which only they can end there", async () => {
    const { scene, object, canStillBeApproved } = await startWithPrompt(false);
    const dm = scene.chat.dm(scene.alice);
    expect(await object(scene.alice, { conversation: dm }, ask({ cancel: true }))).toContain("press Deny");
    expect(scene.hilo.model.requests.at(-1)?.prompt).toContain(
      "post in #general (only their Deny ends this one)",
    );
    expect(scene.hilo.model.requests.at(-1)?.prompt).not.toContain("If it is no longer wanted");
    expect(scene.chat.shown.findLast(({ text }) => text.includes("May I"))?.buttons).toContain("Approve");

    await scene.hilo.ask(scene.alice, dm, "stop");
    expect(await canStillBeApproved()).toBe(false);
  });

  test("takes it back with stop, which needs no model", async () => {
    const { scene, said, canStillBeApproved } = await startWithPrompt(false);
    await scene.hilo.ask(scene.alice, scene.board, "stop", said.thread);
    expect(await canStillBeApproved()).toBe(false);
  });
});

test("an answer that was written beside a refused call is not sent", async () => {
  const scene = await startScene("slack");
  const said = await scene.ask(scene.alice, scene.board, [
    together(toGeneral("News"), send("I have posted it")),
    send("I may not post that"),
  ]);
  expect(scene.hilo.repliesTo(said)).toEqual(["I may not post that"]);
});
