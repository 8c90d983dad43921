export type ItemKind = "memory" | "fact" | "skill";

export interface ItemTables {
  /** Memory, facts and skills. `revision` is the number of the current one. */
  items: {
    ref: string;
    workspace: string;
    kind: ItemKind;
    label: string;
    home: string;
    name: string;
    creator: string;
    revision: number;
    is_removed: 0 | 1;
    changed_ms: number;
  };
  item_revisions: {
    ref: string;
    number: number;
    /** JSON, in the shape of the item's kind. */
    content: string;
    /** JSON: `ItemSource[]` */
    sources: string;
    author: string;
    /** The run that wrote it for the author. Null if they wrote it themselves. */
    run: string | null;
    at_ms: number;
  };
}

export const ITEM_SCHEMA = `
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
`;
