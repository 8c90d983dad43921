import type { Workspace } from "../../agent/workspace.ts";
import { TaskRows } from "../../tasks/rows.ts";
import type { Batches, Selection } from "./batches.ts";

const DELETED_GOAL = "(deleted by retention)";

const IS_OPEN = "tasks.state IN ('queued', 'running', 'waiting')";

/** Whether the Task that a row names in its `task` column meets `condition`. */
function hasTask(table: string, condition: string): string {
  return `EXISTS (SELECT 1 FROM tasks WHERE tasks.workspace = :workspace
                  AND tasks.number = CAST(substr(${table}.task, 3) AS INTEGER) AND (${condition}))`;
}

/** Of a row of `files`. */
export const IS_OPEN_TASKS_INPUT: string = `EXISTS (
  SELECT 1 FROM task_inputs WHERE task_inputs.file = files.id AND ${hasTask("task_inputs", IS_OPEN)})`;

/** The next Task's number follows the highest, and a schedule looks up its last Task. So these rows stay, emptied. */
const MUST_STAY = `(number = (SELECT max(number) FROM tasks WHERE workspace = :workspace)
  OR EXISTS (SELECT 1 FROM schedules WHERE workspace = :workspace AND last_task = 'T-' || tasks.number))`;

const IS_FINISHED = `NOT ${IS_OPEN} AND active_ms < :beforeMs AND NOT is_card_stale
  AND NOT EXISTS (SELECT 1 FROM mailbox WHERE entry = tasks.result_entry)
  AND NOT EXISTS (SELECT 1 FROM outbox WHERE outbox.workspace = :workspace
                  AND outbox.conversation = tasks.conversation AND outbox.thread = tasks.thread)`;

/** Finished Tasks, with their runs, steps, history, cards and permits. */
export async function purgeTasks(workspace: Workspace, batches: Batches, beforeMs: number): Promise<number> {
  const { store, runs, id } = workspace;
  const { db } = store;
  const rows = new TaskRows(workspace);
  const isEmptied = `goal = '${DELETED_GOAL}' AND NOT has_run`;
  const emptying = store.statement<{ number: number }>(
    "UPDATE tasks SET goal = ?, has_run = 0 WHERE rowid = ? RETURNING number",
  );

  const due: Selection = { table: "tasks", where: `${IS_FINISHED} AND NOT (${isEmptied})`, beforeMs };
  const count = await batches.forEach(due, (rowId) => {
    const task = rows.current(`T-${emptying.get(DELETED_GOAL, rowId)?.number}`);
    runs.forget(task.run);
    store.run(db.deleteFrom("task_events").where("workspace", "=", id).where("task", "=", task.number));
    store.run(db.deleteFrom("task_inputs").where("workspace", "=", id).where("task", "=", task.id));
    store.run(db.deleteFrom("web_permits").where("workspace", "=", id).where("task", "=", task.id));
    store.run(db.deleteFrom("cards").where("workspace", "=", id).where("name", "=", task.id));
  });
  await batches.delete({ ...due, where: `${IS_FINISHED} AND ${isEmptied} AND NOT ${MUST_STAY}` });
  return count;
}

const RECORDS: readonly Omit<Selection, "beforeMs">[] = [
  { table: "audit", where: "at_ms < :beforeMs" },
  // An open Task's usage counts toward its limit.
  { table: "usage", where: `at_ms < :beforeMs AND NOT ${hasTask("usage", IS_OPEN)}` },
  { table: "releases", where: "expires_ms < :beforeMs AND state NOT IN ('pending', 'performing')" },
  {
    table: "files",
    where: `entry IS NULL AND at_ms < :beforeMs AND NOT ${IS_OPEN_TASKS_INPUT}
            AND NOT ${hasTask("files", `${IS_OPEN} OR active_ms >= :beforeMs`)}`,
  },
];

/** Under an open Task's card, a follow-up must go on needing no mention. */
const IS_IDLE_THREAD = `active_ms < :beforeMs AND (conversation, thread) NOT IN (
  SELECT conversation, thread FROM tasks WHERE workspace = :workspace AND ${IS_OPEN})`;

export async function purgeRecords(batches: Batches, beforeMs: number): Promise<number> {
  let count = 0;
  for (const records of RECORDS) count += await batches.delete({ ...records, beforeMs });
  const threads: Selection = { table: "threads", where: IS_IDLE_THREAD, beforeMs };
  return count + (await batches.deleteByKey(threads, "workspace, conversation, thread"));
}
