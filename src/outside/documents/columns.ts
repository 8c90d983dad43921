import { cited } from "./document.ts";

export interface Column {
  readonly name: string;
  readonly cells: (string | number)[];
}

type DecimalMark = "." | ",";

/** Digits and their marks, with perhaps a sign, a currency or a unit around them. */
const AMOUNT =
  /^(?<before>(?:[A-Z]{3} )?[-+−(\p{Sc}\s]*)(?<digits>[.,]?\d[\d.,'’\s]*?)(?<after>[-)%\p{Sc}\s]*| \p{L}{1,4})$/u;
const MAX_AMOUNT_CHARS = 40;
const PLAIN_NUMBER = /^[-+]?\d*\.?\d+$/;
/** Ordinary spaces are not among them: they also group phone numbers. */
const MARK_OF_A_NUMBER = /[.,'’−\u00a0\u202f]/;
const IP_ADDRESS = /^\d+(\.\d+){3}$/;
const DAY_AND_MONTH = /^(\d{1,2})[/.-](\d{1,2})[/.-](\d{2}|\d{4})(\s|$)/;

/** How a number is spelled where the decimal mark is a point, and where it is a comma. */
const SPELLINGS: Record<DecimalMark, RegExp> = {
  ".": /^(\d*|[1-9]\d{0,2}([,'’\s]\d{2,3})*[,'’\s]\d{3})(\.\d+)?$/,
  ",": /^(\d*|[1-9]\d{0,2}([.'’\s]\d{3})+)(,\d+)?$/,
};

interface Amount {
  readonly index: number;
  readonly written: string;
  readonly before: string;
  readonly digits: string;
  readonly after: string;
  /** The decimal marks under which it is a number. */
  readonly marks: readonly DecimalMark[];
}

/** Rewrites numbers in place to have a decimal point and no grouping. Returns notes, doubts first. */
export function tidyColumns(columns: readonly Column[]): string[] {
  const surveys = columns.map(survey);
  const marksInTable = provenMarks(surveys.flatMap(({ amounts }) => amounts));
  const doubts: string[] = [];
  const changes: string[] = [];

  for (const { column, amounts, strays } of surveys) {
    const about = `Column ${cited(column.name)}`;
    const marksInColumn = provenMarks(amounts);
    const marks = marksInColumn.length > 0 ? marksInColumn : marksInTable;
    const marked = amounts.find(({ digits }) => /[.,]/.test(digits));
    if (marked && marks.length !== 1) {
      const doubt = `the marks in values such as ${cited(marked.written)} may be decimals or thousands`;
      doubts.push(`${about} is ambiguous and left as written: ${doubt}. Ask, or say what you assume.`);
      continue;
    }

    const isRewritable = amounts.some(({ written }) => MARK_OF_A_NUMBER.test(written));
    const example = isRewritable && rewrite(column, amounts, marks[0] ?? ".");
    if (example) changes.push(`${about}: numbers are rewritten, ${example}.`);
    const doubt =
      doubtAboutValues(column, amounts, strays) ?? doubtAboutGaps(column) ?? doubtAboutDates(column);
    if (doubt) doubts.push(`${about} ${doubt}`);
  }
  return [...doubts, ...changes];
}

/** Finds nothing unless at least half of what is under the header is numbers. Strays are the rest. */
function survey(column: Column): { column: Column; amounts: Amount[]; strays: string[] } {
  const amounts: Amount[] = [];
  const strays: string[] = [];
  let storedNumbers = 0;
  for (const [index, cell] of column.cells.entries()) {
    if (typeof cell === "number") {
      storedNumbers++;
      continue;
    }
    const amount = toAmount(cell, index);
    if (amount) amounts.push(amount);
    else if (index > 0 && cell !== "") strays.push(cell);
  }
  const isNumeric = amounts.length + storedNumbers >= strays.length;
  return isNumeric ? { column, amounts, strays } : { column, amounts: [], strays: [] };
}

function toAmount(written: string, index: number): Amount | undefined {
  if (written.length > MAX_AMOUNT_CHARS || IP_ADDRESS.test(written)) return undefined;
  const { before = "", digits, after = "" } = AMOUNT.exec(written)?.groups ?? {};
  if (!digits) return undefined;
  const marks = ([".", ","] as const).filter((mark) => SPELLINGS[mark].test(digits));
  return marks.length > 0 ? { index, written, before, digits, after, marks } : undefined;
}

/** "1,5" proves a decimal comma. "1,500" proves nothing. */
function provenMarks(amounts: readonly Amount[]): DecimalMark[] {
  return [...new Set(amounts.flatMap(({ marks }) => (marks.length === 1 ? marks : [])))];
}

/** Returns an example of what it changed, if anything. */
function rewrite(column: Column, amounts: readonly Amount[], mark: DecimalMark): string | undefined {
  let example: string | undefined;
  for (const { index, written, before, digits, after } of amounts) {
    const ungrouped = digits.split(mark).map((part) => part.replaceAll(/\D/g, ""));
    const rewritten = before.replace("−", "-") + ungrouped.join(".") + after;
    if (rewritten !== written) example ??= `as ${cited(written)} to ${rewritten}`;
    column.cells[index] = rewritten;
  }
  return example;
}

/** To awk and SQLite, "$12" is 0 and "1 200" is 1, and they give no error. */
function doubtAboutValues(
  { cells }: Column,
  amounts: readonly Amount[],
  strays: readonly string[],
): string | undefined {
  const odd =
    strays[0] ?? amounts.map(({ index }) => String(cells[index])).find((cell) => !PLAIN_NUMBER.test(cell));
  return (
    odd && `has values such as ${cited(odd)}, which are not plain numbers. Deal with them before you compute.`
  );
}

function doubtAboutGaps({ cells }: Column): string | undefined {
  const hasGaps = cells.includes("", 1) && cells.some((cell) => typeof cell === "number");
  return hasGaps
    ? "has empty cells. An error, or a formula that was never calculated, shows as one."
    : undefined;
}

function doubtAboutDates({ cells }: Column): string | undefined {
  const dates = cells.map((cell) => DAY_AND_MONTH.exec(String(cell))).filter((date) => date !== null);
  const isOrderProven = dates.some(([, first, second]) => Number(first) > 12 || Number(second) > 12);
  const doubtful = dates.find(([, first, second]) => first !== second);
  if (isOrderProven || !doubtful) return undefined;
  return `is ambiguous: in ${cited(doubtful.input)}, the day or the month may come first. Ask, or say what you assume.`;
}
