import Papa from "papaparse";
import { tidyColumns } from "./columns.ts";
import { cited } from "./document.ts";

/** A cell is a `number` only if a workbook stored it as one. Digits in text may be read in several ways. */
export type Cell = string | number;

export interface Table {
  /** CSV with commas, decimal points and the header first. */
  readonly text: string;
  readonly notes: readonly string[];
}

interface Row {
  /** Its place in the file, counted from 1. */
  readonly number: number;
  /** The empty cells at its end are left off. */
  readonly cells: Cell[];
}

const MAX_TITLE_ROWS = 10;
const MAX_COLUMN_NOTES = 12;
const TOTAL = /^((grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal|suma)\b/i;

/** Rewrites what is certain, and leaves what is not as it was written. The notes tell of both. */
export function tidyTable(cells: readonly (readonly Cell[])[]): Table {
  const allRows = withoutMargin(cells.map(toRow).filter((row) => row.cells.length > 0));
  const titles = allRows.slice(0, countTitleRows(allRows));
  const rows = allRows.slice(titles.length);
  const [header, ...body] = rows;
  if (!header) return { text: "", notes: [] };

  const width = rows.reduce((widest, row) => Math.max(widest, row.cells.length), 0);
  const columns = Array.from({ length: width }, (_, index) => ({
    name: String(header.cells[index] || index + 1),
    cells: rows.map((row) => row.cells[index] ?? ""),
  }));
  const columnNotes = tidyColumns(columns);
  if (columnNotes.length > MAX_COLUMN_NOTES) {
    const more = columnNotes.splice(MAX_COLUMN_NOTES).length;
    columnNotes.push(
      `${more} more notes on columns are left out. Check the other columns before you compute.`,
    );
  }

  const tidied = rows.map((_, index) => columns.map((column) => column.cells[index]));
  const titleNotes = titles.map(
    (row) => `Row ${row.number} stood above the table: ${cited(row.cells.join(" "))}.`,
  );
  return {
    text: `${Papa.unparse(tidied, { newline: "\n" })}\n`,
    notes: [...titleNotes, ...noteOddRows(header, body), ...columnNotes],
  };
}

function toRow(written: readonly Cell[], index: number): Row {
  const cells = written.map((cell) => (typeof cell === "string" ? cell.trim() : cell));
  return { number: index + 1, cells: cells.slice(0, cells.findLastIndex((cell) => cell !== "") + 1) };
}

/** Drops the empty columns to the left of the table. */
function withoutMargin(rows: readonly Row[]): Row[] {
  const indents = rows.map((row) => row.cells.findIndex((cell) => cell !== ""));
  const margin = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return rows.map((row) => ({ ...row, cells: row.cells.slice(margin) }));
}

/** Counts the first rows that fill at most half the width of a usual row, which are taken to be titles. */
function countTitleRows(rows: readonly Row[]): number {
  const widths = rows.slice(0, 100).map((row) => row.cells.length);
  const usualWidth = widths.toSorted((a, b) => a - b)[Math.floor(widths.length / 2)] ?? 0;
  const count = widths.findIndex((width) => width > usualWidth / 2);
  return count > 0 && count <= MAX_TITLE_ROWS ? count : 0;
}

/** Notes the rows that would spoil a sum. They stay in the table, since each may be real data. */
function noteOddRows(header: Row, body: readonly Row[]): string[] {
  const tests: Record<string, (cells: Cell[]) => boolean> = {
    "has more cells than the header": (cells) => cells.length > header.cells.length,
    "repeats the header": (cells) => header.cells.every((cell, index) => cell === cells[index]),
    "may be a total, not to be counted twice": (cells) =>
      TOTAL.test(String(cells.find((cell) => cell !== ""))),
    "may be a remark, not data": (cells) => cells.length === 1 && header.cells.length > 2,
  };
  return Object.entries(tests).flatMap(([finding, test]) => {
    const [first, ...others] = body.filter((row) => test(row.cells));
    if (!first) return [];
    const more = others.length > 0 ? ` (and ${others.length} more)` : "";
    return `Row ${first.number}${more} ${finding}: ${cited(first.cells.join(" | "))}.`;
  });
}
