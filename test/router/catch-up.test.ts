import { describe, expect, test } from "vitest";
import { entryOfMessage } from "../../src/store/entries.ts";
import { db } from "../../src/store/query.ts";
import { setSetting } from "../../src/store/settings.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../src/support/clock.ts";
import type { Said } from "../fakes/chat.ts";
import { FakeDiscord } from "../fakes/discord/index.ts";
import { call, send } from "../fakes/model.ts";
import { FakeSlack } from "../fakes/slack/index.ts";
import { type Hilo, inputsOf, PLATFORMS, refOf, setUpHilo, startHilo } from "../harness.ts";

/** Hilo is stopped during `happen`, and for longer than any platform sends an event again. */
async function whileDown<T>(hilo: Hilo, happen: () => T, downMs = 20 * MINUTE_MS) {
  await hilo.idle();
  await hilo.stop();
  hilo.chat.beginOutage();
  hilo.clock.advance(10 * MINUTE_MS);
  const result = happen();
  await hilo.passTime(10 * MINUTE_MS, 5 * MINUTE_MS);
  hilo.clock.advance(downMs - 20 * MINUTE_MS);
  hilo.chat.endOutage();
  await hilo.start();
  return result;
}

/** Lets time pass, so that the rate limits make room, until `isDone`. */
async function passUntil(hilo: Hilo, isDone: () => boolean) {
  const step = async () => isDone() || (await hilo.passTime(25 * SECOND_MS, 25 * SECOND_MS), false);
  await expect.poll(step, { interval: 20, timeout: 30_000 }).toBe(true);
}

const readings = (hilo: Hilo) => hilo.services.store.all(db.selectFrom("readings").selectAll());
const allRead = (hilo: Hilo) => hilo.idle().then(() => passUntil(hilo, () => readings(hilo).length === 0));
const isStored = (hilo: Hilo, { conversation, id }: Said) =>
  entryOfMessage(hilo.services.store, conversation, id) !== undefined;
const answersTo = (hilo: Hilo, asked: Said[]) => asked.map((said) => hilo.repliesTo(said));
const search = (hilo: Hilo, words: string) => hilo.chat.command(hilo.alice, hilo.general, `search ${words}`);

function chatter(hilo: Hilo, count: number, thread?: string) {
  for (let n = 0; n < count; n++) hilo.chat.say(hilo.bob, hilo.general, `chatter ${n}.`, { thread });
}

/** The platform's history calls from now on. */
function watchHistory(hilo: Hilo) {
  const calls: string[] = [];
  hilo.chat.fault = ({ kind, method }) => {
    if (kind === "history") calls.push(method);
    return undefined;
  };
  return calls;
}

describe.each(PLATFORMS)("after an outage on %s", (platform) => {
  test("a mention in an old thread, one at the top and a first DM are each answered once", async () => {
    const hilo = await setUpHilo(platform);
    const { chat, alice, bob, general } = hilo;
    const carol = chat.addPerson("carol");
    const old = chat.say(bob, general, "an old topic");
    chat.say(alice, general, "an old reply", { thread: old.thread });
    chatter(hilo, 250);
    await hilo.start();
    await allRead(hilo);

    const missed = await whileDown(hilo, () => [
      chat.say(alice, general, "@hilo and this?", { thread: old.thread }),
      chat.say(alice, general, "@hilo are you there?"),
      chat.say(carol, chat.dm(carol), "hello"),
    ]);
    await allRead(hilo);
    await whileDown(hilo, () => {});
    await allRead(hilo);
    expect(answersTo(hilo, missed)).toEqual([["Noted."], ["Noted."], ["Noted."]]);
    expect(hilo.model.requests).toHaveLength(3);
  });

  test("edits and deletions are found, however old, and the rest stays", async () => {
    const hilo = await startHilo(platform);
    const { chat, alice, bob, general } = hilo;
    const inThread = ({ thread }: Said, text: string) => chat.say(bob, general, text, { thread });
    const pasted = chat.say(bob, general, "zebra at the top");
    const amended = chat.say(bob, general, "zebra to be edited");
    const root = chat.say(bob, general, "zebra with replies");
    const [gone, edited, kept] = [
      inThread(root, "zebra one"),
      inThread(root, "zebra two"),
      inThread(root, "kept"),
    ];
    const lonely = inThread(chat.say(bob, general, "a root that stays"), "zebra alone");
    const start = chat.say(bob, general, "zebra of a whole thread");
    const end = inThread(start, "zebra at its end");
    const inDm = chat.say(alice, chat.dm(alice), "zebra in a DM");
    chatter(hilo, 250);
    await hilo.idle();
    const entries = () => hilo.services.store.all(db.selectFrom("entries").select(["kind", "text"]));
    const standing = () => entries().filter(({ kind }) => kind !== "deleted").length;
    const before = standing();

    await whileDown(hilo, () => {
      for (const message of [pasted, root, gone, lonely, end, start, inDm]) chat.remove(message);
      for (const message of [amended, edited]) chat.edit(message, "amended");
    });
    await allRead(hilo);
    expect(entries().filter(({ text }) => text.includes("zebra"))).toEqual([]);
    expect([amended, edited, kept].map((message) => isStored(hilo, message))).toEqual([true, true, true]);
    expect(standing()).toBe(before - 7);
  });

  test("a memory goes with its deleted source before the other conversations have been searched", async () => {
    const hilo = await setUpHilo(platform);
    const { chat, alice, bob, general } = hilo;
    const others = Array.from({ length: 40 }, (_, n) => chat.say(bob, general, `topic ${n}`));
    await hilo.start();
    const root = chat.say(bob, general, "codes");
    const source = chat.say(bob, general, "the door code is 4711", { thread: root.thread });
    for (const { thread } of others) chat.say(bob, general, "a reply", { thread });
    hilo.model.script = ({ calls, prompt }) => {
      const memory = {
        kind: "general",
        subject: "door",
        text: "It is 4711",
        sources: [refOf(prompt, "4711")],
      };
      return calls.length === 0 ? call("memory_write", memory) : send("Kept.");
    };
    await hilo.ask(alice, general, "@hilo remember that", root.thread);
    // What is in use is read first even when Hilo has no part in its thread.
    await hilo.services.store.commit((tx) => tx.run(db.deleteFrom("threads")));
    expect(await chat.command(alice, general, "memory")).toContain("4711");

    await whileDown(hilo, () => chat.remove(source));
    await passUntil(hilo, () => !isStored(hilo, source));
    expect(await chat.command(alice, general, "memory")).not.toContain("4711");
    expect(readings(hilo).length).toBeGreaterThan(10);
  });

  test("a missed request reaches the model with the replies that it has had since", async () => {
    const hilo = await startHilo(platform);
    const { chat, alice, bob, general } = hilo;
    await whileDown(hilo, () => {
      const { thread } = chat.say(alice, general, "@hilo when is the launch?");
      chat.say(bob, general, "it moved to Friday", { thread });
    });
    await allRead(hilo);
    expect(hilo.model.requests[0]?.prompt).toContain("it moved to Friday");
  });

  test("a conversation that fails holds up no other, and is read once it works again", async () => {
    const hilo = await setUpHilo(platform);
    const { chat, alice, general } = hilo;
    const denied = chat.addChannel("denied");
    await hilo.start();
    await hilo.ask(alice, denied, "@hilo hello");
    const deny = (isDenied: boolean) => {
      if (chat instanceof FakeSlack) chat.denyHistory(denied, isDenied ? "ekm_access_denied" : undefined);
      if (!(chat instanceof FakeDiscord)) return;
      let path = "";
      chat.onRequest = (request) => (path = request.path);
      chat.fault = ({ kind }) =>
        isDenied && kind === "history" && path.includes(denied) ? "rejected" : undefined;
    };

    const [blocked, free] = await whileDown(hilo, () => {
      deny(true);
      return [chat.say(alice, denied, "@hilo one"), chat.say(alice, general, "@hilo two")] as const;
    });
    await expect.poll(() => hilo.repliesTo(free)).toEqual(["Noted."]);
    await hilo.idle();
    expect(hilo.repliesTo(blocked)).toEqual([]);
    deny(false);
    await passUntil(hilo, () => hilo.repliesTo(blocked).length === 1);
  });

  test.each([HOUR_MS, 30 * DAY_MS, -30 * DAY_MS])(
    "a clock that was off by %i ms loses no request",
    async (errorMs) => {
      const hilo = await setUpHilo(platform);
      const { chat, alice, general } = hilo;
      const old = chat.say(alice, general, "@hilo from before the first start");
      hilo.clock.advance(2 * MINUTE_MS);
      hilo.clockErrorMs = errorMs;
      await hilo.start();
      await hilo.ask(alice, general, "@hilo one");
      hilo.clockErrorMs = 0;
      const afterWrongStart = await whileDown(hilo, () => chat.say(alice, general, "@hilo two"));
      await allRead(hilo);
      const atWrongStart = await whileDown(hilo, () => {
        hilo.clockErrorMs = errorMs;
        return chat.say(alice, general, "@hilo three");
      });
      await allRead(hilo);
      expect(answersTo(hilo, [old, afterWrongStart, atWrongStart])).toEqual([[], ["Noted."], ["Noted."]]);
    },
  );

  test("a mark that an older Hilo set on a clock that was ahead loses no request", async () => {
    const hilo = await startHilo(platform);
    await hilo.ask(hilo.alice, hilo.general, "@hilo one");
    await hilo.services.store.commit((tx) => setSetting(tx, "heard-until", String(tx.nowMs + 30 * DAY_MS)));
    const missed = await whileDown(hilo, () => hilo.chat.say(hilo.alice, hilo.general, "@hilo two"));
    await expect.poll(() => hilo.repliesTo(missed)).toEqual(["Noted."]);
  });

  test("a request that was missed for two weeks is asked about, not acted on", async () => {
    const hilo = await startHilo(platform);
    const ask = () => hilo.chat.say(hilo.alice, hilo.general, "@hilo send the invoice");
    const missed = await whileDown(hilo, ask, 14 * DAY_MS);
    await expect.poll(() => hilo.repliesTo(missed)).toEqual([expect.stringContaining("still need it")]);
  });
});

describe.each(PLATFORMS)("backfill on %s", (platform) => {
  async function afterTalk() {
    const hilo = await setUpHilo(platform);
    const { chat, alice, bob, general } = hilo;
    const root = chat.say(alice, general, "@hilo which database do we use?");
    chat.say(bob, general, "Postgres, since March", { thread: root.thread });
    chat.say(alice, general, "@hilo /hilo approve k7m2");
    hilo.clock.advance(HOUR_MS);
    return hilo;
  }

  test("what was said before the first start is indexed once, with no turn and no command", async () => {
    const hilo = await (await afterTalk()).start();
    await allRead(hilo);
    expect(await search(hilo, "postgres")).toContain("since March");
    expect(await search(hilo, "approve")).toContain("Nothing found");

    await hilo.stop();
    hilo.chat.fault = ({ kind }) => (kind === "history" ? "server_error" : undefined);
    await hilo.start();
    await expect.poll(() => readings(hilo)).not.toEqual([]);
    expect(readings(hilo).map(({ purpose }) => purpose)).not.toContain("index");
    expect(hilo.model.requests).toEqual([]);
    expect(hilo.chat.posts).toEqual([]);
  });

  test("a restart takes up what was not finished", async () => {
    const hilo = await afterTalk();
    hilo.chat.fault = ({ kind }) => (kind === "history" ? "server_error" : undefined);
    await hilo.start();
    await expect.poll(() => readings(hilo)).not.toEqual([]);
    await hilo.stop();
    hilo.chat.fault = undefined;
    await hilo.start();
    await expect.poll(() => search(hilo, "postgres")).toContain("since March");
  });

  test("a channel is read when Hilo joins it, also while it is down", async () => {
    const hilo = await startHilo(platform);
    await allRead(hilo);
    const calls = watchHistory(hilo);
    hilo.chat.addChannel("live");
    await expect.poll(() => calls).not.toEqual([]);

    await hilo.stop();
    hilo.chat.beginOutage();
    hilo.clock.advance(-DAY_MS);
    hilo.chat.say(hilo.bob, hilo.chat.addChannel("joined"), "@hilo the walrus is booked");
    hilo.clock.advance(DAY_MS + HOUR_MS);
    hilo.chat.endOutage();
    await hilo.start();
    await expect.poll(() => search(hilo, "walrus")).toContain("booked");
  });

  test("a mention meanwhile reaches the model with its thread", async () => {
    const hilo = await setUpHilo(platform);
    const { chat, alice, bob, general } = hilo;
    const roots = Array.from({ length: 80 }, (_, n) => chat.say(bob, general, `topic ${n}`));
    for (const [n, { thread }] of roots.entries()) chat.say(bob, general, `detail ${n}.`, { thread });
    hilo.clock.advance(HOUR_MS);
    await hilo.start();
    for (const n of [75, 76, 77, 78, 79])
      chat.say(alice, general, `@hilo about ${n}`, { thread: roots[n]?.thread });
    await expect.poll(() => hilo.model.requests).toHaveLength(5);
    for (const request of hilo.model.requests) {
      expect(request.prompt).toContain(`detail ${/about (\d+)/.exec(inputsOf(request))?.[1]}.`);
    }
  });
});

describe("in a Slack workspace with many conversations", () => {
  const CHANNELS = 40;

  async function startLarge() {
    const hilo = await setUpHilo("slack");
    const channels = Array.from({ length: CHANNELS }, (_, n) => hilo.chat.addChannel(`channel${n}`));
    await hilo.start();
    await allRead(hilo);
    return { hilo, channels };
  }

  async function drop(hilo: Hilo, downMs: number, happen = () => {}) {
    const connections = () => hilo.logs.filter((line) => line.includes("Slack is connected")).length;
    const before = connections();
    hilo.chat.beginOutage();
    await expect
      .poll(() => hilo.logs.findLast((line) => line.includes("Slack is ")))
      .toContain("disconnected");
    happen();
    await hilo.passTime(downMs, downMs / 2);
    hilo.chat.endOutage();
    await passUntil(hilo, () => connections() > before);
  }

  test("a brief drop reads only the likeliest, and a longer one reads them all", async () => {
    const { hilo } = await startLarge();
    const calls = watchHistory(hilo);
    await drop(hilo, 20 * SECOND_MS);
    await allRead(hilo);
    expect(calls.splice(0)).toHaveLength(10);
    await drop(hilo, 10 * MINUTE_MS);
    await allRead(hilo);
    expect(calls.length).toBeGreaterThan(CHANNELS);
  });

  test("a second drop, when Slack tries the events of the first for the last time, is not brief", async () => {
    const { hilo } = await startLarge();
    await drop(hilo, 20 * SECOND_MS);
    await allRead(hilo);
    await hilo.passTime(4 * MINUTE_MS, 30 * SECOND_MS);
    const calls = watchHistory(hilo);
    await drop(hilo, 20 * SECOND_MS);
    await allRead(hilo);
    expect(calls.length).toBeGreaterThan(CHANNELS);
  });

  test("a drop after the machine has slept is not taken for a brief one", async () => {
    const { hilo } = await startLarge();
    const calls = watchHistory(hilo);
    hilo.clock.advance(HOUR_MS);
    await hilo.steady();
    await drop(hilo, 2 * SECOND_MS);
    await allRead(hilo);
    expect(calls.length).toBeGreaterThan(CHANNELS);
  });

  test("a new DM and the last place of asking come first, and restarts do not starve the last channel", async () => {
    const { hilo, channels } = await startLarge();
    const { chat, alice, bob } = hilo;
    await hilo.ask(alice, channels[30]!, "@hilo hello");
    const [usual, inDm, unusual] = await whileDown(hilo, () => [
      chat.say(alice, channels[30]!, "@hilo again"),
      chat.say(bob, chat.dm(bob), "my first"),
      chat.say(alice, channels.at(-1)!, "@hilo from afar"),
    ]);
    await hilo.idle();
    expect(answersTo(hilo, [usual!, inDm!, unusual!])).toEqual([["Noted."], ["Noted."], []]);

    // Each start has room for ten readings beyond the likeliest.
    for (let start = 0; start < 3; start++) await whileDown(hilo, () => {});
    await expect.poll(() => hilo.repliesTo(unusual!)).toEqual(["Noted."]);
  });

  test("a message that Slack hides for its age is not taken for a deleted one", async () => {
    const hilo = await startHilo("slack");
    const old = hilo.chat.say(hilo.bob, hilo.general, "from last spring");
    await hilo.idle();
    await whileDown(hilo, () => {}, 100 * DAY_MS);
    hilo.chat.say(hilo.bob, hilo.general, "from today");
    await whileDown(hilo, () => hilo.chat.remove(old));
    await allRead(hilo);
    expect(isStored(hilo, old)).toBe(true);
  });
});

describe("on Discord", () => {
  async function setUpOnDiscord() {
    const hilo = await setUpHilo("discord");
    return { hilo, chat: hilo.chat as unknown as FakeDiscord };
  }

  test("a mention is found in threads that are archived again by the end of the outage", async () => {
    const { hilo, chat } = await setUpOnDiscord();
    const { alice, bob, general } = hilo;
    const post = chat.say(bob, chat.addChannel("help", { type: "forum" }), "how?");
    const secluded = chat.addPrivateThread(general, [alice]);
    await hilo.start();
    const missed = await whileDown(hilo, () => {
      const asked = [
        chat.say(alice, post.conversation, "@hilo so?", { thread: post.thread }),
        chat.say(alice, secluded, "@hilo psst"),
      ];
      for (const thread of [post.thread, secluded]) chat.archive(thread);
      return asked;
    });
    await expect.poll(() => answersTo(hilo, missed)).toEqual([["Noted."], ["Noted."]]);
  });

  describe("in a large server", () => {
    async function missFirstDm(before?: (hilo: Hilo, zoe: string) => Promise<unknown>) {
      const { hilo, chat } = await setUpOnDiscord();
      for (let n = 0; n < 120; n++) chat.addPerson(`person${n}`);
      const zoe = chat.addPerson("zoe");
      const opened: unknown[] = [];
      chat.fault = ({ method }) => {
        if (method === "POST /users/@me/channels") opened.push(method);
        return undefined;
      };
      await hilo.start();
      await before?.(hilo, zoe);
      await whileDown(hilo, () => chat.say(zoe, chat.dm(zoe), "my first"));
      await allRead(hilo);
      return { hilo, zoe, opened, inDm: () => hilo.postsIn(chat.dm(zoe)) };
    }

    test("a stranger's first DM during a restart is answered, and no DM is opened for that", async () => {
      const { hilo, chat } = await setUpOnDiscord();
      for (let n = 0; n < 120; n++) chat.addPerson(`person${n}`);
      const zoe = chat.addPerson("zoe");
      chat.fault = ({ method }) => (method === "POST /users/@me/channels" ? "rejected" : undefined);
      await hilo.start();
      await hilo.idle();
      await hilo.stop();
      chat.say(zoe, chat.dm(zoe), "my first");
      await hilo.start();
      await allRead(hilo);
      await expect.poll(() => hilo.postsIn(chat.dm(zoe))).toEqual(["Noted."]);
      expect(chat.gateway.counts).toEqual({ identifies: 2, resumes: 1 });
      expect(chat.gateway.openSockets).toBe(1);
    });

    test("a first DM is found if its writer has asked before, and no stranger's DM is opened", async () => {
      const { opened, inDm } = await missFirstDm((hilo, zoe) => hilo.ask(zoe, hilo.general, "@hilo hi"));
      await expect.poll(inDm).toEqual(["Noted."]);
      expect(opened).toHaveLength(1);
    });

    test.each(["by DM", "in a channel"])(
      "a first DM is found when its writer next asks %s",
      async (where) => {
        const { hilo, zoe, opened, inDm } = await missFirstDm();
        expect([opened, inDm()]).toEqual([[], []]);
        await hilo.restart();
        await hilo.ask(zoe, where === "by DM" ? hilo.chat.dm(zoe) : hilo.general, "@hilo anyone there?");
        await allRead(hilo);
        await hilo.idle();
        const asked = hilo.model.requests.map(({ all }) => all.slice(all.indexOf("# Answer now")));
        expect(asked.filter((inputs) => inputs.includes("my first"))).not.toEqual([]);
        expect(inDm()).toContain("Noted.");
      },
    );

    test("a first DM that is found after a week is not acted on", async () => {
      const { hilo, zoe, inDm } = await missFirstDm();
      hilo.clock.advance(7 * DAY_MS);
      await hilo.steady();
      await hilo.ask(zoe, hilo.general, "@hilo anyone there?");
      await expect.poll(inDm).toEqual([expect.stringContaining("have not acted on it")]);
    });
  });

  test("a command that was pasted into a DM is run once", async () => {
    const { hilo, chat } = await setUpOnDiscord();
    const dm = chat.dm(hilo.alice);
    await hilo.start();
    await hilo.ask(hilo.alice, dm, "/hilo tasks");
    await whileDown(hilo, () => chat.say(hilo.alice, dm, "/hilo facts"));
    await allRead(hilo);
    await whileDown(hilo, () => {});
    await allRead(hilo);
    expect(hilo.postsIn(dm)).toEqual([expect.stringContaining("no Tasks"), expect.stringContaining("facts")]);
  });

  test("a first DM from someone in two servers asks which is meant", async () => {
    const { hilo, chat } = await setUpOnDiscord();
    const dm = chat.dm(chat.owner);
    chat.addGuild("Beta");
    await hilo.start();
    await whileDown(hilo, () => chat.say(chat.owner, dm, "hello"));
    await allRead(hilo);
    expect(hilo.postsIn(dm)).toEqual([expect.stringContaining("Which one")]);
    expect(hilo.model.requests).toEqual([]);
  });

  test("of a long thread whose earlier pages do not come, the start and the latest part are used", async () => {
    const { hilo, chat } = await setUpOnDiscord();
    const { thread } = chat.say(hilo.bob, hilo.general, "the root cause was DNS");
    chatter(hilo, 250, thread);
    let isEarlierPage = false;
    chat.onRequest = ({ query }) => (isEarlierPage = query.has("before"));
    chat.fault = () => (isEarlierPage ? "server_error" : undefined);
    hilo.clock.advance(HOUR_MS);
    await hilo.start();
    await hilo.idle();
    await hilo.services.store.commit((tx) => tx.run(db.deleteFrom("entries")));

    await hilo.ask(hilo.alice, hilo.general, "@hilo catch me up", thread);
    for (const words of ["was DNS", "chatter 249."]) expect(hilo.model.requests[0]?.prompt).toContain(words);
  });
});
