import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { send, startFakeModel } from "../fakes/model.ts";
import { inputsOf, PLATFORMS, startFakeChat, temporaryFolder } from "../harness.ts";
import { type HiloProcess, spawnHilo } from "../process.ts";
import { Dice } from "../simulation/dice.ts";

const MENTIONS_PER_LIFE = 8;
const SEED = Number(process.env.SIMULATION_SEED ?? 1);

/** Each ends one life of the process. At `posted` the platform has a post, and Hilo never hears so. */
const MOMENTS = ["posted", "any", "thinking", "posting", "any"] as const;

describe.each(PLATFORMS)("on %s", (platform) => {
  test("each of 40 mentions is answered exactly once, across kill -9", { timeout: 240_000 }, async () => {
    const dice = new Dice(SEED);
    const chat = await startFakeChat(platform);
    const alice = chat.addPerson("alice");
    const channels = ["one", "two", "three"].map((name) => chat.addChannel(name));
    let hilo: HiloProcess | undefined;
    let reach: (moment: (typeof MOMENTS)[number]) => Promise<void> = async () => {};

    const model = await startFakeModel(async (request) => {
      await reach("thinking");
      return send(`Answer ${/question (\d+)/.exec(inputsOf(request))?.[1]}`);
    });
    model.delayMs = 30;
    chat.onShown = () => reach("posted");
    chat.fault = async ({ kind }) => {
      if (kind === "post") await reach("posting");
      return undefined;
    };
    onTestFinished(async () => {
      await hilo?.kill();
      await Promise.all([chat.close(), model.close()]);
    });

    const env = { ...chat.env, ...model.env, HILO_DATA_DIR: join(temporaryFolder(), "data") };
    const start = async () => {
      hilo = await spawnHilo({ env });
      await hilo.ready();
      return hilo;
    };
    const asked: ReturnType<typeof chat.say>[] = [];
    for (const moment of MOMENTS) {
      const life = await start();
      let occasionsLeft = dice.below(MENTIONS_PER_LIFE / 2);
      reach = async (reached) => {
        if (reached === moment && occasionsLeft-- <= 0) await life.kill();
      };
      if (moment === "any") void delay(dice.below(150)).then(() => life.kill());

      // Some of these come while the process is dead.
      for (let count = 0; count < MENTIONS_PER_LIFE; count++) {
        asked.push(chat.say(alice, dice.one(channels), `@hilo question ${asked.length}`));
        await delay(dice.below(30));
      }
      expect((await life.exited).signal).toBe("SIGKILL");
      reach = async () => {};
    }

    const answers = () =>
      asked.map(({ thread }) => chat.posts.filter((post) => post.thread === thread).map(({ text }) => text));
    const expected = asked.map((_, index) => [`Answer ${index}`]);
    const last = await start();
    await expect.poll(answers, { timeout: 60_000 }).toEqual(expected);

    // What was in doubt is looked for after a pause, and a thread's posts go out in order: so once each thread
    // has had a further answer, no repeat is still to come.
    for (const { conversation, thread } of asked)
      chat.say(alice, conversation, "@hilo question 99", { thread });
    await expect.poll(answers, { timeout: 60_000 }).toEqual(expected.map((first) => [...first, "Answer 99"]));
    expect(chat.posts).toHaveLength(2 * asked.length);
    expect((await last.kill("SIGTERM")).code).toBe(0);
  });
});
