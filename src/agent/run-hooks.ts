import type { Place } from "../chat/types.ts";
import type { Transaction } from "../store/store.ts";
import type { Ending } from "./result.ts";
import type { Cause } from "./run-state.ts";

/** What the Router, a Worker's supervisor or triage gives to a run that it opens. */
export interface RunHooks {
  /** Once it is aborted, the run commits nothing more. */
  readonly signal: AbortSignal;
  /** Runs first in each of the run's transactions. It can throw to stop the run from storing anything. */
  onWrite?(tx: Transaction): void;
  /** Runs last in the transaction of the step that ends the run. */
  onEnd(tx: Transaction, ending: Ending): void;
  answering?(sending: Sending): Answering;
}

/** A `send`, before it is stored. */
export interface Sending {
  readonly place: Place;
  /** The inputs that the model says it answers. */
  readonly refs: readonly string[] | undefined;
  /** The refs of its sources and files. */
  readonly uses: readonly string[];
  /** False if the model means to go on. */
  readonly isLast: boolean;
}

export interface Answering {
  readonly cause: Cause | undefined;
  /** Runs in the transaction that stores the post. */
  onSent(tx: Transaction): void;
}

/**
 * Says, once, what has changed since the run was shown it. `sources` are the refs that a send cites. A peek tells
 * only whether anything has, and leaves that to be said.
 */
export type Watch = (sources: readonly string[], isPeek?: boolean) => string | undefined;
