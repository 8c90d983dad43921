export type ScheduleTables = object;

export const SCHEDULE_SCHEMA = "";
