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
