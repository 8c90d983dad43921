import type { Generated } from "kysely";

export interface SearchTables {
  /** The documents of one conversation under one label. Memory's have no conversation. */
  search_scopes: {
    id: Generated<number>;
    workspace: string;
    conversation: string;
    label: string;
    size: number;
  };
  /** What is searchable and is not an entry. */
  search_items: {
    id: Generated<number>;
    workspace: string;
    ref: string;
    label: string;
    text: string;
    author: string;
    at_ms: number;
  };
}

/**
 * `search_terms` keeps no text and no positions, only which documents have a term. Code splits the text into
 * terms and does the ranking. With `secure-delete`, a deleted document's terms leave the file at once.
 * Small pages let a search for one channel's documents skip most of a common term's list.
 */
export const SEARCH_SCHEMA = `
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
`;
