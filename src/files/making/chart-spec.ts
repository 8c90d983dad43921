import { read } from "vega";
import type { Config, TopLevelSpec } from "vega-lite";
import { RequestError } from "../../support/errors.ts";
import { count } from "./blocks.ts";
import { wrap } from "./tables.ts";
import { isTable, type TaskFiles } from "./task-files.ts";
import { COLORS, PALETTE } from "./theme.ts";

type Json = Record<string, unknown>;

const ISO_DATE = /^\d{4}(-\d\d(-\d\d([T ].*)?)?)?$/;
const PANELS = ["facet", "row", "column", "repeat", "concat", "hconcat", "vconcat"];
const COUNTING = ["count", "distinct", "valid", "missing"];
const CALENDAR_WORDS = `january february march april may june july august september october november december
  monday tuesday wednesday thursday friday saturday sunday week`.split(/\s+/);
const TITLE_WIDTH = 680;
const TITLE_SIZES = { text: 16, subtitle: 12 };

export const LABEL_SIZE = 12;

const LABELS = {
  labelColor: COLORS.text,
  labelFontSize: LABEL_SIZE,
  titleColor: COLORS.muted,
  titleFontSize: 12,
};

const THEME: Config = {
  background: COLORS.white,
  padding: 14,
  title: {
    anchor: "start",
    color: COLORS.text,
    fontSize: TITLE_SIZES.text,
    lineHeight: 21,
    offset: 14,
    subtitleColor: COLORS.muted,
    subtitleFontSize: TITLE_SIZES.subtitle,
  },
  axis: {
    ...LABELS,
    titleFontWeight: "normal",
    titlePadding: 10,
    labelPadding: 5,
    labelLimit: 0,
    maxExtent: 1000,
    gridColor: "#E8ECF1",
    domainColor: COLORS.line,
    tickColor: COLORS.line,
  },
  axisQuantitative: { tickCount: 6, domain: false, ticks: false },
  axisTemporal: { grid: false },
  legend: { ...LABELS, titleFontWeight: "normal", labelLimit: 0 },
  header: LABELS,
  range: { category: [...PALETTE] },
  scale: { barBandPaddingInner: 0.3 },
  mark: { color: PALETTE[0] },
  text: { color: COLORS.text, fontSize: 12 },
  // The bar of a month stands over its label, and not between two.
  bar: { timeUnitBandPosition: 0, timeUnitBandSize: 0.7 },
  line: { strokeWidth: 2.5 },
};

/** What is done for the labels of an axis that have no room side by side. */
export type Relief = "none" | "slant" | "grow" | { readonly wrapAt: number };

export function themeFor(spec: TopLevelSpec, relief: Relief): Config {
  const has = (keys: string[]) => partsOf(spec).some((part) => keys.some((key) => key in part));
  const [width, height] = has(PANELS) ? [280, 200] : [has(["theta"]) ? 320 : 560, 280];
  const discrete = relief === "grow" ? {} : { discreteWidth: width, discreteHeight: height };
  return {
    ...THEME,
    view: { stroke: null, continuousWidth: width, continuousHeight: height, ...discrete },
    axisXDiscrete:
      typeof relief === "object"
        ? { labelAngle: 0, labelExpr: `wrapLabel(datum.label, ${relief.wrapAt})` }
        : { labelAngle: relief === "none" ? 0 : -45 },
  };
}

/** The spec with its files' rows in it, so that Vega has nothing to load, and what is wrong with its data. */
export function readSpec(json: string, files: TaskFiles): { spec: TopLevelSpec; notes: string[] } {
  const spec = parse(json);
  const parts = partsOf(spec);
  if (parts.some(({ mark }) => mark === "image" || (isObject(mark) && mark.type === "image"))) {
    throw new RequestError("A chart cannot hold image marks. Place the picture in the document instead.");
  }

  // A picture has no page around it to take its size from.
  for (const side of ["width", "height"]) if (spec[side] === "container") delete spec[side];
  if (spec.title) spec.title = wrapTitle(isObject(spec.title) ? spec.title : { text: spec.title });

  const datasets: Json = isObject(spec.datasets) ? spec.datasets : {};
  const sources = parts.map(({ data }) => data).filter(isObject);
  for (const data of sources) {
    const { url, format } = data;
    if (typeof url !== "string") continue;
    datasets[url] ??= isTable(url) ? recordsOf(files.table(url)) : files.text(url);
    const type = isTable(url) ? { type: "json" } : {};
    Object.assign(data, { name: url, format: { type: "json", ...(isObject(format) && format), ...type } });
    delete data.url;
  }

  const tables = [...sources.map(({ values }) => values), ...Object.values(datasets)].filter(Boolean);
  // Only where the rows reach the encodings as they are can a field be checked against them.
  const isAsWritten = tables.every(Array.isArray) && !parts.some((part) => part.sequence);
  const check = parts.some((part) => part.transform) ? warnOfField : checkField;
  const rows = tables.flat().filter(isObject);
  const parsedRows = withPatternsApplied(rows, parts);
  const notes = isAsWritten ? parts.flatMap((part) => check(part, parsedRows)) : [];
  for (const { x, y, x2, y2 } of parts) {
    for (const axis of [x, y].filter(isObject)) {
      const values = rows.flatMap((row) => row[String(axis.field)] ?? []).map(String);
      if (values.length === 0) continue;
      keepCalendarOrder(axis, values);
      if (!x2 && !y2) labelPeriods(axis, values);
    }
  }

  return { spec: { ...spec, datasets } as unknown as TopLevelSpec, notes };
}

/** Vega keeps a title on one line, however far that runs past the chart. */
function wrapTitle(title: Json): Json {
  const wrapped = Object.entries(TITLE_SIZES).flatMap(([key, size]) =>
    typeof title[key] === "string" ? [[key, wrap(title[key], TITLE_WIDTH, size)]] : [],
  );
  return { ...title, ...Object.fromEntries(wrapped) };
}

/** Vega-Lite would sort by the alphabet, and draw a line from April to August. A null `sort` keeps the data's order. */
function keepCalendarOrder(axis: Json, values: readonly string[]): void {
  const isInCalendar = (value: string): boolean => {
    const start = /^\p{L}{3,}/u.exec(value)?.[0].toLowerCase();
    return start !== undefined && CALENDAR_WORDS.some((word) => word.startsWith(start));
  };
  if (values.every(isInCalendar)) axis.sort ??= null;
}

/** Vega-Lite would write a year as 2,024.5, and put a thin bar for April over the label "Mar 29". */
function labelPeriods(axis: Json, values: readonly string[]): void {
  if (axis.timeUnit || axis.aggregate || axis.bin) return;
  if (axis.type === "temporal" && values.every((value) => /^\d{4}(-\d\d(-01)?)?$/.test(value))) {
    const isYearly = values.every((value) => /^\d{4}(-01(-01)?)?$/.test(value));
    axis.timeUnit = isYearly ? "utcyear" : "utcyearmonth";
    axis.title = axis.title === undefined ? axis.field : axis.title;
  } else if (axis.type === "quantitative" && axis.axis !== null && values.every(isYear)) {
    axis.axis = { format: "d", tickMinStep: 1, ...(isObject(axis.axis) && axis.axis) };
  }
}

function isYear(cell = ""): boolean {
  return /^(19|20)\d\d$/.test(cell);
}

function parse(json: string): Json {
  let reason = "It is not an object";
  try {
    const spec: unknown = JSON.parse(json);
    if (isObject(spec)) return spec;
  } catch (error) {
    reason = (error as Error).message;
  }
  throw new RequestError(`A .png is made from a Vega-Lite spec in JSON. ${reason}.`);
}

function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Every object of a spec but its rows of data. */
function partsOf(value: unknown): Json[] {
  if (Array.isArray(value)) return value.flatMap(partsOf);
  if (!isObject(value)) return [];
  const inner = Object.entries(value).filter(([key]) => key !== "values" && key !== "datasets");
  return [value, ...inner.flatMap(([, part]) => partsOf(part))];
}

/** A column becomes numbers only if each of its cells is a plain one, so that it sorts by size and `007` stays. */
function recordsOf([header = [], ...rows]: string[][]): Json[] {
  const isNumber = (cell = ""): boolean => /^(-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]\d+)?)?$/i.test(cell);
  // Vega would read the number 2026 on a time axis as milliseconds.
  const isNumeric = header.map(
    (_, column) => rows.every((row) => isNumber(row[column])) && !rows.every((row) => isYear(row[column])),
  );
  const valueOf = (cell: string | undefined, column: number) =>
    !cell ? null : isNumeric[column] ? Number(cell) : cell;
  return rows.map((row) =>
    Object.fromEntries(header.map((name, column) => [name, valueOf(row[column], column)])),
  );
}

/** `format.parse` can give a field's dates a pattern, such as `date:'%d/%m/%Y'`. Vega drops those that do not fit. */
function withPatternsApplied(rows: readonly Json[], parts: readonly Json[]): Json[] {
  const parsedRows = rows.map((row) => ({ ...row }));
  for (const [field, how] of parts.flatMap(({ parse }) => (isObject(parse) ? Object.entries(parse) : []))) {
    if (typeof how !== "string" || !/^(date|utc):/.test(how)) continue;
    const filled = parsedRows.filter((row) => row[field]);
    const texts = JSON.stringify(filled.map((row) => ({ date: row[field] })));
    const dates = read(texts, { type: "json", parse: { date: how } }) as { date: Date | null }[];
    for (const [index, row] of filled.entries()) {
      const date = dates[index]?.date;
      if (!date) {
        const value = JSON.stringify(row[field]).slice(0, 60);
        throw new RequestError(
          `The field ${JSON.stringify(field)} holds ${value}, which does not fit ${how}.`,
        );
      }
      row[field] = date.toISOString();
    }
  }
  return parsedRows;
}

/** Vega draws a chart all the same if a field is misspelt, drops what is not a number, and guesses at dates. */
function checkField(part: Json, rows: readonly Json[]): string[] {
  const { field } = part;
  if (typeof field !== "string" || /[.[\\*]/.test(field)) return [];
  const name = JSON.stringify(field);
  if (!rows.some((row) => field in row)) {
    const known = Object.keys(rows[0] ?? {}).map((key) => JSON.stringify(key));
    throw new RequestError(`The data has no field ${name}. It has ${known.join(", ") || "no rows"}.`);
  }
  const fault = faultOf(part, rows);
  if (fault) throw new RequestError(fault);
  const empty = rows.filter((row) => row[field] === null).length;
  return empty > 0 && kindOf(part) ? [`The chart leaves out ${count(empty, "row")} with no ${name}.`] : [];
}

/** A transform may make a field, or mend or drop a bad value, so this is no error. */
function warnOfField(part: Json, rows: readonly Json[]): string[] {
  const uses = Array.isArray(part.fold)
    ? part.fold.map((field) => ({ field, type: "quantitative" }))
    : [part];
  const faults = uses.flatMap((use) => faultOf(use, rows) ?? []);
  return faults.map((fault) => `The chart is wrong, unless a transform deals with this: ${fault}`);
}

function kindOf({ type, op, aggregate = op, timeUnit }: Json): "time" | "amount" | undefined {
  if (COUNTING.includes(String(aggregate))) return undefined;
  if (type === "temporal" || timeUnit !== undefined) return "time";
  return type === "quantitative" || aggregate !== undefined ? "amount" : undefined;
}

function faultOf(part: Json, rows: readonly Json[]): string | undefined {
  const { field } = part;
  const kind = kindOf(part);
  if (typeof field !== "string" || !kind) return undefined;
  const name = JSON.stringify(field);
  const values = rows.map((row) => row[field]);
  if (kind === "time" && values.some((value) => typeof value === "number" && value < 10_000))
    return `The field ${name} holds numbers, which count as milliseconds. Make it "ordinal".`;
  const texts = values.filter((value) => typeof value === "string");
  const bad = texts.find((text) => (kind === "time" ? !ISO_DATE.test(text) : Number.isNaN(Number(text))));
  if (bad === undefined) return undefined;
  const form = kind === "time" ? "dates as 2026-03-15" : "numbers as 1234.5";
  return `The field ${name} holds ${JSON.stringify(bad.slice(0, 60))}. Write its ${form} first.`;
}
