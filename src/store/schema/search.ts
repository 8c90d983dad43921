export type SearchTables = object;

export const SEARCH_SCHEMA = "";
