export type PauseReason = "asked" | "failures" | "access";

export interface ScheduleTables {
  schedules: {
    workspace: string;
    number: number;
    goal: string;
    /** Null for one that runs once. */
    cron: string | null;
    time_zone: string;
    due_ms: number;
    paused_for: PauseReason | null;
    conversation: string;
    thread: string;
    creator: string;
    /** JSON: the `RunState` that each of its Workers starts with. It holds the label. */
    inherited: string;
    /** In a row. */
    failures: number;
    last_task: string | null;
  };
}

export const SCHEDULE_SCHEMA = `
CREATE TABLE schedules (
  workspace TEXT NOT NULL, number INTEGER NOT NULL, goal TEXT NOT NULL,
  cron TEXT, time_zone TEXT NOT NULL, due_ms INTEGER NOT NULL, paused_for TEXT,
  conversation TEXT NOT NULL, thread TEXT NOT NULL, creator TEXT NOT NULL, inherited TEXT NOT NULL,
  failures INTEGER NOT NULL, last_task TEXT,
  PRIMARY KEY (workspace, number)
);
CREATE INDEX schedules_by_due_time ON schedules (workspace, due_ms) WHERE paused_for IS NULL;
`;
