import type { OfficeContentNode as Node, OfficeParserAST } from "officeparser";
import { parseTree } from "./office.ts";
import { partsOf, withParts } from "./package.ts";

// officeparser needs some fifty bytes of memory for each byte of an .ods file's XML. A long one is therefore read
// several times, each time with one slice of its rows, while empty rows hold the places of the others.

const CONTENT = "content.xml";
const SLICE_CHARS = 2_000_000;
const ROW = /(<table:table-row(?: [^>]*)?(?<!\/)>.*?<\/table:table-row>)/s;
const REPEATS = /^<[^>]* table:number-rows-repeated="(\d+)"/;

/** officeparser looks a chart's numbers up among the rows that it has. */
const CHARTS_MAY_BE_CUT =
  "It is so long that the numbers of its charts may be incomplete. Take them from the cells.";

export async function parseInSlices(bytes: Uint8Array): Promise<{ tree: OfficeParserAST; notes: string[] }> {
  const xml = partsOf(bytes, /^content\.xml$/).get(CONTENT) ?? "";
  if (xml.length <= SLICE_CHARS) return { tree: await parseTree(bytes, "ods"), notes: [] };

  const pieces = xml.split(ROW);
  const rest = withParts(bytes, new Map([[CONTENT, ""]]));
  const parseSlice = (slice: number): Promise<OfficeParserAST> =>
    parseTree(withParts(rest, new Map([[CONTENT, sliceOf(pieces, slice)]])), "ods");
  const tree = await parseSlice(0);
  for (let slice = 1; slice * SLICE_CHARS < xml.length; slice++) addRows(tree, await parseSlice(slice));
  return { tree, notes: tree.attachments.some(({ type }) => type === "chart") ? [CHARTS_MAY_BE_CUT] : [] };
}

/** Rows stand at the odd places of `pieces`. Each belongs to the slice in which it starts. */
function sliceOf(pieces: readonly string[], slice: number): string {
  let [xml, position, skipped] = ["", 0, 0];
  for (const [index, piece] of pieces.entries()) {
    const isElsewhere = index % 2 === 1 && Math.floor(position / SLICE_CHARS) !== slice;
    position += piece.length;
    if (isElsewhere) skipped += Number(REPEATS.exec(piece)?.[1] ?? 1);
    else if (piece.trim() !== "") {
      if (skipped > 0) xml += `<table:table-row table:number-rows-repeated="${skipped}"/>`;
      xml += piece;
      skipped = 0;
    }
  }
  return xml;
}

function addRows(tree: OfficeParserAST, slice: OfficeParserAST): void {
  const isRow = ({ type }: Node): boolean => type === "row";
  for (const [index, sheet] of tree.content.entries())
    sheet.children = sheet.children?.concat(slice.content[index]?.children?.filter(isRow) ?? []);
  tree.warnings.push(...slice.warnings);
}
