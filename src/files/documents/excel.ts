import readWorkbook from "read-excel-file/node";
import { cited, type ParsedText } from "./document.ts";
import { type Cell, tidyTable } from "./table.ts";

/** Excel shows 15 digits. Those after them are noise, as in 0.30000000000000004. */
const SIGNIFICANT_DIGITS = 15;

export async function readExcel(bytes: Uint8Array): Promise<ParsedText> {
  const parts = [];
  const notes = [];
  for (const { sheet, data } of await readWorkbook(Buffer.from(bytes))) {
    const table = tidyTable(data.map((row) => row.map(toCell)));
    parts.push({ title: sheet, text: table.text });
    notes.push(...table.notes.map((note) => `Sheet ${cited(sheet)}: ${note}`));
  }
  return { kind: "table", parts, notes };
}

function toCell(value: string | number | boolean | Date | null): Cell {
  if (value instanceof Date) return value.toISOString().replace(/(T00:00:00)?\.\d+Z$/, "");
  if (typeof value === "number") return Number(value.toPrecision(SIGNIFICANT_DIGITS));
  return String(value ?? "");
}
