import type { Place } from "../chat/types.ts";
import { collapse, hasMembersOnly, type Reader } from "../ifc/flow.ts";
import { type Label, union } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import { RequestError } from "../support/errors.ts";
import type { Origin } from "./feature.ts";
import { type Message, userMessage } from "./model.ts";
import type { RunState, Step, StoredRun } from "./runs.ts";
import type { Ending, ToolResult } from "./tool.ts";
import { answerCall } from "./transcript.ts";
import type { Workspace } from "./workspace.ts";

export type RunKind = "turn" | "worker" | "triage";

export interface RunSetup extends StoredRun {
  readonly kind: RunKind;
  /** The thread that it answers in. */
  readonly place: Place;
  readonly task?: string | undefined;
  /** Once it is aborted, the run commits nothing more. */
  readonly signal: AbortSignal;
  /** Runs inside the transaction of the step that ends the run, after that step is saved if it is kept. */
  onEnd(ending: Ending): void;
}

/** Tells what has changed since the run was shown it, and has the run see the change. `sources` are cited. */
export type Watch = (sources: readonly string[]) => string | undefined;

/** One use of the model with one label. */
export class Run {
  readonly workspace: Workspace;
  readonly id: string;
  readonly kind: RunKind;
  readonly place: Place;
  readonly task: string | undefined;
  readonly signal: AbortSignal;
  readonly state: Omit<RunState, "label">;
  /** What it is shown before its steps. Not stored: a run that resumes is shown things as they then are. */
  opening: readonly Message[] = [];
  /** The ids of the entries in its opening, so that no section repeats one. */
  readonly shownEntries = new Set<number>();
  /** Asked in the transaction of each `send`. A change holds the send. */
  readonly watches: Watch[] = [];
  /** Set by the step that ended it. */
  ending: Ending | undefined;
  readonly #onEnd: RunSetup["onEnd"];
  #label: Label;
  #steps: Step[];
  #savedSteps: number;

  constructor(workspace: Workspace, setup: RunSetup) {
    const { label, ...state } = setup.state;
    this.workspace = workspace;
    this.id = setup.id;
    this.kind = setup.kind;
    this.place = setup.place;
    this.task = setup.task;
    this.signal = setup.signal;
    this.state = state;
    this.#onEnd = (ending) => setup.onEnd(ending);
    this.#label = label;
    this.#steps = [...setup.steps];
    this.#savedSteps = setup.steps.length;
  }

  /** The union of the labels of all that it was shown. Nothing lowers it. */
  get label(): Label {
    return this.#label;
  }

  get requesters(): readonly PersonId[] {
    return this.state.requesters;
  }

  get steps(): readonly Step[] {
    return this.#steps;
  }

  get messages(): readonly Message[] {
    return [...this.opening, ...this.#steps];
  }

  get origin(): Origin {
    const { id, kind, place, requesters, task } = this;
    return { run: id, kind, place, requesters, task, isSecondTry: this.state.isSecondTry };
  }

  /** Everyone who reads its destination. */
  get here(): Reader {
    return { destination: [this.place.conversation] };
  }

  /** Every reader on whose behalf it may fetch something, the narrowest reach first. */
  get reach(): Reader[] {
    return this.state.isConfined ? [this.here] : [this.here, { people: this.requesters }];
  }

  /** The reader for a tool's `scope`. */
  reader(scope: "here" | "requester" | undefined): Reader {
    if (scope !== "requester") return this.here;
    if (this.state.isConfined) throw new RequestError('Scope "requester" is closed to this run. Use "here".');
    this.state.hasReadWider = true;
    return { people: this.requesters };
  }

  /** Must be called for everything that the run is shown, before the model gets it. */
  see(label: Label): void {
    if (label.every((audience) => this.#label.includes(audience))) return;
    const { directory } = this.workspace;
    const mayCollapse = hasMembersOnly(this.place.conversation, directory);
    this.#label = union(this.#label, mayCollapse ? collapse(label, directory) : label);
  }

  /** Keeps the items that `reader` may read, and sees them. */
  async readable<T extends { readonly label: Label }>(reader: Reader, items: readonly T[]): Promise<T[]> {
    const kept = await this.workspace.directory.readable(reader, items);
    for (const item of kept) this.see(item.label);
    return kept;
  }

  add(step: Step): void {
    this.#steps.push(step);
  }

  tell(text: string): void {
    this.add(userMessage(text));
  }

  /** Inside a commit: stores the state and the steps that are not yet stored. */
  save(): void {
    this.signal.throwIfAborted();
    const { id, kind, place } = this;
    const state = { ...this.state, label: this.#label };
    this.workspace.runs.save({ id, kind, place, state }, this.#steps.slice(this.#savedSteps));
    this.#savedSteps = this.#steps.length;
  }

  /** Inside a commit: puts a shorter history in the place of the steps. The label stays. */
  replaceSteps(steps: readonly Step[]): void {
    this.workspace.runs.forgetSteps(this.id);
    this.#steps = [...steps];
    this.#savedSteps = 0;
    this.save();
  }

  /**
   * Stores a tool's writes and its result in one transaction, so that a restart finds both or neither. If the
   * store fails, this object is ahead of it and must be dropped; the run resumes from its rows.
   */
  commit(work: () => ToolResult): Promise<ToolResult> {
    return this.workspace.store.commit(() => {
      this.signal.throwIfAborted();
      const result = work();
      const { added, ending } = answerCall(this.#steps, result);
      this.#steps.push(...added);
      this.ending = ending;
      // Only a Worker's steps are of use once it has ended.
      if (!ending || this.kind === "worker") this.save();
      if (ending) this.#onEnd(ending);
      return result;
    });
  }
}
