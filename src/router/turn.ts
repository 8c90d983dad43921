import { type Outcome, runLoop } from "../agent/loop.ts";
import { Run } from "../agent/run.ts";
import type { StoredRun } from "../agent/runs.ts";
import { toolsFor, type Workspace } from "../agent/workspace.ts";
import type { Place } from "../chat/types.ts";
import type { Delivery } from "../delivery/feature.ts";
import { addExchange } from "../directory/streams.ts";
import { obstacles } from "../ifc/flow.ts";
import { OPEN } from "../ifc/label.ts";
import type { Summaries } from "../knowledge/summaries/summaries.ts";
import type { Input } from "../store/mailbox.ts";
import { randomToken } from "../support/random.ts";
import { isConfinedBy } from "./confinement.ts";
import { REMINDER, ROUTER_INSTRUCTIONS, WITHDRAWN_NOTE } from "./instructions.ts";
import { ThreadNews } from "./news.ts";
import { auditTurn, noticeFor, unreportedResults } from "./outcome.ts";
import { mayReachTurn } from "./screen.ts";
import { renderInputs } from "./situation.ts";
import { readThreadOnce } from "./thread-history.ts";
import { buildView } from "./view.ts";

const MAX_STEPS = 16;
const MAX_INPUTS = 50;
/** After a send, a closing "Done." is nothing to chase. Longer text may be an answer that nobody saw. */
const AFTERWORD_CHARS = 200;
const READING_TOOLS = ["search", "read", "task_list"];
const SMALL_VIEW_SCALE = 0.1;

export interface RouterParts {
  readonly workspace: Workspace;
  readonly delivery: Delivery;
  readonly summaries: Summaries;
}

/** The inputs of a thread that can be taken now. A result waits while the thread awaits a release. */
export function dueInputs({ workspace, delivery }: RouterParts, place: Place): Input[] {
  const inputs = workspace.mailbox.inputs(place, MAX_INPUTS);
  const mustWait = inputs.some((input) => input.kind === "result") && delivery.releases.isAwaitedIn(place);
  if (!mustWait) return inputs;
  const all = workspace.mailbox.inputs(place, Number.MAX_SAFE_INTEGER);
  return all.filter((input) => input.kind !== "result").slice(0, MAX_INPUTS);
}

/** One run of the Router for one thread. Its inputs leave the mailbox in the transaction that ends it. */
export class Turn {
  readonly news: ThreadNews;
  readonly #parts: RouterParts;
  readonly #place: Place;
  readonly #signal: AbortSignal;
  readonly #inputs: Input[] = [];

  constructor(parts: RouterParts, place: Place, signal: AbortSignal) {
    this.#parts = parts;
    this.#place = place;
    this.#signal = signal;
    this.news = new ThreadNews(parts.workspace);
  }

  /** After `withdraw` the inputs stay in the mailbox, and the lane's next turn starts again from them. */
  async take(screened: readonly Input[]): Promise<void> {
    const { workspace, delivery } = this.#parts;
    const notes: string[] = [];
    if (!(await readThreadOnce(workspace, this.#place, screened)))
      notes.push("Some of this thread could not be read.");
    if (delivery.releases.isAwaitedIn(this.#place))
      notes.push("A release that you asked for here awaits its answer.");

    // An input that came while its readers were unknown must still stand before its answer.
    const late = screened.filter(({ entry }) => entry.stream === undefined);
    if (late.length > 0) {
      await workspace.store.commit(() => {
        for (const { entry } of late) addExchange(workspace, entry);
      });
    }

    // From here on, whatever the view does not hold is news.
    this.news.clear();
    const fresh = this.#freshInputs();
    if (fresh.length === 0) return;
    const stored = workspace.runs.interrupted("turn", this.#place);
    // Stored steps answer only the inputs that they were written for. Later ones join as news.
    const inputs = fresh.filter(({ entry }) => stored?.state.inputs?.includes(entry.id) ?? true);
    if (stored && inputs.length === 0) return workspace.store.commit(() => workspace.runs.forget(stored.id));

    const run = this.#openRun(stored ?? this.#newRun(inputs));
    this.#addInputs(run, inputs);
    if (run.state.hasWithdrawn) notes.push(WITHDRAWN_NOTE);

    let outcome = await this.#think(run, notes, 1);
    if (outcome.kind === "failed" && outcome.failure === "too_long") {
      outcome = await this.#think(run, notes, SMALL_VIEW_SCALE);
    }
    if (outcome.kind !== "failed") return;
    await workspace.store.commit(() => {
      this.#signal.throwIfAborted();
      this.#close(run, outcome);
    });
  }

  #newRun(inputs: readonly Input[]): StoredRun {
    return {
      id: `r${randomToken(this.#parts.workspace.random, 11)}`,
      state: {
        label: OPEN,
        requesters: [],
        isConfined: isConfinedBy(this.#parts.workspace, inputs),
        isSecondTry: inputs.every(({ kind }) => kind === "undelivered"),
      },
      steps: [],
    };
  }

  #openRun(stored: StoredRun): Run {
    const run: Run = new Run(this.#parts.workspace, {
      ...stored,
      kind: "turn",
      place: this.#place,
      signal: this.#signal,
      onEnd: (ending) => (ending.kind === "withdrawn" ? this.#startAgain(run) : this.#close(run, ending)),
    });
    run.see([this.#place.conversation]);
    run.watches.push(() => this.#takeNews(run));
    return run;
  }

  #addInputs(run: Run, inputs: readonly Input[]): void {
    this.#inputs.push(...inputs);
    run.state.inputs = this.#inputs.map(({ entry }) => entry.id);
    run.state.requesters = [...new Set([...run.requesters, ...inputs.map((input) => input.requester)])];
  }

  async #think(run: Run, notes: readonly string[], scale: number): Promise<Outcome> {
    const { workspace, summaries } = this.#parts;
    run.opening = [await buildView(run, { summaries, inputs: this.#inputs, notes, scale })];
    return runLoop(run, {
      instructions: ROUTER_INSTRUCTIONS,
      tools: toolsFor(workspace, "turn"),
      maxSteps: MAX_STEPS,
      beforeStep: async () => {
        const news = this.#takeNews(run, { withAutomated: true });
        if (news) run.tell(news);
      },
      remind: (text) => (isAfterword(run, text) ? undefined : REMINDER),
    });
  }

  /** The due inputs that this turn does not have yet. One that needs screening waits for the next turn. */
  #freshInputs(): Input[] {
    const isTaken = ({ entry }: Input): boolean => this.#inputs.some((input) => input.entry.id === entry.id);
    return dueInputs(this.#parts, this.#place).filter(
      (input) => !isTaken(input) && mayReachTurn(this.#parts.workspace, input),
    );
  }

  /** Only people hold a send. Automated inputs join between model calls. */
  #takeNews(run: Run, { withAutomated = false } = {}): string | undefined {
    const fresh = canAnswerMore(run) ? this.#freshInputs() : [];
    const joining = fresh.filter(({ kind }) => withAutomated || kind === "request");
    const lines = this.news.take(
      run,
      joining.map((input) => input.entry),
    );
    if (joining.length > 0) {
      this.#addInputs(run, joining);
      run.state.answered = undefined;
      lines.push(renderInputs(run, "# Answer now, as well", joining));
    }
    return lines.length === 0 ? undefined : lines.join("\n\n");
  }

  /** The label and the steps go together: nothing that the withdrawn run saw reaches the next one. */
  #startAgain(run: Run): void {
    const { runs } = this.#parts.workspace;
    runs.forget(run.id);
    const state = {
      label: OPEN,
      requesters: [],
      isConfined: true,
      hasWithdrawn: true,
      isSecondTry: run.state.isSecondTry,
      inputs: run.state.inputs,
    };
    runs.save({ id: run.id, kind: run.kind, place: run.place, state }, []);
    auditTurn(run, { kind: "withdrawn" }, this.#inputs);
  }

  #close(run: Run, outcome: Outcome): void {
    const { workspace, delivery } = this.#parts;
    const unreported = unreportedResults(run, outcome, this.#inputs);
    const settled = this.#inputs.filter((input) => !unreported.includes(input));
    for (const { entry } of this.#inputs) addExchange(workspace, entry);
    for (const { entry } of settled) workspace.mailbox.remove(entry);
    workspace.runs.forget(run.id);

    const notice = noticeFor(run, outcome, settled);
    if (notice) delivery.outbox.notice(this.#place, notice);
    auditTurn(run, outcome, this.#inputs);
  }
}

/**
 * New inputs wait for the next turn once this one has read what it may not say here, or has been refused: a
 * release would end it with a draft that was written before them.
 */
function canAnswerMore({ state, label, place, workspace }: Run): boolean {
  return !state.refused && obstacles(label, [place.conversation], workspace.directory).length === 0;
}

/** Text that follows a reading is what was found, however short, even if a message went out before it. */
function isAfterword({ state, steps }: Run, text: string): boolean {
  const calls = steps.flatMap((step) => (step.role === "assistant" ? step.calls : []));
  const hasJustRead = READING_TOOLS.includes(calls.at(-1)?.name ?? "");
  return state.answered !== undefined && text.length <= AFTERWORD_CHARS && !hasJustRead;
}
