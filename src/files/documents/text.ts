import { isUtf8 } from "node:buffer";
import { decodeBuffer, getEncoding } from "encoding-sniffer";
import type { ParsedText, Upload } from "./document.ts";

const TABLE_NAME = /\.(csv|tsv)$/i;
const TABLE_TYPE = /^text\/(csv|tab-separated-values)\b/i;

export function decode({ mediaType, bytes }: Omit<Upload, "name">): { text: string; encoding: string } {
  const buffer = Buffer.from(bytes);
  const options = {
    transportLayerEncodingLabel: /charset="?([\w-]+)/i.exec(mediaType)?.[1],
    defaultEncoding: isUtf8(buffer) ? "UTF-8" : "windows-1252",
  };
  return { text: decodeBuffer(buffer, options), encoding: getEncoding(buffer, options) };
}

/** Undefined for bytes that are not text. */
export async function readText({ name, mediaType, bytes }: Upload): Promise<ParsedText | undefined> {
  const { text, encoding } = decode({ mediaType, bytes });
  if (text.includes("\0")) return undefined;

  const doubt = `Read as ${encoding}. If its letters look wrong, ask for it as UTF-8.`;
  const notes = encoding.startsWith("UTF-") ? [] : [doubt];
  if (!TABLE_NAME.test(name) && !TABLE_TYPE.test(mediaType))
    return { kind: "plain", parts: [{ text }], notes };

  const table = (await import("./csv.ts")).readCsv(text);
  return { kind: "table", parts: [{ text: table.text }], notes: [...notes, ...table.notes] };
}
