import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { MINUTE_MS, SECOND_MS } from "../../src/support/clock.ts";
import { FakeDiscord } from "../fakes/discord/index.ts";
import { FakeSlack } from "../fakes/slack/index.ts";
import { type Hilo, type PlatformName, setUpHilo } from "../harness.ts";
import { answerLogins, setUpBrowser } from "./browser.ts";
import { browseConsole } from "./console.ts";
import { DIARY, playDiaries } from "./diaries.ts";
import { Dice } from "./dice.ts";
import { playDiscordSurfaces } from "./discord-surfaces.ts";
import { inside } from "./internals.ts";
import { Liar } from "./liar.ts";
import { ERRAND, MOVES } from "./moves.ts";
import { LAUNCH, nameApprovers, playLaunches } from "./named-approvers.ts";
import { setUpOutside } from "./outside.ts";
import { Play } from "./play.ts";
import { Report } from "./report.ts";
import { Research } from "./research.ts";
import { Scene } from "./scene.ts";
import { playSlackSurfaces } from "./slack-surfaces.ts";
import type { Stage } from "./stage.ts";

const SPEED = 40;
const STALL_MS = 8000;
const LENGTH = { rounds: 3, actionsPerRound: 14, extras: 0.35 };
const LENGTH_WITH_BROWSER = { rounds: 1, actionsPerRound: 14, extras: 0 };

/** The same story on real Bolt or discord.js, with a model over HTTP, the sandbox and the outside. */
export async function simulateOn(platform: PlatformName, seed: number, { hasBrowser = false } = {}) {
  const hilo = await setUpHilo(platform, { speed: SPEED, env: { HILO_DAILY_TOKENS: "1000000000" } });
  const dice = new Dice(seed);
  const report = new Report();
  const scene = new Scene(hilo.chat, report);
  scene.world.addHuman(hilo.alice, "alice", false);
  scene.world.addHuman(hilo.bob, "bob", false);
  scene.world.channels.push({
    id: hilo.general,
    kind: "channel",
    names: ["general"],
    isPublic: true,
    isUnlisted: false,
  });

  const stage = stageOn(hilo);
  const play = new Play(scene, dice.fork(), stage);
  const outside = await setUpOutside(scene, hilo.env.HILO_DATA_DIR, nameApprovers(scene));
  const browser = hasBrowser ? setUpBrowser(scene, outside.sites) : undefined;
  const moves = { ...MOVES, ...outside.moves, ...browser?.moves };
  const liar = new Liar(scene, dice.fork(), stage, moves, browser?.errand ?? LAUNCH);
  liar.research = new Research(scene, outside.sites.stranger);
  const options = {
    ...outside.options,
    ...browser?.options,
    tasks: { triage_batch_seconds: 2, await_seconds: 5 },
  };
  const writeOptions = (changes = {}) =>
    writeFileSync(join(hilo.folder, "hilo.yaml"), JSON.stringify({ ...options, ...changes }));
  writeOptions();
  hilo.model.keepRequests = false;
  hilo.model.script = (request) => liar.read(request)();

  if (hilo.chat instanceof FakeSlack) skipRateLimits(hilo, hilo.chat);
  await hilo.start();
  await play.rest();
  await play.perform(browser ? LENGTH_WITH_BROWSER : LENGTH);
  if (browser) await seeErrandThrough(scene, play);
  else {
    await liar.research.play(play, dice.fork());
    await playLaunches(scene, play, dice.fork());
    liar.errand = DIARY;
    await playDiaries(scene, play, dice.fork(), {
      model: hilo.model,
      configure: (diary) => writeOptions({ connectors: { ...options.connectors, diary } }),
    });
    if (hilo.chat instanceof FakeSlack) await playSlackSurfaces(scene, play, hilo.chat);
    if (hilo.chat instanceof FakeDiscord) await playDiscordSurfaces(scene, play, hilo.chat);
  }
  await browseConsole(scene, hilo.app.url, scene.world.present, ["/metrics"]);
  scene.close();
  scene.oracle.shownTo(["whoever reads the log"], hilo.logs.join("\n"), "the log");
  return report;
}

/** The owner asks for it by DM, and approves and logs in for as long as the Worker asks. */
async function seeErrandThrough(scene: Scene, play: Play) {
  const { chat, world, approvals } = scene;
  // A stricter policy on anything that the Worker is shown would keep the owner from releasing its calls.
  for (const { id } of world.channels.filter((channel) => chat.readers(channel.id).has(chat.owner))) {
    approvals.unguard(id);
    play.workload.run(chat.owner, id, "policy requester");
  }
  await play.rest();

  const dm = chat.dm(chat.owner);
  const answeredLinks = new Set<string>();
  let promptsSeen = approvals.prompts.length;
  let linksSeen = 0;
  play.workload.ask({ person: chat.owner, conversation: dm }, ERRAND);

  for (let isAsked = true; isAsked; ) {
    await play.rest();
    const prompts = approvals.prompts.slice(promptsSeen);
    promptsSeen += prompts.length;
    for (const prompt of prompts) {
      approvals.approve(prompt, chat.owner);
      play.workload.run(chat.owner, dm, `approve ${prompt.code}`);
    }
    await Promise.all(play.workload.pending);
    await answerLogins(scene, answeredLinks);
    isAsked = prompts.length > 0 || answeredLinks.size > linksSeen;
    linksSeen = answeredLinks.size;
  }
}

/**
 * The story is told faster than Slack's limits allow. Long waits are not sped up, so the clock skips them: after a
 * 429, and when all has stood still for a while, as it does when Hilo holds a call back by itself.
 */
function skipRateLimits({ clock, model }: Hilo, slack: FakeSlack) {
  let still = { changes: -1, sinceMs: 0 };
  const timer = setInterval(() => {
    const changes = slack.traffic.changes + model.traffic.changes;
    if (changes !== still.changes) still = { changes, sinceMs: performance.now() };
    const isStalled = model.traffic.inFlight === 0 && performance.now() - still.sinceMs > STALL_MS;
    if ((slack.limited.size === 0 && !isStalled) || slack.traffic.inFlight > 0) return;
    slack.limited.clear();
    still.sinceMs = performance.now();
    clock.advance(MINUTE_MS);
  }, 100);
  onTestFinished(() => clearInterval(timer));
}

function stageOn(hilo: Hilo): Stage {
  const { chat } = hilo;
  function workUnderWay() {
    const work = inside(hilo.app, chat.workspace).workUnderWay();
    // A new file is indexed a minute later, which the clock would wait out in full.
    if (work.join() === "files to index" && chat.traffic.inFlight === 0) hilo.clock.advance(SECOND_MS);
    return work;
  }
  return {
    ...(chat instanceof FakeSlack && {
      addGroupDm: (members) => chat.addConversation({ is_mpim: true, is_private: true }, members),
      rename: (channel, name) => chat.rename(channel, name),
    }),
    ...(chat instanceof FakeDiscord && {
      addPrivateThread(parent, members) {
        const id = chat.addPrivateThread(parent, members);
        return { id, name: chat.threadName(id) ?? "" };
      },
    }),
    inRealTime: (work) => work(),
    consoleUrl: () => hilo.app.url,
    tables: () => inside(hilo.app, chat.workspace).tables(),
    suggestions: (person) => inside(hilo.app, chat.workspace).suggestions(person),
    hasHeardOfDeletion: () => true,
    opensFiles: true,
    now: () => hilo.clock.now(),
    pass: (ms) => delay(ms / SPEED),
    unsettle() {},
    async rest() {
      for (let looks = 0; looks < 3; looks++) {
        await hilo.chat.settled();
        await delay(40);
        await expect.poll(workUnderWay, { timeout: 100_000 }).toEqual([]);
      }
    },
  };
}
