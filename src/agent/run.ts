import type { Place } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { flows } from "../ifc/flow.ts";
import type { Sealed } from "../ifc/sealed.ts";
import type { Store, Transaction } from "../store/store.ts";
import type { Clock } from "../support/clock.ts";
import { retry } from "../support/retry.ts";
import { type Message, userMessage } from "./model.ts";
import { type Erasure, withoutQuote } from "./quotes.ts";
import type { Ending, ToolResult } from "./result.ts";
import { RunAccess } from "./run-access.ts";
import type { Answering, RunHooks, Sending, Watch } from "./run-hooks.ts";
import { forgetSteps, saveRun } from "./run-rows.ts";
import type { Origin, RunState, Step, StoredRun } from "./run-state.ts";
import type { Source } from "./source.ts";
import { answerCall } from "./transcript.ts";

interface Needs {
  readonly store: Store;
  readonly directory: Directory;
  readonly clock: Clock;
  locate(ref: string, run: Run): AsyncIterable<Sealed<Source>>;
}

/** One use of the model with one label: its steps, and how it stores them. What it may read is in `RunAccess`. */
export class Run<State extends RunState = RunState> extends RunAccess {
  readonly id: string;
  readonly state: State;
  readonly signal: AbortSignal;
  /** What it is shown before its steps. Not stored: a run that resumes is shown things as they then are. */
  opening: readonly Message[] = [];
  /** The ids of the entries in its opening, so that no section repeats one. */
  readonly shownEntries: Set<number> = new Set();
  /** What else its opening has, for the audit trail. `starts` are the entries that it has only the start of. */
  alsoShown: { starts: number[]; refs: string[]; summaries: [stream: string, through: number][] } = {
    starts: [],
    refs: [],
    summaries: [],
  };
  /** Asked in the transaction of each `send`. A change holds the send. */
  readonly watches: Watch[] = [];
  /** Set by the step that ended it. */
  ending: Ending | undefined;
  readonly #needs: Needs;
  readonly #hooks: RunHooks;
  #steps: Step[];
  #savedSteps: number;

  constructor(needs: Needs, stored: StoredRun<State>, hooks: RunHooks) {
    super(needs.directory, stored.place, stored.inheritance);
    this.#needs = needs;
    this.#hooks = hooks;
    this.id = stored.id;
    this.state = stored.state;
    this.signal = hooks.signal;
    this.#steps = [...stored.steps];
    this.#savedSteps = stored.steps.length;
  }

  get origin(): Origin {
    const { id, place, state, authority } = this;
    const own =
      state.kind === "worker"
        ? { task: state.task }
        : { isSecondTry: state.kind === "turn" && state.isSecondTry };
    const { diversion, triggered } = this.inheritance;
    return { run: id, kind: state.kind, place, authority, diversion, triggered, ...own };
  }

  get steps(): readonly Step[] {
    return this.#steps;
  }

  get messages(): readonly Message[] {
    return [...this.opening, ...this.#steps];
  }

  answering(sending: Sending): Answering | undefined {
    return this.#hooks.answering?.(sending);
  }

  add(step: Step): void {
    this.#steps.push(step);
  }

  tell(text: string): void {
    this.add(userMessage(text));
  }

  /** Keeps the steps in memory the same as the stored ones. See `eraseQuotes`. */
  eraseQuote(ref: string, what: Erasure): void {
    this.#steps = this.#steps.map((step) => withoutQuote(step, ref, what));
  }

  /** Puts a shorter history in the place of the steps. The label stays. */
  replaceSteps(tx: Transaction, steps: readonly Step[]): void {
    forgetSteps(tx, this.id);
    this.#steps = [...steps];
    this.#savedSteps = 0;
  }

  /** Stores its state, and the steps that are not yet stored. */
  save(tx: Transaction): void {
    const { id, place, inheritance, state } = this;
    saveRun(tx, { id, place, inheritance, state, steps: this.#steps.slice(this.#savedSteps) });
    const count = this.#steps.length;
    tx.afterCommit(() => (this.#savedSteps = count));
  }

  /**
   * The one way for a run to write. It first settles whether the run is diverted, so nothing that is written
   * can go by an older label. If the store fails, this object is ahead of it and must be dropped.
   */
  async write<T>(work: (tx: Transaction) => T): Promise<T> {
    if (this.isDueForDiversion) await this.#divert();
    return this.#transact(work);
  }

  /** Stores a tool's writes and its result in one transaction, so that a restart finds both or neither. */
  commit(work: (tx: Transaction) => ToolResult): Promise<ToolResult> {
    return this.write((tx) => {
      const result = work(tx);
      const { added, ending } = answerCall(this.#steps, result);
      this.#steps.push(...added);
      this.ending = ending;
      // Only a Worker's steps are of use once it has ended.
      if (!ending || this.state.kind === "worker") this.save(tx);
      if (ending) this.#hooks.onEnd(tx, ending);
      return result;
    });
  }

  /** Whether it has seen something that its thread may not read, and is not yet diverted. */
  get isDueForDiversion(): boolean {
    if (this.inheritance.diversion || this.state.kind === "triage") return false;
    return !flows(this.keptLabel, [this.place.conversation], this.#needs.directory.lastKnown);
  }

  protected locate(ref: string): AsyncIterable<Sealed<Source>> {
    return this.#needs.locate(ref, this);
  }

  /** A diversion is for good, so it waits out an outage and is never decided on a roster that cannot be read. */
  async #divert(): Promise<void> {
    const { directory, clock } = this.#needs;
    const findDm = (): Promise<Place | undefined> =>
      directory.dmThatMayRead(this.authority.people[0], this.keptLabel);
    const dm = await retry(findDm, { clock, signal: this.signal, shouldRetry: () => true });
    // Looking for the DM has read the rosters anew.
    if (!this.isDueForDiversion) return;
    this.divertTo(dm);
    await this.#transact((tx) => this.save(tx));
  }

  #transact<T>(work: (tx: Transaction) => T): Promise<T> {
    return this.#needs.store.commit((tx) => {
      this.signal.throwIfAborted();
      this.#hooks.onWrite?.(tx);
      return work(tx);
    });
  }
}
