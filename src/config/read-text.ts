import { readFileSync } from "node:fs";
import { SetupError } from "../support/errors.ts";

/** A settings file's text, without the byte order mark that Windows editors add. */
export function readText(file: string): string {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
    // Neither parser ends a line at a lone carriage return, so one comment would swallow the file.
    return text.replaceAll(/\r(?!\n)/g, "\n");
  } catch (error) {
    const { code } = error as { code?: string };
    const isEncoding = code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw new SetupError(
      isEncoding
        ? `${file} is not UTF-8. Save it again as UTF-8.`
        : `${file} cannot be read (${code}). Check that it is a file, and its permissions.`,
    );
  }
}
