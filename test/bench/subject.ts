import type { Child } from "./child.ts";
import { type BenchModel, idsIn } from "./model.ts";

/** Hilo or a peer, running. */
export interface Subject extends Child {
  /** Person number `person` asks. Resolves to the time of the answer, once the subject has ended its turn. */
  ask(person: number): Promise<number>;
}

export interface Contender {
  readonly name: string;
  /** Starting again in the same folder goes on from its data. */
  start(model: BenchModel, folder: string, mode: "steady" | "burst"): Promise<Subject>;
  close?(): Promise<void>;
}

const REQUEST =
  "Please check the deploy status for the billing service and tell the team what changed. ".repeat(3);
let lastId = 0;

/** Gives out requests of 200 characters, and matches each answer to its request. */
export class Answers {
  readonly #waiting = new Map<number, (atMs: number) => void>();

  next(words = REQUEST) {
    const id = ++lastId;
    const answered = new Promise<number>((resolve) => this.#waiting.set(id, resolve));
    return { text: `ask${id}x ${words}`.slice(0, 200), answered };
  }

  /** A second answer to one request ends the benchmark. */
  take(text: string) {
    if (!this.takeIfAwaited(text)) throw new Error(`Nobody was waiting for this: ${text}`);
  }

  /** A peer may answer again after a restart, which is not held against it. */
  takeIfAwaited(text: string) {
    const [id = -1] = idsIn(text);
    this.#waiting.get(id)?.(performance.now());
    return this.#waiting.delete(id);
  }
}

export function percentile(values: readonly number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}
