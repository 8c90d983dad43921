import { cited } from "./document.ts";

export interface Column {
  readonly name: string;
  readonly cells: (string | number)[];
}

type DecimalMark = "." | ",";

/** Digits and their marks, with perhaps a sign, a currency or a unit around them. */
const AMOUNT =
  /^(?<before>(?:[A-Z]{3} )?[-+−(\p{Sc}\s]*)(?<digits>[.,]?\d[\d.,'’\s]*?)(?<after>[-)%\p{Sc}\s]*| [A-Z]{3})$/u;
const MAX_AMOUNT_CHARS = 40;
const PLAIN_NUMBER = /^[-+]?\d*\.?\d+$/;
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
  const amountsByColumn = columns.map(findAmounts);
  const marksInTable = provenMarks(amountsByColumn.flat());
  const doubts: string[] = [];
  const changes: string[] = [];

  for (const [index, column] of columns.entries()) {
    const amounts = amountsByColumn[index] ?? [];
    const marksInColumn = provenMarks(amounts);
    const [mark, rival] = marksInColumn.length > 0 ? marksInColumn : marksInTable;
    const marked = amounts.find(({ digits }) => /[.,]/.test(digits));
    const about = `Column ${cited(column.name)}`;

    if (marked && (!mark || rival)) {
      const example = cited(marked.written);
      doubts.push(
        `${about} is ambiguous and left as written: the marks in values such as ${example} may be decimals or thousands. Ask, or say what you assume.`,
      );
      continue;
    }
    const changed = marked && mark && rewrite(column, amounts, mark);
    if (changed) changes.push(`${about}: numbers are rewritten, ${changed}.`);
    const doubt = doubtAboutUnits(column, amounts) ?? doubtAboutDates(column);
    if (doubt) doubts.push(`${about} ${doubt}`);
  }
  return [...doubts, ...changes];
}

/** None, unless numbers are at least half of what is under the header. */
function findAmounts({ cells }: Column): Amount[] {
  const amounts: Amount[] = [];
  let others = 0;
  for (const [index, written] of cells.entries()) {
    if (typeof written === "number" || written === "") continue;
    const amount = toAmount(written, index);
    if (amount) amounts.push(amount);
    else if (index > 0) others++;
  }
  return amounts.length >= others ? amounts : [];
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
function doubtAboutUnits({ cells }: Column, amounts: readonly Amount[]): string | undefined {
  const odd = amounts.map(({ index }) => String(cells[index])).find((cell) => !PLAIN_NUMBER.test(cell));
  return (
    odd && `has values such as ${cited(odd)}, which are not plain numbers. Convert them before you compute.`
  );
}

function doubtAboutDates({ cells }: Column): string | undefined {
  const dates = cells.map((cell) => DAY_AND_MONTH.exec(String(cell))).filter((date) => date !== null);
  const isOrderProven = dates.some(([, first, second]) => Number(first) > 12 || Number(second) > 12);
  const doubtful = dates.find(([, first, second]) => first !== second);
  if (isOrderProven || !doubtful) return undefined;
  return `is ambiguous: in ${cited(doubtful.input)}, the day or the month may come first. Ask, or say what you assume.`;
}
