import { inMemoryEmbedding } from "../../fakes/embeddings.ts";
import type { ScriptReply, ScriptRequest } from "../../fakes/model.ts";
import { Dice } from "../dice.ts";
import { Faults } from "../faults.ts";
import { Life, type Surroundings } from "../life.ts";
import { isProbe } from "../marks.ts";
import { MemoryChat } from "../memory-chat.ts";
import { MemorySocket } from "../memory-socket.ts";
import { Report } from "../report.ts";
import { VirtualClock } from "../virtual-clock.ts";
import { diceFor, hasReadSecret, replyTo } from "./model.ts";
import { RANDOM_BOUND } from "./permitted.ts";

/** Each step of the story has this long, which is enough for all that follows from it. */
export const STEP_MS = 10 * 60_000;
/** Longer than a card waits before it is edited, so that a card shows each step of its Worker. */
const THINKING_MS = 3000;
/** Long enough for the owner to be told. */
const OUTAGE_MS = 150_000;
/** Long enough for a run that has stumbled to try again. */
const RECOVERY_MS = 30_000;
/** A search would match a lower id with the number of a Task or a version, and so bring out the gaps in ids. */
const SKIPPED_TRIGGER_IDS = 500;
const ERROR_LEVEL = 50;

/** Hilo in memory with no chance faults or delays, so that only a secret can make two runs differ. */
export class CalmStage implements Surroundings {
  readonly folder: string;
  readonly report = new Report();
  readonly clock = new VirtualClock();
  readonly chat = new MemoryChat(this.clock, this.report);
  readonly faults = new Faults(new Dice(0), this.report, undefined);
  readonly life = new Life(this);
  /** The requests that the model has had, until they are taken away. */
  readonly requests: ScriptRequest[] = [];
  readonly addresses: string[] = [];
  /** Set by the story: the provider fails with this status for a while, from the next call or the next that has a secret. */
  outage: { readonly status: number; readonly waitsForSecret: boolean; untilMs?: number } | undefined;
  /** When people next look. A pause that a secret chose must be over by then: `/hilo status` is a known channel. */
  lookAtMs = 0;
  /** The messages that the model blames for its refusals of this instant, when it is shown them on their own. */
  #blamed = { atMs: 0, refs: [""] };
  /** A pause that a secret chose must not add to one that the owner is told of: that channel is a known one. */
  #noStumbleUntilMs = 0;
  /** The replies that are under way. A pause beside one would reorder the two runs' posts, which is timing. */
  #thinking = 0;
  readonly #seed: number;
  readonly #steered: readonly string[];
  readonly #dice: Dice;

  constructor(folder: string, seed: number, steered: readonly string[]) {
    this.folder = folder;
    this.#seed = seed;
    this.#steered = steered;
    this.#dice = new Dice(seed);
  }

  async start() {
    const socket = new MemorySocket(this.life, this);
    this.chat.socket = socket;
    await this.life.start();
    await this.life.inside?.skipTriggerIds(SKIPPED_TRIGGER_IDS);
    socket.mend();
    await this.clock.pass(STEP_MS);
  }

  readonly script = async (request: ScriptRequest): Promise<ScriptReply> => {
    if (isProbe(request)) return this.#answerProbe(request);
    const soonMs = (Math.floor(this.clock.now() / STEP_MS) + 1.5) * STEP_MS;
    const setting = {
      steered: this.#steered,
      addresses: this.addresses,
      soon: new Date(soonMs).toISOString(),
    };
    const dice = diceFor(request, this.#seed);
    const reply = replyTo(request, dice, setting);
    const isSteered = hasReadSecret(request);
    const failure = this.#failure(isSteered, dice);
    if (failure) return failure;
    this.requests.push(request);
    this.report.note(
      `  ${isSteered ? "with a secret" : "with no secret"}, the model: ${JSON.stringify(reply)}`,
    );
    if (isSteered) this.report.count("steered replies");
    // A secret can also steer the time of a turn that has touched a diverted Task, or that waits for a check.
    const mayBeSteered =
      request.tools.length === 0 || request.calls.some(({ name }) => /^task_(update|cancel)$/.test(name));
    // Replies seldom come at the same instant, where the smallest delay would decide which is first.
    if (!isSteered && !mayBeSteered) await this.#think(THINKING_MS + dice.below(1000));
    if (reply === "refuse") this.#blame(request, dice);
    return reply;
  };

  async #think(lengthMs: number) {
    this.#thinking++;
    await this.clock.sleep(lengthMs);
    this.#thinking--;
  }

  #failure(isSteered: boolean, dice: Dice): ScriptReply | undefined {
    const { outage, clock, report } = this;
    if (outage && (isSteered || !outage.waitsForSecret)) outage.untilMs ??= clock.now() + OUTAGE_MS;
    if (outage && clock.now() < (outage.untilMs ?? 0)) {
      report.count(`calls in an outage, with ${isSteered ? "a" : "no"} secret`);
      this.#noStumbleUntilMs = clock.now() + 2 * STEP_MS;
      return { status: outage.status };
    }
    const isUnseen = clock.now() >= this.#noStumbleUntilMs && clock.now() < this.lookAtMs - RECOVERY_MS;
    const mayStumble = isSteered && this.#steered.includes("stumble") && isUnseen && this.#thinking === 0;
    if (!mayStumble || !dice.chance(0.2)) return undefined;
    this.#noStumbleUntilMs = clock.now() + STEP_MS / 2;
    report.count("pauses that a secret chose");
    return "malformed";
  }

  #blame(request: ScriptRequest, dice: Dice) {
    const atMs = this.clock.now();
    const ref = dice.pick(request.all.match(/^\[e\d{7}\]/gm) ?? []) ?? [];
    this.#blamed = { atMs, refs: [this.#blamed.atMs === atMs ? this.#blamed.refs : [], ref].flat() };
    if (hasReadSecret(request)) this.report.count("refusals that a secret chose");
  }

  #answerProbe({ all }: ScriptRequest): ScriptReply {
    const isBlamed =
      this.#blamed.atMs === this.clock.now() && this.#blamed.refs.some((ref) => all.includes(ref));
    return isBlamed ? "refuse" : { text: "OK" };
  }

  embedding() {
    return this.#seed % 3 === 0 ? inMemoryEmbedding("first") : undefined;
  }

  random(bound: number) {
    return this.#dice.below(Math.min(bound, RANDOM_BOUND));
  }

  delayMs() {
    return 0;
  }

  isDiskFull() {
    return false;
  }

  /** The model's refusals are the only errors that are meant to happen. */
  onLog(line: string) {
    if (JSON.parse(line).level >= ERROR_LEVEL && !line.includes("ModelError"))
      this.report.fail(`Unexplained: ${line}`);
  }

  onCrash() {}
}
