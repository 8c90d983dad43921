import Papa from "papaparse";
import { RequestError } from "../../support/errors.ts";
import { FOLDER } from "../limits.ts";

const FOLDER_PREFIX = new RegExp(String.raw`^(\.|${FOLDER})/`);
const MAX_LISTED = 30;

export function isTable(path: string): boolean {
  return /\.[ct]sv$/i.test(path);
}

/** All that content can load. A path is only ever a key of this map, so none reaches a disk or a network. */
export class TaskFiles {
  readonly #files: ReadonlyMap<string, Uint8Array>;

  constructor(files: ReadonlyMap<string, Uint8Array>) {
    this.#files = files;
  }

  bytes(path: string): Uint8Array {
    const name = path.replace(FOLDER_PREFIX, "");
    const bytes = this.#files.get(name) ?? this.#files.get(withoutEscapes(name));
    if (bytes) return bytes;
    const paths = [...this.#files.keys()].slice(-MAX_LISTED).map((other) => JSON.stringify(other));
    throw new RequestError(
      `${JSON.stringify(path.slice(0, 200))} is not the path of a file in your folder, and no URL or other file is loaded. ` +
        `The folder has ${paths.join(", ") || "no files"}.`,
    );
  }

  text(path: string): string {
    const bytes = this.bytes(path);
    try {
      return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    } catch {
      throw new RequestError(
        `${JSON.stringify(path)} is not UTF-8 text. Use its text form, or convert it first.`,
      );
    }
  }

  /** Its rows, with each cell as it was written. */
  table(path: string): string[][] {
    const text = this.text(path);
    const { delimiter, preamble } = dialectOf(text);
    const { data, errors } = Papa.parse<string[]>(text.slice(preamble.length), {
      delimiter,
      skipEmptyLines: true,
    });
    const [error] = errors;
    if (error) {
      const row = `Row ${(error.row ?? 0) + 1} of ${JSON.stringify(path)}`;
      throw new RequestError(`${row} has a quotation mark that is not closed or not doubled.`);
    }
    if (data.length === 0) throw new RequestError(`${JSON.stringify(path)} has no rows.`);
    // A title above the table, or a comma that is not quoted, would shift cells into the wrong columns.
    const longer = data.findIndex((row) => row.length > (data[0]?.length ?? 0));
    if (longer < 0) return data;
    throw new RequestError(
      `Row ${longer + 1} of ${JSON.stringify(path)} has more cells than the first, which must be the header. ` +
        "Use the shell to write a CSV with only the table in it.",
    );
  }
}

/** Excel takes a first line such as sep=; for the name of the delimiter. `preamble` is all before the rows. */
export function dialectOf(text: string): { delimiter: string; preamble: string } {
  const [preamble = "", named] = /^\ufeff?(?:sep=(.)\r?\n)?/i.exec(text) ?? [];
  return { delimiter: named ?? delimiterOf(text), preamble };
}

/** The header decides, since the rows below it may be full of decimal commas. */
function delimiterOf(text: string): string {
  const width = (delimiter: string): number =>
    Papa.parse<string[]>(text, { delimiter, preview: 1, fastMode: false }).data[0]?.length ?? 0;
  return [",", ";", "\t"].reduce((best, other) => (width(other) > width(best) ? other : best));
}

function withoutEscapes(path: string): string {
  try {
    return decodeURIComponent(path).replace(FOLDER_PREFIX, "");
  } catch {
    return path;
  }
}
