import Papa from "papaparse";
import type { MakeOutput } from "./job.ts";
import { dialectOf } from "./task-files.ts";

/** A formula, or a sign before a call of a function or a program. Amounts, phone numbers and handles are neither. */
const FORMULA = /^\s*(=.|[-+@].*([a-z]\w{0,30}\(|\|))/is;

/** As it was written, unless a spreadsheet that opens it would run one of its cells. */
export function writeCsv(text: string): MakeOutput {
  const { delimiter, preamble } = dialectOf(text);
  const { data, meta } = Papa.parse<string[]>(text.slice(preamble.length), { delimiter });
  const { length } = data.flat().filter((cell) => FORMULA.test(cell));
  if (length === 0) return { bytes: Buffer.from(text), notes: [] };

  const rows = Papa.unparse(data, { delimiter, newline: meta.linebreak, escapeFormulae: FORMULA });
  const note = `A spreadsheet would run ${length} of its cells as formulas, so each of those now starts with an apostrophe. Say so, or make an .xlsx, which keeps them as they are.`;
  return { bytes: Buffer.from(preamble + rows), notes: [note] };
}
