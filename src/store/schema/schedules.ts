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
    /** JSON: the `Inheritance` that each of its Tasks starts with. It holds the label. */
    inherited: string;
    /** In a row. */
    failures: number;
    last_task: string | null;
  };
}
