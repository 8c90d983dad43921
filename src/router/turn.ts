import type { Outcome } from "../agent/loop.ts";
import type { Run } from "../agent/run.ts";
import { forgetRun, saveRun, storedTurn } from "../agent/run-rows.ts";
import type { StoredRun, TurnState } from "../agent/run-state.ts";
import { ThreadChanges } from "../agent/thread-changes.ts";
import type { Place } from "../chat/types.ts";
import { awaitsRelease } from "../delivery/release-rows.ts";
import { addExchange } from "../directory/streams.ts";
import { confine, join } from "../ifc/authority.ts";
import { OPEN } from "../ifc/label.ts";
import { unseal } from "../ifc/sealed.ts";
import type { LogChanges } from "../store/log.ts";
import type { Input } from "../store/mailbox.ts";
import type { Transaction } from "../store/store.ts";
import { type Random, randomToken } from "../support/random.ts";
import { dueInputs, settleInputs } from "./inputs.ts";
import { NOTES, REMINDER, ROUTER_INSTRUCTIONS } from "./instructions.ts";
import { auditTurn, closingNotices, otherDms, unreportedResults } from "./outcome.ts";
import { mayReachTurn, type ScreenNeeds } from "./screen.ts";
import { renderInputs } from "./situation.ts";
import { buildView, type ViewNeeds } from "./view.ts";

const MAX_STEPS = 16;
/** After a send, text this short is a sign-off and needs no reminder. Longer text may be an unsent answer. */
const AFTERWORD_CHARS = 200;
const READING_TOOLS = ["search", "read", "task_list"];
const SMALL_VIEW_SCALE = 0.1;

export interface TurnNeeds extends ScreenNeeds, ViewNeeds {
  readonly logChanges: LogChanges;
  readonly random: Random;
  /** Stores a thread that Hilo is drawn into midway. Resolves to false if some of it could not be read. */
  readThread(place: Place, inputs: readonly Input[]): Promise<boolean>;
}

/** One run of the Router for one thread. Its inputs leave the mailbox in the transaction that ends it. */
export class Turn {
  readonly #needs: TurnNeeds;
  readonly #place: Place;
  readonly #signal: AbortSignal;
  readonly #inputs: Input[] = [];

  constructor(needs: TurnNeeds, place: Place, signal: AbortSignal) {
    this.#needs = needs;
    this.#place = place;
    this.#signal = signal;
  }

  /** After `withdraw` the inputs stay in the mailbox, and the lane's next turn starts again from them. */
  async take(screened: readonly Input[]): Promise<void> {
    const { store, directory, loop, logChanges } = this.#needs;
    const isWhole = await this.#needs.readThread(this.#place, screened);

    // An input that came while its readers were unknown is in no stream yet. It must stand before its answer.
    const late = screened.filter(({ entry }) => entry.stream === undefined);
    if (late.length > 0)
      await store.commit((tx) => late.forEach(({ entry }) => addExchange(tx, directory, entry)));

    const fresh = this.#freshInputs();
    const sealed = storedTurn(store, this.#place);
    const stored = sealed ? unseal(sealed) : this.#newRun(fresh);
    if (!stored) return;
    // Stored steps answer only the inputs that they were written for. Later ones join as news.
    this.#inputs.push(...fresh.filter(({ entry }) => stored.state.inputs.includes(entry.id)));
    if (this.#inputs.length === 0) return store.commit((tx) => forgetRun(tx, stored.id));

    const run: Run<TurnState> = loop.open(stored, {
      signal: this.#signal,
      onEnd: (tx, ending) =>
        ending.kind === "withdrawn" ? this.#startAgain(tx, run) : this.#close(tx, run, ending),
    });
    const news = new ThreadChanges(logChanges, [this.#place], ({ kind, author }, verb) =>
      kind === "result" ? verb === "deleted" : kind === "message" && !directory.people.get(author)?.isBot,
    );
    run.watches.push(() => this.#takeNews(run, news, "people"));
    const notes = [
      ...(isWhole ? [] : [NOTES.partlyRead]),
      ...(awaitsRelease(store, this.#place) ? [NOTES.awaitsRelease] : []),
      ...(run.state.hasWithdrawn ? [NOTES.withdrawn] : []),
    ];

    try {
      let outcome = await this.#think(run, news, notes, 1);
      if (outcome.kind === "failed" && outcome.failure === "too_long")
        outcome = await this.#think(run, news, notes, SMALL_VIEW_SCALE);
      if (outcome.kind === "failed") {
        const others = await otherDms(run);
        await run.write((tx) => this.#close(tx, run, outcome, others));
      }
    } finally {
      news.stop();
    }
  }

  /** Undefined if there is nothing to answer. People's requests set its authority, wherever there are any. */
  #newRun(inputs: readonly Input[]): StoredRun<TurnState> | undefined {
    if (inputs.length === 0) return undefined;
    const authorities = inputs.map(({ authority }) => authority);
    const authority = authorities.sort((a, b) => Number(b.isAsked) - Number(a.isAsked)).reduce(join);
    const isSecondTry = inputs.every(({ kind }) => kind === "undelivered");
    return {
      id: `r${randomToken(this.#needs.random, 11)}`,
      place: this.#place,
      inheritance: { label: OPEN, authority },
      state: { kind: "turn", inputs: inputs.map(({ entry }) => entry.id), isSecondTry },
      steps: [],
    };
  }

  async #think(run: Run<TurnState>, news: ThreadChanges, notes: string[], scale: number): Promise<Outcome> {
    const { loop } = this.#needs;
    run.opening = [await buildView(this.#needs, run, { inputs: this.#inputs, notes, scale })];
    return loop.drive(run, {
      instructions: ROUTER_INSTRUCTIONS,
      tools: loop.toolkit.tools("turn"),
      maxSteps: MAX_STEPS,
      beforeStep: async () => {
        const text = this.#takeNews(run, news, "anyone");
        if (text) run.tell(text);
      },
      remind: (text) => (isAfterword(run, text) ? undefined : REMINDER),
    });
  }

  /** The due inputs that this turn does not have yet. One that needs screening waits for the next turn. */
  #freshInputs(): Input[] {
    const isTaken = ({ entry }: Input): boolean => this.#inputs.some((input) => input.entry.id === entry.id);
    return dueInputs(this.#needs, this.#place).filter(
      (input) => !isTaken(input) && mayReachTurn(this.#needs, input),
    );
  }

  /** Only people hold a send. Automated inputs join between model calls. */
  #takeNews(run: Run<TurnState>, news: ThreadChanges, from: "people" | "anyone"): string | undefined {
    const fresh = this.#freshInputs().filter(({ kind }) => from === "anyone" || kind === "request");
    const joining = fresh.filter((input) => mayJoin(run, input));
    const joiningIds = joining.map(({ entry }) => entry.id);
    const lines = news.take(run, joiningIds);
    if (lines.length > 0 && fresh.some((input) => input.kind === "request" && !joining.includes(input)))
      lines.push(NOTES.nextTurn);
    if (joining.length > 0) {
      this.#inputs.push(...joining);
      for (const { authority } of joining) run.join(authority);
      run.state.inputs = this.#inputs.map(({ entry }) => entry.id);
      run.state.answered = undefined;
      // The same words make another Task once a person has written again.
      if (joining.some(({ kind }) => kind === "request")) run.state.started = {};
      lines.push(renderInputs(run, "# Answer now, as well", joining));
    }
    return lines.length === 0 ? undefined : lines.join("\n\n");
  }

  /** The label and the steps go together: nothing that the withdrawn run saw reaches the next one. */
  #startAgain(tx: Transaction, run: Run<TurnState>): void {
    const { id, place, authority } = run;
    const { inputs, isSecondTry } = run.state;
    const state = { kind: "turn", inputs, isSecondTry, hasWithdrawn: true } as const;
    forgetRun(tx, id);
    saveRun(tx, { id, place, inheritance: { label: OPEN, authority: confine(authority) }, state, steps: [] });
    auditTurn(tx, this.#needs.loop.toolkit, run, { kind: "withdrawn" }, this.#inputs);
  }

  #close(tx: Transaction, run: Run<TurnState>, outcome: Outcome, others: Place[] = []): void {
    const { directory, outbox, loop } = this.#needs;
    const unreported = unreportedResults(run, outcome, this.#inputs);
    const settled = this.#inputs.filter((input) => !unreported.includes(input));
    for (const { entry } of this.#inputs) addExchange(tx, directory, entry);
    settleInputs(tx, this.#needs, settled);
    forgetRun(tx, run.id);
    const notices = closingNotices(run, outcome, settled, others);
    for (const { place, text } of notices) outbox.notice(tx, place, text);
    auditTurn(tx, loop.toolkit, run, outcome, this.#inputs);
  }
}

/**
 * An input waits for the next turn if this one is diverted, or has been refused: a release would end it with a
 * text that was written before the input came. A person's request also waits if nobody asked for this turn,
 * because a run's authority never grows, and the request would get less than its due.
 */
function mayJoin(run: Run<TurnState>, { authority }: Input): boolean {
  if (run.state.refused || run.inheritance.diversion || run.isDueForDiversion) return false;
  return run.authority.isAsked || !authority.isAsked;
}

/** Text that follows a reading is what was found, however short, even if a message went out before it. */
function isAfterword({ state, steps }: Run<TurnState>, text: string): boolean {
  const calls = steps.flatMap((step) => (step.role === "assistant" ? step.calls : []));
  const hasJustRead = READING_TOOLS.includes(calls.at(-1)?.name ?? "");
  return state.answered !== undefined && text.length <= AFTERWORD_CHARS && !hasJustRead;
}
