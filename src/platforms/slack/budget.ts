import type { PersonId } from "../../ifc/readers.ts";
import { type Clock, MINUTE_MS, SECOND_MS, sleep } from "../../support/clock.ts";
import { FairQueue } from "../../support/fair-queue.ts";

/**
 * - `person`: somebody waits for it.
 * - `first_check`: it looks whether a request from before the start has its answer, before that is first posted.
 * - `check`: it looks for a post that may have been made.
 * - `background`: nobody waits for it, as with backfill, catch-up and reading rosters ahead.
 */
export type Priority = "person" | "first_check" | "check" | "background";

/** The calls a minute that Slack promises for each method. Those that are not named have 50 or more. */
const PER_MINUTE: Record<string, number> = {
  "chat.appendStream": 100,
  "chat.postEphemeral": 100,
  "chat.postMessage": 60,
  "chat.startStream": 20,
  "chat.stopStream": 20,
  "conversations.list": 20,
  "conversations.members": 100,
  "reactions.remove": 20,
  "usergroups.list": 20,
  "users.conversations": 20,
  "users.info": 100,
  "users.list": 20,
  "views.publish": 100,
};

export function callsPerMinute(method: string): number {
  return PER_MINUTE[method] ?? 50;
}

/**
 * As parts of a method's limit: `ceiling` is how full the last minute may be, with everyone's calls, and `burst` is
 * what this priority may take in one spell. Slack's count outlasts a restart and Hilo's does not, so without the
 * second bound an old process and a new one would together use up the minute.
 */
const SHARES = {
  first_check: { ceiling: 0.9, burst: 0.4 },
  check: { ceiling: 0.8, burst: 0.4 },
  background: { ceiling: 0.5, burst: 0.2 },
};
const SPELL_MS = 24 * SECOND_MS;
/** Someone who has had a call in this spell may fill only this much of a share. The rest is for newcomers. */
const PART_FOR_THE_SERVED = 0.8;

interface Call {
  readonly atMs: number;
  readonly priority: Priority;
  readonly person: PersonId | undefined;
}

/** The calls to one method in the last minute. It holds lesser calls back, so that a person's find room. */
export class CallBudget {
  readonly #limit: number;
  readonly #clock: Clock;
  readonly #signal: AbortSignal | undefined;
  readonly #queues = { first_check: new FairQueue(1), check: new FairQueue(1), background: new FairQueue(1) };
  #calls: Call[] = [];

  constructor(method: string, clock: Clock, signal: AbortSignal | undefined) {
    this.#limit = callsPerMinute(method);
    this.#clock = clock;
    this.#signal = signal;
  }

  /** Resolves when the call may be made, and counts it. A person's is never held: Slack may allow more than it promises. */
  async spend(priority: Priority, person?: PersonId): Promise<void> {
    const isNewcomer = person !== undefined && !this.#hasServed(person);
    if (priority === "person" || (isNewcomer && this.#hasRoomFor(priority, person)))
      return this.#count(priority, person);
    const takeTurn = async (): Promise<void> => {
      while (!this.#hasRoomFor(priority, person)) await sleep(this.#clock, SECOND_MS, this.#signal);
      this.#count(priority, person);
    };
    await this.#queues[priority].add(takeTurn, { person: person ?? "" });
  }

  /** As `spend`, for a call that is dropped rather than held. */
  spendIfRoom(priority: Priority): boolean {
    const hasRoom = priority === "person" || this.#hasRoomFor(priority, undefined);
    if (hasRoom) this.#count(priority, undefined);
    return hasRoom;
  }

  /** One call in each spell always has room, so that lesser work never stops altogether. */
  #hasRoomFor(priority: keyof typeof SHARES, person: PersonId | undefined): boolean {
    const { ceiling, burst } = SHARES[priority];
    const own = this.#within(SPELL_MS).filter((call) => call.priority === priority).length;
    if (own === 0) return true;
    const limit = this.#limit * (this.#hasServed(person) ? PART_FOR_THE_SERVED : 1);
    return own < burst * limit && this.#within(MINUTE_MS).length < ceiling * limit;
  }

  #hasServed(person: PersonId | undefined): boolean {
    return person !== undefined && this.#within(SPELL_MS).some((call) => call.person === person);
  }

  #count(priority: Priority, person: PersonId | undefined): void {
    this.#calls = [...this.#within(MINUTE_MS), { atMs: this.#clock.now(), priority, person }];
  }

  /** A call that lies in the future, because the clock was set back, is forgotten. */
  #within(spanMs: number): Call[] {
    const nowMs = this.#clock.now();
    return this.#calls.filter(({ atMs }) => atMs <= nowMs && nowMs - atMs < spanMs);
  }
}
