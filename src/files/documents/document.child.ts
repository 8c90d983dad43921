import { serve } from "../../sandbox/serve.ts";
import { RequestError } from "../../support/errors.ts";
import type { Audio, DocumentJob, Image, Parsed, Upload } from "./document.ts";
import { countChars, MAX_TEXT_CHARS } from "./document.ts";
import { AUDIO_TYPES, formatOf, IMAGE_FORMATS, isMail, OFFICE_FORMATS, unknownFormat } from "./format.ts";

// Each format's library is loaded only when it is met.

async function parse(upload: Upload, format: string): Promise<Parsed | Audio> {
  const { bytes } = upload;
  const office = OFFICE_FORMATS.find((known) => known === format);
  if (format === "pdf") return (await import("./pdf.ts")).readPdf(bytes);
  if (format === "xls") return (await import("./workbook.ts")).readOldWorkbook(bytes);
  if (office === "xlsx" || office === "ods")
    return (await import("./workbook.ts")).readWorkbook(bytes, office);
  if (office) return (await import("./prose.ts")).readProse(bytes, office);
  if (isMail(upload)) return (await import("./mail.ts")).readMail(bytes, parseAttachment);

  // Text can begin like a binary format ("BM", "MZ", "GIF"), so it is tried before the weaker signatures.
  const text = (await import("./text.ts")).readText(upload);
  if (text) return text;
  if (IMAGE_FORMATS.includes(format)) return (await import("./image.ts")).readImage(bytes, format);
  const mediaType = AUDIO_TYPES[format];
  if (mediaType) return { kind: "audio", mediaType };
  throw unknownFormat(format);
}

function parseAttachment(upload: Upload): Promise<Parsed | Audio> {
  return formatOf(upload.bytes)
    .then((format) => parse(upload, format))
    .catch(explain);
}

async function draw({ name, bytes }: Upload, format: string, numbers: readonly number[]): Promise<Image[]> {
  if (format === "pdf") return (await import("./pdf-pages.ts")).drawPages(bytes, numbers);
  const { readImage } = await import("./image.ts");
  if (IMAGE_FORMATS.includes(format) || /\.svg$/i.test(name))
    return Promise.all(numbers.map((number) => readImage(bytes, format, number)));

  const office = OFFICE_FORMATS.find((known) => known === format);
  if (!office) throw new RequestError("It has no pictures. Read it without picture.");
  const pictures = await (await import("./office.ts")).picturesIn(bytes, office, numbers);
  return Promise.all(pictures.map(async (picture) => readImage(picture, await formatOf(picture))));
}

async function work(job: DocumentJob): Promise<Parsed | Audio | Image[]> {
  if (job.bytes.length === 0) throw new RequestError("It is empty.");
  const format = await formatOf(job.bytes);
  if (job.pictures) return draw(job, format, job.pictures);
  const parsed = await parse(job, format);
  if (parsed.kind === "audio" || countChars(parsed) <= MAX_TEXT_CHARS) return parsed;
  throw new RequestError(
    `It unpacks to more than ${MAX_TEXT_CHARS} characters. Ask for a smaller part of it.`,
  );
}

function explain(error: unknown): never {
  const { code } = error as { code?: unknown };
  const isFaultOfInstallation = code === "ERR_MODULE_NOT_FOUND" || code === "ERR_ACCESS_DENIED";
  if (error instanceof RequestError || isFaultOfInstallation) throw error;
  // A library's message may quote the file, and would stand unquoted in a prompt.
  throw new RequestError("It is damaged or incomplete. Ask for it to be saved and sent again.");
}

serve((job: DocumentJob) => work(job).catch(explain));
