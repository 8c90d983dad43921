import type { Generated } from "kysely";

export interface FileTables {
  /** A row's bytes never change: a file that is written again gets a new row and a new ref. */
  files: {
    id: Generated<number>;
    workspace: string;
    /** Null for an attachment, which is reached only through its entry. */
    ref: string | null;
    name: string;
    media_type: string;
    blob: string;
    size_bytes: number;
    label: string;
    at_ms: number;
    entry: number | null;
    locator: string | null;
    task: string | null;
    /** Its place in the Task's folder. Null for a download or a screenshot. */
    path: string | null;
    /** 1 once the Task has replaced or removed it. */
    is_outdated: Generated<number>;
  };
  /** What other files look like in a Task's folder: each as it is, and as text or tables. */
  task_inputs: {
    workspace: string;
    task: string;
    path: string;
    file: number;
    blob: string;
    size_bytes: number;
  };
}

export const FILE_SCHEMA = `
CREATE TABLE files (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  workspace TEXT NOT NULL, ref TEXT UNIQUE, name TEXT NOT NULL, media_type TEXT NOT NULL,
  blob TEXT NOT NULL, size_bytes INTEGER NOT NULL, label TEXT NOT NULL, at_ms INTEGER NOT NULL,
  entry INTEGER REFERENCES entries (id) ON DELETE CASCADE, locator TEXT,
  task TEXT, path TEXT, is_outdated INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX files_by_entry ON files (entry, locator);
CREATE INDEX files_by_task ON files (workspace, task);
CREATE INDEX files_by_blob ON files (blob);

CREATE TABLE task_inputs (
  workspace TEXT NOT NULL, task TEXT NOT NULL, path TEXT NOT NULL,
  file INTEGER NOT NULL REFERENCES files (id) ON DELETE CASCADE,
  blob TEXT NOT NULL, size_bytes INTEGER NOT NULL,
  PRIMARY KEY (workspace, task, path)
) WITHOUT ROWID;
CREATE INDEX task_inputs_by_file ON task_inputs (file);
CREATE INDEX task_inputs_by_blob ON task_inputs (blob);
`;
