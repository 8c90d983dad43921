import type { Place } from "../chat/types.ts";
import type { Proposal, Refusal } from "../ifc/gate.ts";
import { decodeLabel, encodeLabel, type Label } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Records } from "../store/records.ts";
import type { Labelled } from "./feature.ts";
import type { Message } from "./model.ts";
import type { Ending } from "./tool.ts";

/** All of a run that outlasts a restart, beside its steps. */
export interface RunState {
  label: Label;
  requesters: readonly PersonId[];
  /** The latest one, which `request_release` and `withdraw` act on. */
  refused?: { readonly proposal: Proposal; readonly refusal: Refusal } | undefined;
  /** It has drawn on a requester's own access. */
  hasReadWider?: boolean;
  /** It may read only what its destination may, as after `withdraw`. */
  isConfined?: boolean;
  hasWithdrawn?: boolean;
  /** Where its requester has had a sign of life: a message, or a Task's card. */
  answered?: "here" | "elsewhere" | undefined;
  /** A Worker's: the refs that its Task was given as sources. */
  given?: readonly string[];
  /** A turn's: the Tasks that it has started, each under a digest of what was asked for. */
  started?: Record<string, { readonly task: string; readonly step: number }>;
  /** A turn's: the entries that it has been given to answer. */
  inputs?: readonly number[] | undefined;
  /** Those of them that it had at its latest send. */
  answeredInputs?: readonly number[] | undefined;
  heldSends?: number;
  isSecondTry?: boolean;
}

export type Step = Message & { readonly end?: Ending | undefined };

export interface StoredRun {
  readonly id: string;
  readonly state: RunState;
  readonly steps: readonly Step[];
}

/** The stored runs of a workspace. Writes belong in a commit. */
export class Runs {
  readonly #records: Records;
  readonly #listeners: ((run: string) => void)[] = [];
  readonly #retirementListeners: ((run: string) => void)[] = [];

  constructor(records: Records) {
    this.#records = records;
  }

  load(id: string): StoredRun | undefined {
    const { store } = this.#records;
    const row = store.statement<{ state: string }>("SELECT state FROM runs WHERE id = ?").get(id);
    if (!row) return undefined;
    const steps = store.statement<{ message: string }>("SELECT message FROM steps WHERE run = ? ORDER BY id");
    return { id, state: JSON.parse(row.state), steps: steps.all(id).map((step) => JSON.parse(step.message)) };
  }

  /** The run of this kind that was cut short in a thread. */
  interrupted(kind: string, place: Place): StoredRun | undefined {
    const { store, id } = this.#records;
    const sql = "SELECT id FROM runs WHERE conversation = ? AND thread = ? AND kind = ? AND workspace = ?";
    const row = store.statement<{ id: string }>(sql).get(place.conversation, place.thread, kind, id);
    return row && this.load(row.id);
  }

  save(run: { id: string; kind: string; place: Place; state: RunState }, newSteps: readonly Step[]): void {
    const { store, id } = this.#records;
    const { conversation, thread } = run.place;
    store
      .statement(`INSERT INTO runs (id, workspace, kind, conversation, thread, state) VALUES (?, ?, ?, ?, ?, ?)
                  ON CONFLICT (id) DO UPDATE SET state = excluded.state WHERE state != excluded.state`)
      .run(run.id, id, run.kind, conversation, thread, JSON.stringify(run.state));
    const insert = store.statement("INSERT INTO steps (run, message) VALUES (?, ?)");
    for (const step of newSteps) insert.run(run.id, JSON.stringify(step));
  }

  forgetSteps(run: string): void {
    this.#records.store.statement("DELETE FROM steps WHERE run = ?").run(run);
  }

  forget(run: string): void {
    const { store } = this.#records;
    this.forgetSteps(run);
    store.statement("DELETE FROM run_inbox WHERE run = ?").run(run);
    store.statement("DELETE FROM runs WHERE id = ?").run(run);
  }

  /** The listener runs inside the transaction of `retire`. */
  onRetire(listener: (run: string) => void): void {
    this.#retirementListeners.push(listener);
  }

  /** A Worker's Task has ended, so whatever was lent to it or offered in its name must end too. */
  retire(run: string): void {
    for (const listener of this.#retirementListeners) listener(run);
  }

  /** The listener runs inside the transaction of `notify`. */
  onNotify(listener: (run: string) => void): void {
    this.#listeners.push(listener);
  }

  /** Leaves something for a Worker to be shown before its next step. The label must be one it may see. */
  notify(run: string, { text, label }: Labelled): void {
    const sql = "INSERT INTO run_inbox (run, text, label) VALUES (?, ?, ?)";
    this.#records.store.statement(sql).run(run, text, encodeLabel(label));
    for (const listener of this.#listeners) listener(run);
  }

  hasNews(run: string): boolean {
    return this.#records.store.statement("SELECT 1 FROM run_inbox WHERE run = ?").get(run) !== undefined;
  }

  /** Empties a run's inbox, so it belongs in the commit that stores the news as steps. */
  takeNews(run: string): Labelled[] {
    const sql = "DELETE FROM run_inbox WHERE run = ? RETURNING id, text, label";
    const rows = this.#records.store.statement<{ id: number; text: string; label: string }>(sql).all(run);
    return rows.sort((a, b) => a.id - b.id).map(({ text, label }) => ({ text, label: decodeLabel(label) }));
  }
}
