import { newsFor, removeNews } from "../../agent/inbox-rows.ts";
import type { Agent, AgentLoop } from "../../agent/loop.ts";
import { userMessage } from "../../agent/model.ts";
import { MAX_PAUSE_MS, NoRunner, type TaskPause } from "../../agent/pause.ts";
import { formatTime, quote } from "../../agent/render.ts";
import type { Ending } from "../../agent/result.ts";
import type { Run } from "../../agent/run.ts";
import type { Answering } from "../../agent/run-hooks.ts";
import { loadRun } from "../../agent/run-rows.ts";
import { partOf, type WorkerState } from "../../agent/run-state.ts";
import type { Spend } from "../../agent/spend.ts";
import { countModelCalls } from "../../agent/transcript.ts";
import { costOfTask } from "../../agent/usage-rows.ts";
import type { Directory } from "../../directory/directory.ts";
import { unseal } from "../../ifc/sealed.ts";
import type { Store, Transaction } from "../../store/store.ts";
import type { Clock } from "../../support/clock.ts";
import type { Lifecycle } from "../lifecycle.ts";
import type { TasksOptions } from "../options.ts";
import { currentTask, historyOf } from "../rows.ts";
import { type HistoryLine, type Task, waitOf } from "../task.ts";
import { guardOpen, OPEN_RESEARCH } from "../research/guard.ts";
import { renderChange } from "./brief.ts";
import { condense, isHistoryLong } from "./condense.ts";
import { REMINDER, WORKER_INSTRUCTIONS } from "./instructions.ts";
import { TaskFailed } from "./result.ts";

/** With this many model calls left, the Worker is told to finish. */
const LAST_STEPS = 3;
const FINISH_NOW = `You have ${LAST_STEPS} steps left. Call task_finish with what you have, and say what is missing.`;

export interface WorkerNeeds {
  readonly store: Store;
  readonly directory: Directory;
  readonly clock: Clock;
  readonly loop: AgentLoop;
  readonly spend: Spend;
  readonly lifecycle: Lifecycle;
  readonly options: TasksOptions;
}

/** How the pool follows a Worker's steps. */
export interface StepWatch {
  beforeModelCall(): Promise<void>;
  afterModelCall(): void;
}

/** The agent of one Task, from its last stored step until it finishes or waits. */
export class Worker implements Agent<WorkerState> {
  readonly instructions: string = WORKER_INSTRUCTIONS;
  readonly tools: Agent<WorkerState>["tools"];
  readonly #needs: WorkerNeeds;
  readonly #run: Run<WorkerState>;
  readonly #controller: AbortController;
  readonly #watch: StepWatch;
  /** The model has said that the history is more than it can take. */
  #isTooLong = false;

  constructor(needs: WorkerNeeds, task: Task, controller: AbortController, watch: StepWatch) {
    const stored = loadRun<WorkerState>(needs.store, task.run);
    if (!stored) throw new Error(`${task.id} has no stored run.`);
    this.tools = needs.loop.toolkit.tools("worker").map(guardOpen);
    this.#needs = needs;
    this.#controller = controller;
    this.#watch = watch;
    this.#run = needs.loop.open(unseal(stored), {
      signal: controller.signal,
      onWrite: (tx) => this.#keepTaskInStep(tx),
      onEnd: (tx, ending) => this.#end(tx, ending),
      answering: () => this.#answering(),
    });
  }

  get maxSteps(): number {
    return this.#needs.options.max_steps * this.#tries - this.#run.state.condensedSteps;
  }

  /** Resolves to what has paused it, if anything has. Rejects with `TaskFailed`, or as the loop does. */
  async work(): Promise<TaskPause | undefined> {
    const run = this.#run;
    const { clock, loop } = this.#needs;
    const { task: id, goal } = run.state;
    this.#checkRequester();
    // Even its id would tell an open Worker something: how many Tasks the team has had.
    const sections = run.isOpen ? [OPEN_RESEARCH] : await loop.toolkit.sections(run, goal);
    sections.push(`${run.isOpen ? "" : `Your Task is ${id}. `}It is ${formatTime(clock.now())}.`);
    run.opening = [userMessage(sections.join("\n\n"))];
    run.watches.push(() => {
      const { version, seenVersion } = this.#task;
      return version > seenVersion ? "The Task has changed. You are shown the change next." : undefined;
    });

    for (;;) {
      const outcome = await loop.drive(run, this).catch(pauseForRunner);
      if (outcome.kind === "paused") return this.#pause(outcome.pause);
      if (outcome.kind !== "failed") return undefined;
      if (outcome.failure !== "too_long") throw new TaskFailed(outcome.failure);
      this.#isTooLong = true;
    }
  }

  async beforeStep(): Promise<void> {
    const run = this.#run;
    const { store, options } = this.#needs;
    await this.#watch.beforeModelCall();
    run.signal.throwIfAborted();
    this.#checkRequester();
    if (costOfTask(store, run.state.task).tokens >= options.max_tokens * this.#tries)
      throw new TaskFailed("token_limit");

    if (this.#isTooLong || isHistoryLong(run)) await this.#condense();
    this.#isTooLong = false;
    while (await this.#takeNews());
    // The thread's readers may have changed. The model must not act before the thread has had its one notice.
    if (run.isDueForDiversion) await run.write(() => {});
    if (this.maxSteps - countModelCalls(run.steps) === LAST_STEPS) run.tell(FINISH_NOW);
  }

  afterReply(): void {
    this.#run.state.pausedSinceMs = undefined;
    this.#watch.afterModelCall();
  }

  remind(): string {
    return REMINDER;
  }

  get #task(): Task {
    return currentTask(this.#needs.store, this.#run.state.task);
  }

  get #tries(): number {
    return this.#task.retries + 1;
  }

  #answering(): Answering {
    const { state, inheritance } = this.#run;
    const { task, sends = 0 } = state;
    return {
      cause: partOf(inheritance.cause, `${task} send ${sends}`),
      onSent: () => (state.sends = sends + 1),
    };
  }

  /** Only waiting for the model has an end. */
  async #pause(pause: TaskPause): Promise<TaskPause> {
    const run = this.#run;
    const { state } = run;
    const { toldOf = [], pausedSinceMs = this.#needs.clock.now() } = state;
    const isForModel = waitOf(pause) === "model";
    const isGivenUp = await run.write((tx) => {
      const isOver = isForModel && tx.nowMs - pausedSinceMs >= MAX_PAUSE_MS;
      const wasTold = toldOf.includes(pause);
      state.pausedSinceMs = isOver || !isForModel ? undefined : pausedSinceMs;
      state.toldOf = wasTold ? toldOf : [...toldOf, pause];
      run.save(tx);
      if (!isOver) this.#needs.lifecycle.move(tx, state.task, { kind: "paused", pause, wasTold });
      return isOver;
    });
    if (isGivenUp) throw new TaskFailed("waited_too_long");
    return pause;
  }

  #checkRequester(): void {
    if (!this.#needs.directory.people.isServed(this.#run.authority.people[0]))
      throw new TaskFailed("requester_gone");
  }

  /** A cancelled Task stores no further step, and a diverted Worker takes its Task along. */
  #keepTaskInStep(tx: Transaction): void {
    const task = this.#task;
    const { label, diversion } = this.#run.inheritance;
    if (task.state === "cancelled") this.#controller.abort();
    this.#run.signal.throwIfAborted();
    const isBehind = !task.diversion || !label.every((audience) => task.label.includes(audience));
    if (diversion && isBehind)
      this.#needs.lifecycle.move(tx, task.id, { kind: "diverted", diversion, label });
    if (task.waitsFor === "model" && this.#run.state.pausedSinceMs === undefined)
      this.#needs.lifecycle.move(tx, task.id, { kind: "model_is_back" });
  }

  #end(tx: Transaction, ending: Ending): void {
    if (ending.kind === "waiting")
      this.#needs.lifecycle.move(tx, this.#task.id, { kind: "waits", for: ending.for });
    else if (ending.kind !== "finished") throw new Error(`A Worker cannot end as "${ending.kind}".`);
  }

  /**
   * Shows the Worker what it waited for and the changes to its Task, and says whether there were any. Both are
   * addressed to it, so it takes their labels whatever they are.
   */
  async #takeNews(): Promise<boolean> {
    const run = this.#run;
    const { store, directory, lifecycle } = this.#needs;
    const task = this.#task;
    const news = newsFor(store, run.id);
    if (news.length === 0 && task.version === task.seenVersion) return false;
    const changes = this.#changes(task).filter(({ version }) => version > task.seenVersion);
    await directory.resolve([...news, ...changes].flatMap(({ label }) => label));
    for (const { label } of [...news, ...changes]) run.see(label);
    run.actFor(task.authority);

    // The version that will stamp a result is stored with the steps that show it.
    await run.write((tx) => {
      for (const sealed of news) {
        const { text, images = [] } = unseal(sealed);
        run.add(userMessage(`# News of what you waited for\n${quote(text)}`, images));
        removeNews(tx, sealed.id);
      }
      for (const change of changes) run.tell(renderChange(directory, change));
      lifecycle.move(tx, task.id, { kind: "caught_up", version: task.version });
      run.save(tx);
    });
    return true;
  }

  #condense(): Promise<void> {
    const { directory, spend } = this.#needs;
    const task = this.#task;
    const seen = this.#changes(task).filter(({ version }) => version <= task.seenVersion);
    const changes = seen.map((change) => userMessage(renderChange(directory, change)));
    return condense(spend, this.#run, changes);
  }

  #changes(task: Task): HistoryLine[] {
    return historyOf(this.#needs.store, task)
      .filter(({ kind }) => kind === "change")
      .map(unseal);
  }
}

function pauseForRunner(error: unknown): { kind: "paused"; pause: "runner" } {
  if (error instanceof NoRunner) return { kind: "paused", pause: "runner" };
  throw error;
}
