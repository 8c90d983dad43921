export type TaskTables = object;

export const TASK_SCHEMA = "";
