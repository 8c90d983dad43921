import type { Place } from "../chat/types.ts";
import type { Authority } from "../ifc/authority.ts";
import type { Proposal, Refusal } from "../ifc/gate.ts";
import { type Label, OPEN, union } from "../ifc/label.ts";
import type { Envelope } from "../store/entry.ts";
import type { Waited } from "../store/schema/log.ts";
import type { Message } from "./model.ts";
import type { TaskPause } from "./pause.ts";
import type { Ending } from "./result.ts";

// Everything here is plain JSON, because it outlasts a restart.

/**
 * A run is diverted once it has seen what its thread may not read. From then on even fixed text could spell a
 * secret by its count and order, so all that code says about the run goes to the requester's DM.
 */
export interface Diversion {
  /** Undefined if the requester cannot be reached, or may not read what the run has seen. */
  readonly dm?: Place | undefined;
}

/** Work that a trigger has started. Nobody is waiting for it, so only its result goes to its place. */
export interface TriggeredRun {
  readonly trigger: number;
  /** Undefined for a schedule. A run on a message has that message's thread, and asks its questions there too. */
  readonly on?: "message" | "webhook" | undefined;
  /** Its creator's. Undefined if they cannot be reached. */
  readonly dm?: Place | undefined;
}

/** As "schedule S-3" or "trigger S-4". */
export function titleOf({ trigger, on }: Pick<TriggeredRun, "trigger" | "on">): string {
  return `${on ? "trigger" : "schedule"} S-${trigger}`;
}

/** Where code speaks about a run, or about a Task or a trigger that it made. */
export function outletOf(origin: Pick<Origin, "place" | "diversion" | "triggered">): Place | undefined {
  const inPrivate = origin.diversion ?? (origin.triggered?.on === "message" ? undefined : origin.triggered);
  return inPrivate ? inPrivate.dm : origin.place;
}

/**
 * What some work answers: a person's message, or one run of a trigger. It is the same if the work is done
 * again from a restored backup, so the keys of posts derive from it, and a post that was made already is found.
 */
export interface Cause {
  readonly id: string;
  readonly atMs: number;
  /** Set for a send that answers other inputs too. */
  readonly isOneOfSeveral?: true;
}

export function causeOfMessage({ conversation, message, atMs }: Envelope): Cause {
  return { id: `${conversation} ${message}`, atMs };
}

/** One of the things that follow from a cause. No two of them may have the same name. */
export function partOf(cause: Cause | undefined, name: string): Cause | undefined {
  return cause && { ...cause, id: `${cause.id} ${name}` };
}

/** What the runtime keeps about a run, and hands on to its Tasks. A tool can restrict it, and never loosen it. */
export interface Inheritance {
  readonly label: Label;
  readonly authority: Authority;
  readonly diversion?: Diversion | undefined;
  readonly triggered?: TriggeredRun | undefined;
  /** It has drawn on a requester's own access, so nobody else may steer it. */
  readonly usesOwnAccess?: boolean | undefined;
  readonly cause?: Cause | undefined;
  /** For open research: the label of the turn that started it. Its Worker has not seen that, and starts open. */
  readonly turnLabel?: Label | undefined;
}

/** The label of what a run leaves with the team. That an open Worker exists, and for whom, is not open. */
export function keptLabel({ label, turnLabel = OPEN }: Inheritance): Label {
  return union(label, turnLabel);
}

/** A call that the gate refused. */
export interface Refused {
  readonly proposal: Proposal;
  readonly refusal: Refusal;
  /** What the model knows it by: a number, and the start of its call. */
  readonly number: number;
  readonly call: string;
  /** The model call that made it. A later one with the same subject replaces it. */
  readonly step: number;
  readonly subject: string;
  /** It is then asked about only if the model names its number. */
  readonly isReplaced?: boolean;
}

interface SendingState {
  /** What `request_release` asks about, oldest first. `withdraw` acts on the last. It is never empty. */
  refused?: readonly Refused[] | undefined;
  /** How many sends in a row have been held. */
  heldSends?: number;
}

export interface TurnState extends SendingState {
  readonly kind: "turn";
  /** The ids of the entries that it has been given to answer. */
  inputs: readonly number[];
  /** Those of them that a send has answered. */
  answeredInputs?: readonly number[];
  /** Those whose asker has been sent a DM. */
  answeredByDm?: readonly number[];
  /** It is for one asker, and no other may join it. */
  isAlone?: boolean | undefined;
  /** Where it has already posted a message or a Task's card. */
  answered?: "here" | "elsewhere" | undefined;
  /** The other conversations that it has sent to. */
  sentTo?: readonly string[];
  /** The Tasks that it has started since a person last wrote, each under a digest of the call. */
  started?: Record<string, { readonly task: string; readonly step: number }>;
  /** The Task that its open call is waiting for. */
  awaited?: string | undefined;
  /** How its inputs had waited until it first paused while diverted. */
  pausedInTheOpen?: readonly { readonly id: number; readonly paused: Waited | undefined }[];
  readonly hasWithdrawn?: boolean | undefined;
  /** It was itself told of a failed delivery, so another failure starts no further turn. */
  readonly isSecondTry: boolean;
}

export interface WorkerState extends SendingState {
  readonly kind: "worker";
  readonly task: string;
  readonly goal: string;
  /** The refs that its Task was given as sources. */
  readonly given: readonly string[];
  /** Model calls that its stored history no longer shows. */
  condensedSteps: number;
  /** How many posts it has made. Each has its own key. */
  sends?: number;
  /** The pauses that its thread has been told of. */
  toldOf?: readonly TaskPause[];
  /** Since when it has been waiting for the model's provider. */
  pausedSinceMs?: number | undefined;
  /** While open, it has visited a private host, whose pages must not reach the internet. */
  hasBeenInside?: boolean;
  /** It has been refused a page that open research would have got. */
  wasRefusedLink?: boolean;
}

export interface TriageState extends SendingState {
  readonly kind: "triage";
}

export type RunState = TurnState | WorkerState | TriageState;
export type RunKind = RunState["kind"];

export type Step = Message & { readonly end?: Ending | undefined };

export interface StoredRun<State extends RunState = RunState> {
  readonly id: string;
  /** The thread that it was asked in. */
  readonly place: Place;
  readonly inheritance: Inheritance;
  readonly state: State;
  readonly steps: readonly Step[];
}

/** The run that an effect came from. It is stored with the effect, which can outlive the run. */
export interface Origin extends Pick<Inheritance, "authority" | "diversion" | "triggered"> {
  readonly run: string;
  readonly kind: RunKind;
  readonly place: Place;
  readonly task?: string | undefined;
  readonly isSecondTry?: boolean | undefined;
}
