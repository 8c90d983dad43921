import type { Generated } from "kysely";

/**
 * Beside these stands the FTS table `search_terms`. It keeps no text and no positions, only which documents
 * have a term: code splits the text and does the ranking. With `secure-delete`, a deleted document's terms
 * leave the file at once. Small pages let a search in one channel skip most of a common term's list.
 */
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
