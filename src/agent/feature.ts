import type { Place } from "../chat/types.ts";
import type { Reader } from "../ifc/flow.ts";
import type { Admitted, Effect } from "../ifc/gate.ts";
import type { Label } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { BlobId } from "../store/blobs.ts";
import type { Run, RunKind } from "./run.ts";
import type { Tool, ToolResult } from "./tool.ts";

/** What one part of Hilo adds to a workspace. `app.ts` lists them. */
export interface Feature {
  readonly tools?: { readonly [Kind in RunKind]?: readonly Tool[] };
  readonly executors?: readonly Executor[];
  /** Open text that never changes. It follows every run's instructions, where providers cache it. */
  preface?(): Promise<string>;
  /**
   * A section of a run's opening prompt, chosen by `belongsInView` and `run.readable(run.here, …)`.
   * `request` is what the run is
   * to answer. It is called for every turn, so it must be quick.
   */
  section?(run: Run, request: string): Promise<string | undefined>;
  /** What a ref stands for, whoever may read it. Undefined for a ref of another feature. */
  find?(ref: string, run: Run): Source | undefined | Promise<Source | undefined>;
  /** Called once, when the platform has connected. Pending work is picked up here. */
  start?(): void;
  stop?(): Promise<void>;
}

/** Something that can be read, cited and perhaps attached. */
export interface Source {
  readonly label: Label;
  /** Where a person finds the original. */
  readonly link?: string | undefined;
  /** The thread that it belongs to, which makes its ref a destination. */
  readonly place?: Place | undefined;
  /** Fetches it for attaching, once `label` has been checked. */
  readonly file?: (() => Promise<Attached>) | undefined;
  /** `label` has been checked and seen. Anything more that it shows passes `run.readable(reader, …)`. */
  read(reader: Reader, page: number): Promise<ToolResult>;
}

export interface Attached {
  readonly name: string;
  readonly blob: BlobId;
}

export interface Labelled {
  readonly text: string;
  readonly label: Label;
}

/** The run that an effect came from. Plain JSON: it outlives the run. */
export interface Origin {
  readonly run: string;
  readonly kind: RunKind;
  readonly place: Place;
  readonly requesters: readonly PersonId[];
  readonly task?: string | undefined;
  /** The run was itself told of a failed delivery, so a failure of this effect starts no further turn. */
  readonly isSecondTry?: boolean | undefined;
}

/** Carries out one kind of effect, the same way whether the gate admitted it at once or after a release. */
export type Executor<E extends Effect = Effect> = {
  readonly kind: E["kind"];
  /** A few words for the audit trail and the release prompt, such as "post in #general". No content. */
  title(effect: E, destination: Label): string;
  /** All that the effect carries, exactly, for its approver. */
  content(effect: E): { text: string; files?: readonly Attached[] };
} & (
  | {
      /** For effects that are rows. Runs inside the transaction; a `RequestError` undoes it. */
      apply(admitted: Admitted<E>, origin: Origin): string;
    }
  | {
      /** For calls to the outside. Made at most once for a release. */
      perform(admitted: Admitted<E>, origin: Origin, signal: AbortSignal): Promise<Labelled & ToolResult>;
    }
);
