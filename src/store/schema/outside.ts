export interface OutsideTables {
  /** What a Task may reach without asking: a URL that a search returned, or a host that was released. */
  web_permits: {
    workspace: string;
    task: string;
    kind: "url" | "host";
    value: string;
    /** For a host, the label that it was released for. */
    label: string;
    at_ms: number;
  };
  /** Each use of a person's or a search's URL. `request` is the thread, and its latest message from a person. */
  web_visits: { workspace: string; request: string; at_ms: number };
  /** The Workers that wait for a login. The link and the window live in memory only. */
  handoffs: { run: string; workspace: string };
}

export const OUTSIDE_SCHEMA = `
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
`;
