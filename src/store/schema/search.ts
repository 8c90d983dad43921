import type { Generated } from "kysely";

/**
 * Beside these stands the FTS table `search_terms`. It keeps no text and no positions, only which documents
 * have a term: code splits the text and does the ranking. With `secure-delete`, a deleted document's terms
 * leave the file at once, except that each page is filed under the start of its first term until the next merge.
 * Small pages let a search in one channel skip most of a common term's list.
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
  /** Files that wait to be indexed: a message's attachments, and those that a Task had when it gave its result. */
  search_files: {
    id: Generated<number>;
    workspace: string;
    entry: number;
    ref: string;
    /** Its entry's. */
    at_ms: number;
    /** Zero once it is known to be due. */
    due_ms: number;
    tries: Generated<number>;
  };
  /** The text of files, which goes with the `entry` that they came with. */
  search_pages: {
    id: Generated<number>;
    workspace: string;
    entry: number;
    ref: string;
    name: string;
    number: number;
    label: string;
    text: string;
  };
  /** Documents that wait for a vector. The vectors themselves are in store/vectors.ts. */
  search_unembedded: { id: Generated<number>; workspace: string; key: number; scope: number };
  /** The partitions of the vectors. `size` counts all that were ever put there. */
  search_shelves: { id: Generated<number>; workspace: string; model: string; band: number; size: number };
}
