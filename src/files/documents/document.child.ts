import { fileTypeFromBuffer } from "file-type";
import { serve } from "../../sandbox/serve.ts";
import { RequestError } from "../../support/errors.ts";
import { countChars, type Parsed, type Upload } from "./document.ts";

const MAX_TEXT_CHARS = 40_000_000;

const IMAGE_FORMATS = ["png", "apng", "jpg", "gif", "webp", "tif", "avif"];

const ADVICE_BY_FORMAT: Record<string, string> = {
  cfb: "It is an Office file in the old format, or has a password. Ask for it as .docx or .xlsx, with none.",
  heic: "It is a HEIC photo. Ask for it as a JPEG.",
};

/** Each format's library is loaded only when it is met. */
async function parse(upload: Upload): Promise<Parsed> {
  if (upload.bytes.length === 0) throw new RequestError("It is empty.");
  const parsed = await parseByFormat(upload).catch((error: unknown) => {
    if (error instanceof RequestError || isFaultOfInstallation(error)) throw error;
    // A library's message may quote the file, and would stand unquoted in a prompt.
    throw new RequestError("It is damaged or incomplete. Ask for it to be saved and sent again.");
  });

  if (countChars(parsed) <= MAX_TEXT_CHARS) return parsed;
  throw new RequestError(
    `It unpacks to more than ${MAX_TEXT_CHARS} characters. Ask for a smaller part of it.`,
  );
}

async function parseByFormat(upload: Upload): Promise<Parsed> {
  const { bytes } = upload;
  const format = (await fileTypeFromBuffer(bytes))?.ext ?? "";
  if (format === "pdf") return (await import("./pdf.ts")).readPdf(bytes);
  if (format === "docx" || format === "docm") return (await import("./word.ts")).readWord(bytes);
  if (format === "xlsx" || format === "xlsm") return (await import("./excel.ts")).readExcel(bytes);

  // Text can begin like a binary format ("BM", "MZ", "GIF"), so it is tried before the weaker signatures.
  const text = await (await import("./text.ts")).readText(upload);
  if (text) return text;
  if (IMAGE_FORMATS.includes(format)) return (await import("./image.ts")).readImage(bytes);

  const kind = format === "" ? "not text in a known encoding" : `a ${format} file`;
  const advice = `It is ${kind}. Hilo reads PDF, Word (.docx), Excel (.xlsx), CSV, UTF-8 text and images.`;
  throw new RequestError(ADVICE_BY_FORMAT[format] ?? advice);
}

function isFaultOfInstallation(error: unknown): boolean {
  const { code } = error as { code?: unknown };
  return code === "ERR_MODULE_NOT_FOUND" || code === "ERR_ACCESS_DENIED";
}

serve(parse);
