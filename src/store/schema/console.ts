export type ConsoleTables = object;

export const CONSOLE_SCHEMA = "";
