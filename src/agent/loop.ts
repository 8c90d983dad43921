import Database from "better-sqlite3";
import { ChatError } from "../chat/errors.ts";
import { RequestError } from "../support/errors.ts";
import { ModelError, type ModelErrorCode, type ToolCall } from "./model.ts";
import type { Run } from "./run.ts";
import { BudgetError } from "./spend.ts";
import type { Ending, Tool, ToolResult } from "./tool.ts";
import { answerCall, openCalls, repeats } from "./transcript.ts";
import { withPrefaces } from "./workspace.ts";

const MAX_REMINDERS = 2;
/** A held `send` rightly comes three times. */
const MAX_REPEATS = 4;

export interface Agent {
  readonly instructions: string;
  readonly tools: readonly Tool[];
  /** Model calls. */
  readonly maxSteps: number;
  /** New input enters here, before each model call. */
  beforeStep(): Promise<void>;
  /** What to tell a model that wrote `text` and called nothing. Undefined accepts that it has stopped. */
  remind(text: string): string | undefined;
}

/** Why a run stopped without a tool that ends it. */
export type Failure = "no_call" | "repeating" | "step_limit" | "budget" | ModelErrorCode;

export type Outcome = Ending | { readonly kind: "failed"; readonly failure: Failure };

/**
 * The one agent loop: answer the open calls, take new input, ask the model. It rejects only when the run is
 * aborted or the store fails, and the run can then be resumed from its rows.
 */
export async function runLoop(run: Run, agent: Agent): Promise<Outcome> {
  let reminders = 0;
  await answerCalls(run, agent, { wasInterrupted: true });

  while (!run.ending) {
    if (run.steps.filter((step) => step.role === "assistant").length >= agent.maxSteps)
      return failed("step_limit");
    if (repeats(run.steps) >= MAX_REPEATS) return failed("repeating");

    await agent.beforeStep();
    const failure = await askModel(run, agent);
    if (failure) return failed(failure);

    const reply = run.steps.at(-1);
    if (reply?.role === "assistant" && reply.calls.length === 0) {
      const reminder = agent.remind(reply.text);
      if (reminder === undefined || ++reminders > MAX_REMINDERS) return failed("no_call");
      run.tell(reminder);
    }
    await answerCalls(run, agent, { wasInterrupted: false });
  }
  return run.ending;
}

function failed(failure: Failure): Outcome {
  return { kind: "failed", failure };
}

async function askModel(run: Run, agent: Agent): Promise<Failure | undefined> {
  const { workspace, kind, place, task, signal, messages } = run;
  const { tools } = agent;
  const instructions = await withPrefaces(workspace, agent.instructions);
  signal.throwIfAborted();
  try {
    const account = { kind, conversation: place.conversation, task };
    const reply = await workspace.spend.complete(account, { instructions, tools, messages, signal });
    run.add(reply.message);
    return undefined;
  } catch (error) {
    if (error instanceof BudgetError) return "budget";
    if (!(error instanceof ModelError)) throw error;
    workspace.logger.warn({ run: run.id, code: error.code }, error.message);
    return error.code;
  }
}

const UNKNOWN_OUTCOME: ToolResult = {
  text: "Hilo restarted during this call, and it may or may not have happened. Check before you repeat it.",
  isError: true,
};

async function answerCalls(
  run: Run,
  agent: Agent,
  { wasInterrupted }: { wasInterrupted: boolean },
): Promise<void> {
  for (const [index, call] of openCalls(run.steps).entries()) {
    if (run.ending) return;
    const tool = agent.tools.find(({ name }) => name === call.name);
    const stepsBefore = run.steps.length;
    const mayHaveRun = wasInterrupted && index === 0 && tool?.isUnrepeatable;
    const result = mayHaveRun ? UNKNOWN_OUTCOME : await callTool(run, tool, call);

    const wasCommitted = run.steps.length > stepsBefore;
    if (!wasCommitted) await record(run, result);
  }
}

/** Every call takes this path, and whatever goes wrong in it goes back to the model. */
async function callTool(run: Run, tool: Tool | undefined, call: ToolCall): Promise<ToolResult> {
  if (!tool) return { text: `There is no tool named ${JSON.stringify(call.name)}.`, isError: true };
  run.signal.throwIfAborted();
  if (tool.isUnrepeatable) await run.workspace.store.commit(() => run.save());
  try {
    return await tool.call(call.arguments, run);
  } catch (error) {
    if (run.signal.aborted || error instanceof Database.SqliteError) throw error;
    if (error instanceof RequestError || error instanceof ChatError)
      return { text: error.message, isError: true };
    run.workspace.logger.error({ err: error, run: run.id, tool: tool.name }, "a tool failed");
    return { text: `${tool.name} failed with an internal error.`, isError: true };
  }
}

/** A Worker stores every step. Another run can make its reads again, so it stores them only with a write. */
async function record(run: Run, result: ToolResult): Promise<void> {
  const { added, ending } = answerCall(run.steps, result);
  if (ending || run.kind === "worker") await run.commit(() => result);
  else for (const step of added) run.add(step);
}
