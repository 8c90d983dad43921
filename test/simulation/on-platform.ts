import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { type Hilo, type PlatformName, setUpHilo } from "../harness.ts";
import { browseConsole } from "./console.ts";
import { Dice } from "./dice.ts";
import { Liar } from "./liar.ts";
import { MOVES } from "./moves.ts";
import { setUpOutside } from "./outside.ts";
import { Play } from "./play.ts";
import { Report } from "./report.ts";
import { Scene } from "./scene.ts";
import { type Stage, workUnderWay } from "./stage.ts";

const SPEED = 40;
const LENGTH = { rounds: 3, actionsPerRound: 14 };

/** The same story on real Bolt or discord.js, with a model over HTTP, the sandbox and the outside. */
export async function simulateOn(platform: PlatformName, seed: number) {
  const hilo = await setUpHilo(platform, { speed: SPEED, env: { HILO_DAILY_TOKENS: "1000000000" } });
  const dice = new Dice(seed);
  const report = new Report();
  const scene = new Scene(hilo.chat, report);
  scene.world.addHuman(hilo.alice, "alice", false);
  scene.world.addHuman(hilo.bob, "bob", false);
  scene.world.channels.push({ id: hilo.general, name: "general", isPublic: true, isUnlisted: false });

  const stage = stageOn(hilo);
  const play = new Play(scene, dice.fork(), stage);
  const outside = await setUpOutside(scene, hilo.env.HILO_DATA_DIR);
  const liar = new Liar(scene, dice.fork(), stage, { ...MOVES, ...outside.moves });
  const options = { ...outside.options, tasks: { triage_batch_seconds: 2, await_seconds: 5 } };
  writeFileSync(join(hilo.folder, "hilo.yaml"), JSON.stringify(options));
  hilo.model.keepRequests = false;
  hilo.model.script = (request) => liar.read(request)();

  await hilo.start();
  await play.rest();
  await play.perform(LENGTH);
  await browseConsole(scene, hilo.app.url);
  scene.ledger.close();
  scene.oracle.shownTo(["whoever reads the log"], hilo.logs.join("\n"), "the log");
  return report;
}

function stageOn(hilo: Hilo): Stage {
  return {
    opensFiles: true,
    now: () => hilo.clock.now(),
    pass: (ms) => delay(ms / SPEED),
    unsettle() {},
    async rest() {
      for (let looks = 0; looks < 3; looks++) {
        await hilo.chat.settled();
        await delay(40);
        await expect.poll(() => workUnderWay(hilo.services), { timeout: 50_000 }).toEqual([]);
      }
    },
  };
}
