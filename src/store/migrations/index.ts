import type Sqlite from "better-sqlite3";
import { FIRST_FORMAT } from "./001-first-format.ts";
import { storeAuthority } from "./002-stored-authority.ts";
import { WAITING_WORK } from "./003-waiting-work.ts";
import { READINGS } from "./004-readings.ts";
import { FETCHED_ENTRIES } from "./005-fetched-entries.ts";
import { POST_PARTS } from "./006-post-parts.ts";
import { SHARED_PROMPTS } from "./007-shared-prompts.ts";
import { TASK_GROUPS } from "./008-task-groups.ts";
import { SCHEDULES } from "./009-schedules.ts";
import { TRIGGERS } from "./010-triggers.ts";
import { DOLLARS } from "./011-dollars.ts";
import { TRANSCRIPTS } from "./012-transcripts.ts";
import { extendSearch } from "./013-search.ts";
import { JOBS } from "./014-jobs.ts";
import { TRACES } from "./015-traces.ts";
import { EDITED_SOURCES } from "./016-edited-sources.ts";
import { CONSOLE } from "./017-console.ts";
import { ORDERED_INDEXES } from "./018-ordered-indexes.ts";
import { MADE_BY_RELEASES } from "./019-made-by-releases.ts";

/** They run in the order of their names, in one transaction. A released one never changes: add another. */
export const MIGRATIONS: Record<string, (sqlite: Sqlite.Database) => void> = {
  "001-first-format": (sqlite) => sqlite.exec(FIRST_FORMAT),
  "002-stored-authority": storeAuthority,
  "003-waiting-work": (sqlite) => sqlite.exec(WAITING_WORK),
  "004-readings": (sqlite) => sqlite.exec(READINGS),
  "005-fetched-entries": (sqlite) => sqlite.exec(FETCHED_ENTRIES),
  "006-post-parts": (sqlite) => sqlite.exec(POST_PARTS),
  "007-shared-prompts": (sqlite) => sqlite.exec(SHARED_PROMPTS),
  "008-task-groups": (sqlite) => sqlite.exec(TASK_GROUPS),
  "009-schedules": (sqlite) => sqlite.exec(SCHEDULES),
  "010-triggers": (sqlite) => sqlite.exec(TRIGGERS),
  "011-dollars": (sqlite) => sqlite.exec(DOLLARS),
  "012-transcripts": (sqlite) => sqlite.exec(TRANSCRIPTS),
  "013-search": extendSearch,
  "014-jobs": (sqlite) => sqlite.exec(JOBS),
  "015-traces": (sqlite) => sqlite.exec(TRACES),
  "016-edited-sources": (sqlite) => sqlite.exec(EDITED_SOURCES),
  "017-console": (sqlite) => sqlite.exec(CONSOLE),
  "018-ordered-indexes": (sqlite) => sqlite.exec(ORDERED_INDEXES),
  "019-made-by-releases": (sqlite) => sqlite.exec(MADE_BY_RELEASES),
};
