import { isUtf8 } from "node:buffer";
import { decodeBuffer, getEncoding } from "encoding-sniffer";
import { RequestError } from "../../support/errors.ts";
import type { ParsedText, Upload } from "./document.ts";

const TABLE_NAME = /\.(csv|tsv)$/i;
const TABLE_TYPE = /^text\/(csv|tab-separated-values)\b/i;
const MAX_SHARE_OF_NULS = 0.05;
const SOME_ENCODINGS = "utf-8, windows-1250, windows-1251, gbk, big5, shift_jis or euc-kr";

function statedEncodings({ mediaType, encoding }: Omit<Upload, "name">) {
  return { userEncoding: encoding, transportLayerEncodingLabel: /charset="?([\w-]+)/i.exec(mediaType)?.[1] };
}

export function decode(upload: Omit<Upload, "name">): { text: string; encoding: string } {
  const buffer = Buffer.from(upload.bytes);
  const options = {
    ...statedEncodings(upload),
    defaultEncoding: isMostlyUtf8(buffer) ? "UTF-8" : "windows-1252",
  };
  return { text: decodeBuffer(buffer, options), encoding: getEncoding(buffer, options) };
}

/** An export may cut a letter in half. In other encodings, few bytes outside ASCII make a letter of UTF-8 by chance. */
function isMostlyUtf8(buffer: Buffer): boolean {
  if (isUtf8(buffer)) return true;
  const outsideAscii = buffer.toString().replaceAll(/\p{ASCII}+/gu, "");
  return outsideAscii.replaceAll("\ufffd", "").length >= outsideAscii.length / 2;
}

/** Undefined for bytes that are not text. */
export function readText(upload: Upload): ParsedText | undefined {
  if (upload.encoding) checkEncoding(upload.encoding);
  const isTable = TABLE_NAME.test(upload.name) || TABLE_TYPE.test(upload.mediaType);
  // This spares a photo or a recording from being decoded, only to be turned down below.
  const isWide = getEncoding(upload.bytes, statedEncodings(upload)).startsWith("UTF-16");
  if (!isTable && !isWide && upload.bytes.includes(0)) return undefined;

  const { text, encoding } = decode(upload);
  // A database's export can have a stray NUL. UTF-16 with no mark has them throughout.
  const nuls = text.length - text.replaceAll("\0", "").length;
  if (nuls > (isTable && encoding === "UTF-8" ? text.length * MAX_SHARE_OF_NULS : 0)) return undefined;

  const notes = nuls > 0 ? ["It has NUL characters, which some programs take for the end of a text."] : [];
  if (text.includes("\ufffd") || !(upload.encoding || encoding.startsWith("UTF-"))) {
    notes.push(
      `Read as ${encoding}, which may be wrong. If its letters look wrong, read it again with encoding: ${SOME_ENCODINGS}, for example.`,
    );
  }
  if (/\.svg$/i.test(upload.name)) notes.push("To see it drawn, read it with picture: 1.");
  if (!isTable) return { kind: "plain", parts: [{ text }], notes, encoding };

  if (text.replaceAll(/[^"]+/g, "").length % 2 === 1)
    notes.push("One of its quotation marks is not closed. A CSV parser may take many rows for one cell.");
  // To awk, a carriage return would be part of each row's last value.
  return { kind: "plain", parts: [{ text: text.replaceAll(/\r\n?/g, "\n") }], notes, encoding };
}

/** The decoder would pass over a name that it does not know. */
function checkEncoding(name: string): void {
  try {
    new TextDecoder(name);
  } catch {
    throw new RequestError(`That encoding is not known. Give one such as ${SOME_ENCODINGS}.`);
  }
}
