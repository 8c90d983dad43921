import type { AlignType } from "mdast";
import { type Span, textSpan } from "./spans.ts";

type Cell = readonly Span[];

/** The first row is the header. */
type Table = readonly (readonly Cell[])[];

/** A wider block wraps in a thread's side panel, and its columns are lost. */
const MAX_WIDTH = 72;
const GAP = "  ";
const DOUBLE_WIDTH =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}！-｠、。]/gu;
const NO_WIDTH = /[\p{Mn}\p{Cf}]/gu;

/** The table in monospace. Undefined if it is too wide, or has links or mentions, which code cannot hold. */
export function alignedTable(table: Table, alignments: readonly AlignType[]): string | undefined {
  if (table.flat(2).some((span) => span.kind === "link" || span.kind === "mention")) return undefined;

  const texts = table.map((row) => row.map((cell) => cell.map((span) => span.text).join("")));
  const widths: number[] = [];
  for (const row of texts) {
    for (const [column, text] of row.entries()) widths[column] = Math.max(widths[column] ?? 1, widthOf(text));
  }
  const rule = widths.map((width) => "-".repeat(width));
  if (rule.join(GAP).length > MAX_WIDTH) return undefined;

  const pad = (text: string, column: number): string => {
    const padding = " ".repeat((widths[column] ?? 0) - widthOf(text));
    return alignments[column] === "right" ? padding + text : text + padding;
  };
  return texts
    .toSpliced(1, 0, rule)
    .map((row) => row.map(pad).join(GAP).trimEnd())
    .join("\n");
}

/** A line for each row, in which each cell follows its column's name. */
export function listedTable([header = [], ...body]: Table): Span[][] {
  if (body.length === 0) return header.map((cell) => [...cell]);
  return body.map((row) =>
    row.flatMap((cell, column) => {
      const name = (header[column] ?? []).map((span): Span => ({ ...span, styles: ["bold"] }));
      const separator = column === 0 ? [] : [textSpan(" · ")];
      const colon = name.length === 0 ? [] : [textSpan(": ")];
      return [...separator, ...name, ...colon, ...cell];
    }),
  );
}

function widthOf(text: string): number {
  return Array.from(text.replaceAll(NO_WIDTH, "").replaceAll(DOUBLE_WIDTH, "..")).length;
}
