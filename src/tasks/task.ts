import type { Run } from "../agent/run.ts";
import type { RunState } from "../agent/runs.ts";
import type { Place } from "../chat/types.ts";
import type { Label } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { TaskState, Wait } from "../store/schema/tasks.ts";

export interface Task {
  readonly number: number;
  /** As people write it: `T-12`. */
  readonly id: string;
  /** The id of its Worker's run. */
  readonly run: string;
  readonly state: TaskState;
  readonly waitsFor: Wait | undefined;
  readonly version: number;
  /** The last version that the Worker was shown. */
  readonly seenVersion: number;
  readonly goal: string;
  readonly place: Place;
  /** The first of `requesters`. The result is theirs. */
  readonly requester: PersonId;
  readonly requesters: readonly PersonId[];
  /** Those who changed it. From then on the Worker may do only what they may, too. */
  readonly steerers: readonly PersonId[];
  /** The card's: of the id, the goal and the state. */
  readonly label: Label;
  /** Set exactly while it is done or failed. */
  readonly resultEntry: number | undefined;
  readonly schedule: number | undefined;
  /** How many Tasks lie between it and a person's request. */
  readonly depth: number;
  /** The turn that waits for it, which finds it by this after a restart. */
  readonly awaitedBy: string | undefined;
  /** Model calls that its stored history no longer shows. */
  readonly condensedSteps: number;
  readonly runningMs: number;
  readonly createdAtMs: number;
  /** When it last worked, or was last known to be wanted. */
  readonly activeAtMs: number;
}

export function isOpen({ state }: Task): boolean {
  return state === "queued" || state === "running" || state === "waiting";
}

/** The number in an id such as `T-12`, which people also write as `t12` or `12`. */
export function numberIn(id: string, letter: "T" | "S"): number | undefined {
  const [, written = letter, digits] = /^(?:([a-z])-?)?(\d{1,9})$/i.exec(id.trim()) ?? [];
  return digits !== undefined && written.toUpperCase() === letter ? Number(digits) : undefined;
}

/** What a Worker takes over from the run that starts it: it may know, and may do, no more. */
export function inheritedFrom(run: Run): RunState {
  run.see([run.place.conversation]);
  const { requesters, isConfined, hasReadWider } = run.state;
  return { label: run.label, requesters, isConfined, hasReadWider };
}

const WAITS: Record<Wait, string> = {
  question: "waiting for an answer",
  release: "waiting for a release",
  login: "waiting for a login",
  go_ahead: "waiting for a go-ahead",
};

export function stateInWords({ state, waitsFor }: Task): string {
  return waitsFor ? WAITS[waitsFor] : state;
}
