import { cited } from "./document.ts";

interface Column {
  readonly name: string;
  readonly cells: (string | number)[];
}

type DecimalMark = "." | ",";

/** Digits and their marks, with perhaps a sign, a currency or a unit around them. */
const AMOUNT =
  /^(?<before>(?:[A-Z]{3} )?[-+−(\p{Sc}\s]*)(?<digits>[.,]?\d[\d.,'’\s]*?)(?<after>[-)%\p{Sc}\s]*| \p{L}{1,4})$/u;
const MAX_AMOUNT_CHARS = 40;
const PLAIN_NUMBER = /^[-+]?(\d+|\d*\.\d+)(e[-+]?\d+)?$/i;
/** Marks that show that digits are a number. An ordinary space does not, since phone numbers have those too. */
const MARK_OF_A_NUMBER = /[.,'’−\u00a0\u202f]/;
const IP_ADDRESS = /^\d+(\.\d+){3}$/;
const DAY_AND_MONTH = /^(\d{1,2})[/.-](\d{1,2})[/.-](\d{2}|\d{4})(\s|$)/;

/** How a number is spelled where the decimal mark is a point, and where it is a comma. */
const SPELLINGS: Record<DecimalMark, RegExp> = {
  ".": /^(\d*|[1-9]\d{0,2}([,'’\s]\d{2,3})*[,'’\s]\d{3})(\.\d+)?$/,
  ",": /^(\d*|[1-9]\d{0,2}([.'’\s]\d{3})+)(,\d+)?$/,
};

/** Rewrites numbers in place to have a decimal point and no grouping. Returns notes, doubts first. */
export function tidyColumns(columns: readonly Column[]): string[] {
  const surveys = columns.map(survey);
  const marksInTable = [...new Set(surveys.flatMap((found) => (found.isNumeric ? found.provenMarks : [])))];
  const doubts: string[] = [];
  const changes: string[] = [];

  for (const { column, isNumeric, provenMarks, marked } of surveys) {
    const about = `Column ${cited(column.name)}`;
    const marks = provenMarks.length > 0 ? provenMarks : marksInTable;
    if (isNumeric && marked && marks.length !== 1) {
      const doubt = `the marks in values such as ${cited(marked)} may be decimals or thousands`;
      doubts.push(`${about} is ambiguous and left as written: ${doubt}. Ask, or say what you assume.`);
      continue;
    }

    const example = isNumeric && rewrite(column, marks[0] ?? ".");
    if (example) changes.push(`${about}: numbers are already converted, ${example}.`);
    const doubt = isNumeric ? (doubtAboutValues(column) ?? doubtAboutGaps(column)) : doubtAboutDates(column);
    if (doubt) doubts.push(`${about} ${doubt}`);
  }
  return [...doubts, ...changes];
}

/** One pass over a column. A table can have millions of cells, so it keeps only examples. */
function survey(column: Column) {
  const provenMarks = new Set<DecimalMark>();
  /** The first number with a point or a comma. */
  let marked: string | undefined;
  let numbers = 0;
  let others = 0;
  for (const [index, cell] of column.cells.entries()) {
    const amount = toAmount(cell);
    if (amount || typeof cell === "number") numbers++;
    else if (index > 0 && cell !== "") others++;
    if (amount?.provenMark) provenMarks.add(amount.provenMark);
    if (amount && /[.,]/.test(amount.digits)) marked ??= String(cell);
  }
  // A column is numeric if at least half of what is under its header is numbers.
  return { column, isNumeric: numbers >= others, provenMarks: [...provenMarks], marked };
}

/** `provenMark` is set if only one decimal mark fits: "1,5" proves a comma, but "1,500" proves nothing. */
function toAmount(cell: string | number) {
  if (typeof cell === "number" || cell.length > MAX_AMOUNT_CHARS || IP_ADDRESS.test(cell)) return undefined;
  const { before = "", digits, after = "" } = AMOUNT.exec(cell)?.groups ?? {};
  if (!digits) return undefined;
  const [mark, rival] = ([".", ","] as const).filter((candidate) => SPELLINGS[candidate].test(digits));
  return mark && { before, digits, after, provenMark: rival ? undefined : mark };
}

/** Returns an example of what it changed, if anything. */
function rewrite({ cells }: Column, mark: DecimalMark): string | undefined {
  let example: string | undefined;
  for (const [index, cell] of cells.entries()) {
    const amount = MARK_OF_A_NUMBER.test(String(cell)) && toAmount(cell);
    if (!amount) continue;
    const ungrouped = amount.digits.split(mark).map((part) => part.replaceAll(/\D/g, ""));
    const rewritten = amount.before.replace("−", "-") + ungrouped.join(".") + amount.after;
    if (rewritten !== cell) example ??= `as ${cited(String(cell))} to ${rewritten}`;
    cells[index] = rewritten;
  }
  return example;
}

/** Such values spoil a sum silently: awk reads "$12" as 0 and "1 200" as 1. */
function doubtAboutValues({ cells }: Column): string | undefined {
  const odd = cells.slice(1).find((cell) => cell !== "" && !PLAIN_NUMBER.test(String(cell)));
  if (odd === undefined) return undefined;
  return `has values such as ${cited(String(odd))}, which are not plain numbers. Deal with them before you compute.`;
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
