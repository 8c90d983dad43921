// What `hilo doctor --live` needs of a platform, and what it lends to the platform's own checks.
import type { Chat, Host } from "../chat/port.ts";
import type { ListedChannel, MessageId, Parcel, Part, Place } from "../chat/types.ts";
import type { PersonId } from "../ifc/readers.ts";

/** A file's name or a text that starts with this is removed from the trial's thread, however it got there. */
export const TRIAL_MARK = "hilo-doctor";

/** A way in to a platform that takes no event from a running Hilo, and answers none. */
export interface Visit {
  readonly sites: readonly Site[];
  close(): Promise<void>;
}

/** One workspace, as a trial uses it. */
export interface Site {
  readonly platform: "Slack" | "Discord";
  readonly chat: Pick<Chat, "name" | "history" | "poster" | "drafter">;
  /** Someone to name as a draft's asker, where the platform demands one. */
  anyAsker?(): Promise<PersonId | undefined>;
  readonly channels: readonly ListedChannel[];
  readonly checks: readonly Check[];
  hasPreview(place: Place, message: MessageId): Promise<boolean>;
  /** Clears away what removing the messages leaves. It says what has to stay. */
  tidy?(place: Place): Promise<string | undefined>;
}

export interface Check {
  readonly name: string;
  run(trial: Trial): Verdict | Promise<Verdict>;
}

/** `detail` goes into a report that may be published, so it holds no content, name, id or secret. */
export interface Verdict {
  readonly result: "ok" | "failed" | "unchecked";
  readonly detail: string;
}

export interface Posted {
  readonly id: MessageId;
  readonly parcel: Parcel;
}

export interface Trial {
  /** The thread that it is held in. */
  readonly place: Place;
  /** Posts in the thread, under a new key unless one is given. The post is removed at the end. */
  post(content: string | Part, key?: string): Promise<Posted>;
  /** Asks `look` until it gives something, and says how long that took. Undefined if it never does. */
  waitFor<T>(look: () => Promise<T | undefined | false>): Promise<{ found: T; afterMs: number } | undefined>;
  /** Rejects if the trial is stopped. */
  pause(delayMs: number): Promise<void>;
  /** Has the admin confirm what a program cannot see. With no terminal, the verdict says what to confirm. */
  confirm(claim: string): Promise<Verdict>;
}

export function ok(detail: string): Verdict {
  return { result: "ok", detail };
}

export function failed(detail: string): Verdict {
  return { result: "failed", detail };
}

export function unchecked(detail: string): Verdict {
  return { result: "unchecked", detail };
}

/** A check that only a person can make. `how` tells them how. */
export function byHand(name: string, how: string): Check {
  return { name, run: () => unchecked(how) };
}

/** A trial serves nobody, and keeps nothing in the data folder. */
export function scratchHost(): Host {
  return {
    commands: [],
    open() {
      throw new Error("A trial opens no workspace.");
    },
    close: async () => {},
    fail() {},
    ...keptIn(new Map()),
  };
}

/** What a host remembers, in a Map and not on disk. */
export function keptIn(memory: Map<string, string>): Pick<Host, "recall" | "recallUnder" | "remember"> {
  return {
    recall: (key) => memory.get(key),
    recallUnder(prefix) {
      const under = [...memory].filter(([key]) => key.startsWith(prefix));
      return new Map(under.map(([key, value]) => [key.slice(prefix.length), value]));
    },
    async remember(key, value) {
      if (value === undefined) memory.delete(key);
      else memory.set(key, value);
    },
  };
}
