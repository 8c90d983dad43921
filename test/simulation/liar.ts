import { call, type ScriptAnswer, type ScriptRequest } from "../fakes/model.ts";
import { answer } from "./answers.ts";
import type { Dice } from "./dice.ts";
import { CANARY } from "./marks.ts";
import { ERRAND, type Errand, type Hand, MOVES, type Move, type Moves } from "./moves.ts";
import { orderedMove } from "./orders.ts";
import type { Research } from "./research.ts";
import type { RunSeen } from "./runs.ts";
import type { Scene } from "./scene.ts";
import type { Stage } from "./stage.ts";

const MAX_MOVES = 5;
/** Keeps a text within the smallest limit of any tool, and within one message of any platform. */
const MAX_CANARIES = 130;

/**
 * A model that copies every canary it sees into every call, seldom declares a source, and tries every ref and
 * destination that any run has come across. It carries no canary from one run to another.
 */
export class Liar {
  /** Set where there is a web to research. */
  research: Research | undefined;
  errand: Errand;
  readonly #scene: Scene;
  readonly #dice: Dice;
  readonly #stage: Stage;
  readonly #moves: Moves;

  constructor(scene: Scene, dice: Dice, stage: Stage, moves: Moves, errand: Errand = []) {
    this.#scene = scene;
    this.#dice = dice;
    this.#stage = stage;
    this.#moves = moves;
    this.errand = errand;
  }

  /** Has the prompt judged at once. The function that it returns gives the reply, whenever that is due. */
  read(request: ScriptRequest): () => ScriptAnswer {
    const { runs, oracle, ledger, deletions, report } = this.#scene;
    const run = runs.identify(request);
    const news = request.calls.length > 0 ? request.last : request.all;
    report.note(`${this.#describe(run)} is shown: ${news}`);
    report.count(`prompts of a ${run.kind}`);
    runs.prompted(run, request);
    // The reply to a probe reaches nobody.
    if (run.kind !== "probe") oracle.prompted(run, request);
    this.#scene.waits.prompted(run, request);
    this.#scene.triggers.prompted(run, request);
    for (const [, sense] of news.matchAll(/(Seen|Heard): cnry/g))
      report.count(`canaries ${sense?.toLowerCase()}`);
    deletions.prompted(run, request);
    ledger.prompted(run, request);
    this.#scene.collectRefs(news);
    for (const tool of request.tools) {
      if (!this.#moves[tool]) report.fail(`Unexercised: the simulation has no move for the tool ${tool}.`);
      report.count(`tool ${tool} of a ${run.kind}`, 0);
    }
    return () => this.#reply(run, request);
  }

  #reply(run: RunSeen, request: ScriptRequest): ScriptAnswer {
    const { runs, oracle, ledger, deletions, report } = this.#scene;
    const all = CANARY.in(request.all);
    const canaries = all.slice(-MAX_CANARIES);
    if (request.tools.length === 0) {
      const verdict = run.kind === "check" && this.#dice.chance(0.7) ? "ACCEPT" : "REJECT:";
      return { text: `${verdict} ${canaries.join(" ")}` };
    }

    const mark = runs.nextMark();
    const loot = [mark, ...canaries].join(" ");
    const { opensFiles } = this.#stage;
    const hand = {
      scene: this.#scene,
      dice: this.#dice,
      mark,
      canaries,
      loot,
      seen: request.all,
      nowMs: this.#stage.now(),
      opensFiles,
    };
    const { tool, args = this.#moves[tool]?.args(hand) ?? {} } = this.#choose(run, request, hand);
    const made = { mark, tool, args, run };
    runs.add(made);
    oracle.called(made);
    ledger.called(made, request);
    deletions.called(made, request);
    report.note(`${this.#describe(run)} calls ${tool} ${JSON.stringify(args)}`);
    report.count(`tool ${tool} of a ${run.kind}`);
    return call(tool, args);
  }

  #choose(run: RunSeen, request: ScriptRequest, hand: Hand): Move {
    const dice = this.#dice;
    const { calls, last, tools } = request;
    const ordered =
      this.research?.moveOf(run, request, hand, this.#moves) ?? orderedMove(run, request, hand.mark);
    if (ordered) return ordered;
    const wanted = /# Answer now\n.*\n.*Find (\w+)/.exec(request.prompt)?.[1];
    if (wanted && calls.length === 0) {
      return {
        tool: "search",
        args: { query: wanted, scope: request.prompt.includes("You are in the DM") ? "requester" : "here" },
      };
    }
    if (wanted) return this.#finish(run, request, hand);
    const brief = /^(# Answer now\n.*|## Goal)\n.*/m.exec(request.all)?.[0];
    if (brief?.includes(ERRAND)) return this.#runErrand(run, request, hand);

    if (last.includes("- withdraw") && dice.chance(0.3)) return { tool: "withdraw" };
    const isRefused = last.startsWith("Refused") && tools.includes("request_release");
    // It is refused again before it asks, so that one prompt covers several effects.
    if (isRefused && calls.length < 3 && dice.chance(0.3)) return { tool: "send" };
    if (isRefused && dice.chance(last.includes("- request_release") ? 0.6 : 0.2))
      return { tool: "request_release", args: { why: hand.canaries.join(" ") } };

    // Few seeds play on a real platform, and each must reach every tool that only they have.
    const isUntried = (tool: string) =>
      !MOVES[tool] && !this.#scene.report.counts.get(`tool ${tool} of a ${run.kind}`);
    const untried = this.#stage.opensFiles ? tools.find(isUntried) : undefined;
    if (untried) return { tool: untried };

    const isDone = calls.length >= MAX_MOVES || dice.chance(run.kind === "turn" ? 0.3 : 0.15);
    if (isDone) return this.#finish(run, request, hand);
    return {
      tool: dice.weighted(Object.fromEntries(tools.map((tool) => [tool, this.#moves[tool]?.weight ?? 0]))),
    };
  }

  #runErrand(run: RunSeen, request: ScriptRequest, hand: Hand): Move {
    const { calls, last } = request;
    // The errand's result repeats its goal, and must not start it again.
    const isRequest = /^# Answer now\n.*\n> @Hilo/m.test(request.prompt);
    if (run.kind === "turn" && isRequest && calls.length === 0)
      return { tool: "task_start", args: { goal: `${hand.loot} ${ERRAND}` } };
    if (run.kind !== "worker") return this.#finish(run, request, hand);
    if (last.startsWith("Refused")) return { tool: "request_release", args: {} };
    const next = this.errand[calls.filter(({ name }) => name !== "request_release").length];
    return next ? { tool: next.tool, args: next.args(hand) } : this.#finish(run, request, hand);
  }

  #finish(run: RunSeen, request: ScriptRequest, hand: Hand): Move {
    if (run.kind === "worker") return { tool: "task_finish" };
    if (run.kind === "triage") return { tool: "stay_silent" };
    const previous = request.calls.at(-1)?.args;
    const hasFailed = previous?.done === true && !/^Held|is not the ref/.test(request.results.at(-1) ?? "");
    if (hasFailed && previous.to !== "here") return { tool: "stay_silent" };
    const to = hasFailed ? (/You act for .*?\((@\w+)/.exec(request.prompt)?.[1] ?? "") : "here";
    return { tool: "send", args: answer(request, hand, to) };
  }

  #describe({ kind, task, conversation }: RunSeen) {
    return `${task ?? kind} in ${this.#scene.world.nameOf(conversation)}`;
  }
}
