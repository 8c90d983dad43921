import type { OfficeContentNode as Node, OfficeParserAST } from "officeparser";
import { RequestError } from "../../support/errors.ts";
import { cited, type ParsedText } from "./document.ts";
import { HAS_PASSWORD } from "./format.ts";
import { labelled, MarkdownWriter } from "./markdown.ts";
import { notesOnLosses, notesOnPictures, parseTree } from "./office.ts";
import { elementsOf, partsOf } from "./package.ts";
import { readSheet } from "./sheet.ts";
import { parseInSlices } from "./slices.ts";

/** Each sheet as CSV, and after them whatever a cell of CSV cannot hold. */
export async function readWorkbook(bytes: Uint8Array, format: "xlsx" | "ods"): Promise<ParsedText> {
  const { tree, notes } =
    format === "ods" ? await parseInSlices(bytes) : { tree: await parseTree(bytes, format), notes: [] };
  const parts: ParsedText["parts"] = [];
  notes.push(...notesOnLosses(tree), ...notesOnPictures(tree));
  const annex = format === "xlsx" ? marginsOf(bytes) : [];
  for (const node of tree.content) {
    if (node.type !== "sheet") continue;
    const title = node.metadata?.sheetName || `Sheet${parts.length + 1}`;
    const sheet = readSheet(node, format, new MarkdownWriter(tree));
    parts.push({ title, text: sheet.csv });
    notes.push(...sheet.notes.map((note) => `Sheet ${cited(title)} ${note}`));
    if (sheet.annex.length > 0) annex.push(`On sheet ${cited(title)}:`, ...sheet.annex);
  }
  if (format === "xlsx") annex.push(...missedComments(bytes, tree));

  if (annex.length === 0) return { kind: "drawn", parts, notes };
  return {
    kind: "drawn",
    parts: [...parts, { text: `[Beside the cells]\n${annex.join("\n")}\n` }],
    notes: [
      ...notes,
      'It has more than values, such as comments, links or charts: see "Beside the cells", at its end.',
    ],
  };
}

/** SheetJS saves as .xlsx what officeparser cannot open, so that every workbook is then read in one way. */
export async function readOldWorkbook(bytes: Uint8Array): Promise<ParsedText> {
  const { read, write } = await import("@e965/xlsx");
  let converted: Uint8Array;
  try {
    const workbook = read(bytes, { cellNF: true, cellStyles: true, sheetStubs: true });
    converted = write(workbook, { type: "buffer", bookType: "xlsx", bookSST: true });
  } catch (error) {
    throw /password|encrypt/i.test(String(error)) ? new RequestError(HAS_PASSWORD) : error;
  }
  const parsed = await readWorkbook(converted, "xlsx");
  const note =
    "Its charts, pictures, headers and struck-out text are not read. For those, ask for it to be saved from Excel as .xlsx.";
  return { ...parsed, notes: [note, ...parsed.notes] };
}

/** The headers and footers of printed pages, which officeparser does not read. */
function marginsOf(bytes: Uint8Array): string[] {
  const margins = new Set<string>();
  for (const xml of partsOf(bytes, /^xl\/worksheets\/[^/]+\.xml$/).values()) {
    const [element] =
      /<headerFooter[ >].*<\/headerFooter>/s.exec(xml.slice(xml.lastIndexOf("sheetData"))) ?? [];
    for (const { textContent } of element ? elementsOf(element, "headerFooter") : []) {
      // An ampersand starts a code for a place, a font, a colour or a field.
      const words = textContent?.replaceAll(/&("[^"]*"|K[\da-f+-]{6}|\d+|[a-z])/gi, " ") ?? "";
      margins.add(labelled("Printed header or footer", words));
    }
  }
  return [...margins].filter(Boolean);
}

/** officeparser misses a comment on an empty cell, and those in a part that is not named as Excel names it. */
function missedComments(bytes: Uint8Array, tree: OfficeParserAST): string[] {
  const parts = partsOf(bytes, /^xl\/(comments\/)?comments?\d*\.xml$/);
  if (parts.size === 0) return [];
  const squeezed = (text: string): string => text.replaceAll(/\s/g, "");
  const commentsIn = (node: Node): Node[] => [
    ...(node.comments ?? []),
    ...(node.children ?? []).flatMap(commentsIn),
  ];
  const known = new Set(tree.content.flatMap(commentsIn).map(({ text = "" }) => squeezed(text)));

  const comments = [...parts.values()].flatMap((xml) => elementsOf(xml, "comment"));
  return comments.flatMap((comment) => {
    const text = comment.getElementsByTagNameNS("*", "text")[0]?.textContent ?? "";
    if (known.has(squeezed(text))) return [];
    return labelled(`Comment on ${comment.getAttribute("ref")} of one of the sheets`, text);
  });
}
