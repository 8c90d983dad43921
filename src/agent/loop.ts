import { ChatError } from "../chat/errors.ts";
import type { Directory } from "../directory/directory.ts";
import { isStoreFault } from "../store/database.ts";
import type { Envelope } from "../store/entry.ts";
import type { LogChanges } from "../store/log.ts";
import type { Store } from "../store/store.ts";
import type { Clock } from "../support/clock.ts";
import { RequestError } from "../support/errors.ts";
import type { Logger } from "../support/logger.ts";
import {
  type AssistantMessage,
  ModelError,
  type ModelErrorCode,
  type ModelRequest,
  type ToolCall,
} from "./model.ts";
import { NoRunner, type Pause, Paused } from "./pause.ts";
import { withoutQuote } from "./quotes.ts";
import type { Ending, ToolResult } from "./result.ts";
import { Run } from "./run.ts";
import type { RunHooks } from "./run-hooks.ts";
import type { RunState, StoredRun } from "./run-state.ts";
import type { Sieve } from "./sieve.ts";
import { accountOf } from "./spend.ts";
import { specOf, type Tool } from "./tool.ts";
import type { Toolkit } from "./toolkit.ts";
import { answerCall, countModelCalls, openCalls, repeats } from "./transcript.ts";

const MAX_REMINDERS = 2;
/** A `send` that is held twice is made three times, so the limit must be higher than that. */
const MAX_REPEATS = 4;

const UNKNOWN_OUTCOME: ToolResult = {
  text: "Hilo restarted during this call, and it may or may not have happened. Check before you repeat it.",
  isError: true,
};

/** What sets a turn, a Worker and a Triage Worker apart. */
export interface Agent<State extends RunState> {
  readonly instructions: string;
  readonly tools: readonly Tool<State>[];
  /** Model calls. */
  readonly maxSteps: number;
  /** New input enters here, before each model call. */
  beforeStep?(): Promise<void>;
  readonly onFirstCall?: ModelRequest["onFirstCall"];
  /** The model has answered, and its calls are about to be made. */
  afterReply?(): void;
  /** What to tell a model that wrote `text` and called nothing. Undefined accepts that it has stopped. */
  remind(text: string): string | undefined;
}

/** Why a run stopped without a tool that ends it. */
export type Failure = "no_call" | "repeating" | "step_limit" | ModelErrorCode;

export type Outcome =
  | Ending
  | { readonly kind: "failed"; readonly failure: Failure; readonly fault?: string }
  /** It can go on from its steps once `Spend.untilResumed` says so. */
  | { readonly kind: "paused"; readonly pause: Pause; readonly fault?: string | undefined };

interface Needs {
  readonly store: Store;
  readonly directory: Directory;
  readonly clock: Clock;
  readonly sieve: Sieve;
  readonly toolkit: Toolkit;
  readonly logChanges: LogChanges;
  readonly logger: Logger;
}

/** The one agent loop, which every kind of run shares. */
export class AgentLoop {
  readonly toolkit: Toolkit;
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.toolkit = needs.toolkit;
    this.#needs = needs;
  }

  open<State extends RunState>(stored: StoredRun<State>, hooks: RunHooks): Run<State> {
    const { store, directory, clock, toolkit } = this.#needs;
    const locate = toolkit.locate.bind(toolkit);
    return new Run({ store, directory, clock, locate }, stored, hooks);
  }

  /** It rejects only on an abort, a fault of the store or a Worker's `NoRunner`. The run can then be resumed. */
  async drive<State extends RunState>(run: Run<State>, agent: Agent<State>): Promise<Outcome> {
    const stopListening = this.#needs.logChanges.listen((_, { before, after, isRetraction }) => {
      if (before && isRetraction) run.eraseQuote(before.ref, after ? "edited" : "deleted");
    });
    try {
      return await this.#loop(run, agent);
    } catch (error) {
      if (error instanceof Paused) return { kind: "paused", pause: error.pause, fault: error.fault };
      if (!(error instanceof ModelError)) throw error;
      this.#needs.logger.warn({ run: run.id, code: error.code }, error.message);
      return { kind: "failed", failure: error.code, fault: error.message };
    } finally {
      stopListening();
    }
  }

  /** Answer the open calls, take new input, ask the model, and again. */
  async #loop<State extends RunState>(run: Run<State>, agent: Agent<State>): Promise<Outcome> {
    let reminders = 0;
    await this.#answerCalls(run, agent, { wasInterrupted: true });

    while (!run.ending) {
      if (countModelCalls(run.steps) >= agent.maxSteps) return failed("step_limit");
      await this.#requireRosters(run);
      await agent.beforeStep?.();
      if (repeats(run.steps) >= MAX_REPEATS) return failed("repeating");

      const reply = await this.#askModel(run, agent);
      run.add(reply);
      agent.afterReply?.();
      if (reply.calls.length === 0) {
        const reminder = agent.remind(reply.text);
        if (reminder === undefined || ++reminders > MAX_REMINDERS) return failed("no_call");
        run.tell(reminder);
      }
      await this.#answerCalls(run, agent, { wasInterrupted: false });
    }
    return run.ending;
  }

  /** A message that the provider refuses is left out, unless it is one that the run is to answer. */
  async #askModel<State extends RunState>(run: Run<State>, agent: Agent<State>): Promise<AssistantMessage> {
    const { toolkit, sieve } = this.#needs;
    const instructions = await toolkit.withPrefaces(agent.instructions);
    const tools = await Promise.all(agent.tools.map(specOf));
    const { messages, signal, state, label } = run;
    signal.throwIfAborted();
    const leaveOut = ({ id, ref }: Envelope): boolean => {
      if (state.kind === "turn" && state.inputs.includes(id)) return false;
      run.opening = run.opening.map((message) => withoutQuote(message, ref, "refused"));
      run.eraseQuote(ref, "refused");
      return true;
    };
    const isRoutine = state.kind === "triage";
    const request = { instructions, tools, messages, signal, isRoutine, onFirstCall: agent.onFirstCall };
    return (await sieve.complete(request, { account: accountOf(run), label, leaveOut })).message;
  }

  async #answerCalls<State extends RunState>(
    run: Run<State>,
    agent: Agent<State>,
    { wasInterrupted }: { wasInterrupted: boolean },
  ): Promise<void> {
    // A held call answers the step's later calls too, so the open ones are looked up each time.
    for (let isFirst = true; !run.ending; isFirst = false) {
      const [call] = openCalls(run.steps);
      if (!call) return;
      await this.#requireRosters(run);
      const tool = agent.tools.find(({ name }) => name === call.name);
      const stepsBefore = run.steps.length;
      const mayHaveRun = wasInterrupted && isFirst && tool?.isUnrepeatable;
      const result = mayHaveRun ? UNKNOWN_OUTCOME : await this.#callTool(run, tool, call);

      const wasCommitted = run.steps.length > stepsBefore;
      if (!wasCommitted) await record(run, result);
    }
  }

  /**
   * While the platform is out of reach, every read would find nothing and every effect be refused. So the run is
   * cut short, as by a crash, and is tried again from its stored steps.
   */
  async #requireRosters(run: Run): Promise<void> {
    const { directory } = this.#needs;
    if (!directory.isConnected) await directory.require([run.place.conversation]);
  }

  /** Every call takes this path, and whatever goes wrong in it goes back to the model. */
  async #callTool<State extends RunState>(
    run: Run<State>,
    tool: Tool<State> | undefined,
    call: ToolCall,
  ): Promise<ToolResult> {
    if (!tool) return { text: `There is no tool named ${JSON.stringify(call.name)}.`, isError: true };
    run.signal.throwIfAborted();
    if (tool.isUnrepeatable) await run.write((tx) => run.save(tx));
    try {
      return await tool.call(call.arguments, run);
    } catch (error) {
      if (run.signal.aborted || isStoreFault(error)) throw error;
      // The call stays open, and the Worker makes it again after its pause.
      if (error instanceof NoRunner && run.state.kind === "worker") throw error;
      if (error instanceof RequestError || error instanceof ChatError || error instanceof NoRunner)
        return { text: error.message, isError: true };
      this.#needs.logger.error({ err: error, run: run.id, tool: tool.name }, "a tool failed");
      return { text: `${tool.name} failed with an internal error.`, isError: true };
    }
  }
}

function failed(failure: Failure): Outcome {
  return { kind: "failed", failure };
}

/**
 * A Worker stores every step. A turn or triage can read again after a crash, so it stores its reads only with a
 * write. The exception is a read that its thread may not see: storing that is what diverts the run.
 */
async function record(run: Run, result: ToolResult): Promise<void> {
  const { added, ending } = answerCall(run.steps, result);
  if (ending || run.state.kind === "worker" || run.isDueForDiversion) await run.commit(() => result);
  else for (const step of added) run.add(step);
}
