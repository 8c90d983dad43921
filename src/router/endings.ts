import type { Outcome } from "../agent/loop.ts";
import type { Run } from "../agent/run.ts";
import { forgetRun, saveRun } from "../agent/run-rows.ts";
import { outletOf, type StoredRun, type TurnState } from "../agent/run-state.ts";
import { addExchange } from "../directory/streams.ts";
import { confine, join } from "../ifc/authority.ts";
import { OPEN } from "../ifc/label.ts";
import { placeOf } from "../store/entry.ts";
import { markRefused } from "../store/log.ts";
import type { Input } from "../store/mailbox.ts";
import type { Queryable, Transaction } from "../store/store.ts";
import { type Random, randomToken } from "../support/random.ts";
import { triggeredRunOf } from "../tasks/triggers/runs.ts";
import { dueInputs, settleInputs } from "./inputs.ts";
import { auditTurn, closingNotices, failureOf } from "./outcome.ts";
import {
  answeredInputs,
  askersOf,
  causeOf,
  firstAskersRequests,
  leadingInput,
  settledInputs,
} from "./owed.ts";
import { hasWaitedTooLong } from "./pauses.ts";
import type { ScreenNeeds } from "./screen.ts";
import type { ViewNeeds } from "./view.ts";

export function newTurnId(random: Random): string {
  return `r${randomToken(random, 11)}`;
}

/** Undefined if there is nothing to answer. People's requests set its authority, wherever there are any. */
export function blankTurn(
  store: Queryable,
  id: string,
  inputs: readonly Input[],
): StoredRun<TurnState> | undefined {
  const latest = leadingInput(inputs);
  if (!latest) return undefined;
  const authorities = inputs.map(({ authority }) => authority);
  const authority = authorities.sort((a, b) => Number(b.isAsked) - Number(a.isAsked)).reduce(join);
  const isSecondTry = inputs.every(({ kind }) => kind === "undelivered");
  const triggered = inputs.length === 1 ? triggeredRunOf(store, latest) : undefined;
  return {
    id,
    place: placeOf(latest.entry),
    inheritance: { label: OPEN, authority, cause: causeOf(store, latest), triggered },
    state: { kind: "turn", inputs: inputs.map(({ entry }) => entry.id), isSecondTry },
    steps: [],
  };
}

/** Each way in which a turn can stop, as one transaction. What stays in the mailbox gets the lane's next turn. */
export class Endings {
  readonly #needs: ScreenNeeds & ViewNeeds;
  readonly #run: Run<TurnState>;
  readonly #inputs: readonly Input[];

  constructor(needs: ScreenNeeds & ViewNeeds, run: Run<TurnState>, inputs: readonly Input[]) {
    this.#needs = needs;
    this.#run = run;
    this.#inputs = inputs;
  }

  end(tx: Transaction, outcome: Outcome): void {
    const run = this.#run;
    if (outcome.kind === "withdrawn") return this.#withdraw(tx);
    // An old request waits on beside a newer one, which it must not take down with it.
    if (
      outcome.kind === "paused" &&
      !this.#inputs.every((input) => hasWaitedTooLong(input, outcome.pause, tx.nowMs))
    )
      return this.#pause(tx, outcome);

    const failure = outcome.kind === "failed" && failureOf(run, outcome);
    if (failure && askersOf(this.#inputs).length > 1) return this.split(tx);
    // A diverted turn's refusal could be chosen to spell a secret, and so changes nothing for others.
    if (failure === "refused" && !run.inheritance.diversion)
      for (const { entry } of firstAskersRequests(this.#inputs)) markRefused(tx, entry);

    const settled = settledInputs(run, outcome, this.#inputs);
    // An input is settled only once, so no later turn's notice can get the same key.
    const last = leadingInput(settled);
    const cause = last && causeOf(tx, last);
    this.#settle(tx, settled);
    for (const { place, text } of closingNotices(run, outcome, settled))
      this.#needs.outbox.notice(tx, place, text, cause);
    this.#audit(tx, outcome);
  }

  /** A shared turn that cannot end well starts again for its first asker alone. The others follow. */
  split(tx: Transaction): void {
    const answered = answeredInputs(this.#run, this.#inputs);
    this.#settle(tx, answered);
    const waiting = this.#inputs.filter((input) => !answered.includes(input));
    const alone = blankTurn(tx, newTurnId(tx.random), firstAskersRequests(waiting));
    if (alone) saveRun(tx, { ...alone, state: { ...alone.state, isAlone: true } });
  }

  /** The label and the steps go together: nothing that the withdrawn run saw reaches the next one. */
  #withdraw(tx: Transaction): void {
    const { id, place, authority, state, inheritance } = this.#run;
    const { inputs, isSecondTry, isAlone } = state;
    const { cause, triggered } = inheritance;
    // Or the thread could tell, by a missing notice or sign of work, that the run had chosen to pause.
    for (const input of state.pausedInTheOpen ?? []) this.#needs.mailbox.setPaused(tx, input, input.paused);
    forgetRun(tx, id);
    saveRun(tx, {
      id,
      place,
      inheritance: { label: OPEN, authority: confine(authority), cause, triggered },
      state: { kind: "turn", inputs, isSecondTry, isAlone, hasWithdrawn: true },
      steps: [],
    });
    this.#audit(tx, { kind: "withdrawn" });
  }

  #pause(tx: Transaction, outcome: Extract<Outcome, { kind: "paused" }>): void {
    const { pause } = outcome;
    const run = this.#run;
    // Whatever else is due here waits too, since no other turn may take this one's place.
    const due = dueInputs(this.#needs, run.place);
    // A diverted turn's pause could be chosen to spell a secret, so it must not use up the notice of the others.
    const isOwn = ({ entry }: Input): boolean => run.state.inputs.includes(entry.id);
    const inputs = run.inheritance.diversion ? due.filter(isOwn) : due;
    const behind = due.filter((input) => !inputs.includes(input));
    if (run.inheritance.diversion)
      run.state.pausedInTheOpen ??= inputs.map(({ entry: { id }, paused }) => ({ id, paused }));
    run.save(tx);
    if (inputs.some(({ paused }) => !paused)) this.#audit(tx, outcome);
    const paused = { pause, place: run.place, inputs, outlet: outletOf(run.origin), run: run.id };
    this.#needs.pauses.begin(tx, paused, behind);
  }

  #settle(tx: Transaction, settled: readonly Input[]): void {
    const { directory, mailbox } = this.#needs;
    for (const input of this.#inputs) {
      addExchange(tx, directory, input.entry);
      if (input.kind === "request" && !settled.includes(input)) mailbox.markPassedOver(tx, input.entry);
    }
    settleInputs(tx, this.#needs, settled);
    forgetRun(tx, this.#run.id);
  }

  #audit(tx: Transaction, outcome: Outcome): void {
    auditTurn(tx, this.#needs.loop.toolkit, this.#run, outcome, this.#inputs);
  }
}
