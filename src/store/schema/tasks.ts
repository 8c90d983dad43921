import type { Generated } from "kysely";

export type TaskState = "queued" | "running" | "waiting" | "done" | "failed" | "cancelled";

/** A `go_ahead` is what old work asks for before it acts. */
export type Wait = "question" | "release" | "login" | "go_ahead";

export type TaskEventKind = "change" | "progress" | "question" | "set_aside" | "cancelled";

export interface TaskTables {
  /** Only `Lifecycle` changes a Task's state. */
  tasks: {
    workspace: string;
    number: number;
    state: TaskState;
    waits_for: Wait | null;
    version: number;
    seen_version: number;
    goal: string;
    conversation: string;
    thread: string;
    requester: string;
    /** JSON: `PersonId[]` */
    requesters: string;
    /** JSON: `PersonId[]` */
    steerers: string;
    label: string;
    result_entry: number | null;
    schedule: number | null;
    depth: number;
    awaited_by: string | null;
    condensed_steps: number;
    running_ms: number;
    created_ms: number;
    active_ms: number;
    is_card_stale: 0 | 1;
    has_run: 0 | 1;
  };
  task_events: {
    id: Generated<number>;
    workspace: string;
    task: number;
    kind: TaskEventKind;
    version: number;
    person: string | null;
    text: string;
    label: string;
    at_ms: number;
  };
  /** The messages that a Triage Worker has yet to look at. */
  triage_queue: { entry: number; workspace: string; conversation: string; thread: string; is_taken: 0 | 1 };
}

export const TASK_SCHEMA = `
CREATE TABLE tasks (
  workspace TEXT NOT NULL, number INTEGER NOT NULL, state TEXT NOT NULL, waits_for TEXT,
  version INTEGER NOT NULL, seen_version INTEGER NOT NULL, goal TEXT NOT NULL,
  conversation TEXT NOT NULL, thread TEXT NOT NULL,
  requester TEXT NOT NULL, requesters TEXT NOT NULL, steerers TEXT NOT NULL, label TEXT NOT NULL,
  result_entry INTEGER, schedule INTEGER, depth INTEGER NOT NULL, awaited_by TEXT,
  condensed_steps INTEGER NOT NULL, running_ms INTEGER NOT NULL,
  created_ms INTEGER NOT NULL, active_ms INTEGER NOT NULL,
  is_card_stale INTEGER NOT NULL, has_run INTEGER NOT NULL,
  PRIMARY KEY (workspace, number)
);
CREATE INDEX tasks_by_label ON tasks (workspace, label, number);
CREATE INDEX tasks_open_by_label ON tasks (workspace, label, number) WHERE result_entry IS NULL AND state != 'cancelled';
CREATE INDEX tasks_open_by_thread ON tasks (workspace, conversation, thread, number) WHERE result_entry IS NULL AND state != 'cancelled';
CREATE INDEX tasks_open_by_requester ON tasks (workspace, requester) WHERE result_entry IS NULL AND state != 'cancelled';
CREATE INDEX tasks_awaited ON tasks (workspace, awaited_by) WHERE awaited_by IS NOT NULL;
CREATE INDEX tasks_with_stale_card ON tasks (workspace) WHERE is_card_stale = 1;
CREATE INDEX tasks_with_run ON tasks (workspace, active_ms) WHERE has_run = 1;

CREATE TABLE task_events (
  id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, task INTEGER NOT NULL, kind TEXT NOT NULL,
  version INTEGER NOT NULL, person TEXT, text TEXT NOT NULL, label TEXT NOT NULL, at_ms INTEGER NOT NULL
);
CREATE INDEX task_events_by_task ON task_events (workspace, task);

CREATE TABLE triage_queue (
  entry INTEGER PRIMARY KEY, workspace TEXT NOT NULL, conversation TEXT NOT NULL, thread TEXT NOT NULL,
  is_taken INTEGER NOT NULL
);
CREATE INDEX triage_queue_by_conversation ON triage_queue (workspace, conversation);
`;
