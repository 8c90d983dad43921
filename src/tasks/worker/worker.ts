import { type Agent, runLoop } from "../../agent/loop.ts";
import { userMessage } from "../../agent/model.ts";
import { formatTime, quote } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import { sectionsFor, toolsFor } from "../../agent/workspace.ts";
import type { Lifecycle } from "../lifecycle.ts";
import type { TasksOptions } from "../options.ts";
import type { Task } from "../task.ts";
import { renderChange } from "./brief.ts";
import { condense, countModelCalls, isHistoryLong } from "./condense.ts";
import { REMINDER, WORKER_INSTRUCTIONS } from "./instructions.ts";
import { TaskFailed } from "./result.ts";

/** With this many model calls left, the Worker is told to finish. */
const LAST_STEPS = 3;

/** The agent of one Task, from its last stored step until it finishes or waits. */
export class Worker implements Agent {
  readonly instructions: string = WORKER_INSTRUCTIONS;
  readonly tools: Agent["tools"];
  readonly #run: Run;
  readonly #lifecycle: Lifecycle;
  readonly #options: TasksOptions;
  readonly #onStep: () => Promise<void>;

  constructor(run: Run, lifecycle: Lifecycle, options: TasksOptions, onStep: () => Promise<void>) {
    this.tools = toolsFor(run.workspace, "worker");
    this.#run = run;
    this.#lifecycle = lifecycle;
    this.#options = options;
    this.#onStep = onStep;
  }

  get maxSteps(): number {
    return this.#options.max_steps - this.#task.condensedSteps;
  }

  /** Rejects with `TaskFailed`, or for the reasons that the loop does. */
  async work(): Promise<void> {
    const run = this.#run;
    const { directory, clock } = run.workspace;
    const { id, goal } = this.#task;
    await directory.resolve([...run.label, run.place.conversation]);
    this.#checkRequester();
    const sections = await sectionsFor(run, goal);
    run.opening = [
      userMessage([...sections, `Your Task is ${id}. It is ${formatTime(clock.now())}.`].join("\n\n")),
    ];
    run.watches.push(() => {
      const { version, seenVersion } = this.#task;
      return version > seenVersion ? "The Task has changed. You are shown the change next." : undefined;
    });

    for (;;) {
      const outcome = await runLoop(run, this);
      if (outcome.kind !== "failed") return;
      if (outcome.failure !== "too_long") throw new TaskFailed(outcome.failure);
      await condense(run, this.#lifecycle);
    }
  }

  async beforeStep(): Promise<void> {
    const run = this.#run;
    const { spend, store } = run.workspace;
    const { id } = this.#task;
    await this.#onStep();
    run.signal.throwIfAborted();
    this.#checkRequester();
    if (spend.tokensOfTask(id) >= this.#options.max_tokens) throw new TaskFailed("token_limit");

    if (isHistoryLong(run)) await condense(run, this.#lifecycle);
    if (this.#lifecycle.hasNews(this.#task)) await store.commit(() => this.#takeNews());
    if (this.maxSteps - countModelCalls(run) === LAST_STEPS) {
      run.tell(
        `You have ${LAST_STEPS} steps left. Call task_finish with what you have, and say what is missing.`,
      );
    }
  }

  remind(): string {
    return REMINDER;
  }

  get #task(): Task {
    return this.#lifecycle.rows.current(this.#run.task);
  }

  #checkRequester(): void {
    const { people } = this.#run.workspace.directory;
    if (!people.isServed(this.#task.requester)) throw new TaskFailed("requester_gone");
  }

  /** The version that stamps a result is stored with the steps that show it. */
  #takeNews(): void {
    const run = this.#run;
    const { directory, runs } = run.workspace;
    const task = this.#task;
    run.signal.throwIfAborted();

    for (const { text, label } of runs.takeNews(run.id)) {
      run.see(label);
      run.tell(`# News of what you waited for\n${quote(text)}`);
    }
    for (const change of this.#lifecycle.history.changesOf(task)) {
      if (change.version <= task.seenVersion) continue;
      run.see(change.label);
      run.tell(renderChange(directory, change));
    }
    run.state.requesters = [...new Set([...task.requesters, ...task.steerers])];
    this.#lifecycle.rows.save({ ...task, seenVersion: task.version });
    run.save();
  }
}
