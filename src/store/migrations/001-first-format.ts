/** Released, and therefore frozen: a test holds its hash. To change the format, add another migration. */
export const FIRST_FORMAT = `
CREATE TABLE workspaces (id TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE settings (
  workspace TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL,
  PRIMARY KEY (workspace, key)
) WITHOUT ROWID;

CREATE TABLE entries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  workspace TEXT NOT NULL, ref TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
  conversation TEXT NOT NULL, thread TEXT NOT NULL, message TEXT,
  author TEXT NOT NULL, author_name TEXT, at_ms INTEGER NOT NULL, edited_ms INTEGER,
  text TEXT NOT NULL, label TEXT NOT NULL, attachments TEXT, links TEXT,
  stream TEXT, position INTEGER, was_request INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX entries_by_message ON entries (conversation, message, workspace) WHERE message IS NOT NULL;
CREATE INDEX entries_by_thread ON entries (conversation, thread, at_ms);
CREATE INDEX entries_by_conversation ON entries (conversation, at_ms);
CREATE INDEX entries_by_stream ON entries (workspace, stream, position) WHERE stream IS NOT NULL;

CREATE TABLE threads (
  workspace TEXT NOT NULL, conversation TEXT NOT NULL, thread TEXT NOT NULL, active_ms INTEGER NOT NULL,
  PRIMARY KEY (workspace, conversation, thread)
) WITHOUT ROWID;

CREATE TABLE mailbox (
  entry INTEGER PRIMARY KEY,
  workspace TEXT NOT NULL, conversation TEXT NOT NULL, thread TEXT NOT NULL,
  kind TEXT NOT NULL, requester TEXT NOT NULL, at_ms INTEGER NOT NULL
);
CREATE INDEX mailbox_by_thread ON mailbox (workspace, conversation, thread);

CREATE TABLE commands (
  workspace TEXT NOT NULL, conversation TEXT NOT NULL, message TEXT NOT NULL,
  thread TEXT NOT NULL, person TEXT NOT NULL, text TEXT, at_ms INTEGER NOT NULL,
  PRIMARY KEY (workspace, conversation, message)
) WITHOUT ROWID;

CREATE TABLE summaries (
  workspace TEXT NOT NULL, stream TEXT NOT NULL, through INTEGER NOT NULL,
  text TEXT NOT NULL, label TEXT NOT NULL,
  PRIMARY KEY (workspace, stream, through)
);

CREATE TABLE audit (
  id INTEGER PRIMARY KEY,
  workspace TEXT NOT NULL, at_ms INTEGER NOT NULL, event TEXT NOT NULL,
  run TEXT, person TEXT, conversation TEXT, thread TEXT, label TEXT NOT NULL, detail TEXT NOT NULL
);
CREATE INDEX audit_by_thread ON audit (conversation, thread);
CREATE INDEX audit_of_failures ON audit (workspace) WHERE event = 'undelivered';


CREATE TABLE people (
  workspace TEXT NOT NULL, id TEXT NOT NULL, person TEXT NOT NULL,
  PRIMARY KEY (workspace, id)
) WITHOUT ROWID;

CREATE TABLE conversations (
  workspace TEXT NOT NULL, id TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
  is_public INTEGER NOT NULL, parties TEXT NOT NULL,
  PRIMARY KEY (workspace, id)
) WITHOUT ROWID;


CREATE TABLE runs (
  id TEXT PRIMARY KEY, workspace TEXT NOT NULL, kind TEXT NOT NULL,
  conversation TEXT NOT NULL, thread TEXT NOT NULL, state TEXT NOT NULL
);
CREATE INDEX runs_by_thread ON runs (conversation, thread);

CREATE TABLE steps (id INTEGER PRIMARY KEY, run TEXT NOT NULL, message TEXT NOT NULL);
CREATE INDEX steps_by_run ON steps (run);

CREATE TABLE run_inbox (id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT NOT NULL, text TEXT NOT NULL, label TEXT NOT NULL);
CREATE INDEX run_inbox_by_run ON run_inbox (run);

CREATE TABLE usage (
  workspace TEXT NOT NULL, at_ms INTEGER NOT NULL, run_kind TEXT NOT NULL, conversation TEXT, task TEXT,
  model TEXT NOT NULL, input_tokens INTEGER NOT NULL, cached_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL
);
CREATE INDEX usage_by_time ON usage (workspace, at_ms);
CREATE INDEX usage_by_task ON usage (workspace, task) WHERE task IS NOT NULL;


CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  workspace TEXT NOT NULL, conversation TEXT NOT NULL, thread TEXT NOT NULL, key TEXT NOT NULL,
  proposal TEXT NOT NULL, origin TEXT, run TEXT, entry INTEGER,
  texts TEXT, parts_done INTEGER NOT NULL, first_message TEXT, at_ms INTEGER NOT NULL
);
CREATE INDEX outbox_by_thread ON outbox (workspace, conversation, thread);

CREATE TABLE cards (
  workspace TEXT NOT NULL, name TEXT NOT NULL, message TEXT NOT NULL,
  PRIMARY KEY (workspace, name)
) WITHOUT ROWID;

CREATE TABLE releases (
  workspace TEXT NOT NULL, code TEXT NOT NULL, state TEXT NOT NULL, approver TEXT NOT NULL,
  proposal TEXT, origin TEXT NOT NULL, run TEXT NOT NULL, run_kind TEXT NOT NULL,
  conversation TEXT NOT NULL, thread TEXT NOT NULL, expires_ms INTEGER NOT NULL,
  PRIMARY KEY (workspace, code)
);
CREATE INDEX releases_by_state ON releases (workspace, state, conversation, thread);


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


CREATE TABLE web_permits (
  workspace TEXT NOT NULL, task TEXT NOT NULL, kind TEXT NOT NULL, value TEXT NOT NULL,
  label TEXT NOT NULL, at_ms INTEGER NOT NULL,
  PRIMARY KEY (workspace, task, kind, value)
) WITHOUT ROWID;
CREATE INDEX web_permits_by_time ON web_permits (at_ms);

CREATE TABLE web_visits (workspace TEXT NOT NULL, request TEXT NOT NULL, at_ms INTEGER NOT NULL);
CREATE INDEX web_visits_by_request ON web_visits (workspace, request);
CREATE INDEX web_visits_by_time ON web_visits (at_ms);

CREATE TABLE handoffs (run TEXT PRIMARY KEY, workspace TEXT NOT NULL) WITHOUT ROWID;


CREATE TABLE search_scopes (
  id INTEGER PRIMARY KEY,
  workspace TEXT NOT NULL, conversation TEXT NOT NULL, label TEXT NOT NULL, size INTEGER NOT NULL,
  UNIQUE (workspace, conversation, label)
);

CREATE TABLE search_items (
  id INTEGER PRIMARY KEY,
  workspace TEXT NOT NULL, ref TEXT NOT NULL, label TEXT NOT NULL,
  text TEXT NOT NULL, author TEXT NOT NULL, at_ms INTEGER NOT NULL,
  UNIQUE (workspace, ref)
);

CREATE VIRTUAL TABLE search_terms USING fts5 (
  terms, content = '', columnsize = 0, detail = none, tokenize = "ascii tokenchars '_'"
);
INSERT INTO search_terms (search_terms, rank) VALUES ('secure-delete', 1), ('usermerge', 2), ('pgsz', 950);


CREATE TABLE items (
  ref TEXT PRIMARY KEY, workspace TEXT NOT NULL, kind TEXT NOT NULL,
  label TEXT NOT NULL, home TEXT NOT NULL, name TEXT NOT NULL, creator TEXT NOT NULL,
  revision INTEGER NOT NULL, is_removed INTEGER NOT NULL, changed_ms INTEGER NOT NULL
);
CREATE INDEX items_by_home ON items (workspace, kind, is_removed, home, label);
CREATE INDEX items_by_name ON items (workspace, kind, is_removed, name, home);
CREATE INDEX items_by_time ON items (workspace, kind, is_removed, changed_ms);

CREATE TABLE item_revisions (
  ref TEXT NOT NULL, number INTEGER NOT NULL, content TEXT NOT NULL, sources TEXT NOT NULL,
  author TEXT NOT NULL, run TEXT, at_ms INTEGER NOT NULL,
  PRIMARY KEY (ref, number)
);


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


CREATE TABLE schedules (
  workspace TEXT NOT NULL, number INTEGER NOT NULL, goal TEXT NOT NULL,
  cron TEXT, time_zone TEXT NOT NULL, due_ms INTEGER NOT NULL, paused_for TEXT,
  conversation TEXT NOT NULL, thread TEXT NOT NULL, creator TEXT NOT NULL, inherited TEXT NOT NULL,
  failures INTEGER NOT NULL, last_task TEXT,
  PRIMARY KEY (workspace, number)
);
CREATE INDEX schedules_by_due_time ON schedules (workspace, due_ms) WHERE paused_for IS NULL;


CREATE TABLE sign_ins (
  hash TEXT PRIMARY KEY, kind TEXT NOT NULL, workspace TEXT NOT NULL, person TEXT NOT NULL,
  expires_ms INTEGER NOT NULL
) WITHOUT ROWID;
`;
