import type { Generated } from "kysely";

/** `message` is someone else's, `reply` is Hilo's, `result` is a Task's, and a `note` is written by code. */
export type EntryKind = "message" | "reply" | "result" | "note";

/** Why an entry wants a turn. Only a `request` carries a person's authority. */
export type InputKind = "request" | "result" | "note" | "undelivered";

export interface LogTables {
  workspaces: { id: string; name: string };
  settings: { workspace: string; key: string; value: string };
  entries: {
    id: Generated<number>;
    workspace: string;
    ref: string;
    kind: EntryKind | "deleted";
    conversation: string;
    thread: string;
    message: string | null;
    author: string;
    author_name: string | null;
    at_ms: number;
    edited_ms: number | null;
    text: string;
    label: string;
    /** JSON: `Attachment[]` */
    attachments: string | null;
    /** JSON: the links to a reply's sources. */
    links: string | null;
    stream: string | null;
    position: number | null;
    /** It has been put in the mailbox as a request. */
    was_request: Generated<0 | 1>;
  };
  /** The threads that Hilo takes part in. */
  threads: { workspace: string; conversation: string; thread: string; active_ms: number };
  mailbox: {
    entry: number;
    workspace: string;
    conversation: string;
    thread: string;
    kind: InputKind;
    requester: string;
    at_ms: number;
  };
  /** Commands that were typed as messages. A done row keeps no text, and stops a repeated event. */
  commands: {
    workspace: string;
    conversation: string;
    message: string;
    thread: string;
    person: string;
    text: string | null;
    at_ms: number;
  };
  summaries: { workspace: string; stream: string; through: number; text: string; label: string };
  audit: {
    id: Generated<number>;
    workspace: string;
    at_ms: number;
    event: string;
    run: string | null;
    person: string | null;
    conversation: string | null;
    thread: string | null;
    label: string;
    detail: string;
  };
}

export const LOG_SCHEMA = `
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
`;
