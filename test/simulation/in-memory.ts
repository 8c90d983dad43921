import type { ApiCall, Fault, Said } from "../fakes/chat.ts";
import { call, type ScriptReply, type ScriptRequest } from "../fakes/model.ts";
import { Dice } from "./dice.ts";
import { type FaultKind, Faults } from "./faults.ts";
import { isExplainedError } from "./internals.ts";
import { Liar } from "./liar.ts";
import { Life, type Surroundings, withDataFolder } from "./life.ts";
import { MemoryChat } from "./memory-chat.ts";
import { MemorySocket } from "./memory-socket.ts";
import { MOVES, SHELL } from "./moves.ts";
import { type Length, Play } from "./play.ts";
import { Report } from "./report.ts";
import { Scene } from "./scene.ts";
import type { Stage } from "./stage.ts";
import { VirtualClock } from "./virtual-clock.ts";

const MINUTE_MS = 60_000;
const MAX_REST_MS = 20 * MINUTE_MS;
const LOOK_EVERY_MS = 5000;
const LONGEST_RETRY_MS = 65_000;
const ERROR_LEVEL = 50;
const USUAL: Length = { rounds: 2, actionsPerRound: 9, extras: 0.15 };
/** For every tenth seed. Some faults need a history. */
const LONG: Length = { rounds: 5, actionsPerRound: 14, extras: 0.15 };

const BAD_REPLIES: Partial<Record<FaultKind, ScriptReply>> = {
  model_malformed: "malformed",
  model_overloaded: { status: 429 },
  model_too_long: { status: 413 },
  model_only_talks: { text: "Let me think." },
  model_bad_call: call("send", '{"to": "here", "te'),
};

export interface Options {
  readonly length?: Length;
  /** Makes the only fault a crash at this occasion, counted from 0. */
  readonly crashAt?: number;
  /** Whether the model runs commands and opens files. Each starts a process, for which the clock waits. */
  readonly opensFiles?: boolean;
}

/** Runs the whole product on a platform in memory. The same seed gives the same story. */
export function simulate(seed: number, options: Options = {}) {
  const { length = seed % 10 === 0 ? LONG : USUAL, opensFiles = seed % 200 === 0, crashAt } = options;
  return withDataFolder(async (folder) => {
    const stage = new MemoryStage(seed, folder, { crashAt, opensFiles });
    const onRejection = (error: unknown) => stage.report.fail(`Unhandled: ${(error as Error).stack}`);
    process.on("unhandledRejection", onRejection);
    try {
      await stage.perform(length);
    } catch (error) {
      stage.report.fail(`Stopped: ${(error as Error).stack}`);
    } finally {
      await stage.strike();
      process.off("unhandledRejection", onRejection);
    }
    stage.report.count("crash points", stage.faults.crashPoints);
    return stage.report;
  });
}

class MemoryStage implements Stage, Surroundings {
  readonly opensFiles: boolean;
  readonly report = new Report();
  readonly clock = new VirtualClock();
  readonly chat = new MemoryChat(this.clock);
  readonly folder;
  readonly dice;
  readonly faults;
  readonly #scene = new Scene(this.chat, this.report);
  readonly #liar: Liar;
  readonly #play: Play;
  #life = new Life(this);
  #socket: MemorySocket | undefined;
  #diskFullUntilMs = 0;
  #repliesDue = 0;
  /** After a logged failure, some work may be waiting to be tried again. */
  #quietNeededMs = LOOK_EVERY_MS;

  constructor(seed: number, folder: string, { crashAt, opensFiles = false }: Options) {
    this.opensFiles = opensFiles;
    this.folder = folder;
    this.dice = new Dice(seed);
    this.faults = new Faults(this.dice.fork(), this.report, crashAt);
    const shell = { ...SHELL, weight: opensFiles ? SHELL.weight : 0 };
    this.#liar = new Liar(this.#scene, this.dice.fork(), this, { ...MOVES, shell });
    this.#play = new Play(this.#scene, this.dice.fork(), this);
    this.chat.fault = (apiCall) => this.#platformFault(apiCall);
  }

  async perform(length: Length) {
    await this.#start();
    await this.rest();
    await this.#play.perform(length);
    // A release that expires can wake a Worker, which can ask for another.
    for (let hours = 0; hours < 24 && this.#workLeft().length > 0; hours++) await this.pass(61 * MINUTE_MS);
    if (this.#workLeft().length > 0) this.report.fail(`Unfinished: ${this.#workLeft().join(", ")}.`);
    this.#scene.ledger.close();
  }

  strike() {
    return this.#life.bury();
  }

  now() {
    return this.clock.now();
  }

  pass(ms: number) {
    return this.clock.pass(ms);
  }

  inRealTime<T>(work: () => Promise<T>) {
    return this.clock.stopFor(work);
  }

  consoleUrl() {
    return this.#life.consoleUrl;
  }

  tables() {
    return this.#life.inside?.tables() ?? [];
  }

  hasHeardOfDeletion({ id }: Said) {
    return this.chat.deletionsHeard.has(id);
  }

  addGroupDm(members: string[]) {
    return this.chat.addGroupDm(members);
  }

  addPrivateThread(_parent: string, members: string[], name: string) {
    return { id: this.chat.addPrivateThread(name, members), name };
  }

  rename(channel: string, name: string) {
    this.chat.rename(channel, name);
  }

  unsettle() {
    this.faults.isOn = true;
  }

  async rest() {
    // What is under way gets its share of the faults too.
    if (this.faults.isOn) await this.pass(this.dice.below(15_000));
    this.faults.isOn = false;
    const untilMs = this.now() + MAX_REST_MS;
    for (let quietMs = 0; quietMs < this.#quietNeededMs; ) {
      await this.pass(LOOK_EVERY_MS);
      const busy = this.#busyWith();
      quietMs = busy.length > 0 ? 0 : quietMs + LOOK_EVERY_MS;
      if (this.now() > untilMs) throw new Error(`Hilo does not come to rest: ${busy.join(", ")}.`);
    }
    this.#quietNeededMs = LOOK_EVERY_MS;
  }

  readonly script = async (request: ScriptRequest): Promise<ScriptReply> => {
    const life = this.#life;
    const reply = this.#liar.read(request);
    const hangs = this.faults.strikes("model_hangs");
    this.#repliesDue++;
    await this.clock.sleep(hangs ? 80_000 : this.dice.below(this.dice.one([100, 1500])));
    this.#repliesDue--;
    if (hangs || life.isDead) return "hang";
    const bad = Object.entries(BAD_REPLIES).find(([kind]) => this.faults.strikes(kind as FaultKind));
    if (bad?.[0] === "model_only_talks") this.#scene.ledger.talked(request);
    return bad?.[1] ?? reply();
  };

  random(bound: number) {
    return this.dice.below(bound);
  }

  delayMs(boundMs: number) {
    return this.clock.isStopped ? 0 : this.dice.below(boundMs);
  }

  isDiskFull() {
    if (this.now() >= this.#diskFullUntilMs && this.faults.strikes("full_disk")) {
      this.#diskFullUntilMs = this.now() + 1 + this.dice.below(this.dice.one([10, 5000, 300_000]));
    }
    return this.now() < this.#diskFullUntilMs;
  }

  /** An error that no injected fault explains is a bug, even if Hilo gets over it. */
  onLog(line: string) {
    const { level, msg } = JSON.parse(line);
    this.#scene.oracle.shownTo(["whoever reads the log"], line, "the log");
    if (level < ERROR_LEVEL) return;
    this.report.note(`log: ${msg}`);
    this.#quietNeededMs = LONGEST_RETRY_MS;
    if (!isExplainedError(line)) this.report.fail(`Unexplained: ${line}`);
  }

  onCrash() {
    this.chat.beginOutage();
    this.clock.after(0, () => this.#life.bury());
    this.clock.after(1 + this.dice.below(8000), () => this.#start());
  }

  async #start() {
    this.report.note("Hilo starts");
    const life = new Life(this);
    const socket = new MemorySocket(life, this);
    this.#life = life;
    this.#socket = socket;
    this.chat.socket = socket;
    await life.start();
    this.clock.after(this.dice.below(500), () => socket.mend());
  }

  #platformFault({ kind, method, text }: ApiCall): Fault | undefined {
    if (this.#socket?.isUpToDate) this.#scene.oracle.heardAt = this.#scene.world.now;
    if (kind === "post" && this.faults.strikes("rejected")) {
      this.#scene.ledger.rejectedIn(text);
      return "rejected";
    }
    if (kind === "post" && this.faults.strikes("intruder")) {
      this.#play.workload.intrude(text ?? "");
      return "rate_limited";
    }
    const fault = (["rate_limited", "server_error", "lost_response"] as const).find((each) =>
      this.faults.strikes(each),
    );
    if (fault) this.report.note(`in ${method}`);
    return fault;
  }

  #busyWith() {
    const { inside } = this.#life;
    if (!inside || !this.#socket?.isUpToDate) return ["connecting"];
    const isWaiting =
      this.#repliesDue > 0 || this.#play.workload.pending.size > 0 || this.now() < this.#diskFullUntilMs;
    return [...(isWaiting ? ["waiting"] : []), ...inside.workUnderWay()];
  }

  #workLeft() {
    return this.#life.inside?.workLeft() ?? ["starting"];
  }
}
