import type { Place } from "../../chat/types.ts";
import type { Outbox } from "../../delivery/outbox.ts";
import type { Directory } from "../../directory/directory.ts";
import { personName } from "../../directory/names.ts";
import type { Viewer } from "../../directory/viewer.ts";
import { type Label, OPEN, union } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { audit } from "../../store/audit.ts";
import type { Queryable, Transaction } from "../../store/store.ts";
import type { Clock } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import { inline } from "../../support/inline.ts";
import type { Signal } from "../../support/signal.ts";
import type { Actor } from "../access.ts";
import { numberIn } from "../task.ts";
import { dropArrivals } from "./arrival-rows.ts";
import { type Change, changed, objectionTo, type Verb } from "./changes.ts";
import { asReminded } from "./reminder.ts";
import { allTriggers, removeTrigger, saveTrigger, triggerByNumber } from "./rows.ts";
import type { HookSecrets } from "./secrets.ts";
import { nameOf, type Trigger } from "./trigger.ts";
import { planInWords, statusOf } from "./words.ts";

export interface ListedTrigger extends Omit<Trigger, "goal"> {
  readonly goal: string;
  /** When it runs, and whom it reminds. */
  readonly plan: string;
  /** When it runs next, or why it is paused. */
  readonly status: string;
}

/** A change that is ready to be stored. */
export interface Order {
  readonly number: number;
  readonly change: Change;
  /** Where its creator hears that someone else has stopped it. */
  readonly creatorsDm: Place | undefined;
  /** In which its moments are told to whoever gave it. By default that is the trigger's own. */
  readonly timeZone?: string | undefined;
}

interface Needs {
  readonly store: Queryable;
  readonly directory: Directory;
  readonly clock: Clock;
  readonly outbox: Outbox;
  readonly secrets: HookSecrets;
  readonly triggersChanged: Signal<[]>;
}

export function noSuchTrigger(): RequestError {
  return new RequestError(
    "There is no schedule with that id that you may read, and no trigger. Ids look like S-3.",
  );
}

/** Triggers, schedules among them, as people handle them. To anyone who may not read one, it does not exist. */
export class TriggerAccess {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  async list(viewer: Viewer, among = allTriggers(this.#needs.store)): Promise<ListedTrigger[]> {
    const { directory, clock } = this.#needs;
    const readable = new Set(await viewer.readable(among));
    const reminding = await viewer.readable(
      among.flatMap((each) => (!readable.has(each) && asReminded(each)) || []),
    );
    return [...readable, ...reminding].flatMap((trigger) =>
      viewer.openNow([trigger.goal]).map((goal) => ({
        ...trigger,
        goal,
        // Putting times into words is most of the cost, and most callers show only a few.
        get plan() {
          return planInWords(directory, trigger);
        },
        get status() {
          return statusOf(directory, trigger, clock.now());
        },
      })),
    );
  }

  /** For a command or a button. Returns what to tell the person, as plain text. */
  async act({ person, viewer, store, timeZone }: Actor, verb: Verb, id: string): Promise<string> {
    const found = triggerByNumber(this.#needs.store, numberIn(id, "S"));
    // Anyone has a say in being reminded, also by a reminder that was made where they cannot read.
    const isTheirs = found?.reminder?.person === person && (verb === "delete" || asReminded(found));
    if (!found || !(isTheirs || (await viewer.allows(found.label)))) throw noSuchTrigger();
    const order = await this.prepare(found, person, { verb });
    return store.commit((tx) => this.apply(tx, [person], { ...order, timeZone }));
  }

  async prepare(
    { number, creator, label }: Omit<Trigger, "goal">,
    by: PersonId,
    change: Change,
  ): Promise<Order> {
    const { directory } = this.#needs;
    const isToBeTold = by !== creator && directory.people.isServed(creator);
    // Stopping a trigger must not fail for want of a DM.
    const creatorsDm = isToBeTold
      ? await directory.dmThatMayRead(creator, label).catch(() => undefined)
      : undefined;
    return { number, change, creatorsDm };
  }

  /** All of `people` must be allowed it. `seen` is the label of a new goal or time. Returns plain text. */
  apply(tx: Transaction, people: readonly PersonId[], order: Order, seen: Label = OPEN): string {
    const { directory, outbox, secrets, triggersChanged } = this.#needs;
    const { change } = order;
    const [person] = people;
    const before = triggerByNumber(tx, order.number);
    if (!before || person === undefined) throw noSuchTrigger();
    const [objection] = people.flatMap((each) => objectionTo(directory, each, change.verb, before) ?? []);
    if (objection) throw new RequestError(objection);

    const after = changed(before, change, person, tx.nowMs);
    // Whoever has left still knows the old secret.
    const oldHook = change.verb === "secret" || change.verb === "take" ? before.hook : undefined;
    if (!after) {
      dropArrivals(tx, before, before.backlog.count);
      removeTrigger(tx, before);
    } else if (oldHook) saveTrigger(tx, { ...after, hook: secrets.make(tx.random, oldHook.id) });
    else if (change.verb === "change") saveTrigger(tx, relabelled(after, seen), change.goal);
    else saveTrigger(tx, after);
    tx.afterCommit(() => triggersChanged.emit());

    const { id, label, place } = before;
    const text = after ? this.#describe(after, change, tx.nowMs) : `${id} is deleted.`;
    audit(tx, { event: "changed", detail: text, label: union(label, seen), person, place });
    if (after !== before && order.creatorsDm) {
      const deed = after
        ? `Your ${before.event ? "trigger" : "schedule"} ${this.#describe(after, change, tx.nowMs, before.creator)}`
        : `${personName(directory, person)} has deleted your ${nameOf(before)}.`;
      const buttons = change.verb === "pause" ? [{ label: "Resume", command: `schedules resume ${id}` }] : [];
      outbox.post(
        tx,
        { kind: "post", role: "aside", place: order.creatorsDm, text: inline(deed, Infinity), buttons },
        label,
      );
    }
    return after ? this.#describe(after, change, tx.nowMs, undefined, order.timeZone) : text;
  }

  #describe(
    trigger: Trigger,
    { verb }: Change,
    nowMs: number,
    reader?: PersonId,
    timeZone = trigger.timeZone,
  ): string {
    const { directory } = this.#needs;
    const { id, creator } = trigger;
    const status = statusOf(directory, { ...trigger, timeZone }, nowMs, reader);
    if (verb === "pause") return `${id} is ${status}.`;
    if (verb === "secret") return `${id} has a new secret, which I send by DM. The old one no longer works.`;
    const plan = `${planInWords(directory, trigger, timeZone)} · ${status}`;
    if (verb === "take")
      return `${id} now runs for ${personName(directory, creator)}: ${plan}.${trigger.hook ? " Its sender needs the new secret, which I send by DM." : ""}`;
    return `${id} is ${verb === "change" ? "changed" : "on"}: ${plan}.`;
  }
}

/** What it holds now also rests on what the run that changed it had seen. */
function relabelled(trigger: Trigger, seen: Label): Trigger {
  const { inheritance, reminder } = trigger;
  return {
    ...trigger,
    inheritance: { ...inheritance, label: union(inheritance.label, seen) },
    reminder: reminder?.releasedTo ? { ...reminder, releasedTo: union(reminder.releasedTo, seen) } : reminder,
  };
}
