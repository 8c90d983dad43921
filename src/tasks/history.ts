import type { Selectable } from "kysely";
import { decodeLabel, encodeLabel, type Label } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Records } from "../store/records.ts";
import type { TaskEventKind, TaskTables } from "../store/schema/tasks.ts";
import type { Task } from "./task.ts";

export interface TaskEvent {
  readonly kind: TaskEventKind;
  readonly version: number;
  readonly person?: PersonId | undefined;
  readonly text: string;
  readonly label: Label;
  readonly atMs: number;
}

/** What happened to each Task. Every event has its own label, and whoever shows one checks it. */
export class History {
  readonly #records: Records;

  constructor(records: Records) {
    this.#records = records;
  }

  /** Belongs in a commit. */
  add(task: Task, { kind, version, person, text, label }: Omit<TaskEvent, "atMs">): void {
    const { store, id, clock } = this.#records;
    const sql = `INSERT INTO task_events (workspace, task, kind, version, person, text, label, at_ms)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?)`;
    store
      .statement(sql)
      .run(id, task.number, kind, version, person ?? null, text, encodeLabel(label), clock.now());
  }

  /** Oldest first. The limits on steps and versions bound it. */
  of(task: Task): TaskEvent[] {
    const { store, id } = this.#records;
    const sql = "SELECT * FROM task_events WHERE workspace = ? AND task = ? ORDER BY id";
    const rows = store.statement<Selectable<TaskTables["task_events"]>>(sql).all(id, task.number);
    return rows.map((row) => ({
      kind: row.kind,
      version: row.version,
      person: row.person ?? undefined,
      text: row.text,
      label: decodeLabel(row.label),
      atMs: row.at_ms,
    }));
  }

  changesOf(task: Task): TaskEvent[] {
    return this.of(task).filter((event) => event.kind === "change");
  }
}
