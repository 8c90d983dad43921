import { type OfficeAttachment, type OfficeIssue, type OfficeParserAST, parseOffice } from "officeparser";
import { RequestError } from "../../support/errors.ts";
import { cited, MAX_TEXT_CHARS, someOf } from "./document.ts";
import { HAS_PASSWORD, type OfficeFormat } from "./format.ts";

/** These lose nothing, or are told of in other words. Every other warning becomes a note. */
const HARMLESS = new Set([
  "PDF_STRUCT_TREE_UNRELIABLE",
  "PDF_NO_TEXT_EXTRACTED",
  "PDF_WORKER_FALLBACK",
  "BROTLI_DECODER_AVOIDED",
  "BUFFER_TYPE_MISMATCH",
  "FORMULA_RESULTS_MISSING",
]);

const DRAWABLE = /^image\/(png|jpeg|gif|tiff|webp|svg\+xml)$/;

/** The one call of officeparser. It fetches nothing, starts no process and runs no OCR. */
export async function parseTree(
  bytes: Uint8Array,
  fileType: OfficeFormat | "pdf" | "html",
): Promise<OfficeParserAST> {
  try {
    return await parseOffice(Buffer.from(bytes), {
      fileType,
      allowRemoteAssets: false,
      // A chart's numbers come as an attachment. A PDF's pictures are seen on its pages.
      extractAttachments: fileType !== "pdf",
      ignoreSlideMasters: true,
      ignoreInternalLinks: true,
      // Past the first the library would shorten cells, and the child's memory is a better limit than the second.
      decompressionLimits: { maxRepeatedContent: 2 * MAX_TEXT_CHARS, maxXmlElements: 5_000_000 },
      pdfParserConfig: {
        separateProcess: false,
        keepHeadersAndFootersInPages: true,
        // It would also join the halves of a code that is broken at its hyphen.
        mergeHyphenatedWords: false,
        extractTextColor: false,
      },
    });
  } catch (error) {
    const code: string = (error as { officeIssue?: OfficeIssue }).officeIssue?.code ?? "";
    if (/PASSWORD|DECRYPTION/.test(code)) throw new RequestError(HAS_PASSWORD);
    if (!/LIMIT|TOO_LARGE|EXCEEDED/.test(code)) throw error;
    throw new RequestError("It unpacks to more than the limit of its reader. Ask for a smaller part of it.");
  }
}

/** One note for each kind of thing that the library cut or skipped. */
export function notesOnLosses({ warnings }: OfficeParserAST): string[] {
  const losses = warnings.filter(({ code }) => !HARMLESS.has(code));
  return [...Map.groupBy(losses, ({ code }): string => code)].map(([code, issues]) => {
    const pages = new Set(issues.flatMap(({ page }) => page ?? []));
    const where = pages.size > 0 ? ` (PDF page ${someOf([...pages], 10)})` : "";
    const what = code.includes("LIMIT") ? "It is CUT: it passed a limit" : "Part of it is missing or garbled";
    return `${what}${where}. Say so in your answer. The reader says: ${cited(issues[0]?.message ?? "")}`;
  });
}

/** In the order in which `picture` numbers them. */
export function imagesOf({ attachments }: OfficeParserAST): OfficeAttachment[] {
  return attachments.filter(({ type }) => type === "image");
}

export function notesOnPictures(tree: OfficeParserAST): string[] {
  const { length } = imagesOf(tree);
  return length > 0
    ? [`It has pictures (${length}). To see one, read the file with picture: its number.`]
    : [];
}

export async function picturesIn(
  bytes: Uint8Array,
  format: OfficeFormat,
  numbers: readonly number[],
): Promise<Uint8Array[]> {
  const images = imagesOf(await parseTree(bytes, format));
  return numbers.map((number) => {
    const image = images[number - 1];
    if (image && DRAWABLE.test(image.mimeType)) return Buffer.from(image.data, "base64");
    const why = image ? "is in a format that is not drawn" : `is not there: it has ${images.length}`;
    throw new RequestError(`Picture ${number} ${why}. To see whole pages or slides, ask for it as a PDF.`);
  });
}
