export type ItemTables = object;

export const ITEM_SCHEMA = "";
