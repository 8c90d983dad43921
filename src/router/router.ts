import { forgetTurn } from "../agent/run-rows.ts";
import { type Place, UNTHREADED } from "../chat/types.ts";
import { personName } from "../directory/names.ts";
import type { PersonId } from "../ifc/readers.ts";
import { audit } from "../store/audit.ts";
import { isStoreFault } from "../store/database.ts";
import { isSamePlace, placeKey, placeOf } from "../store/entry.ts";
import type { Input } from "../store/mailbox.ts";
import type { Transaction } from "../store/store.ts";
import { Drain } from "../support/drain.ts";
import { FairQueue } from "../support/fair-queue.ts";
import { dueInputs, settleInputs } from "./inputs.ts";
import { NOTICES, stoppedBy, withPointers } from "./notices.ts";
import { screenInputs } from "./screen.ts";
import { Turn, type TurnNeeds } from "./turn.ts";

/** A quicker answer needs no sign that one is coming. */
const SHOW_WORKING_AFTER_MS = 200;
/** With the waits between them, about two minutes. */
const MAX_FAILURES = 8;

interface Needs extends TurnNeeds {
  readonly concurrency: number;
}

/** Gives each thread of a workspace its turns. Threads run side by side; the store orders what they commit. */
export class Router {
  readonly #needs: Needs;
  readonly #queue: FairQueue;
  /** One lane for each thread that has inputs. It takes one turn at a time. */
  readonly #lanes: Drain<Place, { place: Place; inputs: Input[] }>;
  /** For each thread whose turn is under way: how to abort it. */
  readonly #turns = new Map<string, AbortController>();

  constructor(needs: Needs) {
    const { mailbox, logChanges, background } = needs;
    this.#needs = needs;
    this.#queue = new FairQueue(needs.concurrency);
    this.#lanes = new Drain(background, {
      what: "a turn",
      idOf: placeKey,
      next(place) {
        const inputs = dueInputs(needs, place);
        return inputs.length > 0 ? { place, inputs } : undefined;
      },
      handle: ({ place, inputs }, failures) => {
        // Failures during an outage do not count. Giving up would lose the inputs, and no notice could be posted.
        if (!needs.directory.isConnected) this.#lanes.forgive(place);
        else if (failures >= MAX_FAILURES) return this.#giveUp(place);
        return this.#queueTurn(place, inputs);
      },
    });
    mailbox.woken.listen((place) => this.#lanes.wake(place));
    logChanges.listen((tx, { before, after }) => {
      const wasLastInput = before && !after && mailbox.inputs(before, 1).length === 0;
      if (wasLastInput) this.#dropTurn(tx, placeOf(before));
    });
    // The inputs of the turns that a stop cuts short stay in the mailbox.
    background.signal.addEventListener("abort", () => {
      for (const turn of this.#turns.values()) turn.abort();
    });
  }

  /** The threads that are being answered or wait to be. */
  get busy(): Place[] {
    return this.#lanes.active;
  }

  /** The threads that wait for the model or the budget. */
  get paused(): Place[] {
    return this.#needs.pauses.places;
  }

  start(): void {
    const places = this.#needs.mailbox.places();
    this.#lanes.start(places);
    this.#needs.pauses.start(places);
  }

  /** Drops the turns and the waiting answers that a person's `stop` means. Returns whether there were any. */
  stop(tx: Transaction, where: Place, person: PersonId): boolean {
    const { mailbox, outbox, directory } = this.#needs;
    // Outside a thread it could hit anyone's request, so it takes only the person's own.
    const isMeant = (place: Place, asker: PersonId | undefined): boolean =>
      place.conversation === where.conversation &&
      (place.thread === where.thread || (where.thread === UNTHREADED && asker === person));
    const turns = [...this.busy, ...this.paused].filter((place) =>
      isMeant(place, mailbox.inputs(place, 1)[0]?.authority.people[0]),
    );
    const requests = turns.flatMap((place) => this.#abandon(tx, place));
    // Whether a diverted turn has sent something is for its requester alone to know.
    const answers = outbox.cancelAnswers(tx, where.conversation, ({ place, diversion, authority }) => {
      const [asker] = authority.people;
      return isMeant(place, asker) && (!diversion || asker === person);
    });

    const inTheOpen = answers.filter(({ diversion }) => !diversion);
    const threads = [...turns, ...inTheOpen.map(({ place }) => place)];
    for (const place of new Map(threads.map((each) => [placeKey(each), each])).values()) {
      const stopped = [...requests, ...inTheOpen].filter((each) => isSamePlace(each.place, place));
      // Only the one who stopped it sees the command's reply.
      if (stopped.some(({ authority }) => authority.people[0] !== person))
        outbox.notice(tx, place, stoppedBy(personName(directory, person)));
      const detail = "Someone stopped the answer with a command.";
      audit(tx, { event: "ignored", detail, label: [place.conversation], person, place });
    }
    return turns.length + answers.length > 0;
  }

  /** Drops a thread's turn, which commits nothing after this, and its requests, which it returns. */
  #abandon(tx: Transaction, place: Place): (Input & { place: Place })[] {
    const requests = this.#needs.mailbox.inputs(place).filter(({ kind }) => kind === "request");
    settleInputs(tx, this.#needs, requests);
    this.#dropTurn(tx, place);
    return requests.map((request) => ({ ...request, place }));
  }

  #dropTurn(tx: Transaction, place: Place): void {
    this.#turns.get(placeKey(place))?.abort();
    forgetTurn(tx, place);
    this.#needs.mailbox.wake(tx, place);
  }

  async #queueTurn(place: Place, inputs: readonly Input[]): Promise<void> {
    const { outbox, clock } = this.#needs;
    const isForPerson = inputs.some(({ kind }) => kind === "request");
    const person = inputs[0]?.authority.people[0] ?? "";
    let stopShowing: (() => void) | undefined;
    const cancel = clock.after(SHOW_WORKING_AFTER_MS, () => {
      // Each new try would show, and a diverted turn could spell a secret by how often it pauses.
      if (isForPerson && !inputs.some(({ paused }) => paused)) stopShowing = outbox.showWorking(place);
    });
    try {
      await this.#queue.add(() => this.#takeTurn(place), { person, isAutomated: !isForPerson });
    } finally {
      cancel();
      stopShowing?.();
    }
  }

  async #takeTurn(place: Place): Promise<void> {
    const needs = this.#needs;
    needs.background.signal.throwIfAborted();
    const abort = new AbortController();
    this.#turns.set(placeKey(place), abort);
    try {
      const inputs = dueInputs(needs, place);
      if (await screenInputs(needs, inputs)) await new Turn(needs, place, abort).take(inputs);
    } catch (error) {
      // A commit can drop this turn and then fail. That needs a wait too, or a full disk would make the lane spin.
      if (!abort.signal.aborted || isStoreFault(error) || needs.background.signal.aborted) throw error;
    } finally {
      this.#turns.delete(placeKey(place));
    }
  }

  #giveUp(place: Place): Promise<void> {
    const needs = this.#needs;
    return needs.store.commit((tx) => {
      const inputs = dueInputs(needs, place);
      settleInputs(tx, needs, inputs);
      this.#dropTurn(tx, place);
      needs.outbox.notice(tx, place, withPointers(NOTICES.broken, inputs));
      const detail = "No turn could be taken, after several tries, and a notice went out.";
      audit(tx, { event: "ignored", detail, label: [place.conversation], place });
    });
  }
}
