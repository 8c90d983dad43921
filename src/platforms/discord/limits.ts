import { LRUCache } from "lru-cache";
import { ChatError } from "../../chat/errors.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { type Clock, MINUTE_MS, SECOND_MS } from "../../support/clock.ts";
import { FairQueue } from "../../support/fair-queue.ts";

/** A little under the 50 requests a second that Discord allows most bots. */
const GLOBAL_LIMIT = 45;
/** Discord bans an address for 10,000 answers of 401, 403 or 429 in ten minutes. */
const BAN_WINDOW_MS = 10 * MINUTE_MS;
/** After so many of them Hilo slows to a pace at which it cannot reach the ban, even if every call is refused. */
const WORRYING_REFUSALS = 1000;
const CAUTIOUS_LIMIT = 5;
const KEPT_BUCKETS = 10_000;

/** Whom a call is for. */
export interface Claim {
  /** Nobody waits for it, so it leaves half of each limit to those who do. */
  readonly isBackground?: boolean;
  /** Someone who has been served within a limit leaves its last fifth to others. */
  readonly person?: PersonId | undefined;
}

export function slowDown(waitMs: number): ChatError {
  return new ChatError("rate_limited", "rate_limited", "Discord asked Hilo to slow down.", waitMs);
}

/** What is left of one limit, until it resets. */
class Bucket {
  limit = 0;
  used = 0;
  readonly #served = new Set<PersonId | undefined>();
  #fromMs = 0;
  #untilMs = 0;

  /** A clock that is set back ends the window too. */
  isOpen(nowMs: number): boolean {
    return nowMs >= this.#fromMs && nowMs < this.#untilMs;
  }

  keepOpen(nowMs: number, forMs: number): void {
    if (!this.isOpen(nowMs)) {
      this.used = 0;
      this.#served.clear();
    }
    this.#fromMs = nowMs;
    this.#untilMs = nowMs + forMs;
  }

  waitMs(nowMs: number, { isBackground, person }: Claim = {}): number {
    const forOthers = person !== undefined && this.#served.has(person) ? this.limit / 5 : 0;
    const reserved = Math.floor(isBackground ? this.limit / 2 : forOthers);
    return this.isOpen(nowMs) && this.used >= this.limit - reserved ? this.#untilMs - nowMs : 0;
  }

  take({ person }: Claim = {}): void {
    this.used++;
    this.#served.add(person);
  }
}

/**
 * Keeps calls within the limits that Discord's answers announce. The library can do that too, but it serves
 * calls in the order of their coming, and waits on timers of its own.
 */
export class Limits {
  readonly #clock: Clock;
  /** Discord's name for each route's bucket. Routes with the same name share one. */
  readonly #names = new Map<string, string>();
  readonly #buckets = new LRUCache<string, Bucket>({ max: KEPT_BUCKETS });
  readonly #queues = new LRUCache<string, FairQueue>({ max: KEPT_BUCKETS });
  readonly #thisSecond = new Bucket();
  /** Open while a global 429 lasts. */
  readonly #pause = new Bucket();
  /** Open for some minutes after one. Until then people's calls are not paced, as a bot's limit can be higher. */
  readonly #pacing = new Bucket();
  readonly #refusals = new Bucket();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Makes a route's calls one at a time, since each answer tells what is left. With no room, it fails at once. */
  inTurn<T>(method: string, path: string, claim: Claim, call: () => Promise<T>): Promise<T> {
    // These are under no limit, and have three seconds.
    if (path.startsWith("/interactions/")) return call();
    const { route, resource } = routeOf(method, path);
    const queue = this.#queues.get(route + resource) ?? new FairQueue(1);
    this.#queues.set(route + resource, queue);
    const start = async (): Promise<T> => {
      const bucket = this.#bucketOf(route, resource);
      const isGlobal = !resource.startsWith("/webhooks/");
      const waitMs = Math.max(
        bucket.waitMs(this.#clock.now(), claim),
        isGlobal ? this.#globalWaitMs(claim) : 0,
      );
      if (waitMs > 0) throw slowDown(waitMs);
      if (isGlobal) this.#thisSecond.take(claim);
      // The answer may open a new window, and the call belongs to that one.
      return call().finally(() => this.#bucketOf(route, resource).take(claim));
    };
    return queue.add(start, { person: claim.person ?? "", isAutomated: claim.isBackground });
  }

  /** Takes note of an answer's headers. Throws if it is a 429. */
  learn(method: string, path: string, { status, headers }: Pick<Response, "status" | "headers">): void {
    const nowMs = this.#clock.now();
    const { route, resource } = routeOf(method, path);
    const figure = (name: string): number => Number(headers.get(name)) || 0;
    const name = headers.get("x-ratelimit-bucket");
    if (name !== null) this.#names.set(route, name);
    const bucket = this.#bucketOf(route, resource);
    if (figure("x-ratelimit-limit") > 0) {
      bucket.keepOpen(nowMs, figure("x-ratelimit-reset-after") * SECOND_MS);
      bucket.limit = figure("x-ratelimit-limit");
      // `inTurn` adds the call that this answers.
      bucket.used = bucket.limit - figure("x-ratelimit-remaining") - 1;
    }

    if (!this.#refusals.isOpen(nowMs)) this.#refusals.keepOpen(nowMs, BAN_WINDOW_MS);
    if ([401, 403, 429].includes(status)) this.#refusals.take();
    if (status !== 429) return;
    const waitMs = (figure("retry-after") || 1) * SECOND_MS;
    if (headers.has("x-ratelimit-global")) {
      this.#pause.keepOpen(nowMs, waitMs);
      this.#pacing.keepOpen(nowMs, BAN_WINDOW_MS);
    } else {
      bucket.keepOpen(nowMs, waitMs);
      bucket.used = bucket.limit;
    }
    throw slowDown(waitMs);
  }

  #globalWaitMs(claim: Claim): number {
    const nowMs = this.#clock.now();
    const isCautious = this.#refusals.isOpen(nowMs) && this.#refusals.used >= WORRYING_REFUSALS;
    if (!this.#thisSecond.isOpen(nowMs)) this.#thisSecond.keepOpen(nowMs, SECOND_MS);
    this.#thisSecond.limit = isCautious ? CAUTIOUS_LIMIT : GLOBAL_LIMIT;
    const isPaced = claim.isBackground || isCautious || this.#pacing.isOpen(nowMs);
    return Math.max(this.#pause.waitMs(nowMs), isPaced ? this.#thisSecond.waitMs(nowMs, claim) : 0);
  }

  #bucketOf(route: string, resource: string): Bucket {
    const key = (this.#names.get(route) ?? route) + resource;
    const bucket = this.#buckets.get(key) ?? new Bucket();
    this.#buckets.set(key, bucket);
    return bucket;
  }
}

/** Discord counts a route's calls apart for each channel, guild or webhook. */
function routeOf(method: string, path: string): { route: string; resource: string } {
  const resource =
    /^\/(?:(?:channels|guilds)\/\d+|(?:webhooks|interactions)\/\d+\/[^/]+)/.exec(path)?.[0] ?? "";
  const rest = path.slice(resource.length).replace(/\/reactions\/.*/, "/reactions");
  return { route: `${method.toUpperCase()} ${path.split("/")[1]}${rest.replaceAll(/\d+/g, "")}`, resource };
}
