import type { Generated } from "kysely";

export type ReleaseState =
  | "pending"
  /** Approved, and its outside call is under way. */
  | "performing"
  | "approved"
  | "denied"
  | "expired"
  | "lapsed"
  /** Its prompt did not reach the approver. */
  | "undelivered"
  | "cancelled";

export interface DeliveryTables {
  /** Effects that are not yet on the platform. A row goes when it is delivered or has failed for good. */
  outbox: {
    id: Generated<number>;
    workspace: string;
    conversation: string;
    thread: string;
    key: string;
    /** JSON: `Proposal<ChatEffect>` */
    proposal: string;
    /** JSON: `Origin` */
    origin: string | null;
    run: string | null;
    entry: number | null;
    /** JSON: the rendered texts, fixed once the first of several parts is posted. */
    texts: string | null;
    parts_done: number;
    first_message: string | null;
    at_ms: number;
  };
  /** The messages that are edited in place, by the name that their maker gave them. */
  cards: { workspace: string; name: string; message: string };
  releases: {
    workspace: string;
    code: string;
    state: ReleaseState;
    approver: string;
    /** JSON: `Proposal`, with its release. Emptied once it is settled. */
    proposal: string | null;
    /** JSON: `Origin` */
    origin: string;
    run: string;
    run_kind: string;
    conversation: string;
    thread: string;
    expires_ms: number;
  };
}

export const DELIVERY_SCHEMA = `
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
`;
