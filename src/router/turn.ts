import type { Outcome } from "../agent/loop.ts";
import type { Run } from "../agent/run.ts";
import { forgetRun, storedTurn } from "../agent/run-rows.ts";
import type { StoredRun, TurnState } from "../agent/run-state.ts";
import { ThreadChanges } from "../agent/thread-changes.ts";
import { openCalls } from "../agent/transcript.ts";
import { type Place, UNTHREADED } from "../chat/types.ts";
import { type DraftNeeds, DraftWriter } from "../delivery/draft-writer.ts";
import { notesOnAwaited } from "../delivery/release-take-back.ts";
import { addExchange } from "../directory/streams.ts";
import { unseal } from "../ifc/sealed.ts";
import { entryById } from "../store/entries.ts";
import type { LogChanges } from "../store/log.ts";
import type { Input } from "../store/mailbox.ts";
import { takePartIn } from "../store/threads.ts";
import type { Background } from "../support/background.ts";
import type { Random } from "../support/random.ts";
import { TRIGGERED_RESULT } from "../tasks/triggers/runs.ts";
import { blankTurn, Endings, newTurnId } from "./endings.ts";
import { dueInputs } from "./inputs.ts";
import { NOTES, REMINDER, ROUTER_INSTRUCTIONS } from "./instructions.ts";
import { failureOf } from "./outcome.ts";
import { answering, askersOf } from "./owed.ts";
import { TELL_OF_WAIT_AFTER_MS } from "./pauses.ts";
import { readingOf } from "./readings/rows.ts";
import { mayReachTurn, type ScreenNeeds } from "./screen.ts";
import { renderInputs } from "./situation.ts";
import { buildView, type ViewNeeds } from "./view.ts";

const MAX_STEPS = 16;
/** After a send, text this short is a sign-off and needs no reminder. Longer text may be an unsent answer. */
const AFTERWORD_CHARS = 200;
const READING_TOOLS = ["search", "read", "task_list"];
const DELEGATING_TOOLS = ["task_start", "schedule"];
const SMALL_VIEW_SCALE = 0.1;
const SPLIT = new Error("The turn is split among its askers.");

export interface TurnNeeds extends ScreenNeeds, ViewNeeds, Pick<DraftNeeds, "drafts"> {
  readonly logChanges: LogChanges;
  readonly random: Random;
  readonly background: Background;
  /** Stores a thread that Hilo is drawn into midway. Resolves to false if some of it could not be read. */
  readThread(place: Place, inputs: readonly Input[]): Promise<boolean>;
  hasPersonalConnector(): boolean;
}

/** One run of the Router for one thread. Its inputs leave the mailbox in the transaction that ends it. */
export class Turn {
  readonly #needs: TurnNeeds;
  readonly #place: Place;
  readonly #controller: AbortController;
  readonly #inputs: Input[] = [];

  constructor(needs: TurnNeeds, place: Place, controller: AbortController) {
    this.#needs = needs;
    this.#place = place;
    this.#controller = controller;
  }

  /** After `withdraw` the inputs stay in the mailbox, and the lane's next turn starts again from them. */
  async take(screened: readonly Input[]): Promise<void> {
    const { store, directory, loop, logChanges } = this.#needs;
    const isWhole = await this.#needs.readThread(this.#place, screened);

    // An input that came while its readers were unknown is in no stream yet. It must stand before its answer.
    const late = screened.filter(({ entry }) => entry.stream === undefined);
    if (late.length > 0) {
      await store.commit((tx) => {
        for (const { entry } of late) addExchange(tx, directory, entry);
        if (askersOf(late).length > 0) takePartIn(tx, this.#place);
      });
    }

    const fresh = this.#freshInputs();
    const stored = this.#runFor(fresh);
    if (!stored) return;
    // Stored steps answer only the inputs that they were written for. Later ones join as news.
    this.#inputs.push(...fresh.filter(({ entry }) => stored.state.inputs.includes(entry.id)));
    if (this.#inputs.length === 0) return store.commit((tx) => forgetRun(tx, stored.id));

    const run: Run<TurnState> = loop.open(stored, {
      signal: this.#controller.signal,
      onWrite: () => {
        if (this.#mustSplit(run)) this.#controller.abort(SPLIT);
        run.signal.throwIfAborted();
        // No other asker may join from here on. That could split the turn, which would start its Task a second time.
        if (this.#mayNeedOwnAccount(run)) run.state.isAlone = true;
      },
      onEnd: (tx, ending) => endings.end(tx, ending),
      answering: (sending) => answering(this.#needs, run, this.#inputs, sending),
    });
    const endings = new Endings(this.#needs, run, this.#inputs);
    const news = new ThreadChanges(logChanges, [this.#place], ({ kind, author }, verb) =>
      kind === "result" ? verb === "deleted" : kind === "message" && !directory.people.get(author)?.isBot,
    );
    run.watches.push((_sources, isPeek) => {
      if (isPeek) return news.isEmpty ? undefined : "The thread has changed.";
      return this.#takeNews(run, news, "people");
    });
    const notes = [
      ...(isWhole ? [] : [NOTES.partlyRead]),
      ...(readingOf(store, { ...this.#place, thread: UNTHREADED }, "index") ? [NOTES.stillIndexing] : []),
      ...notesOnAwaited(store, run),
      ...(run.state.hasWithdrawn ? [NOTES.withdrawn] : []),
      ...(run.inheritance.triggered ? [TRIGGERED_RESULT] : []),
      ...(this.#isShared ? [NOTES.shared] : []),
      ...(this.#inputs.some((input) => input.wasPassedOver) ? [NOTES.passedOver] : []),
    ];

    const cancelNotice = this.#needs.clock.after(TELL_OF_WAIT_AFTER_MS, () => this.#tellOfWait(run));
    try {
      const outcome = await this.#think(run, news, notes);
      if (!run.ending) await run.write((tx) => endings.end(tx, outcome));
    } catch (error) {
      if (run.signal.reason !== SPLIT) throw error;
      await store.commit((tx) => endings.split(tx));
    } finally {
      cancelNotice();
      news.stop();
    }
  }

  get #isShared(): boolean {
    return askersOf(this.#inputs).length > 1;
  }

  #mustSplit(run: Run<TurnState>): boolean {
    const [requester, ...others] = run.authority.people;
    // Nothing that a diverted turn does may show in its thread, so it could not leave an asker to the next turn.
    if (run.inheritance.diversion) return askersOf(this.#inputs).some((asker) => asker !== requester);
    return others.length > 0 && !run.state.isAlone && this.#mayNeedOwnAccount(run);
  }

  /** Whether it is about to hand on work that may need a person's own account. Work for two could use neither's. */
  #mayNeedOwnAccount({ authority, steps }: Run<TurnState>): boolean {
    if (!authority.isAsked || authority.scope === "here" || !this.#needs.hasPersonalConnector()) return false;
    return openCalls(steps).some(({ name }) => DELEGATING_TOOLS.includes(name));
  }

  /** Once the turn has seen what its thread may not, even this notice could tell the thread something. */
  #tellOfWait(run: Run<TurnState>): void {
    const { store, pauses, background } = this.#needs;
    const place = this.#place;
    background.run("telling of a wait", () =>
      store.commit((tx) => {
        const isOver =
          run.ending || run.signal.aborted || run.state.answered || askersOf(this.#inputs).length === 0;
        if (isOver || run.inheritance.diversion || run.isDueForDiversion) return;
        pauses.tell(tx, { pause: "unavailable", place, inputs: this.#inputs, outlet: place });
      }),
    );
  }

  /** A stored turn that has done nothing but wait starts anew, for whoever is waiting now. */
  #runFor(inputs: readonly Input[]): StoredRun<TurnState> | undefined {
    const { store, random } = this.#needs;
    const sealed = storedTurn(store, this.#place);
    if (!sealed) return blankTurn(store, newTurnId(random), inputs);
    const stored = unseal(sealed);
    const { steps, state, inheritance } = stored;
    const mustGoOn = steps.length > 0 || state.isAlone || state.hasWithdrawn || inheritance.diversion;
    return mustGoOn ? stored : blankTurn(store, stored.id, inputs);
  }

  /** Where the view may be what the model cannot take, it is tried again with less. */
  async #think(run: Run<TurnState>, news: ThreadChanges, notes: string[]): Promise<Outcome> {
    const outcome = await this.#drive(run, news, notes, 1);
    const failure = failureOf(run, outcome);
    if (failure === "too_long") return this.#drive(run, news, notes, SMALL_VIEW_SCALE);
    const isRefused = ({ entry }: Input): boolean =>
      entryById(this.#needs.store, entry.id)?.isRefused === true;
    if (failure !== "refused" || this.#inputs.some(isRefused)) return outcome;
    return this.#drive(run, news, [...notes, NOTES.bare], 0);
  }

  async #drive(run: Run<TurnState>, news: ThreadChanges, notes: string[], scale: number): Promise<Outcome> {
    const { loop } = this.#needs;
    run.opening = [await buildView(this.#needs, run, { inputs: this.#inputs, notes, scale })];
    const draft = new DraftWriter(this.#needs, run);
    const driving = loop.drive(run, {
      instructions: ROUTER_INSTRUCTIONS,
      tools: loop.toolkit.tools("turn"),
      maxSteps: MAX_STEPS,
      beforeStep: async () => {
        const text = this.#takeNews(run, news, "anyone");
        if (text) run.tell(text);
        // Left for later, its deletion would tell the thread what a diverted turn goes on to do.
        if (run.inheritance.diversion) draft.discard();
      },
      // Nobody is watching for what a schedule posts.
      onFirstCall: run.inheritance.triggered ? undefined : (call) => draft.wrote(call),
      afterReply: () => draft.pause(),
      remind: (text) => (isAfterword(run, text) ? undefined : REMINDER),
    });
    return driving.finally(() => draft.discard());
  }

  /** The due inputs that this turn does not have yet. One that needs screening waits for the next turn. */
  #freshInputs(): Input[] {
    const isTaken = ({ entry }: Input): boolean => this.#inputs.some((input) => input.entry.id === entry.id);
    return dueInputs(this.#needs, this.#place).filter(
      (input) => !isTaken(input) && mayReachTurn(this.#needs, input),
    );
  }

  /** The model is told not to answer these, so no send may count for them. */
  #dropTakenBack(): void {
    const standing = this.#inputs.filter(
      ({ kind, entry }) => kind !== "request" || entryById(this.#needs.store, entry.id),
    );
    this.#inputs.splice(0, Infinity, ...standing);
  }

  /** Only people hold a send. Automated inputs join between model calls. */
  #takeNews(run: Run<TurnState>, news: ThreadChanges, from: "people" | "anyone"): string | undefined {
    const fresh = this.#freshInputs().filter(({ kind }) => from === "anyone" || kind === "request");
    const joining = fresh.filter((input) => mayJoin(run, input));
    const joiningIds = joining.map(({ entry }) => entry.id);
    const lines = news.take(run, joiningIds);
    this.#dropTakenBack();
    if (lines.length > 0 && fresh.some((input) => input.kind === "request" && !joining.includes(input)))
      lines.push(NOTES.nextTurn);
    if (joining.length > 0) {
      this.#inputs.push(...joining);
      for (const { authority } of joining) run.join(authority);
      run.state.inputs = this.#inputs.map(({ entry }) => entry.id);
      run.state.answered = undefined;
      // The same words make another Task once a person has written again.
      if (joining.some(({ kind }) => kind === "request")) run.state.started = {};
      if (this.#isShared) lines.push(NOTES.shared);
      lines.push(renderInputs(run, "# Answer now, as well", joining));
    }
    return lines.length === 0 ? undefined : lines.join("\n\n");
  }
}

/**
 * An input waits for the next turn if this one is diverted, or has been refused: a release would end it with a
 * text that was written before the input came. A person's request also waits if nobody asked for this turn,
 * because a run's authority never grows, and the request would get less than its due.
 */
function mayJoin(run: Run<TurnState>, { authority }: Input): boolean {
  if (run.state.refused || run.inheritance.diversion || run.isDueForDiversion) return false;
  if (run.inheritance.triggered) return false;
  if (run.state.isAlone && authority.people.some((person) => !run.authority.people.includes(person)))
    return false;
  return run.authority.isAsked || !authority.isAsked;
}

/** Text that follows a reading is what was found, however short, even if a message went out before it. */
function isAfterword({ state, steps }: Run<TurnState>, text: string): boolean {
  const calls = steps.flatMap((step) => (step.role === "assistant" ? step.calls : []));
  const hasJustRead = READING_TOOLS.includes(calls.at(-1)?.name ?? "");
  return state.answered !== undefined && text.length <= AFTERWORD_CHARS && !hasJustRead;
}
