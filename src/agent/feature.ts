import type { Admitted, Effect, Proposal } from "../ifc/gate.ts";
import type { Label } from "../ifc/label.ts";
import type { Sealed } from "../ifc/sealed.ts";
import type { Transaction } from "../store/store.ts";
import type { News } from "./inbox-rows.ts";
import type { ToolResult } from "./result.ts";
import type { Run } from "./run.ts";
import type { Origin, RunKind, RunState } from "./run-state.ts";
import type { Attached, Source } from "./source.ts";
import type { Tool } from "./tool.ts";

export type StateOf<Kind extends RunKind> = Extract<RunState, { kind: Kind }>;

/** What one part of Hilo offers to runs. `wiring/features.ts` lists them. */
export interface Feature {
  readonly tools?: { readonly [Kind in RunKind]?: readonly Tool<StateOf<Kind>>[] };
  /** For the effects of its tools that a release can permit. */
  readonly executors?: readonly Executor[];
  /** Open text that never changes. It follows every run's instructions, where providers cache it. */
  preface?(): Promise<string>;
  /**
   * A section of a run's opening prompt, opened with `run.view`. `request` is what the run is to answer. It is
   * called for every turn, so it must be quick.
   */
  section?(run: Run, request: string): Promise<string | undefined>;
  /** What a ref stands for, whoever may read it. Undefined for a ref of another feature. */
  find?(ref: string, run: Run): Sealed<Source> | undefined | Promise<Sealed<Source> | undefined>;
}

/** One value of an effect. Its name is fixed text, never a model's. */
export interface Field {
  readonly name: string;
  readonly value: string;
}

/** Each value is shown in a block of its own. Never join two in one text, where one could pass for the other. */
export interface Content {
  /** What follows "May I", where the title says too little. A model's word in it stands between backticks. */
  readonly deed?: string | undefined;
  /** The service that receives it, if the owner has set one up for that. */
  readonly service?: string;
  readonly text?: string;
  readonly fields?: readonly Field[];
  /** The messages and pages that it refers to. */
  readonly links?: { readonly name: string; readonly urls: readonly string[] };
  readonly files?: readonly Attached[] | undefined;
}

interface Describer<E extends Effect> {
  readonly kind: E["kind"];
  /** A few words for the audit trail and the release prompt, such as "post in <#ID>". No content. */
  title(effect: E, destination: Label): string;
  /** All that the effect carries, exactly, for its approver. */
  content(effect: E): Content;
  /** A sentence for the approver and the model, on why the rule `confirm` holds for it. No content. */
  caution?(effect: E): string;
  /** What tells two effects with one title apart, such as a URL. Else a later step's replaces a refused one. */
  subject?(effect: E): string;
  /** Whether the owner's settings have changed who must approve it, since it was proposed. It then lapses. */
  isOutdated?(proposal: Proposal<E>): boolean;
}

/** For effects that are rows. */
export interface Applier<E extends Effect> extends Describer<E> {
  /** `apply` returns just the id of what it has made, so an approver can be told that too. */
  readonly returnsId?: true;
  /** Returns what to tell the run. A `RequestError` undoes the transaction. */
  apply(tx: Transaction, admitted: Admitted<E>, origin: Origin): string;
}

/** A call was not made, and must wait for a person. One that has been approved stays so. */
export class NotYet extends Error {
  override readonly name = "NotYet";
}

/** For calls to the outside. Each is made at most once for a release. */
export interface Performer<E extends Effect> extends Describer<E> {
  /** It changes nothing, so the effects that were approved with it go ahead even if it fails. */
  readonly isReading?: boolean;
  /** For a call that has been approved: waits until it can be made. False if it never can. */
  untilReady?(effect: E, origin: Origin, signal: AbortSignal): Promise<boolean>;
  perform(admitted: Admitted<E>, origin: Origin, signal: AbortSignal): Promise<News & ToolResult>;
}

/** Carries out one kind of effect, the same way whether the gate admitted it at once or after a release. */
export type Executor<E extends Effect = Effect> = Applier<E> | Performer<E>;
