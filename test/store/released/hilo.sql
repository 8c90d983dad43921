PRAGMA page_size = 2048;
PRAGMA foreign_keys = OFF;
BEGIN;
CREATE TABLE "kysely_migration" ("name" varchar(255) not null primary key, "timestamp" varchar(255) not null);
CREATE TABLE "kysely_migration_lock" ("id" varchar(255) not null primary key, "is_locked" integer default 0 not null);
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
CREATE TABLE threads (
  workspace TEXT NOT NULL, conversation TEXT NOT NULL, thread TEXT NOT NULL, active_ms INTEGER NOT NULL,
  PRIMARY KEY (workspace, conversation, thread)
) WITHOUT ROWID;
CREATE TABLE mailbox (
  entry INTEGER PRIMARY KEY,
  workspace TEXT NOT NULL, conversation TEXT NOT NULL, thread TEXT NOT NULL,
  kind TEXT NOT NULL, requester TEXT NOT NULL, at_ms INTEGER NOT NULL
);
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
CREATE TABLE steps (id INTEGER PRIMARY KEY, run TEXT NOT NULL, message TEXT NOT NULL);
CREATE TABLE run_inbox (id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT NOT NULL, text TEXT NOT NULL, label TEXT NOT NULL);
CREATE TABLE usage (
  workspace TEXT NOT NULL, at_ms INTEGER NOT NULL, run_kind TEXT NOT NULL, conversation TEXT, task TEXT,
  model TEXT NOT NULL, input_tokens INTEGER NOT NULL, cached_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL
);
CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  workspace TEXT NOT NULL, conversation TEXT NOT NULL, thread TEXT NOT NULL, key TEXT NOT NULL,
  proposal TEXT NOT NULL, origin TEXT, run TEXT, entry INTEGER,
  texts TEXT, parts_done INTEGER NOT NULL, first_message TEXT, at_ms INTEGER NOT NULL
);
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
CREATE TABLE files (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  workspace TEXT NOT NULL, ref TEXT UNIQUE, name TEXT NOT NULL, media_type TEXT NOT NULL,
  blob TEXT NOT NULL, size_bytes INTEGER NOT NULL, label TEXT NOT NULL, at_ms INTEGER NOT NULL,
  entry INTEGER REFERENCES entries (id) ON DELETE CASCADE, locator TEXT,
  task TEXT, path TEXT, is_outdated INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE task_inputs (
  workspace TEXT NOT NULL, task TEXT NOT NULL, path TEXT NOT NULL,
  file INTEGER NOT NULL REFERENCES files (id) ON DELETE CASCADE,
  blob TEXT NOT NULL, size_bytes INTEGER NOT NULL,
  PRIMARY KEY (workspace, task, path)
) WITHOUT ROWID;
CREATE TABLE web_permits (
  workspace TEXT NOT NULL, task TEXT NOT NULL, kind TEXT NOT NULL, value TEXT NOT NULL,
  label TEXT NOT NULL, at_ms INTEGER NOT NULL,
  PRIMARY KEY (workspace, task, kind, value)
) WITHOUT ROWID;
CREATE TABLE web_visits (workspace TEXT NOT NULL, request TEXT NOT NULL, at_ms INTEGER NOT NULL);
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
CREATE TABLE items (
  ref TEXT PRIMARY KEY, workspace TEXT NOT NULL, kind TEXT NOT NULL,
  label TEXT NOT NULL, home TEXT NOT NULL, name TEXT NOT NULL, creator TEXT NOT NULL,
  revision INTEGER NOT NULL, is_removed INTEGER NOT NULL, changed_ms INTEGER NOT NULL
);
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
CREATE TABLE task_events (
  id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, task INTEGER NOT NULL, kind TEXT NOT NULL,
  version INTEGER NOT NULL, person TEXT, text TEXT NOT NULL, label TEXT NOT NULL, at_ms INTEGER NOT NULL
);
CREATE TABLE triage_queue (
  entry INTEGER PRIMARY KEY, workspace TEXT NOT NULL, conversation TEXT NOT NULL, thread TEXT NOT NULL,
  is_taken INTEGER NOT NULL
);
CREATE TABLE schedules (
  workspace TEXT NOT NULL, number INTEGER NOT NULL, goal TEXT NOT NULL,
  cron TEXT, time_zone TEXT NOT NULL, due_ms INTEGER NOT NULL, paused_for TEXT,
  conversation TEXT NOT NULL, thread TEXT NOT NULL, creator TEXT NOT NULL, inherited TEXT NOT NULL,
  failures INTEGER NOT NULL, last_task TEXT,
  PRIMARY KEY (workspace, number)
);
CREATE TABLE sign_ins (
  hash TEXT PRIMARY KEY, kind TEXT NOT NULL, workspace TEXT NOT NULL, person TEXT NOT NULL,
  expires_ms INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO audit ("rowid", "id", "workspace", "at_ms", "event", "run", "person", "conversation", "thread", "label", "detail") VALUES
  (1, 1, 'slack:T0TEAM', 1798894429599, 'admitted', 'r8gzaw3hdjeq', 'U00000005', 'C00000007', '1798894429.487000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (2, 2, 'slack:T0TEAM', 1798894429599, 'turn', 'r8gzaw3hdjeq', 'U00000005', 'C00000007', '1798894429.487000', 'workspace', 'Turn for evm7g8m4: shown 1 entries; called send; it answered.'),
  (3, 3, 'slack:T0TEAM', 1798894429641, 'admitted', 'rgdntsmmnmsv', 'U00000005', 'C00000007', '1798894429.619000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (4, 4, 'slack:T0TEAM', 1798894429641, 'turn', 'rgdntsmmnmsv', 'U00000005', 'C00000007', '1798894429.619000', 'workspace', 'Turn for em8pseq3: shown 3 entries; called send; it answered.'),
  (5, 5, 'slack:T0TEAM', 1798894429668, 'admitted', 'rbtdy6yqazdr', 'U00000005', 'C00000007', '1798894429.659000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (6, 6, 'slack:T0TEAM', 1798894429668, 'turn', 'rbtdy6yqazdr', 'U00000005', 'C00000007', '1798894429.659000', 'workspace', 'Turn for e9gf6gs9: shown 5 entries; called send; it answered.'),
  (7, 7, 'slack:T0TEAM', 1798894429692, 'admitted', 'r7ynzk7yptfc', 'U00000005', 'C00000007', '1798894429.680000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (8, 8, 'slack:T0TEAM', 1798894429692, 'turn', 'r7ynzk7yptfc', 'U00000005', 'C00000007', '1798894429.680000', 'workspace', 'Turn for ewcvghzp: shown 7 entries; called send; it answered.'),
  (9, 9, 'slack:T0TEAM', 1798894429714, 'admitted', 'rkrf8du8kj8k', 'U00000005', 'C00000007', '1798894429.701000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (10, 10, 'slack:T0TEAM', 1798894429714, 'turn', 'rkrf8du8kj8k', 'U00000005', 'C00000007', '1798894429.701000', 'workspace', 'Turn for e9zw42f4: shown 9 entries; called send; it answered.'),
  (11, 11, 'slack:T0TEAM', 1798894429730, 'admitted', 'ratpty246p43', 'U00000005', 'C00000007', '1798894429.722000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (12, 12, 'slack:T0TEAM', 1798894429730, 'turn', 'ratpty246p43', 'U00000005', 'C00000007', '1798894429.722000', 'workspace', 'Turn for ef95mr5f: shown 11 entries; called send; it answered.'),
  (13, 13, 'slack:T0TEAM', 1798894429754, 'admitted', 'rhwknpgqsupd', 'U00000005', 'C00000007', '1798894429.743000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (14, 14, 'slack:T0TEAM', 1798894429754, 'turn', 'rhwknpgqsupd', 'U00000005', 'C00000007', '1798894429.743000', 'workspace', 'Turn for etcvt9f7: shown 13 entries; called send; it answered.'),
  (15, 15, 'slack:T0TEAM', 1798894429771, 'admitted', 'ry78eu669tpj', 'U00000005', 'C00000007', '1798894429.764000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (16, 16, 'slack:T0TEAM', 1798894429771, 'turn', 'ry78eu669tpj', 'U00000005', 'C00000007', '1798894429.764000', 'workspace', 'Turn for emzw7cqd: shown 15 entries; called send; it answered.'),
  (17, 17, 'slack:T0TEAM', 1798894429801, 'admitted', 'rcuxp9t6c3np', 'U00000005', 'C00000007', '1798894429.784000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (18, 18, 'slack:T0TEAM', 1798894429801, 'turn', 'rcuxp9t6c3np', 'U00000005', 'C00000007', '1798894429.784000', 'workspace', 'Turn for eknht9jf: shown 17 entries; called send; it answered.'),
  (19, 19, 'slack:T0TEAM', 1798894429820, 'admitted', 'rzg9ubvrt8mr', 'U00000005', 'C00000007', '1798894429.808000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (20, 20, 'slack:T0TEAM', 1798894429820, 'turn', 'rzg9ubvrt8mr', 'U00000005', 'C00000007', '1798894429.808000', 'workspace', 'Turn for ewrztdwp: shown 19 entries; called send; it answered.'),
  (21, 21, 'slack:T0TEAM', 1798894429850, 'admitted', 'rur9yas5h37s', 'U00000005', 'C00000007', '1798894429.828000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (22, 22, 'slack:T0TEAM', 1798894429850, 'turn', 'rur9yas5h37s', 'U00000005', 'C00000007', '1798894429.828000', 'workspace', 'Turn for enyvum9c: shown 21 entries; called send; it answered.'),
  (23, 23, 'slack:T0TEAM', 1798894429880, 'admitted', 'rayw7rt7hvv5', 'U00000005', 'C00000007', '1798894429.870000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (24, 24, 'slack:T0TEAM', 1798894429880, 'turn', 'rayw7rt7hvv5', 'U00000005', 'C00000007', '1798894429.870000', 'workspace', 'Turn for ezphk2cp: shown 9 entries; called send; it answered.'),
  (25, 25, 'slack:T0TEAM', 1798894429907, 'admitted', 'rzrdnh6vfgfk', 'U00000005', 'C00000007', '1798894429.891000', 'C00000007 workspace', 'Admitted: keep a memory for the whole team.'),
  (26, 26, 'slack:T0TEAM', 1798894429913, 'admitted', 'rzrdnh6vfgfk', 'U00000005', 'C00000007', '1798894429.891000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (27, 27, 'slack:T0TEAM', 1798894429913, 'turn', 'rzrdnh6vfgfk', 'U00000005', 'C00000007', '1798894429.891000', 'workspace', 'Turn for ep89wayq: shown 11 entries; called memory_write, send; it answered.'),
  (28, 28, 'slack:T0TEAM', 1798894429945, 'admitted', 'rt6uwrfzysbk', 'U00000005', 'C00000007', '1798894429.931000', 'C00000007 workspace', 'Admitted: keep a memory for the whole team.'),
  (29, 29, 'slack:T0TEAM', 1798894429954, 'admitted', 'rt6uwrfzysbk', 'U00000005', 'C00000007', '1798894429.931000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (30, 30, 'slack:T0TEAM', 1798894429955, 'turn', 'rt6uwrfzysbk', 'U00000005', 'C00000007', '1798894429.931000', 'workspace', 'Turn for euujwjfg: shown 12 entries; called memory_write, send; it answered.'),
  (31, 31, 'slack:T0TEAM', 1798894429989, 'admitted', 'r2nch663fucy', 'U00000003', 'C00000009', '1798894429.973000', 'C00000009 workspace', 'Admitted: keep a memory for readers of #board.'),
  (32, 32, 'slack:T0TEAM', 1798894430007, 'admitted', 'r2nch663fucy', 'U00000003', 'C00000009', '1798894429.973000', 'C00000009 workspace', 'Admitted: post in #board.'),
  (33, 33, 'slack:T0TEAM', 1798894430007, 'turn', 'r2nch663fucy', 'U00000003', 'C00000009', '1798894429.973000', 'C00000009 workspace', 'Turn for eyx9cfeg: shown 12 entries; called memory_write, send; it answered.'),
  (34, 34, 'slack:T0TEAM', 1798894430060, 'admitted', 'rmvd2b8smjpq', 'U00000005', 'C00000007', '1798894430.042000', 'C00000007 workspace', 'Admitted: change the facts for the whole team.'),
  (35, 35, 'slack:T0TEAM', 1798894430069, 'admitted', 'rmvd2b8smjpq', 'U00000005', 'C00000007', '1798894430.042000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (36, 36, 'slack:T0TEAM', 1798894430069, 'turn', 'rmvd2b8smjpq', 'U00000005', 'C00000007', '1798894430.042000', 'workspace', 'Turn for ewkz3uh2: shown 12 entries; called facts_update, send; it answered.'),
  (37, 37, 'slack:T0TEAM', 1798894430089, 'changed', NULL, 'U00000001', NULL, NULL, 'workspace', 'Corrected the fact kjqg4hm2.'),
  (38, 38, 'slack:T0TEAM', 1798894430115, 'admitted', 'rwjewbs2uc2h', 'U00000003', 'C00000009', '1798894430.098000', 'C00000009 workspace', 'Admitted: change the facts for readers of #board.'),
  (39, 39, 'slack:T0TEAM', 1798894430119, 'admitted', 'rwjewbs2uc2h', 'U00000003', 'C00000009', '1798894430.098000', 'C00000009 workspace', 'Admitted: post in #board.'),
  (40, 40, 'slack:T0TEAM', 1798894430119, 'turn', 'rwjewbs2uc2h', 'U00000003', 'C00000009', '1798894430.098000', 'C00000009 workspace', 'Turn for ebwzacpk: shown 16 entries; called facts_update, send; it answered.'),
  (41, 41, 'slack:T0TEAM', 1798894430152, 'admitted', 'rkqq6sfkd44j', 'U00000003', 'C00000007', '1798894430.140000', 'C00000007 workspace', 'Admitted: save a skill for the whole team.'),
  (42, 42, 'slack:T0TEAM', 1798894430157, 'admitted', 'rkqq6sfkd44j', 'U00000003', 'C00000007', '1798894430.140000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (43, 43, 'slack:T0TEAM', 1798894430157, 'turn', 'rkqq6sfkd44j', 'U00000003', 'C00000007', '1798894430.140000', 'workspace', 'Turn for es73tjn8: shown 14 entries; called skill_write, send; it answered.'),
  (44, 44, 'slack:T0TEAM', 1798894430168, 'admitted', 'rx8bqaxw3425', 'U00000003', 'C00000007', '1798894430.160000', 'C00000007 workspace', 'Admitted: save a skill for the whole team.'),
  (45, 45, 'slack:T0TEAM', 1798894430172, 'admitted', 'rx8bqaxw3425', 'U00000003', 'C00000007', '1798894430.160000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (46, 46, 'slack:T0TEAM', 1798894430172, 'turn', 'rx8bqaxw3425', 'U00000003', 'C00000007', '1798894430.160000', 'workspace', 'Turn for ezw8vacm: shown 16 entries; called skill_write, send; it answered.'),
  (47, 47, 'slack:T0TEAM', 1798894430192, 'admitted', 'rhpjkp3egaf9', 'U00000003', 'C00000009', '1798894430.180000', 'C00000009 workspace', 'Admitted: save a skill for readers of #board.'),
  (48, 48, 'slack:T0TEAM', 1798894430197, 'admitted', 'rhpjkp3egaf9', 'U00000003', 'C00000009', '1798894430.180000', 'C00000009 workspace', 'Admitted: post in #board.'),
  (49, 49, 'slack:T0TEAM', 1798894430198, 'turn', 'rhpjkp3egaf9', 'U00000003', 'C00000009', '1798894430.180000', 'C00000009 workspace', 'Turn for eahhawa6: shown 22 entries; called skill_write, send; it answered.'),
  (50, 50, 'slack:T0TEAM', 1798894430223, 'changed', NULL, 'U00000003', 'C00000009', '', 'C00000009', 'The policy went from requester to never.'),
  (51, 51, 'slack:T0TEAM', 1798894430290, 'admitted', 'rp79pb79gxzc', 'U00000003', 'C00000007', '1798894430.228000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (52, 52, 'slack:T0TEAM', 1798894430290, 'turn', 'rp79pb79gxzc', 'U00000003', 'C00000007', '1798894430.228000', 'workspace', 'Turn for eq895pwy: shown 18 entries; called schedule, send; it answered.'),
  (53, 53, 'slack:T0TEAM', 1798894430323, 'admitted', 'r7yqjw6zd3uy', 'U00000005', 'C00000007', '1798894430.313000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (54, 54, 'slack:T0TEAM', 1798894430323, 'turn', 'r7yqjw6zd3uy', 'U00000005', 'C00000007', '1798894430.313000', 'workspace', 'Turn for e4e2pt3y: shown 20 entries; called send; it answered.'),
  (55, 55, 'slack:T0TEAM', 1798894430373, 'admitted', 'rtuufatmpzxx', 'U00000003', 'C00000007', '1798894430.334000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (56, 56, 'slack:T0TEAM', 1798894430373, 'turn', 'rtuufatmpzxx', 'U00000003', 'C00000007', '1798894430.334000', 'workspace', 'Turn for ev5fwjc2: shown 22 entries; called task_start, send; it answered.'),
  (57, 57, 'slack:T0TEAM', 1798894430389, 'admitted', 'slack:T0TEAM:T-1', 'U00000003', 'C00000007', '1798894430.334000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (58, 58, 'slack:T0TEAM', 1798894430422, 'admitted', 'r7sryyvgna8r', 'U00000003', 'C00000007', '1798894430.408000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (59, 59, 'slack:T0TEAM', 1798894430422, 'turn', 'r7sryyvgna8r', 'U00000003', 'C00000007', '1798894430.408000', 'workspace', 'Turn for eecsdqf3: shown 25 entries; called task_start, send; it answered.'),
  (60, 60, 'slack:T0TEAM', 1798894430433, 'admitted', 'slack:T0TEAM:T-2', 'U00000003', 'C00000007', '1798894430.408000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (61, 61, 'slack:T0TEAM', 1798894430465, 'admitted', 'rj85p3j893zp', 'U00000003', 'C00000007', '1798894430.448000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (62, 62, 'slack:T0TEAM', 1798894430465, 'turn', 'rj85p3j893zp', 'U00000003', 'C00000007', '1798894430.448000', 'workspace', 'Turn for e3bmnmx4: shown 28 entries; called task_start, send; it answered.'),
  (63, 63, 'slack:T0TEAM', 1798894430538, 'admitted', 'rtjq9e5u9f5m', 'U00000003', 'C00000007', '1798894430.513000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (64, 64, 'slack:T0TEAM', 1798894430538, 'turn', 'rtjq9e5u9f5m', 'U00000003', 'C00000007', '1798894430.513000', 'workspace', 'Turn for e2pehz9e: shown 30 entries; called task_start, send; it answered.'),
  (65, 65, 'slack:T0TEAM', 1798894430550, 'refused', 'slack:T0TEAM:T-4', 'U00000003', 'C00000007', '1798894430.513000', 'C00000007 workspace', 'Refused: call the connector crm. A person must confirm it first.'),
  (66, 66, 'slack:T0TEAM', 1798894430581, 'release', 'slack:T0TEAM:T-4', 'U00000003', 'C00000007', '1798894430.513000', 'C00000007 workspace', 'Release asked for: call the connector crm.'),
  (67, 67, 'slack:T0TEAM', 1798894430610, 'refused', 'rcdhzuqzcfms', 'U00000003', 'D00000099', '', 'C00000007 D00000099 workspace', 'Refused: post in #general. This run has seen content from the DM with alice, which not all who would see this may read.'),
  (68, 68, 'slack:T0TEAM', 1798894430615, 'release', 'rcdhzuqzcfms', 'U00000003', 'D00000099', '', 'C00000007 D00000099 workspace', 'Release asked for: post in #general.'),
  (69, 69, 'slack:T0TEAM', 1798894430615, 'turn', 'rcdhzuqzcfms', 'U00000003', 'D00000099', '', 'D00000099 workspace', 'Turn for eb5gseve: shown 32 entries; called send, request_release; it asked for a release.'),
  (70, 70, 'slack:T0TEAM', 1798894430762, 'admitted', 'rb7g4kbcfce7', 'U00000005', 'C00000007', '1798894430.724000', 'C00000007 workspace', 'Admitted: post in #general.'),
  (71, 71, 'slack:T0TEAM', 1798894430762, 'turn', 'rb7g4kbcfce7', 'U00000005', 'C00000007', '1798894430.724000', 'workspace', 'Turn for ew7d6naf: shown 35 entries; called send; it answered.'),
  (72, 72, 'slack:T0TEAM', 1798894430762, 'admitted', 'rtwbfu7wv6qq', 'U00000005', 'C00000007', '1798894430.725000', 'C00000007 workspace', 'Admitted: post in #general.');
INSERT INTO cards ("workspace", "name", "message") VALUES
  ('slack:T0TEAM', 'T-1', '1798894430.365000'),
  ('slack:T0TEAM', 'T-2', '1798894430.427000'),
  ('slack:T0TEAM', 'T-3', '1798894430.471000'),
  ('slack:T0TEAM', 'T-4', '1798894430.536000');
INSERT INTO conversations ("workspace", "id", "name", "kind", "is_public", "parties") VALUES
  ('slack:T0TEAM', 'C00000007', 'general', 'channel', 1, ''),
  ('slack:T0TEAM', 'C00000009', 'board', 'channel', 0, ''),
  ('slack:T0TEAM', 'D00000099', '', 'dm', 0, 'U00000003');
INSERT INTO entries ("rowid", "id", "workspace", "ref", "kind", "conversation", "thread", "message", "author", "author_name", "at_ms", "edited_ms", "text", "label", "attachments", "links", "stream", "position", "was_request") VALUES
  (1, 1, 'slack:T0TEAM', 'evm7g8m4', 'message', 'C00000007', '1798894429.487000', '1798894429.487000', 'U00000005', NULL, 1798894429487, NULL, '@Hilo the office moves to Lisbon', 'C00000007', NULL, NULL, 'main', 1, 1),
  (2, 2, 'slack:T0TEAM', 'eyb57eqg', 'reply', 'C00000007', '1798894429.487000', '1798894429.606000', 'U0HILO', NULL, 1798894429598, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 2, 0),
  (3, 3, 'slack:T0TEAM', 'em8pseq3', 'message', 'C00000007', '1798894429.619000', '1798894429.619000', 'U00000005', NULL, 1798894429619, NULL, '@Hilo 1 And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. ', 'C00000007', NULL, NULL, 'main', 3, 1),
  (4, 4, 'slack:T0TEAM', 'ecmgmpnf', 'reply', 'C00000007', '1798894429.619000', '1798894429.644000', 'U0HILO', NULL, 1798894429641, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 4, 0),
  (5, 5, 'slack:T0TEAM', 'e9gf6gs9', 'message', 'C00000007', '1798894429.659000', '1798894429.659000', 'U00000005', NULL, 1798894429659, NULL, '@Hilo 2 And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. ', 'C00000007', NULL, NULL, 'main', 5, 1),
  (6, 6, 'slack:T0TEAM', 'e9w58wta', 'reply', 'C00000007', '1798894429.659000', '1798894429.671000', 'U0HILO', NULL, 1798894429668, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 6, 0),
  (7, 7, 'slack:T0TEAM', 'ewcvghzp', 'message', 'C00000007', '1798894429.680000', '1798894429.680000', 'U00000005', NULL, 1798894429680, NULL, '@Hilo 3 And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. ', 'C00000007', NULL, NULL, 'main', 7, 1),
  (8, 8, 'slack:T0TEAM', 'ewfbgmqa', 'reply', 'C00000007', '1798894429.680000', '1798894429.694000', 'U0HILO', NULL, 1798894429692, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 8, 0),
  (9, 9, 'slack:T0TEAM', 'e9zw42f4', 'message', 'C00000007', '1798894429.701000', '1798894429.701000', 'U00000005', NULL, 1798894429701, NULL, '@Hilo 4 And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. ', 'C00000007', NULL, NULL, 'main', 9, 1),
  (10, 10, 'slack:T0TEAM', 'eb9tfupz', 'reply', 'C00000007', '1798894429.701000', '1798894429.717000', 'U0HILO', NULL, 1798894429714, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 10, 0),
  (11, 11, 'slack:T0TEAM', 'ef95mr5f', 'message', 'C00000007', '1798894429.722000', '1798894429.722000', 'U00000005', NULL, 1798894429722, NULL, '@Hilo 5 And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. ', 'C00000007', NULL, NULL, 'main', 11, 1),
  (12, 12, 'slack:T0TEAM', 'e99qdfvk', 'reply', 'C00000007', '1798894429.722000', '1798894429.732000', 'U0HILO', NULL, 1798894429730, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 12, 0),
  (13, 13, 'slack:T0TEAM', 'etcvt9f7', 'message', 'C00000007', '1798894429.743000', '1798894429.743000', 'U00000005', NULL, 1798894429743, NULL, '@Hilo 6 And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. ', 'C00000007', NULL, NULL, 'main', 13, 1),
  (14, 14, 'slack:T0TEAM', 'ezpbn282', 'reply', 'C00000007', '1798894429.743000', '1798894429.756000', 'U0HILO', NULL, 1798894429754, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 14, 0),
  (15, 15, 'slack:T0TEAM', 'emzw7cqd', 'message', 'C00000007', '1798894429.764000', '1798894429.764000', 'U00000005', NULL, 1798894429764, NULL, '@Hilo 7 And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. ', 'C00000007', NULL, NULL, 'main', 15, 1),
  (16, 16, 'slack:T0TEAM', 'eqq8gj8r', 'reply', 'C00000007', '1798894429.764000', '1798894429.773000', 'U0HILO', NULL, 1798894429771, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 16, 0),
  (17, 17, 'slack:T0TEAM', 'eknht9jf', 'message', 'C00000007', '1798894429.784000', '1798894429.784000', 'U00000005', NULL, 1798894429784, NULL, '@Hilo 8 And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. ', 'C00000007', NULL, NULL, 'main', 17, 1),
  (18, 18, 'slack:T0TEAM', 'ersnvs7r', 'reply', 'C00000007', '1798894429.784000', '1798894429.806000', 'U0HILO', NULL, 1798894429801, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 18, 0),
  (19, 19, 'slack:T0TEAM', 'ewrztdwp', 'message', 'C00000007', '1798894429.808000', '1798894429.808000', 'U00000005', NULL, 1798894429808, NULL, '@Hilo 9 And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. ', 'C00000007', NULL, NULL, 'main', 19, 1),
  (20, 20, 'slack:T0TEAM', 'ewme4q9w', 'reply', 'C00000007', '1798894429.808000', '1798894429.822000', 'U0HILO', NULL, 1798894429820, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 20, 0),
  (21, 21, 'slack:T0TEAM', 'enyvum9c', 'message', 'C00000007', '1798894429.828000', '1798894429.828000', 'U00000005', NULL, 1798894429828, NULL, '@Hilo 10 And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. ', 'C00000007', NULL, NULL, 'main', 21, 1),
  (22, 22, 'slack:T0TEAM', 'e3d7q8t9', 'reply', 'C00000007', '1798894429.828000', '1798894429.852000', 'U0HILO', NULL, 1798894429850, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 22, 0),
  (23, 23, 'slack:T0TEAM', 'ezphk2cp', 'message', 'C00000007', '1798894429.870000', '1798894429.870000', 'U00000005', NULL, 1798894429870, NULL, '@Hilo 11 And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. And so on. ', 'C00000007', NULL, NULL, 'main', 23, 1),
  (24, 24, 'slack:T0TEAM', 'eae9kgz9', 'reply', 'C00000007', '1798894429.870000', '1798894429.882000', 'U0HILO', NULL, 1798894429880, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 24, 0),
  (25, 25, 'slack:T0TEAM', 'ep89wayq', 'message', 'C00000007', '1798894429.891000', '1798894429.891000', 'U00000005', NULL, 1798894429891, NULL, '@Hilo Atlas ships on March 3', 'C00000007', NULL, NULL, 'main', 25, 1),
  (26, 26, 'slack:T0TEAM', 'ewxdr4gg', 'reply', 'C00000007', '1798894429.891000', '1798894429.916000', 'U0HILO', NULL, 1798894429913, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 26, 0),
  (27, 27, 'slack:T0TEAM', 'euujwjfg', 'message', 'C00000007', '1798894429.931000', '1798894429.931000', 'U00000005', NULL, 1798894429931, NULL, '@Hilo make it the 17th', 'C00000007', NULL, NULL, 'main', 27, 1),
  (28, 28, 'slack:T0TEAM', 'ed6z6fsj', 'reply', 'C00000007', '1798894429.931000', '1798894429.957000', 'U0HILO', NULL, 1798894429953, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 28, 0),
  (29, 29, 'slack:T0TEAM', 'eyx9cfeg', 'message', 'C00000009', '1798894429.973000', '1798894429.973000', 'U00000003', NULL, 1798894429973, NULL, '@Hilo we are buying Initech', 'C00000009', NULL, NULL, 'C00000009', 1, 1),
  (30, 30, 'slack:T0TEAM', 'ea9rnyuy', 'reply', 'C00000009', '1798894429.973000', '1798894430.026000', 'U0HILO', NULL, 1798894430007, NULL, 'Done.', 'C00000009', NULL, NULL, 'C00000009', 2, 0),
  (31, 31, 'slack:T0TEAM', 'ewkz3uh2', 'message', 'C00000007', '1798894430.042000', '1798894430.042000', 'U00000005', NULL, 1798894430042, NULL, '@Hilo note the day', 'C00000007', NULL, NULL, 'main', 29, 1),
  (32, 32, 'slack:T0TEAM', 'edjrsjxs', 'reply', 'C00000007', '1798894430.042000', '1798894430.082000', 'U0HILO', NULL, 1798894430069, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 30, 0),
  (33, 33, 'slack:T0TEAM', 'ebwzacpk', 'message', 'C00000009', '1798894430.098000', '1798894430.098000', 'U00000003', NULL, 1798894430098, NULL, '@Hilo note the limit', 'C00000009', NULL, NULL, 'C00000009', 3, 1),
  (34, 34, 'slack:T0TEAM', 'espp9dz6', 'reply', 'C00000009', '1798894430.098000', '1798894430.121000', 'U0HILO', NULL, 1798894430119, NULL, 'Done.', 'C00000009', NULL, NULL, 'C00000009', 4, 0),
  (35, 35, 'slack:T0TEAM', 'es73tjn8', 'message', 'C00000007', '1798894430.140000', '1798894430.140000', 'U00000003', NULL, 1798894430140, NULL, '@Hilo keep a skill', 'C00000007', NULL, NULL, 'main', 31, 1),
  (36, 36, 'slack:T0TEAM', 'eswbzuyj', 'reply', 'C00000007', '1798894430.140000', '1798894430.159000', 'U0HILO', NULL, 1798894430157, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 32, 0),
  (37, 37, 'slack:T0TEAM', 'ezw8vacm', 'message', 'C00000007', '1798894430.160000', '1798894430.160000', 'U00000003', NULL, 1798894430160, NULL, '@Hilo mend the skill', 'C00000007', NULL, NULL, 'main', 33, 1),
  (38, 38, 'slack:T0TEAM', 'etvd3wen', 'reply', 'C00000007', '1798894430.160000', '1798894430.175000', 'U0HILO', NULL, 1798894430172, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 34, 0),
  (39, 39, 'slack:T0TEAM', 'eahhawa6', 'message', 'C00000009', '1798894430.180000', '1798894430.180000', 'U00000003', NULL, 1798894430180, NULL, '@Hilo keep our own skill', 'C00000009', NULL, NULL, 'C00000009', 5, 1),
  (40, 40, 'slack:T0TEAM', 'ed3qf2hd', 'reply', 'C00000009', '1798894430.180000', '1798894430.205000', 'U0HILO', NULL, 1798894430197, NULL, 'Done.', 'C00000009', NULL, NULL, 'C00000009', 6, 0),
  (41, 41, 'slack:T0TEAM', 'eq895pwy', 'message', 'C00000007', '1798894430.228000', '1798894430.228000', 'U00000003', NULL, 1798894430228, NULL, '@Hilo sum up each day', 'C00000007', NULL, NULL, 'main', 35, 1),
  (42, 42, 'slack:T0TEAM', 'enhrqmcq', 'reply', 'C00000007', '1798894430.228000', '1798894430.294000', 'U0HILO', NULL, 1798894430290, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 36, 0),
  (43, 43, 'slack:T0TEAM', 'e4e2pt3y', 'message', 'C00000007', '1798894430.313000', '1798894430.313000', 'U00000005', NULL, 1798894430313, NULL, '@Hilo the vendor quoted 1200 dollars', 'C00000007', NULL, NULL, 'main', 37, 1),
  (44, 44, 'slack:T0TEAM', 'epsg2f6t', 'reply', 'C00000007', '1798894430.313000', '1798894430.326000', 'U0HILO', NULL, 1798894430323, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 38, 0),
  (45, 45, 'slack:T0TEAM', 'ev5fwjc2', 'message', 'C00000007', '1798894430.334000', '1798894430.334000', 'U00000003', NULL, 1798894430334, NULL, '@Hilo please: check the quote', 'C00000007', NULL, NULL, 'main', 39, 1),
  (46, 46, 'slack:T0TEAM', 'excgp6uz', 'reply', 'C00000007', '1798894430.334000', '1798894430.388000', 'U0HILO', NULL, 1798894430373, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 40, 0),
  (47, 47, 'slack:T0TEAM', 'evc2d2r8', 'reply', 'C00000007', '1798894430.334000', '1798894430.399000', 'U0HILO', NULL, 1798894430388, NULL, 'Halfway there', 'C00000007', NULL, NULL, 'main', 41, 0),
  (48, 48, 'slack:T0TEAM', 'eecsdqf3', 'message', 'C00000007', '1798894430.408000', '1798894430.408000', 'U00000003', NULL, 1798894430408, NULL, '@Hilo please: book a room', 'C00000007', NULL, NULL, 'main', 42, 1),
  (49, 49, 'slack:T0TEAM', 'ehas5nyr', 'reply', 'C00000007', '1798894430.408000', '1798894430.436000', 'U0HILO', NULL, 1798894430422, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 43, 0),
  (50, 50, 'slack:T0TEAM', 'ej5xsbtb', 'reply', 'C00000007', '1798894430.408000', '1798894430.441000', 'U0HILO', NULL, 1798894430433, NULL, '**T-2** asks: Which day?', 'C00000007', NULL, NULL, 'main', 44, 0),
  (51, 51, 'slack:T0TEAM', 'e3bmnmx4', 'message', 'C00000007', '1798894430.448000', '1798894430.448000', 'U00000003', NULL, 1798894430448, NULL, '@Hilo please: list the fruit', 'C00000007', NULL, NULL, 'main', 45, 1),
  (52, 52, 'slack:T0TEAM', 'evvrn5z6', 'reply', 'C00000007', '1798894430.448000', '1798894430.494000', 'U0HILO', NULL, 1798894430465, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 46, 0),
  (53, 53, 'slack:T0TEAM', 'e2pehz9e', 'message', 'C00000007', '1798894430.513000', '1798894430.513000', 'U00000003', NULL, 1798894430513, NULL, '@Hilo please: log the call', 'C00000007', NULL, NULL, 'main', 47, 1),
  (54, 54, 'slack:T0TEAM', 'ex4m5w56', 'reply', 'C00000007', '1798894430.513000', '1798894430.550000', 'U0HILO', NULL, 1798894430538, NULL, 'Done.', 'C00000007', NULL, NULL, 'main', 48, 0),
  (55, 55, 'slack:T0TEAM', 'e5u3b696', 'reply', 'C00000007', '1798894430.513000', '1798894430.592000', 'U0HILO', NULL, 1798894430581, NULL, 'This needs an approval first. I have asked you by DM.', 'C00000007', NULL, NULL, NULL, NULL, 0),
  (56, 56, 'slack:T0TEAM', 'eb5gseve', 'message', 'D00000099', '', '1798894430.599000', 'U00000003', NULL, 1798894430599, NULL, '@Hilo announce it', 'D00000099', NULL, NULL, 'D00000099', 1, 1),
  (57, 57, 'slack:T0TEAM', 'ew7d6naf', 'message', 'C00000007', '1798894430.724000', '1798894430.724000', 'U00000005', NULL, 1798894430724, NULL, '@Hilo when is lunch?', 'C00000007', NULL, NULL, 'main', 49, 1),
  (58, 58, 'slack:T0TEAM', 'e7wezwqw', 'message', 'C00000007', '1798894430.725000', '1798894430.725000', 'U00000005', NULL, 1798894430725, NULL, '@Hilo answer in two parts', 'C00000007', NULL, NULL, 'main', 50, 1),
  (59, 59, 'slack:T0TEAM', 'esqtz26s', 'message', 'C00000007', '1798894430.725001', '1798894430.725001', 'U00000005', NULL, 1798894430725, NULL, '@Hilo what is two and two?', 'C00000007', NULL, NULL, 'main', 51, 1),
  (60, 60, 'slack:T0TEAM', 'ekq595jb', 'reply', 'C00000007', '1798894430.724000', NULL, 'U0HILO', NULL, 1798894430762, NULL, 'It is at noon', 'C00000007 workspace', NULL, NULL, 'main', 52, 0),
  (61, 61, 'slack:T0TEAM', 'exr3uhms', 'reply', 'C00000007', '1798894430.725000', '1798894430.767000', 'U0HILO', NULL, 1798894430762, NULL, 'Part one', 'C00000007', NULL, NULL, 'main', 53, 0),
  (62, 62, 'slack:T0TEAM', 'ecs2gh8h', 'result', 'C00000007', '1798894430.448000', NULL, 'T-3', NULL, 1798894431037, NULL, 'T-3 is done (version 1). Goal: List the fruit

One fruit was found

Files to attach:
- fnnpw3d3', 'workspace', NULL, NULL, 'main', 54, 0);
INSERT INTO files ("rowid", "id", "workspace", "ref", "name", "media_type", "blob", "size_bytes", "label", "at_ms", "entry", "locator", "task", "path", "is_outdated") VALUES
  (1, 1, 'slack:T0TEAM', 'fnnpw3d3', 'fruit.txt', '', '39ac5969800f779603237d01dc0be28dd795a33c591af6c7736264482265930a', 7, 'workspace', 1798894431030, NULL, NULL, 'T-3', 'fruit.txt', 0);
INSERT INTO item_revisions ("rowid", "ref", "number", "content", "sources", "author", "run", "at_ms") VALUES
  (1, 'k7j8mag3', 1, '{"kind":"general","subject":"Atlas launch","text":"Atlas launches on March 3"}', '[{"ref":"ep89wayq","label":["C00000007"],"link":"https://example.slack.com/archives/C00000007/p1798894429891000"}]', 'U00000005', 'rzrdnh6vfgfk', 1798894429905),
  (2, 'k7j8mag3', 2, '{"kind":"general","subject":"Atlas launch","text":"Atlas launches on March 17"}', '[{"ref":"euujwjfg","label":["C00000007"],"link":"https://example.slack.com/archives/C00000007/p1798894429931000"}]', 'U00000005', 'rt6uwrfzysbk', 1798894429944),
  (3, 'krhh2dp7', 1, '{"kind":"general","subject":"Merger","text":"We buy Initech"}', '[{"ref":"eyx9cfeg","label":["C00000009"],"link":"https://example.slack.com/archives/C00000009/p1798894429973000"}]', 'U00000003', 'r2nch663fucy', 1798894429988),
  (4, 'kjqg4hm2', 1, '"We ship on Fridays"', '[]', 'U00000005', 'rmvd2b8smjpq', 1798894430057),
  (5, 'kjqg4hm2', 2, '"We ship on Thursdays"', '[]', 'U00000001', NULL, 1798894430089),
  (6, 'kr8gqasf', 1, '"The Initech bid is 40 million"', '[]', 'U00000003', 'rwjewbs2uc2h', 1798894430115),
  (7, 'kvnvhts7', 1, '{"name":"weekly-report","description":"How to write weekly-report","instructions":"Begin with the wins","resources":{"outline.md":"Outline of weekly-report"}}', '[]', 'U00000003', 'rkqq6sfkd44j', 1798894430152),
  (8, 'kvnvhts7', 2, '{"name":"weekly-report","description":"How to write weekly-report","instructions":"Begin with the risks","resources":{"outline.md":"Outline of weekly-report"}}', '[]', 'U00000003', 'rx8bqaxw3425', 1798894430168),
  (9, 'kakecfue', 1, '{"name":"board-minutes","description":"How to write board-minutes","instructions":"Call Initech the target","resources":{"outline.md":"Outline of board-minutes"}}', '[]', 'U00000003', 'rhpjkp3egaf9', 1798894430191);
INSERT INTO items ("rowid", "ref", "workspace", "kind", "label", "home", "name", "creator", "revision", "is_removed", "changed_ms") VALUES
  (1, 'k7j8mag3', 'slack:T0TEAM', 'memory', 'workspace', 'workspace', 'general::atlas launch', 'U00000005', 2, 0, 1798894429944),
  (2, 'krhh2dp7', 'slack:T0TEAM', 'memory', 'C00000009 workspace', 'C00000009', 'general::merger', 'U00000003', 1, 0, 1798894429988),
  (3, 'kjqg4hm2', 'slack:T0TEAM', 'fact', 'workspace', 'workspace', 'we ship on thursdays', 'U00000005', 2, 0, 1798894430089),
  (4, 'kr8gqasf', 'slack:T0TEAM', 'fact', 'C00000009 workspace', 'C00000009', 'the initech bid is 40 million', 'U00000003', 1, 0, 1798894430115),
  (5, 'kvnvhts7', 'slack:T0TEAM', 'skill', 'workspace', 'workspace', 'weekly-report', 'U00000003', 2, 0, 1798894430168),
  (6, 'kakecfue', 'slack:T0TEAM', 'skill', 'C00000009 workspace', 'C00000009', 'board-minutes', 'U00000003', 1, 0, 1798894430191);
INSERT INTO kysely_migration ("rowid", "name", "timestamp") VALUES
  (1, '001-first-format', '2027-01-02T12:53:49.378Z');
INSERT INTO kysely_migration_lock ("rowid", "id", "is_locked") VALUES
  (1, 'migration_lock', 0);
INSERT INTO mailbox ("rowid", "entry", "workspace", "conversation", "thread", "kind", "requester", "at_ms") VALUES
  (58, 58, 'slack:T0TEAM', 'C00000007', '1798894430.725000', 'request', 'U00000005', 1798894430729),
  (59, 59, 'slack:T0TEAM', 'C00000007', '1798894430.725001', 'request', 'U00000005', 1798894430729),
  (62, 62, 'slack:T0TEAM', 'C00000007', '1798894430.448000', 'result', 'U00000003', 1798894431037);
INSERT INTO outbox ("rowid", "id", "workspace", "conversation", "thread", "key", "proposal", "origin", "run", "entry", "texts", "parts_done", "first_message", "at_ms") VALUES
  (37, 37, 'slack:T0TEAM', 'C00000007', '1798894430.724000', 'zfegyx5ucj43hppv', '{"effect":{"kind":"post","role":"reply","place":{"conversation":"C00000007","thread":"1798894430.724000"},"text":"It is at noon","links":[],"files":[]},"destination":["C00000007"],"label":["workspace"],"requesters":["U00000005"]}', '{"run":"rb7g4kbcfce7","kind":"turn","place":{"conversation":"C00000007","thread":"1798894430.724000"},"requesters":["U00000005"],"isSecondTry":false}', 'rb7g4kbcfce7', 60, NULL, 0, NULL, 1798894430762);
INSERT INTO people ("workspace", "id", "person") VALUES
  ('slack:T0TEAM', 'U00000001', '{"id":"U00000001","name":"owner","handle":"owner","standing":"member","isBot":false,"isOwner":true,"timeZone":"UTC"}'),
  ('slack:T0TEAM', 'U00000003', '{"id":"U00000003","name":"alice","handle":"alice","standing":"member","isBot":false,"isOwner":false,"timeZone":"UTC"}'),
  ('slack:T0TEAM', 'U00000005', '{"id":"U00000005","name":"bob","handle":"bob","standing":"member","isBot":false,"isOwner":false,"timeZone":"UTC"}'),
  ('slack:T0TEAM', 'U0HILO', '{"id":"U0HILO","name":"Hilo","handle":"hilo","standing":"member","isBot":true,"isOwner":false}');
INSERT INTO releases ("rowid", "workspace", "code", "state", "approver", "proposal", "origin", "run", "run_kind", "conversation", "thread", "expires_ms") VALUES
  (1, 'slack:T0TEAM', 'ZKAFQE52', 'pending', 'U00000003', '{"effect":{"kind":"connector","connector":"crm","tool":"note","arguments":{"body":{"text":"Called back"}}},"destination":[],"rule":"confirm","label":["workspace"],"requesters":["U00000003"],"release":{"approver":"U00000003","audience":[]}}', '{"run":"slack:T0TEAM:T-4","kind":"worker","place":{"conversation":"C00000007","thread":"1798894430.513000"},"requesters":["U00000003"],"task":"T-4"}', 'slack:T0TEAM:T-4', 'worker', 'C00000007', '1798894430.513000', 1798898030580),
  (2, 'slack:T0TEAM', 'KXUNHCA6', 'pending', 'U00000003', '{"effect":{"kind":"post","role":"reply","place":{"conversation":"C00000007","thread":""},"text":"The party is on Friday","links":[],"files":[]},"destination":["C00000007"],"writesIn":"C00000007","label":["D00000099","workspace"],"requesters":["U00000003"],"release":{"approver":"U00000003","audience":[{"allMembers":true,"people":[]}]}}', '{"run":"rcdhzuqzcfms","kind":"turn","place":{"conversation":"D00000099","thread":""},"requesters":["U00000003"],"isSecondTry":false}', 'rcdhzuqzcfms', 'turn', 'D00000099', '', 1798898030615);
INSERT INTO runs ("rowid", "id", "workspace", "kind", "conversation", "thread", "state") VALUES
  (1, 'slack:T0TEAM:T-1', 'slack:T0TEAM', 'worker', 'C00000007', '1798894430.334000', '{"requesters":["U00000003"],"isConfined":false,"given":["e4e2pt3y"],"answered":"here","heldSends":0,"label":["workspace"]}'),
  (2, 'slack:T0TEAM:T-2', 'slack:T0TEAM', 'worker', 'C00000007', '1798894430.408000', '{"requesters":["U00000003"],"isConfined":false,"given":[],"label":["workspace"]}'),
  (3, 'slack:T0TEAM:T-3', 'slack:T0TEAM', 'worker', 'C00000007', '1798894430.448000', '{"requesters":["U00000003"],"isConfined":false,"given":[],"label":["workspace"]}'),
  (4, 'slack:T0TEAM:T-4', 'slack:T0TEAM', 'worker', 'C00000007', '1798894430.513000', '{"requesters":["U00000003"],"isConfined":false,"given":[],"label":["workspace"]}'),
  (5, 'rtwbfu7wv6qq', 'slack:T0TEAM', 'turn', 'C00000007', '1798894430.725000', '{"requesters":["U00000005"],"isConfined":false,"isSecondTry":false,"inputs":[58],"answered":"here","answeredInputs":[58],"heldSends":0,"label":["workspace"]}');
INSERT INTO schedules ("rowid", "workspace", "number", "goal", "cron", "time_zone", "due_ms", "paused_for", "conversation", "thread", "creator", "inherited", "failures", "last_task") VALUES
  (1, 'slack:T0TEAM', 1, 'Sum up the day', '23 13 * * *', 'UTC', 1798896180000, NULL, 'C00000007', '1798894430.228000', 'U00000003', '{"label":["workspace"],"requesters":["U00000003"],"isConfined":false}', 0, NULL);
INSERT INTO search_items ("rowid", "id", "workspace", "ref", "label", "text", "author", "at_ms") VALUES
  (1, 1, 'slack:T0TEAM', 'k7j8mag3', 'workspace', 'Atlas launch: Atlas launches on March 17', 'U00000005', 1798894429944),
  (2, 2, 'slack:T0TEAM', 'krhh2dp7', 'C00000009 workspace', 'Merger: We buy Initech', 'U00000003', 1798894429988);
INSERT INTO search_scopes ("rowid", "id", "workspace", "conversation", "label", "size") VALUES
  (1, 1, 'slack:T0TEAM', 'C00000007', 'C00000007', 53),
  (2, 2, 'slack:T0TEAM', '', 'workspace', 1),
  (3, 3, 'slack:T0TEAM', 'C00000009', 'C00000009', 6),
  (4, 4, 'slack:T0TEAM', '', 'C00000009 workspace', 1),
  (5, 5, 'slack:T0TEAM', 'D00000099', 'D00000099', 1),
  (6, 6, 'slack:T0TEAM', 'C00000007', 'C00000007 workspace', 1);
DELETE FROM search_terms_config;
INSERT INTO search_terms_config ("k", "v") VALUES
  ('pgsz', 950),
  ('secure-delete', 1),
  ('usermerge', 2),
  ('version', 5);
DELETE FROM search_terms_data;
INSERT INTO search_terms_data ("rowid", "id", "block") VALUES
  (1, 1, X'3F822B'),
  (10, 10, X'00000004030440000307010102010103010100000001010102'),
  (137438953473, 137438953473, X'0000039205303034333193A1E0808080B0800105013093A1E0808082D0800105013193A1E0808082F08001050137BFFFE08080809080020602746893A1E0808083B0800104013293A1E0808080D0800104013393A1E0808080F0800184C0800004013493A1E080808190800104013593A1E0808081B0800104013693A1E0808081D0800104013793A1E0808081F0800104013893A1E080808290800104013993A1E0808082B0800104015F93A1E0808080908001A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08002A080009FFF7EA08000A08002A080009FFF7EA08000A08000ACDDFFFFFFFBC08001A08002040461746C6193A1E0808083908001ACDDFFFFFFFD808001040362756993A1E0808083D08003ACDDFFFFFFFCD08001040364616993A1E0808083F0800105036F6E6593A1E0808080A08001C08000C08000C08000C08000C08000C08000C08000C08000C08000C08000C08000C08000C08000C08002BFFF7EC08002BFFF7E0407696E697465636893A1E0808083D08003ACDDFFFFFFFCD0800104046B65657093A1E0808084B0800104066C61756E6368BFFFE08080809080020504696D697493A1E0808084908003060473626F6E93A1E080808090800104046D616B6593A1E0808083B08001060372636893A1E0808083908001ACDDFFFFFFFD8080010503656E6493A1E0808084D08001060472676572BFFFE0808080A0800405036F766593A1E080808090800104046E6F746593A1E0808083F08001C0800204056F6666696393A1E080808090800104047368697093A1E080808390800105046B696C6C93A1E0808084B08001C0800001145F6135353330333033303330333033303330333393A1E0808083D0800381808000BFFF7EC08000ACDDFFFFFFFBD0800314013593A1E0808080908001C08000C08000C08000C08000C08000C08000C08000C08000C08000C08000C08000C08000C0800081808000ACDDFFFFFFFCA080010708343834393463346693A1E0808080A08001C08000C08000C08000C08000C08000C08000C08000C08000C08000C08000C08000C08000C08000C08002BFFF7EC08002BFFF7E0202733193A1E0808080908001A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000040F0C0C0C0D0C100C0C0C0C0C0C810418170E411B0F110F0F0F170E0F0E12100F12324046'),
  (137438953474, 137438953474, X'0004006393A1E0808082C08001A08000A08000A08000A08000A08000A08000A08000A08000E08000A08000E08000A08000A0800004305F7332BFFFE080808090800203013393A1E0808083D08003A08000E08000A08000030134BFFFE0808080A08004340E15'),
  (274877906945, 274877906945, X'0000005505303034335F93A1E0808087D0800104026F6E93A1E0808087D0800104047061727493A1E0808087D08001010E5F6135353330343834393463346693A1E0808087D080010202733193A1E0808087D08001040F0D0F19'),
  (412316860417, 412316860417, X'000000E305303034333193A1E0808087E0800604013393A1E0808087E0800604015F93A1E0808087E08006040661747461636893A1E0808087E08006040466696C6593A1E0808087E0800606026E6493A1E0808087E0800605076E6E707733643393A1E0808087E0800605047275697493A1E0808087E080060404676F616C93A1E0808087E0800604046C69737493A1E0808087E0800604026F6E93A1E0808087E080060402743393A1E0808087E08006040776657273696F6E93A1E0808087E0800601085F6135343264333393A1E0808087E080060202733693A1E0808087E08006040F0C0C110F0D120F0F0F0D0D1213'),
  (962072674305, 962072674305, X'0000030308303034333132303093A1E0808085B0800104013293A1E0808086A0800104015F93A1E0808084E08001A08002A080009FFF7EA08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A080049FFF7CA08000A080000407616E6E6F756E6393A1E080808780800506047377657293A1E0808087A0800105057070726F7693A1E0808086F080010502736B93A1E0808086A0800181A080000404626F6F6B93A1E0808086808001040463616C6C93A1E0808086D0800105046865636B93A1E0808085D08001040364616993A1E080808590800182A0800005016D93A1E0808086F0800105036F6C6C93A1E0808085B0800106026E6593A1E0808084E08001C08002BFFF7EC08000C08000E08000E08000C080000405666972737493A1E0808086F0800105047275697493A1E0808086B08001040768616C6677616993A1E0808085F0800104046B65657093A1E0808084F0800304046C69737493A1E0808086B0800105026F6793A1E0808086D080010504756E636893A1E080808790800104046E65656493A1E0808086F0800104047061727493A1E0808087A08001040471756F7493A1E0808085B08001C080000404726F6F6D93A1E08080868080010405736B696C6C93A1E0808084F080030502756D93A1E08080859080010402743293A1E0808086A080010502776F93A1E0808087A08001A080000402757093A1E0808085908001040676656E646F7293A1E0808085B0800101145F6135353330333033303330333033303330333393A1E0808084F08003BFFF7E81808000E08000E08000C08000E0800414013593A1E0808085B0800183C08000A08000A080000708343834393463346693A1E0808084E08001C08002BFFF7EC08000C08000A08000C08000A08000C08000C08000A080000202733193A1E0808084E08001E08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000A08000C08000A08000A0800003013393A1E0808084F08003A0800003013593A1E080808780800504120C4B120F10110F0F0F120C0E22100F120F0F0D0F0F0F120F100D0D100D11321631430F');
DELETE FROM search_terms_idx;
INSERT INTO search_terms_idx ("segid", "term", "pgno") VALUES
  (1, X'', 2),
  (1, X'305F7332', 4),
  (2, X'', 2),
  (3, X'', 2),
  (7, X'', 2);
INSERT INTO settings ("workspace", "key", "value") VALUES
  ('slack:T0TEAM', 'heard-until', '1798894429474'),
  ('slack:T0TEAM', 'policy-setter:C00000009', 'U00000003'),
  ('slack:T0TEAM', 'policy:C00000009', 'never'),
  ('slack:T0TEAM', 'schedules:last', '1');
INSERT INTO sign_ins ("hash", "kind", "workspace", "person", "expires_ms") VALUES
  ('33ddaff30d450e6fa59b6bd8841a2b5257b7d0c817f67017b95b187782bc98f8', 'session', 'slack:T0TEAM', 'U00000005', 1799499230718);
INSERT INTO steps ("rowid", "id", "run", "message") VALUES
  (1, 1, 'slack:T0TEAM:T-1', '{"role":"user","content":[{"kind":"text","text":"# Your brief, for alice (@alice)\n\n## Goal\n> Check the quote"},{"kind":"text","text":"## Source e4e2pt3y\n[e4e2pt3y] bob (@bob) · #general thread 3000 · 2027-01-02 12:53Z\n> @Hilo the vendor quoted 1200 dollars\n# The rest of its thread, oldest first\n[epsg2f6t] Hilo · #general thread 3000 · 2027-01-02 12:53Z\n> Done."}]}'),
  (2, 2, 'slack:T0TEAM:T-1', '{"role":"assistant","text":"","calls":[{"id":"call_0","name":"send","arguments":"{\"to\":\"here\",\"text\":\"Halfway there\",\"sources\":[]}"}]}'),
  (3, 3, 'slack:T0TEAM:T-1', '{"text":"Sent as evc2d2r8.","role":"tool","callId":"call_0"}'),
  (4, 4, 'slack:T0TEAM:T-1', '{"role":"assistant","text":"","calls":[{"id":"call_1","name":"task_progress","arguments":"{\"text\":\"Converting\"}"}]}'),
  (5, 5, 'slack:T0TEAM:T-1', '{"text":"Noted.","role":"tool","callId":"call_1"}'),
  (6, 6, 'slack:T0TEAM:T-1', '{"role":"user","content":[{"kind":"text","text":"# Change to your brief: version 2, from alice\n> Give it in euros"}]}'),
  (7, 7, 'slack:T0TEAM:T-2', '{"role":"user","content":[{"kind":"text","text":"# Your brief, for alice (@alice)\n\n## Goal\n> Book a room"}]}'),
  (8, 8, 'slack:T0TEAM:T-2', '{"role":"assistant","text":"","calls":[{"id":"call_0","name":"task_ask","arguments":"{\"question\":\"Which day?\"}"}]}'),
  (9, 9, 'slack:T0TEAM:T-2', '{"text":"Asked. The answer will come as a change.","end":{"kind":"waiting","for":"question"},"role":"tool","callId":"call_0"}'),
  (10, 10, 'slack:T0TEAM:T-3', '{"role":"user","content":[{"kind":"text","text":"# Your brief, for alice (@alice)\n\n## Goal\n> List the fruit"}]}'),
  (11, 11, 'slack:T0TEAM:T-4', '{"role":"user","content":[{"kind":"text","text":"# Your brief, for alice (@alice)\n\n## Goal\n> Log the call"}]}'),
  (12, 12, 'slack:T0TEAM:T-4', '{"role":"assistant","text":"","calls":[{"id":"call_0","name":"connector_call","arguments":"{\"connector\":\"crm\",\"tool\":\"note\",\"arguments\":{\"body\":{\"text\":\"Called back\"}}}"}]}'),
  (13, 13, 'slack:T0TEAM:T-4', '{"text":"Refused. A person must confirm it first.\nRewording it or citing other sources changes nothing. You can:\n- request_release: a person approves exactly this, and it is then done for you.\n- Tell the requester: send to \"here\".","isError":true,"role":"tool","callId":"call_0"}'),
  (14, 14, 'slack:T0TEAM:T-4', '{"role":"assistant","text":"","calls":[{"id":"call_1","name":"request_release","arguments":"{}"}]}'),
  (15, 15, 'slack:T0TEAM:T-4', '{"text":"The approver has been asked.","end":{"kind":"waiting","for":"release"},"role":"tool","callId":"call_1"}'),
  (16, 16, 'rtwbfu7wv6qq', '{"role":"assistant","text":"","calls":[{"id":"call_0","name":"send","arguments":"{\"to\":\"here\",\"text\":\"Part one\",\"sources\":[],\"done\":false}"}]}'),
  (17, 17, 'rtwbfu7wv6qq', '{"text":"Sent as exr3uhms.","role":"tool","callId":"call_0"}'),
  (18, 18, 'slack:T0TEAM:T-3', '{"role":"assistant","text":"","calls":[{"id":"call_0","name":"shell","arguments":"{\"command\":\"echo apples > fruit.txt\"}"}]}'),
  (19, 19, 'slack:T0TEAM:T-3', '{"text":"Exit code 0.\nSaved \"fruit.txt\" (7 bytes) as fnnpw3d3.","role":"tool","callId":"call_0"}'),
  (20, 20, 'slack:T0TEAM:T-3', '{"role":"assistant","text":"","calls":[{"id":"call_1","name":"task_finish","arguments":"{\"summary\":\"One fruit was found\",\"files\":[\"fnnpw3d3\"]}"}]}'),
  (21, 21, 'slack:T0TEAM:T-3', '{"text":"Accepted.","end":{"kind":"finished"},"role":"tool","callId":"call_1"}');
INSERT INTO summaries ("rowid", "workspace", "stream", "through", "text", "label") VALUES
  (1, 'slack:T0TEAM', 'main', 17, 'In short: the office moves to Lisbon.', 'workspace');
INSERT INTO task_events ("rowid", "id", "workspace", "task", "kind", "version", "person", "text", "label", "at_ms") VALUES
  (1, 1, 'slack:T0TEAM', 1, 'change', 2, 'U00000003', 'Give it in euros', 'workspace', 1798894430397),
  (2, 2, 'slack:T0TEAM', 1, 'progress', 1, NULL, 'Converting', 'workspace', 1798894430403),
  (3, 3, 'slack:T0TEAM', 2, 'question', 1, NULL, 'Which day?', 'workspace', 1798894430433);
INSERT INTO tasks ("rowid", "workspace", "number", "state", "waits_for", "version", "seen_version", "goal", "conversation", "thread", "requester", "requesters", "steerers", "label", "result_entry", "schedule", "depth", "awaited_by", "condensed_steps", "running_ms", "created_ms", "active_ms", "is_card_stale", "has_run") VALUES
  (1, 'slack:T0TEAM', 1, 'running', NULL, 2, 2, 'Check the quote', 'C00000007', '1798894430.334000', 'U00000003', '["U00000003"]', '["U00000003"]', 'workspace', NULL, NULL, 0, NULL, 0, 0, 1798894430349, 1798894430358, 1, 1),
  (2, 'slack:T0TEAM', 2, 'waiting', 'question', 1, 1, 'Book a room', 'C00000007', '1798894430.408000', 'U00000003', '["U00000003"]', '[]', 'workspace', NULL, NULL, 0, NULL, 0, 12, 1798894430415, 1798894430434, 1, 1),
  (3, 'slack:T0TEAM', 3, 'done', NULL, 1, 1, 'List the fruit', 'C00000007', '1798894430.448000', 'U00000003', '["U00000003"]', '[]', 'workspace', 62, NULL, 0, NULL, 0, 573, 1798894430458, 1798894431038, 1, 1),
  (4, 'slack:T0TEAM', 4, 'waiting', 'release', 1, 1, 'Log the call', 'C00000007', '1798894430.513000', 'U00000003', '["U00000003"]', '[]', 'workspace', NULL, NULL, 0, NULL, 0, 48, 1798894430527, 1798894430582, 1, 1);
INSERT INTO threads ("workspace", "conversation", "thread", "active_ms") VALUES
  ('slack:T0TEAM', 'C00000007', '1798894429.487000', 1798894429626),
  ('slack:T0TEAM', 'C00000007', '1798894429.619000', 1798894429649),
  ('slack:T0TEAM', 'C00000007', '1798894429.659000', 1798894429674),
  ('slack:T0TEAM', 'C00000007', '1798894429.680000', 1798894429696),
  ('slack:T0TEAM', 'C00000007', '1798894429.701000', 1798894429719),
  ('slack:T0TEAM', 'C00000007', '1798894429.722000', 1798894429734),
  ('slack:T0TEAM', 'C00000007', '1798894429.743000', 1798894429757),
  ('slack:T0TEAM', 'C00000007', '1798894429.764000', 1798894429774),
  ('slack:T0TEAM', 'C00000007', '1798894429.784000', 1798894429809),
  ('slack:T0TEAM', 'C00000007', '1798894429.808000', 1798894429824),
  ('slack:T0TEAM', 'C00000007', '1798894429.828000', 1798894429855),
  ('slack:T0TEAM', 'C00000007', '1798894429.870000', 1798894429885),
  ('slack:T0TEAM', 'C00000007', '1798894429.891000', 1798894429919),
  ('slack:T0TEAM', 'C00000007', '1798894429.931000', 1798894429958),
  ('slack:T0TEAM', 'C00000007', '1798894430.042000', 1798894430084),
  ('slack:T0TEAM', 'C00000007', '1798894430.140000', 1798894430161),
  ('slack:T0TEAM', 'C00000007', '1798894430.160000', 1798894430177),
  ('slack:T0TEAM', 'C00000007', '1798894430.228000', 1798894430295),
  ('slack:T0TEAM', 'C00000007', '1798894430.313000', 1798894430328),
  ('slack:T0TEAM', 'C00000007', '1798894430.334000', 1798894430400),
  ('slack:T0TEAM', 'C00000007', '1798894430.408000', 1798894430443),
  ('slack:T0TEAM', 'C00000007', '1798894430.448000', 1798894430500),
  ('slack:T0TEAM', 'C00000007', '1798894430.513000', 1798894430565),
  ('slack:T0TEAM', 'C00000007', '1798894430.724000', 1798894430729),
  ('slack:T0TEAM', 'C00000007', '1798894430.725000', 1798894430770),
  ('slack:T0TEAM', 'C00000007', '1798894430.725001', 1798894430730),
  ('slack:T0TEAM', 'C00000009', '1798894429.973000', 1798894430027),
  ('slack:T0TEAM', 'C00000009', '1798894430.098000', 1798894430123),
  ('slack:T0TEAM', 'C00000009', '1798894430.180000', 1798894430207),
  ('slack:T0TEAM', 'D00000099', '', 1798894430601);
INSERT INTO usage ("rowid", "workspace", "at_ms", "run_kind", "conversation", "task", "model", "input_tokens", "cached_tokens", "output_tokens") VALUES
  (1, 'slack:T0TEAM', 1798894429595, 'turn', 'C00000007', NULL, 'compatible:fake', 2506, 0, 19),
  (2, 'slack:T0TEAM', 1798894429640, 'turn', 'C00000007', NULL, 'compatible:fake', 3031, 0, 19),
  (3, 'slack:T0TEAM', 1798894429668, 'turn', 'C00000007', NULL, 'compatible:fake', 3550, 0, 19),
  (4, 'slack:T0TEAM', 1798894429692, 'turn', 'C00000007', NULL, 'compatible:fake', 4069, 0, 19),
  (5, 'slack:T0TEAM', 1798894429713, 'turn', 'C00000007', NULL, 'compatible:fake', 4588, 0, 19),
  (6, 'slack:T0TEAM', 1798894429730, 'turn', 'C00000007', NULL, 'compatible:fake', 5107, 0, 19),
  (7, 'slack:T0TEAM', 1798894429754, 'turn', 'C00000007', NULL, 'compatible:fake', 5626, 0, 19),
  (8, 'slack:T0TEAM', 1798894429771, 'turn', 'C00000007', NULL, 'compatible:fake', 6145, 0, 19),
  (9, 'slack:T0TEAM', 1798894429801, 'turn', 'C00000007', NULL, 'compatible:fake', 6664, 0, 19),
  (10, 'slack:T0TEAM', 1798894429819, 'turn', 'C00000007', NULL, 'compatible:fake', 7183, 0, 19),
  (11, 'slack:T0TEAM', 1798894429844, 'summary', NULL, NULL, 'compatible:fake', 4436, 0, 12),
  (12, 'slack:T0TEAM', 1798894429850, 'turn', 'C00000007', NULL, 'compatible:fake', 7702, 0, 19),
  (13, 'slack:T0TEAM', 1798894429879, 'turn', 'C00000007', NULL, 'compatible:fake', 5090, 0, 19),
  (14, 'slack:T0TEAM', 1798894429901, 'turn', 'C00000007', NULL, 'compatible:fake', 5301, 0, 36),
  (15, 'slack:T0TEAM', 1798894429912, 'turn', 'C00000007', NULL, 'compatible:fake', 5390, 0, 19),
  (16, 'slack:T0TEAM', 1798894429940, 'turn', 'C00000007', NULL, 'compatible:fake', 4673, 0, 37),
  (17, 'slack:T0TEAM', 1798894429953, 'turn', 'C00000007', NULL, 'compatible:fake', 4791, 0, 19),
  (18, 'slack:T0TEAM', 1798894429982, 'turn', 'C00000009', NULL, 'compatible:fake', 4185, 0, 32),
  (19, 'slack:T0TEAM', 1798894430006, 'turn', 'C00000009', NULL, 'compatible:fake', 4270, 0, 19),
  (20, 'slack:T0TEAM', 1798894430051, 'turn', 'C00000007', NULL, 'compatible:fake', 4186, 0, 19),
  (21, 'slack:T0TEAM', 1798894430056, 'check', 'C00000007', NULL, 'compatible:fake', 164, 0, 5),
  (22, 'slack:T0TEAM', 1798894430067, 'turn', 'C00000007', NULL, 'compatible:fake', 4260, 0, 19),
  (23, 'slack:T0TEAM', 1798894430110, 'turn', 'C00000009', NULL, 'compatible:fake', 4293, 0, 21),
  (24, 'slack:T0TEAM', 1798894430114, 'check', 'C00000009', NULL, 'compatible:fake', 173, 0, 5),
  (25, 'slack:T0TEAM', 1798894430118, 'turn', 'C00000009', NULL, 'compatible:fake', 4374, 0, 19),
  (26, 'slack:T0TEAM', 1798894430148, 'turn', 'C00000007', NULL, 'compatible:fake', 4247, 0, 50),
  (27, 'slack:T0TEAM', 1798894430157, 'turn', 'C00000007', NULL, 'compatible:fake', 4354, 0, 19),
  (28, 'slack:T0TEAM', 1798894430167, 'turn', 'C00000007', NULL, 'compatible:fake', 4307, 0, 51),
  (29, 'slack:T0TEAM', 1798894430172, 'turn', 'C00000007', NULL, 'compatible:fake', 4415, 0, 19),
  (30, 'slack:T0TEAM', 1798894430189, 'turn', 'C00000009', NULL, 'compatible:fake', 4447, 0, 51),
  (31, 'slack:T0TEAM', 1798894430197, 'turn', 'C00000009', NULL, 'compatible:fake', 4556, 0, 19),
  (32, 'slack:T0TEAM', 1798894430241, 'turn', 'C00000007', NULL, 'compatible:fake', 4349, 0, 25),
  (33, 'slack:T0TEAM', 1798894430289, 'turn', 'C00000007', NULL, 'compatible:fake', 4447, 0, 19),
  (34, 'slack:T0TEAM', 1798894430322, 'turn', 'C00000007', NULL, 'compatible:fake', 4393, 0, 19),
  (35, 'slack:T0TEAM', 1798894430346, 'turn', 'C00000007', NULL, 'compatible:fake', 4438, 0, 23),
  (36, 'slack:T0TEAM', 1798894430367, 'turn', 'C00000007', NULL, 'compatible:fake', 4531, 0, 19),
  (37, 'slack:T0TEAM', 1798894430386, 'worker', 'C00000007', 'T-1', 'compatible:fake', 2705, 0, 21),
  (38, 'slack:T0TEAM', 1798894430403, 'worker', 'C00000007', 'T-1', 'compatible:fake', 2770, 0, 17),
  (39, 'slack:T0TEAM', 1798894430415, 'turn', 'C00000007', NULL, 'compatible:fake', 4546, 0, 19),
  (40, 'slack:T0TEAM', 1798894430421, 'turn', 'C00000007', NULL, 'compatible:fake', 4635, 0, 19),
  (41, 'slack:T0TEAM', 1798894430432, 'worker', 'C00000007', 'T-2', 'compatible:fake', 2644, 0, 16),
  (42, 'slack:T0TEAM', 1798894430458, 'turn', 'C00000007', NULL, 'compatible:fake', 4629, 0, 20),
  (43, 'slack:T0TEAM', 1798894430464, 'turn', 'C00000007', NULL, 'compatible:fake', 4719, 0, 19),
  (44, 'slack:T0TEAM', 1798894430474, 'worker', 'C00000007', 'T-3', 'compatible:fake', 2645, 0, 19),
  (45, 'slack:T0TEAM', 1798894430527, 'turn', 'C00000007', NULL, 'compatible:fake', 4687, 0, 20),
  (46, 'slack:T0TEAM', 1798894430536, 'turn', 'C00000007', NULL, 'compatible:fake', 4777, 0, 19),
  (47, 'slack:T0TEAM', 1798894430545, 'worker', 'C00000007', 'T-4', 'compatible:fake', 2644, 0, 31),
  (48, 'slack:T0TEAM', 1798894430572, 'worker', 'C00000007', 'T-4', 'compatible:fake', 2773, 0, 12),
  (49, 'slack:T0TEAM', 1798894430610, 'turn', 'D00000099', NULL, 'compatible:fake', 4744, 0, 25),
  (50, 'slack:T0TEAM', 1798894430614, 'turn', 'D00000099', NULL, 'compatible:fake', 4880, 0, 12),
  (51, 'slack:T0TEAM', 1798894430760, 'turn', 'C00000007', NULL, 'compatible:fake', 4832, 0, 21),
  (52, 'slack:T0TEAM', 1798894430761, 'turn', 'C00000007', NULL, 'compatible:fake', 4832, 0, 23),
  (53, 'slack:T0TEAM', 1798894431034, 'worker', 'C00000007', 'T-3', 'compatible:fake', 2716, 0, 24);
INSERT INTO workspaces ("id", "name") VALUES
  ('slack:T0TEAM', 'Example');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence ("rowid", "name", "seq") VALUES
  (1, 'entries', 62),
  (2, 'outbox', 38),
  (3, 'files', 1);
CREATE UNIQUE INDEX entries_by_message ON entries (conversation, message, workspace) WHERE message IS NOT NULL;
CREATE INDEX entries_by_thread ON entries (conversation, thread, at_ms);
CREATE INDEX entries_by_conversation ON entries (conversation, at_ms);
CREATE INDEX entries_by_stream ON entries (workspace, stream, position) WHERE stream IS NOT NULL;
CREATE INDEX mailbox_by_thread ON mailbox (workspace, conversation, thread);
CREATE INDEX audit_by_thread ON audit (conversation, thread);
CREATE INDEX audit_of_failures ON audit (workspace) WHERE event = 'undelivered';
CREATE INDEX runs_by_thread ON runs (conversation, thread);
CREATE INDEX steps_by_run ON steps (run);
CREATE INDEX run_inbox_by_run ON run_inbox (run);
CREATE INDEX usage_by_time ON usage (workspace, at_ms);
CREATE INDEX usage_by_task ON usage (workspace, task) WHERE task IS NOT NULL;
CREATE INDEX outbox_by_thread ON outbox (workspace, conversation, thread);
CREATE INDEX releases_by_state ON releases (workspace, state, conversation, thread);
CREATE UNIQUE INDEX files_by_entry ON files (entry, locator);
CREATE INDEX files_by_task ON files (workspace, task);
CREATE INDEX files_by_blob ON files (blob);
CREATE INDEX task_inputs_by_file ON task_inputs (file);
CREATE INDEX task_inputs_by_blob ON task_inputs (blob);
CREATE INDEX web_permits_by_time ON web_permits (at_ms);
CREATE INDEX web_visits_by_request ON web_visits (workspace, request);
CREATE INDEX web_visits_by_time ON web_visits (at_ms);
CREATE INDEX items_by_home ON items (workspace, kind, is_removed, home, label);
CREATE INDEX items_by_name ON items (workspace, kind, is_removed, name, home);
CREATE INDEX items_by_time ON items (workspace, kind, is_removed, changed_ms);
CREATE INDEX tasks_by_label ON tasks (workspace, label, number);
CREATE INDEX tasks_open_by_label ON tasks (workspace, label, number) WHERE result_entry IS NULL AND state != 'cancelled';
CREATE INDEX tasks_open_by_thread ON tasks (workspace, conversation, thread, number) WHERE result_entry IS NULL AND state != 'cancelled';
CREATE INDEX tasks_open_by_requester ON tasks (workspace, requester) WHERE result_entry IS NULL AND state != 'cancelled';
CREATE INDEX tasks_awaited ON tasks (workspace, awaited_by) WHERE awaited_by IS NOT NULL;
CREATE INDEX tasks_with_stale_card ON tasks (workspace) WHERE is_card_stale = 1;
CREATE INDEX tasks_with_run ON tasks (workspace, active_ms) WHERE has_run = 1;
CREATE INDEX task_events_by_task ON task_events (workspace, task);
CREATE INDEX triage_queue_by_conversation ON triage_queue (workspace, conversation);
CREATE INDEX schedules_by_due_time ON schedules (workspace, due_ms) WHERE paused_for IS NULL;
COMMIT;
