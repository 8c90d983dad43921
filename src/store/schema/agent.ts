import type { Generated } from "kysely";

export interface AgentTables {
  /** The runs that are under way and have stored a step. `state` is JSON: `RunState`. */
  runs: { id: string; workspace: string; kind: string; conversation: string; thread: string; state: string };
  /** JSON: `Message` */
  steps: { id: Generated<number>; run: string; message: string };
  /** What a run is to be shown before its next step. */
  run_inbox: { id: Generated<number>; run: string; text: string; label: string };
  usage: {
    workspace: string;
    at_ms: number;
    run_kind: string;
    conversation: string | null;
    task: string | null;
    model: string;
    input_tokens: number;
    cached_tokens: number;
    output_tokens: number;
  };
}

export const AGENT_SCHEMA = `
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
`;
