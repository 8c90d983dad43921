import type { Selectable } from "kysely";
import type { RunState } from "../agent/runs.ts";
import type { Place } from "../chat/types.ts";
import { decodeLabel, encodeLabel, type Label } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Records } from "../store/records.ts";
import type { TaskState, TaskTables } from "../store/schema/tasks.ts";
import { numberIn, type Task } from "./task.ts";

type TaskRow = Selectable<TaskTables["tasks"]>;

/** Word for word the condition of the partial indexes, so that no query for open Tasks reads the ended ones. */
const IS_OPEN = "result_entry IS NULL AND state != 'cancelled'";

/** A result that its origin may not read is copied to a DM, so a Task's id finds it where its entry does not. */
const WAITING_RESULTS = `mailbox CROSS JOIN entries ON entries.id = mailbox.entry
                         WHERE mailbox.workspace = ? AND mailbox.kind = 'result'`;

export type NewTaskRow = Pick<
  Task,
  "goal" | "place" | "requester" | "requesters" | "label" | "schedule" | "depth" | "awaitedBy" | "activeAtMs"
>;

/** `reporting` is a Task that has ended and whose result has not reached its thread. */
export type Stage = TaskState | "reporting";

/** The Tasks' queries, as prepared text: every turn and every step passes here. They check no readers. */
export class TaskRows {
  readonly #records: Records;

  constructor(records: Records) {
    this.#records = records;
  }

  byId(id: string): Task | undefined {
    const number = numberIn(id, "T");
    return number === undefined ? undefined : this.#select("number = ?", number)[0];
  }

  /** For an id that code holds. Retention deletes only Tasks that ended long ago. */
  current(id: string | undefined): Task {
    const task = id === undefined ? undefined : this.byId(id);
    if (!task) throw new Error(`There is no Task ${id}.`);
    return task;
  }

  ofRun(run: string): Task | undefined {
    const task = this.byId(run.slice(run.lastIndexOf(":") + 1));
    return task?.run === run ? task : undefined;
  }

  awaitedBy(run: string): Task | undefined {
    return this.#select("awaited_by = ?", run)[0];
  }

  /** Oldest first. */
  unfinished(): Task[] {
    return this.#select(`${IS_OPEN} AND state != 'waiting'`).sort((a, b) => a.number - b.number);
  }

  openInThread({ conversation, thread }: Place, limit: number): Task[] {
    const condition = `${IS_OPEN} AND conversation = ? AND thread = ? ORDER BY number DESC LIMIT ?`;
    return this.#select(condition, conversation, thread, limit);
  }

  openOf(requester: PersonId): Task[] {
    return this.#select(`${IS_OPEN} AND requester = ?`, requester);
  }

  countOpenOf(requester: PersonId): number {
    const sql = `SELECT count(*) AS count FROM tasks WHERE workspace = ? AND ${IS_OPEN} AND requester = ?`;
    return this.#all<{ count: number }>(sql, requester)[0]?.count ?? 0;
  }

  /** Lists choose labels first and Tasks second, so that hidden Tasks cannot crowd out the others. */
  labels(which: "open" | "all"): { label: Label }[] {
    const sql = `SELECT DISTINCT label FROM tasks WHERE workspace = ? AND ${which === "open" ? IS_OPEN : "true"}`;
    return this.#all<{ label: string }>(sql).map(({ label }) => ({ label: decodeLabel(label) }));
  }

  /** Newest first. */
  labelled(labels: readonly { label: Label }[], which: "open" | "ended", limit: number): Task[] {
    const state = which === "open" ? IS_OPEN : `NOT (${IS_OPEN})`;
    // By number, SQLite would walk past every hidden Task. By label, it reads at most `limit` of each.
    const index = which === "open" ? "tasks_open_by_label" : "tasks_by_label";
    const sql = `SELECT * FROM tasks INDEXED BY ${index}
                 WHERE workspace = ? AND ${state} AND label IN (SELECT value FROM json_each(?))
                 ORDER BY number DESC LIMIT ?`;
    const encoded = JSON.stringify(labels.map(({ label }) => encodeLabel(label)));
    return this.#all<TaskRow>(sql, encoded, limit).map(toTask);
  }

  counts(): { label: Label; stage: Stage; count: number }[] {
    const isReporting = `'T-' || number IN (SELECT author FROM ${WAITING_RESULTS})`;
    const sql = `SELECT label, iif(${isReporting}, 'reporting', state) AS stage, count(*) AS count
                 FROM tasks WHERE workspace = ? GROUP BY label, stage`;
    const rows = this.#all<{ label: string; stage: Stage; count: number }>(sql, this.#records.id);
    return rows.map((row) => ({ ...row, label: decodeLabel(row.label) }));
  }

  /** The id of the entry that holds its result, while that waits in the mailbox. */
  waitingResult({ id, resultEntry }: Task): number | undefined {
    if (resultEntry === undefined) return undefined;
    const sql = `SELECT mailbox.entry FROM ${WAITING_RESULTS} AND mailbox.entry >= ? AND author = ? LIMIT 1`;
    return this.#all<{ entry: number }>(sql, resultEntry, id)[0]?.entry;
  }

  withStaleCard(): Task[] {
    return this.#select("is_card_stale = 1");
  }

  endedWithRun(beforeMs: number, limit: number): Task[] {
    return this.#select(`has_run = 1 AND active_ms < ? AND NOT (${IS_OPEN}) LIMIT ?`, beforeMs, limit);
  }

  /** As of the Worker's last stored step. Undefined once an ended Task's steps are forgotten. */
  workerState(task: Task): RunState | undefined {
    const statement = this.#records.store.statement<{ state: string }>("SELECT state FROM runs WHERE id = ?");
    const row = statement.get(task.run);
    return row && JSON.parse(row.state);
  }

  insert(task: NewTaskRow): Task {
    const { store, id, clock } = this.#records;
    const sql = `
      INSERT INTO tasks (workspace, number, goal, conversation, thread, label, requester, requesters,
                         schedule, depth, awaited_by, created_ms, active_ms,
                         state, version, seen_version, steerers, condensed_steps, running_ms, is_card_stale, has_run)
      VALUES (?, (SELECT coalesce(max(number), 0) + 1 FROM tasks WHERE workspace = ?),
              ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'queued', 1, 1, '[]', 0, 0, 0, 1)
      RETURNING *`;
    const row = store
      .statement<TaskRow>(sql)
      .get(
        [id, id, task.goal, task.place.conversation, task.place.thread, encodeLabel(task.label)],
        [task.requester, JSON.stringify(task.requesters)],
        [task.schedule ?? null, task.depth, task.awaitedBy ?? null, clock.now(), task.activeAtMs],
      );
    return toTask(row as TaskRow);
  }

  /** Give it a Task that was read in the same transaction. */
  save(task: Task): void {
    const { store, id } = this.#records;
    const sql = `UPDATE tasks SET state = ?, waits_for = ?, result_entry = ?, version = ?, seen_version = ?, steerers = ?,
                                  awaited_by = ?, condensed_steps = ?, running_ms = ?, active_ms = ?
                 WHERE workspace = ? AND number = ?`;
    store
      .statement(sql)
      .run(
        [task.state, task.waitsFor ?? null, task.resultEntry ?? null],
        [task.version, task.seenVersion, JSON.stringify(task.steerers)],
        [task.awaitedBy ?? null, task.condensedSteps, task.runningMs, task.activeAtMs],
        [id, task.number],
      );
  }

  setFlag(task: Task, flag: "is_card_stale" | "has_run", isSet: boolean): void {
    const { store, id } = this.#records;
    const sql = `UPDATE tasks SET ${flag} = ? WHERE workspace = ? AND number = ?`;
    store.statement(sql).run(Number(isSet), id, task.number);
  }

  #select(condition: string, ...values: unknown[]): Task[] {
    return this.#all<TaskRow>(`SELECT * FROM tasks WHERE workspace = ? AND ${condition}`, ...values).map(
      toTask,
    );
  }

  #all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#records.store.statement<Row>(sql).all(this.#records.id, values);
  }
}

function toTask(row: TaskRow): Task {
  const id = `T-${row.number}`;
  return {
    number: row.number,
    id,
    run: `${row.workspace}:${id}`,
    state: row.state,
    waitsFor: row.waits_for ?? undefined,
    version: row.version,
    seenVersion: row.seen_version,
    goal: row.goal,
    place: { conversation: row.conversation, thread: row.thread },
    requester: row.requester,
    requesters: JSON.parse(row.requesters),
    steerers: JSON.parse(row.steerers),
    label: decodeLabel(row.label),
    resultEntry: row.result_entry ?? undefined,
    schedule: row.schedule ?? undefined,
    depth: row.depth,
    awaitedBy: row.awaited_by ?? undefined,
    condensedSteps: row.condensed_steps,
    runningMs: row.running_ms,
    createdAtMs: row.created_ms,
    activeAtMs: row.active_ms,
  };
}
