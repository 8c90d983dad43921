import { fileTypeFromBuffer } from "file-type";
import { RequestError } from "../../support/errors.ts";
import type { Audio, Upload } from "./document.ts";
import { namesIn } from "./package.ts";

/** By the part that each must have. Some programs write packages that nothing else identifies. */
const PACKAGES: [part: RegExp, format: string][] = [
  [/^word\/document\d*\.xml$/, "docx"],
  [/^xl\/workbook\.xml$/, "xlsx"],
  [/^ppt\/presentation\.xml$/, "pptx"],
  // A binary workbook, or one whose parts are not where Excel puts them.
  [/^(\w+\/)?workbook\.(xml|bin)$/i, "xls"],
  [/^Index(\.zip|\/Document\.iwa)$/, "iwork"],
];

/** The old Office formats share one container. These are names of streams in it. */
const STREAMS: [name: string, format: string][] = [
  ["EncryptedPackage", "encrypted"],
  ["__properties_version1.0", "msg"],
  ["WordDocument", "doc"],
  ["PowerPoint Document", "ppt"],
  ["Workbook", "xls"],
  ["Book", "xls"],
];

/** Readers of PDF look this far for its first and last lines. */
const PDF_MARGIN_BYTES = 1024;

export const OFFICE_FORMATS = ["docx", "xlsx", "pptx", "odt", "ods", "odp", "odg", "rtf"] as const;
export type OfficeFormat = (typeof OFFICE_FORMATS)[number];

const TEMPLATES: Record<string, OfficeFormat> = { ott: "odt", ots: "ods", otp: "odp", otg: "odg" };

export const IMAGE_FORMATS: readonly string[] = ["png", "apng", "jpg", "gif", "webp", "tif", "avif", "heic"];

export const AUDIO_TYPES: Record<string, Audio["mediaType"]> = {
  m4a: "audio/mp4",
  mp4: "audio/mp4",
  webm: "audio/webm",
  ogg: "audio/ogg",
  oga: "audio/ogg",
  opus: "audio/ogg",
  mp3: "audio/mpeg",
  wav: "audio/wav",
  flac: "audio/flac",
};

export const HAS_PASSWORD = "It has a password. Ask for a copy with none.";

const ADVICE: Record<string, string> = {
  encrypted: HAS_PASSWORD,
  doc: "It is in Word's old format. Ask for it to be saved with File > Save As, as .docx or PDF.",
  ppt: "It is in PowerPoint's old format. Ask for it to be saved with File > Save As, as .pptx or PDF.",
  msg: "It is an Outlook message. Ask for it to be printed to PDF, and for its attachments as files.",
  iwork:
    "It is from Pages, Numbers or Keynote. Ask for it to be saved with File > Export To, as Word, Excel or PDF.",
  zip: "It is a zip archive. Ask for the files in it, or have a Task unpack it.",
  "": "It is not text in a known encoding, nor a known format. If it is UTF-16 text, give encoding utf-16le.",
};

/** As a file's usual ending, told from its bytes. Empty where they tell nothing, as with text. */
export async function formatOf(bytes: Uint8Array): Promise<string> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const signature = (await fileTypeFromBuffer(bytes))?.ext ?? "";
  if (signature === "cfb") return formatOfOldOffice(buffer);
  if (buffer.toString("latin1", 0, 4) === "PK\x03\x04") {
    const names = namesIn(bytes);
    const known = PACKAGES.find(([part]) => names.some((name) => part.test(name)));
    return known?.[1] ?? TEMPLATES[signature] ?? signature;
  }
  const [start, end] = [buffer.subarray(0, PDF_MARGIN_BYTES), buffer.subarray(-PDF_MARGIN_BYTES)];
  return start.includes("%PDF-") && end.includes("%%EOF") ? "pdf" : signature;
}

/** Any text may start with headers, so its name or type must agree. With an encoding, it is wanted as plain text. */
export function isMail({ name, mediaType, bytes, encoding }: Upload): boolean {
  const isSaidToBe = /\.eml$/i.test(name) || /^message\/rfc822\b/i.test(mediaType);
  return isSaidToBe && !encoding && /^([\w-]+:|From )/.test(new TextDecoder().decode(bytes.subarray(0, 100)));
}

async function formatOfOldOffice(buffer: Buffer): Promise<string> {
  const { CFB } = await import("@e965/xlsx");
  const container = CFB.read(buffer, { type: "buffer" });
  return STREAMS.find(([name]) => CFB.find(container, `/${name}`))?.[1] ?? "cfb";
}

export function unknownFormat(format: string): RequestError {
  const formats = "PDF, Word, Excel, PowerPoint, OpenDocument, text, PNG, JPEG or MP3";
  return new RequestError(ADVICE[format] ?? `It is a ${format} file. Ask for it to be saved as ${formats}.`);
}
