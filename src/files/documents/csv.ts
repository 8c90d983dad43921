import Papa from "papaparse";
import { RequestError } from "../../support/errors.ts";
import { type Table, tidyTable } from "./table.ts";

/** The comma comes last and loses a tie, since it is also a decimal mark. */
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 100;
const NUMBER_WITH_COMMA = /^-?[\d.]+,\d+$/;

export function readCsv(written: string): Table {
  const text = written.replaceAll(/\r\n?/g, "\n");
  const delimiter = chooseDelimiter(text);
  const { data, errors } = Papa.parse<string[]>(text, { delimiter });
  const [error] = errors;
  if (error) {
    const row = (error.row ?? 0) + 1;
    throw new RequestError(
      `Row ${row} has a quotation mark that is not closed or not doubled. Ask for it to be mended.`,
    );
  }
  return tidyTable(data);
}

/** Papa's own guess looks at the first rows alone, and a title above the table misleads it. */
function chooseDelimiter(text: string): string {
  const [header = "", ...lines] = text.trim().split("\n", SAMPLE_ROWS);
  const isOneColumnOfNumbers =
    !header.includes(",") && lines.every((line) => NUMBER_WITH_COMMA.test(line) || /^-?\d*$/.test(line));
  if (isOneColumnOfNumbers && lines.length > 0) return ";";

  const scores = DELIMITERS.map((delimiter) => countAlikeRows(text, delimiter));
  const best = Math.max(...scores);
  return (best > 0 && DELIMITERS[scores.indexOf(best)]) || ",";
}

/** The most rows that this delimiter splits into the same number of cells, two or more. */
function countAlikeRows(text: string, delimiter: string): number {
  const { data } = Papa.parse<string[]>(text, { delimiter, preview: SAMPLE_ROWS });
  const splitRows = data.filter((row) => row.length > 1);
  const byWidth = Map.groupBy(splitRows, (row) => row.length);
  return Math.max(0, ...byWidth.values().map((rows) => rows.length));
}
