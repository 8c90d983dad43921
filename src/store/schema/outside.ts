export type OutsideTables = object;

export const OUTSIDE_SCHEMA = "";
