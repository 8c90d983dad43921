import type { Applier } from "../../agent/feature.ts";
import type { ToolResult } from "../../agent/result.ts";
import type { Run } from "../../agent/run.ts";
import { type Inheritance, outletOf, type TurnState } from "../../agent/run-state.ts";
import type { Place } from "../../chat/types.ts";
import type { Effects } from "../../delivery/effects.ts";
import type { Outbox } from "../../delivery/outbox.ts";
import type { Directory } from "../../directory/directory.ts";
import { describeLabel } from "../../directory/names.ts";
import { type Label, union } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Queryable, Transaction } from "../../store/store.ts";
import type { Clock } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import type { Signal } from "../../support/signal.ts";
import { findAuthor } from "./authors.ts";
import { NEVER_MS } from "./backlog.ts";
import {
  announcementOf,
  confirmationOf,
  type Made,
  pingWarning,
  whenInWords,
  withWarning,
} from "./confirmation.ts";
import { checkPlace, namedPlace, reminderFor } from "./placing.ts";
import { countTriggersOf, insertTrigger } from "./rows.ts";
import type { HookSecrets } from "./secrets.ts";
import type { MessageEvent, Plan, TriggerEvent } from "./trigger.ts";
import { parseTiming } from "./times.ts";
import { planInWords } from "./words.ts";
import { chooseZone, rememberZone, zoneOf } from "./zones.ts";

const MAX_PER_PERSON = 50;
const ANYONE = "anyone";

export interface Wish {
  readonly goal: string;
  readonly when: string;
  readonly zone?: string | undefined;
  readonly to?: string | undefined;
  readonly remind?: string | undefined;
}

export interface EventWish {
  readonly on: TriggerEvent["on"];
  readonly goal: string;
  readonly from?: string | undefined;
  readonly words?: readonly string[] | undefined;
  readonly to?: string | undefined;
}

/**
 * A schedule that posts in another conversation, or any trigger on an event. The readers there will see what comes
 * of the goal, so it passes the gate.
 */
interface Elsewhere {
  readonly kind: "schedule_make";
  readonly goal: string;
  readonly plan: Plan;
  /** It is in the DM of someone other than its creator. */
  readonly isInOthersDm: boolean;
  readonly usesOwnAccess: boolean | undefined;
  /** See `pingWarning`. */
  readonly warning?: string | undefined;
}

export interface MakerNeeds {
  readonly store: Queryable;
  readonly directory: Directory;
  readonly clock: Clock;
  readonly effects: Effects;
  readonly outbox: Outbox;
  readonly secrets: HookSecrets;
  readonly triggersChanged: Signal<[]>;
  readonly self: PersonId;
}

type Turn = Run<TurnState>;

/** Makes triggers, for the tools `schedule` and `trigger`. */
export class TriggerMaker {
  readonly executor: Applier<Elsewhere> = {
    kind: "schedule_make",
    title: ({ plan }, destination) =>
      `set up ${kindInWords(plan)} in ${describeLabel(this.#needs.directory, destination)}`,
    returnsId: true,
    subject: ({ goal }) => goal,
    content: ({ goal, plan, warning }) => ({
      text: goal,
      fields: [
        { name: "When", value: planInWords(this.#needs.directory, plan) },
        ...(warning ? [{ name: "Note", value: warning }] : []),
      ],
    }),
    apply: (tx, { effect, proposal }, origin) => {
      const { authority } = origin;
      const { goal, plan, isInOthersDm, usesOwnAccess } = effect;
      const { label, destination, release } = proposal;
      // Its creator cannot read the other's DM, and must still be able to see it and to delete it.
      if (isInOthersDm) {
        const reminder = { ...plan.reminder, releasedTo: release && destination };
        return this.#insert(tx, goal, { ...plan, reminder }, { label, authority, usesOwnAccess });
      }
      const there = release ? destination : union(label, destination);
      const id = this.#insert(tx, goal, plan, { label: there, authority, usesOwnAccess });
      // Its readers must hear of a trigger. The turn's own confirmation tells them only if it goes to the same place.
      const isConfirmedThere = !release && outletOf(origin)?.conversation === plan.place.conversation;
      if (plan.event && !isConfirmedThere) this.#announce(tx, { id, goal, plan }, authority.people[0], there);
      return id;
    },
  };
  readonly #needs: MakerNeeds;

  constructor(needs: MakerNeeds) {
    this.#needs = needs;
  }

  async make(run: Turn, wish: Wish): Promise<ToolResult> {
    const { store, directory, clock, effects } = this.#needs;
    const { goal } = wish;
    const reminder = wish.remind === undefined ? undefined : reminderFor(directory, run, wish.remind);
    const { zone, caveat } = await chooseZone(store, run, wish, reminder?.person);
    const timing = parseTiming(wish.when, zone, clock.now());
    const named = await namedPlace(directory, run, wish.to, reminder);
    const place = named ?? run.place;
    const plan = { ...timing, place, reminder, staysInThread: Boolean(named ?? reminder?.person) };
    const isInOthersDm = await checkPlace(directory, run, plan);
    const warning = await pingWarning(this.#needs, run, goal, plan);

    const confirm = (tx: Transaction, id: string): ToolResult => {
      rememberZone(tx, run, wish.zone && timing.timeZone, reminder?.person);
      return this.#confirm(tx, run, { id, goal, plan, warning }, caveat);
    };
    if (!named) return run.commit((tx) => confirm(tx, this.#insert(tx, goal, plan, run.inheritance)));
    const { usesOwnAccess } = run.inheritance;
    const effect: Elsewhere = { kind: "schedule_make", goal, plan, isInOthersDm, usesOwnAccess, warning };
    const intent = { effect, destination: [place.conversation], writesIn: place.conversation };
    return effects.attempt(run, this.executor, intent, { done: confirm });
  }

  async makeForEvent(run: Turn, wish: EventWish): Promise<ToolResult> {
    const { store, directory, effects } = this.#needs;
    const { goal } = wish;
    const [creator] = run.authority.people;
    const named = await namedPlace(directory, run, wish.to);
    const place = named ?? run.place;
    const timing = {
      cron: undefined,
      timeZone: (await zoneOf(store, run, creator)) ?? "UTC",
      dueMs: NEVER_MS,
    };
    const placed = { ...timing, place, reminder: undefined, staysInThread: named !== undefined };
    await checkPlace(directory, run, placed);
    const plan = { ...placed, event: await this.#eventOf(run, wish, place) };
    const warning = await pingWarning(this.#needs, run, goal, plan);

    const effect: Elsewhere = {
      kind: "schedule_make",
      goal,
      plan,
      isInOthersDm: false,
      usesOwnAccess: undefined,
      warning,
    };
    const intent = { effect, destination: [place.conversation], writesIn: place.conversation };
    return effects.attempt(run, this.executor, intent, {
      done: (tx, id) => this.#confirm(tx, run, { id, goal, plan, warning }),
    });
  }

  /** What a wish says of the messages that are to match. It has no key for what the wish leaves out. */
  async filterOf(
    run: Turn,
    { on, from, words }: Omit<EventWish, "goal">,
    { conversation }: Place,
  ): Promise<Partial<Pick<MessageEvent, "author" | "words">>> {
    const filled = words?.filter((word) => word !== "");
    if (on === "webhook") {
      // Models name the service in "from", which does no harm. Words would pass for a filter.
      if (!filled?.length) return {};
      throw new RequestError('"words" is for messages. Say in the goal which webhooks matter.');
    }
    const filter = filled ? { words: filled } : {};
    if (!from) return filter;
    const author = from === ANYONE ? undefined : await findAuthor(this.#needs, run, conversation, from);
    return { ...filter, author };
  }

  async #eventOf(run: Turn, wish: EventWish, place: Place): Promise<TriggerEvent> {
    const { directory, clock } = this.#needs;
    const { on } = wish;
    if (on === "message" && directory.conversations.isDm(place.conversation))
      throw new RequestError(
        'In a DM every message is for Hilo already. Give "to" the channel to listen in.',
      );
    const filter = await this.filterOf(run, wish, place);
    if (on === "webhook") return { on };
    return { on, words: [], ...filter, sinceMs: run.inheritance.cause?.atMs ?? clock.now() };
  }

  #announce(tx: Transaction, made: Made, creator: PersonId, label: Label): void {
    const { directory, outbox } = this.#needs;
    const announcement = announcementOf(directory, made, creator);
    if (!outbox.post(tx, { kind: "post", role: "notice", place: made.plan.place, ...announcement }, label))
      throw new RequestError(
        "The channel could not be shown the trigger, so it was not made. Try once more.",
      );
  }

  #insert(tx: Transaction, goal: string, plan: Plan, inheritance: Inheritance): string {
    if (countTriggersOf(tx, inheritance.authority.people[0]) >= MAX_PER_PERSON)
      throw new RequestError(
        `The requester has ${MAX_PER_PERSON} schedules and triggers, and must delete one first.`,
      );
    const { secrets, triggersChanged } = this.#needs;
    tx.afterCommit(() => triggersChanged.emit());
    const hook = plan.event?.on === "webhook" ? secrets.make(tx.random) : undefined;
    return insertTrigger(tx, goal, plan, inheritance, hook);
  }

  /** Code confirms it, so that no trigger is made unseen and the times and names shown are the ones stored. */
  #confirm(tx: Transaction, run: Turn, made: Made, caveat = ""): ToolResult {
    const { directory, effects } = this.#needs;
    const { text, buttons } = confirmationOf(directory, run, made, caveat);
    if (!effects.confirm(tx, run, withWarning(text, made.warning), buttons))
      throw new RequestError("The requester could not be shown it, so it was not made. Try once more.");
    run.state.answered = "here";
    const when = whenInWords(directory, made.plan);
    return { text: `Made ${made.id}: ${when}${caveat}. The requester has been told, so stay_silent.` };
  }
}

function kindInWords({ reminder, event }: Plan): string {
  if (event) return "a trigger";
  return reminder ? "a reminder" : "a schedule that posts";
}
