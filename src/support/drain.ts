import type { Background } from "./background.ts";

export interface DrainRules<Key, Work> {
  /** Names the work in the log. */
  readonly what: string;
  /** Needed where a key is an object. Keys with the same id share one loop. */
  idOf?(key: Key): string;
  /** Looks in the store for the next piece of work under a key. */
  next(key: Key): Work | undefined;
  /** If it rejects, `next` is asked again after a wait. `failures` counts the rejections in a row. */
  handle(work: Work, failures: number): Promise<void>;
}

/**
 * Works off pending rows: one piece at a time under each key, and different keys side by side. The rows are
 * the only record of what is pending, so starting again after a crash is the same as starting.
 */
export class Drain<Key, Work> {
  readonly #background: Background;
  readonly #rules: DrainRules<Key, Work>;
  readonly #active = new Map<unknown, { readonly key: Key; failures: number }>();
  #hasStarted = false;

  constructor(background: Background, rules: DrainRules<Key, Work>) {
    this.#background = background;
    this.#rules = rules;
  }

  /** The keys whose work is not yet done. */
  get active(): Key[] {
    return Array.from(this.#active.values(), ({ key }) => key);
  }

  /** Nothing is handled before this. `pending` are all the keys that have rows now. */
  start(pending: Iterable<Key>): void {
    this.#hasStarted = true;
    for (const key of pending) this.wake(key);
  }

  /** Call this once a new row under the key is committed. */
  wake(key: Key): void {
    const rules = this.#rules;
    const id = this.#idOf(key);
    if (!this.#hasStarted || this.#active.has(id)) return;
    const loop = { key, failures: 0 };
    this.#active.set(id, loop);

    this.#background.insist(rules.what, async () => {
      for (let work = rules.next(key); work !== undefined; work = rules.next(key)) {
        this.#background.signal.throwIfAborted();
        await rules.handle(work, loop.failures++);
        loop.failures = 0;
      }
      // Nothing is awaited between the last look and this line, so no new row can go unnoticed.
      this.#active.delete(id);
    });
  }

  /** Counts a key's failures from zero again. */
  forgive(key: Key): void {
    const loop = this.#active.get(this.#idOf(key));
    if (loop) loop.failures = 0;
  }

  #idOf(key: Key): unknown {
    return this.#rules.idOf?.(key) ?? key;
  }
}
