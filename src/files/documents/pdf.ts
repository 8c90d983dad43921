import { extractText } from "unpdf";
import { RequestError } from "../../support/errors.ts";
import type { ParsedText } from "./document.ts";

export async function readPdf(bytes: Uint8Array): Promise<ParsedText> {
  // PDF.js refuses a Buffer.
  const { text: pages } = await extractText(new Uint8Array(bytes)).catch((error: Error) => {
    if (error.name !== "PasswordException") throw error;
    throw new RequestError("It has a password. Ask for a copy with none.");
  });

  const blankPages = pages.flatMap((text, index) => (text.trim() === "" ? [index + 1] : []));
  if (blankPages.length === pages.length) {
    throw new RequestError(
      "It holds no text, so it may be a scan. Ask for the original, or for its pages as images.",
    );
  }
  const blankNote = `No text on ${blankPages.length} of its pages, first on page ${blankPages[0]}. Pictures and scans are not read.`;
  return {
    kind: "prose",
    parts: [{ text: pages.map((text, index) => `[PDF page ${index + 1}]\n${text}\n`).join("\n") }],
    notes: blankPages.length > 0 ? [blankNote] : [],
  };
}
