import type { Generated } from "kysely";

/** `message` is someone else's, `reply` is Hilo's, `result` is a Task's, and a `note` is written by code. */
export type EntryKind = "message" | "reply" | "result" | "note";

/** Why an entry wants a turn. What that turn may do is up to the input's authority, and not its kind. */
export type InputKind = "request" | "result" | "note" | "undelivered";

export type AuditEvent =
  "turn" | "admitted" | "refused" | "release" | "undelivered" | "ignored" | "changed" | "task";

/**
 * How a release can end. `undelivered` means that its prompt did not reach the approver, `failed` that it was
 * approved and its call gave an error or was cut short, and `skipped` that a call before it failed.
 */
export type Settlement =
  "approved" | "failed" | "denied" | "expired" | "lapsed" | "undelivered" | "cancelled" | "skipped";

export type EffectOutcome = "admitted" | "refused" | "asked for" | Settlement;

/** Each kind of pause that an input's asker has been told of, and when the latest began. */
export interface Waited {
  readonly for: readonly string[];
  readonly sinceMs: number;
}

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
    /** The model's provider refuses any prompt that holds its text. */
    is_refused: Generated<0 | 1>;
    /** See `NewEntry.isFetched`. */
    is_fetched: Generated<0 | 1>;
  };
  /** The threads that Hilo takes part in. */
  threads: { workspace: string; conversation: string; thread: string; active_ms: number };
  mailbox: {
    entry: number;
    workspace: string;
    conversation: string;
    thread: string;
    kind: InputKind;
    /** JSON: `Authority` */
    authority: string;
    at_ms: number;
    paused_for: Generated<string | null>;
    paused_ms: Generated<number | null>;
    /** How many sends have been made for it. Each has its own key. */
    sends: Generated<number>;
    was_passed_over: Generated<0 | 1>;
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
  citations: { holder: string; ref: string; is_edited: Generated<0 | 1> };
  summaries: { workspace: string; stream: string; through: number; text: string; label: string };
  audit: {
    id: Generated<number>;
    workspace: string;
    at_ms: number;
    event: AuditEvent;
    title: string | null;
    outcome: EffectOutcome | null;
    run: string | null;
    person: string | null;
    conversation: string | null;
    thread: string | null;
    label: string;
    detail: string;
    /** JSON: `Trace` */
    trace: string | null;
  };
  /** The entries whose words a record's calls may repeat, so that a deletion finds them. */
  audit_bases: { entry: number; record: number };
}
