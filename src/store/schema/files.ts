export type FileTables = object;

export const FILE_SCHEMA = "";
