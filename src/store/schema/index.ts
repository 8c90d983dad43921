import { AGENT_SCHEMA, type AgentTables } from "./agent.ts";
import { CONSOLE_SCHEMA, type ConsoleTables } from "./console.ts";
import { DELIVERY_SCHEMA, type DeliveryTables } from "./delivery.ts";
import { DIRECTORY_SCHEMA, type DirectoryTables } from "./directory.ts";
import { FILE_SCHEMA, type FileTables } from "./files.ts";
import { ITEM_SCHEMA, type ItemTables } from "./items.ts";
import { LOG_SCHEMA, type LogTables } from "./log.ts";
import { OUTSIDE_SCHEMA, type OutsideTables } from "./outside.ts";
import { SCHEDULE_SCHEMA, type ScheduleTables } from "./schedules.ts";
import { SEARCH_SCHEMA, type SearchTables } from "./search.ts";
import { TASK_SCHEMA, type TaskTables } from "./tasks.ts";

export type Tables = LogTables &
  DirectoryTables &
  AgentTables &
  DeliveryTables &
  FileTables &
  OutsideTables &
  SearchTables &
  ItemTables &
  TaskTables &
  ScheduleTables &
  ConsoleTables;

/** SQL scripts, run in the order of their names. A released one never changes: add another. */
export const MIGRATIONS: Record<string, string> = {
  "001-first-format": [
    LOG_SCHEMA,
    DIRECTORY_SCHEMA,
    AGENT_SCHEMA,
    DELIVERY_SCHEMA,
    FILE_SCHEMA,
    OUTSIDE_SCHEMA,
    SEARCH_SCHEMA,
    ITEM_SCHEMA,
    TASK_SCHEMA,
    SCHEDULE_SCHEMA,
    CONSOLE_SCHEMA,
  ].join("\n"),
};
