import { type Budget, startOfDayMs } from "../../agent/budget.ts";
import type { ChatEvent, Place } from "../../chat/types.ts";
import type { Outbox } from "../../delivery/outbox.ts";
import type { Directory } from "../../directory/directory.ts";
import { setOffBy } from "../../ifc/authority.ts";
import { OPEN } from "../../ifc/label.ts";
import { unseal } from "../../ifc/sealed.ts";
import { heardUntilMs } from "../../store/heard.ts";
import type { Store, Transaction } from "../../store/store.ts";
import type { Background } from "../../support/background.ts";
import { DAY_MS, MINUTE_MS } from "../../support/clock.ts";
import { Drain } from "../../support/drain.ts";
import { RequestError } from "../../support/errors.ts";
import type { Signal } from "../../support/signal.ts";
import type { Lifecycle } from "../lifecycle.ts";
import { currentTask, nextTaskId } from "../rows.ts";
import { mayActFor } from "../standing.ts";
import { isOpen, isPaused, stateInWords, type Task } from "../task.ts";
import { briefOf } from "../worker/brief.ts";
import { abandonedBy, ownersToTell, pauseAsAbandoned } from "./abandoned.ts";
import { assignArrivals, dropArrivals, waitingArrivals } from "./arrival-rows.ts";
import { afterRun, countToTake, GAP_MS, isLooping, NEVER_MS, nextRunMs } from "./backlog.ts";
import { countMiss, countsFor } from "./failures.ts";
import { type Occasion, occasionOfMessages, occasionOfWebhooks } from "./handover.ts";
import { postReminder } from "./reminder.ts";
import { allTriggers, nextTrigger, removeTrigger, saveTrigger, triggerByNumber } from "./rows.ts";
import { contextOfRun, occasionOfTime } from "./runs.ts";
import type { Trigger } from "./trigger.ts";
import { correctedDueMs, nextDueMs } from "./times.ts";

/** A timer does not notice when the clock is set or the machine sleeps, so the time is read again this often. */
const RECHECK_MS = 5 * MINUTE_MS;

const TOO_MANY_TASKS = "You have too many open Tasks.";
const IN_A_LOOP =
  "seems to be in a loop: something sets it off each time that I post. Such echoes now start no Task, and are handed over with the next arrival that is none. To end this, name an author or words, or change the sender.";
const OUT_OF_TOKENS =
  "has no share of today's budget left. What arrives is kept, and is handed over together after midnight UTC.";

interface Needs {
  readonly store: Store;
  readonly directory: Directory;
  readonly outbox: Outbox;
  readonly lifecycle: Lifecycle;
  readonly background: Background;
  readonly budget: Pick<Budget, "forbids">;
  readonly triggersChanged: Pick<Signal<[]>, "listen">;
}

/** Starts one Task, or posts one reminder, for each due time of a trigger. It has a timer only while some time is to come. */
export class Scheduler {
  readonly #needs: Needs;
  /** By number. A trigger whose rosters cannot be read is tried again, while the others go ahead. */
  readonly #drain: Drain<number, Trigger>;
  #hasStarted = false;
  #cancelTimer = (): void => {};
  /** The clock's last reading. At a start, it may have been anything. */
  #lastReadMs = Infinity;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#drain = new Drain(needs.background, {
      what: "running a trigger",
      next: (number) => this.#ifDue(number),
      handle: (trigger) => this.#fire(trigger),
    });
    needs.triggersChanged.listen(() => this.arm());
    needs.background.signal.addEventListener("abort", () => this.#cancelTimer());
  }

  start(): void {
    this.#hasStarted = true;
    this.#drain.start([]);
    this.arm();
  }

  /** Call it whenever the earliest due time may have come closer. */
  arm(): void {
    const { store, background } = this.#needs;
    this.#cancelTimer();
    // A message can arrive before the start. Nothing could take up its trigger, so the timer would spin.
    if (!this.#hasStarted || background.signal.aborted) return;
    this.#cancelTimer = background.clock.after(0, () => {
      const nowMs = background.clock.now();
      if (nowMs < this.#lastReadMs) background.insist("correcting due times", () => this.#correctDueTimes());
      this.#lastReadMs = nowMs;

      const next = nextTrigger(store, this.#drain.active);
      if (!next) return;
      const delayMs = next.dueMs - nowMs;
      if (delayMs <= 0) this.#drain.wake(next.number);
      this.#cancelTimer = background.clock.after(Math.min(delayMs, RECHECK_MS), () => this.arm());
    });
  }

  /** Pauses a leaver's triggers at once, so that an owner can take them over before they are next needed. */
  hear(event: ChatEvent): void {
    if (event.kind === "message") return;
    const { store, directory, background } = this.#needs;
    background.run("looking for a leaver's triggers", async () => {
      for (const trigger of await abandonedBy(store, directory, event)) await this.#fire(trigger);
    });
  }

  /** For when the clock has been set back. */
  async #correctDueTimes(): Promise<void> {
    await this.#needs.store.commit((tx) => {
      // The platform has already seen a later time, so it is the clock that is wrong now.
      if (tx.nowMs < (heardUntilMs(tx) ?? 0)) return;
      for (const trigger of allTriggers(tx)) {
        const dueMs = correctedDueMs(trigger, Math.max(tx.nowMs, trigger.pausedUntilMs ?? 0));
        if (dueMs === undefined) continue;
        // The run that the wrong clock started may be waiting for an answer, and must not hold up the next.
        saveTrigger(tx, { ...trigger, dueMs, lastTask: undefined });
        tx.afterCommit(() => this.arm());
      }
    });
  }

  #ifDue(number: number): Trigger | undefined {
    const { store, background } = this.#needs;
    const trigger = triggerByNumber(store, number);
    return trigger && !trigger.pausedFor && trigger.dueMs <= background.clock.now() ? trigger : undefined;
  }

  /** The due time moves on in the transaction that acts on it, so neither a restart nor the clock repeats it. */
  async #fire(due: Trigger): Promise<void> {
    const { directory, store } = this.#needs;
    const { number, creator, inheritance, place } = due;
    const { authority, label } = inheritance;
    const hasAccess = await mayActFor(directory, authority.people, label, place.conversation);
    const dm = directory.people.isServed(creator) ? await directory.dmThatMayRead(creator, OPEN) : undefined;
    const owners = hasAccess ? [] : await ownersToTell(directory, due);
    await directory.require(due.label);

    await store.commit((tx) => {
      const trigger = hasAccess ? this.#ifDue(number) : triggerByNumber(tx, number);
      // One that has been changed or taken over meanwhile comes round again, and is checked as it then is.
      if (!trigger || JSON.stringify(trigger.inheritance) !== JSON.stringify(inheritance)) return;
      if (trigger.pausedFor) return;
      if (!hasAccess) pauseAsAbandoned(tx, this.#needs, trigger, { creator: dm, owners });
      else if (trigger.reminder) this.#remind(tx, trigger, dm);
      else if (trigger.event) this.#handOver(tx, trigger, dm);
      else this.#run(tx, trigger, dm);
    });
    this.arm();
  }

  #remind(tx: Transaction, trigger: Trigger, dm: Place | undefined): void {
    const { directory, outbox } = this.#needs;
    const person = trigger.reminder?.person;
    if (person !== undefined && directory.people.get(person)?.standing === "gone") {
      removeTrigger(tx, trigger);
      return outbox.notice(
        tx,
        dm,
        `I have deleted the reminder ${trigger.id}, because the person it was for has left.`,
      );
    }
    // A roster that has lapsed since it was read would pass for a refusal. The reminder comes round again instead.
    if (!directory.isKnown([...trigger.label, trigger.place.conversation])) return;
    if (postReminder(tx, this.#needs, trigger, dm)) moveOn(tx, trigger);
    else pauseAsAbandoned(tx, this.#needs, trigger, { creator: dm, owners: [] });
  }

  #run(tx: Transaction, trigger: Trigger, dm: Place | undefined): void {
    const dueMs = nextDueMs(trigger, tx.nowMs);
    const last = this.#openTask(tx, trigger);
    if (last && (isPaused(last) || last.state === "queued") && dueMs !== undefined)
      return moveOn(tx, trigger);

    const task = last
      ? undefined
      : this.#startTask(tx, trigger, occasionOfTime(this.#needs.directory, trigger), dm);
    if (task) return moveOn(tx, { ...trigger, lastTask: task.id });
    const why = last ? `Its last run, ${last.id}, is still ${stateInWords(last)}.` : TOO_MANY_TASKS;
    const later = { ...trigger, dueMs: dueMs ?? tx.nowMs + RECHECK_MS };
    countMiss(tx, this.#needs.outbox, { trigger: later, dm, why });
  }

  /** Gives the arrivals that wait to a Task, or lets them wait on. */
  #handOver(tx: Transaction, trigger: Trigger, dm: Place | undefined): void {
    const { directory, outbox } = this.#needs;
    const { backlog, event } = trigger;
    const held = this.#heldBack(tx, trigger, dm);
    if (held) return saveTrigger(tx, held);

    const count = countToTake(backlog, tx.nowMs);
    const arrivals = waitingArrivals(tx, trigger, count);
    const id = nextTaskId(tx);
    const occasion =
      event?.on === "message"
        ? occasionOfMessages(tx, directory, trigger, arrivals)
        : occasionOfWebhooks(directory, trigger, arrivals, id);
    if (occasion && !this.#startTask(tx, trigger, occasion, dm)) {
      const later = { ...trigger, dueMs: tx.nowMs + RECHECK_MS };
      return countMiss(tx, outbox, { trigger: later, dm, why: TOO_MANY_TASKS });
    }

    if (occasion) assignArrivals(tx, trigger, count, id);
    else dropArrivals(tx, trigger, count);
    const bytes = arrivals.reduce((sum, arrival) => sum + Buffer.byteLength(unseal(arrival)), 0);
    const rest = afterRun(backlog, { count, bytes }, tx.nowMs);
    const lastTask = occasion ? id : trigger.lastTask;
    saveTrigger(tx, { ...trigger, backlog: rest, dueMs: nextRunMs(rest, tx.nowMs), lastTask });
  }

  /** The trigger with a later due time, if no Task may start for it now. Its creator hears of a long wait. */
  #heldBack(tx: Transaction, trigger: Trigger, dm: Place | undefined): Trigger | undefined {
    const { outbox, budget } = this.#needs;
    const { id, backlog } = trigger;
    if (backlog.count === 0) return { ...trigger, dueMs: NEVER_MS };
    if (isLooping(backlog)) {
      if (!backlog.isLoopTold) outbox.notice(tx, dm, `Your trigger ${id} ${IN_A_LOOP}`);
      return { ...trigger, backlog: { ...backlog, isLoopTold: true }, dueMs: NEVER_MS };
    }
    if (budget.forbids(id, { isTask: true })) {
      outbox.notice(tx, dm, `Your trigger ${id} ${OUT_OF_TOKENS}`);
      return { ...trigger, dueMs: startOfDayMs(tx.nowMs) + DAY_MS };
    }
    // More Tasks would only queue behind one that cannot work.
    const last = this.#openTask(tx, trigger);
    const isStuck =
      last && (isPaused(last) || (last.state === "queued" && tx.nowMs - last.activeAtMs > GAP_MS / 2));
    return isStuck ? { ...trigger, dueMs: tx.nowMs + GAP_MS } : undefined;
  }

  #openTask(tx: Transaction, trigger: Trigger): Task | undefined {
    const last = trigger.lastTask && currentTask(tx, trigger.lastTask);
    return last && isOpen(last) && countsFor(trigger, last) ? last : undefined;
  }

  /** Undefined if its creator has too many Tasks. */
  #startTask(tx: Transaction, trigger: Trigger, occasion: Occasion, dm: Place | undefined): Task | undefined {
    const { directory, lifecycle } = this.#needs;
    const { id, number, event, dueMs } = trigger;
    const { place, cause, given, sources, authors = [] } = occasion;
    const { authority: creators } = trigger.inheritance;
    const authority = event ? setOffBy(id, authors, creators) : creators;
    const triggered = { trigger: number, on: event?.on, dm };
    const inheritance = { ...trigger.inheritance, authority, cause, triggered };
    const goal = unseal(trigger.goal);
    const context = contextOfRun(tx, trigger, occasion);
    const brief = briefOf(directory, authority.people, { goal, context, deliverable: "" }, sources);
    try {
      return lifecycle.create(tx, { goal, brief, given, place, inheritance, wantedAtMs: dueMs });
    } catch (error) {
      if (error instanceof RequestError) return undefined;
      throw error;
    }
  }
}

/** Times that were missed while Hilo was down, or while its Task could not run, are covered by one run. */
function moveOn(tx: Transaction, trigger: Trigger): void {
  const dueMs = nextDueMs(trigger, tx.nowMs);
  if (dueMs === undefined) removeTrigger(tx, trigger);
  else saveTrigger(tx, { ...trigger, dueMs, pausedUntilMs: undefined });
}
