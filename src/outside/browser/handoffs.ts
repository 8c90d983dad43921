import { LRUCache } from "lru-cache";
import type { Identity } from "../../store/sign-ins.ts";
import type { Clock } from "../../support/clock.ts";
import { type Random, randomCode, randomToken } from "../../support/random.ts";
import { type RemoteControl, remoteControl } from "./remote-control.ts";
import type { BrowserWindow } from "./window.ts";

/** About 158 bits. */
const TOKEN_CHARS = 32;
/** For each link. One more drops the page that has been silent longest, so nobody can take all places in advance. */
export const MAX_WAITING_PAGES = 20;

export type Outcome = "returned" | "declined" | "expired";

export interface Offer {
  /** The run whose window it is. */
  readonly run: string;
  /** The secret in the link. */
  readonly token: string;
  /** The only person who can confirm a page. */
  readonly requester: Identity;
  readonly window: BrowserWindow;
  readonly lifetimeMs: number;
  /** Each of these two is called at most once. */
  onConfirm(): void;
  onEnd(outcome: Outcome): Promise<void>;
}

/** A page that has opened a link. It proves itself with its secret `key`, and shows its `code` to whoever is there. */
interface Opener {
  readonly key: string;
  readonly code: string;
}

interface Handoff extends Offer {
  /** The codes of the pages that await confirmation, by their keys. */
  readonly waiting: LRUCache<string, string>;
  readonly cancelExpiry: () => void;
  confirmed?: Opener & { readonly control: Promise<RemoteControl> };
}

/** What the confirmed page may do. */
export interface HeldWindow {
  readonly control: RemoteControl;
  end(outcome: Outcome): Promise<void>;
}

/**
 * The login hand-offs of the whole process. A link alone opens nothing, because it can be forwarded or stolen.
 * Each page that opens it gets a code, and the window goes to the one page whose code the requester sends from
 * their own chat account.
 */
export class Handoffs {
  readonly #clock: Clock;
  readonly #random: Random;
  readonly #byRun = new Map<string, Handoff>();

  constructor(clock: Clock, random: Random) {
    this.#clock = clock;
    this.#random = random;
  }

  /** A token opens nothing until it is given to `offer`. */
  newToken(): string {
    return randomToken(this.#random, TOKEN_CHARS);
  }

  offer(offer: Offer): void {
    this.withdraw(offer.run);
    const handoff: Handoff = {
      ...offer,
      waiting: new LRUCache({ max: MAX_WAITING_PAGES }),
      cancelExpiry: this.#clock.after(offer.lifetimeMs, () => void this.#end(handoff, "expired")),
    };
    this.#byRun.set(offer.run, handoff);
  }

  /** Its link and its keys stop working, and `onEnd` is not called. */
  withdraw(run: string): void {
    this.#byRun.get(run)?.cancelExpiry();
    this.#byRun.delete(run);
  }

  /** A link can be opened until one of its pages is confirmed. */
  open(token: string): Opener | undefined {
    const handoff = this.#byRun.values().find((each) => each.token === token && !each.confirmed);
    if (!handoff) return undefined;
    const opener = { key: this.newToken(), code: randomCode(this.#random) };
    handoff.waiting.set(opener.key, opener.code);
    return opener;
  }

  /** Returns whether the page that shows `code` now has a window of this person's. */
  confirm({ workspace, person }: Identity, code: string): boolean {
    for (const handoff of this.#byRun.values()) {
      if (handoff.requester.workspace !== workspace || handoff.requester.person !== person) continue;
      if (handoff.confirmed?.code === code) return true;
      const [key] = [...handoff.waiting].find(([, shown]) => shown === code) ?? [];
      if (key === undefined) continue;
      handoff.waiting.clear();
      handoff.confirmed = { key, code, control: remoteControl(handoff.window) };
      handoff.onConfirm();
      return true;
    }
    return false;
  }

  /** Whether the page with this key awaits confirmation. Asking makes it the last page to be dropped. */
  isWaiting(key: string): boolean {
    return this.#byRun.values().some(({ waiting }) => waiting.get(key) !== undefined);
  }

  /** Only for the confirmed page's key. Resolves once the window has loaded anew. */
  async heldBy(key: string): Promise<HeldWindow | undefined> {
    const handoff = this.#byRun.values().find(({ confirmed }) => confirmed?.key === key);
    const control = await handoff?.confirmed?.control;
    if (!handoff || !control || !this.#isCurrent(handoff)) return undefined;
    return { control, end: (outcome) => this.#end(handoff, outcome) };
  }

  /** Withdraws every hand-off. The Workers that wait for them are told at the next start. */
  stop(): void {
    for (const run of this.#byRun.keys()) this.withdraw(run);
  }

  #isCurrent(handoff: Handoff): boolean {
    return this.#byRun.get(handoff.run) === handoff;
  }

  async #end(handoff: Handoff, outcome: Outcome): Promise<void> {
    if (!this.#isCurrent(handoff)) return;
    this.withdraw(handoff.run);
    await handoff.onEnd(outcome);
  }
}
