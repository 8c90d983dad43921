import { quote } from "../agent/render.ts";
import type { Run } from "../agent/run.ts";
import { RequestError } from "../support/errors.ts";
import type { ParsedText } from "./documents/document.ts";
import type { Files } from "./files.ts";
import type { Folder } from "./folder.ts";
import { safeName } from "./names.ts";
import type { StoredFile } from "./rows.ts";

const FILE_REFS = /\b(f\w{7}|e\w{7}\.\d+)\b/g;

/**
 * Adds to a folder the files that were asked for, and those that the brief, a change to it or the command
 * cites. Returns lines that tell the Worker what is new and what failed.
 */
export async function bringIn(
  folder: Folder,
  files: Files,
  run: Run,
  command: string,
  refs: readonly string[],
): Promise<string[]> {
  const lines: string[] = [];
  for (const ref of new Set([...refs, ...citedRefs(run, command)])) {
    // The shell never widens a run's reading by itself. A private file comes in once the run has its label.
    const found = await run.openCovered(files.find(ref, run));
    if (!found) {
      if (!refs.includes(ref)) continue;
      throw new RequestError(`There is no file with the ref ${JSON.stringify(ref)} that you may read here.`);
    }

    try {
      const file = await found.fetch();
      if (folder.has(file)) continue;
      const text = await readAsText(files, file, run.signal);
      const bytes = await files.bytes(file);
      const names = [file.name, safeName(`${ref}-${file.name}`)].values();
      const forms = names.map((name) => formsOf(name, bytes, text)).find((choice) => !folder.isTaken(choice));
      if (!forms) throw new RequestError("Its name is taken. Rename or remove the file that has it.");

      await folder.addCopy(file, forms);
      const paths = [...forms.keys()].map((path) => JSON.stringify(path));
      // The notes quote the file. Under this header they are erased with it, if its message is deleted.
      lines.push(`[${ref}] is in the folder as ${paths.join(", ")}.`, ...text.notes.map(quote));
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      lines.push(`${ref} is not in the folder. ${error.message}`);
    }
  }
  return lines;
}

function citedRefs(run: Run, command: string): string[] {
  const told = run.messages.flatMap((message) => (message.role === "user" ? message.content : []));
  const texts = told.map((content) => (content.kind === "text" ? content.text : ""));
  return [...texts, command].flatMap((text) => text.match(FILE_REFS) ?? []);
}

/** A file that has no text still comes in as it is: a script may know what to do with it. */
async function readAsText(files: Files, file: StoredFile, signal: AbortSignal): Promise<ParsedText> {
  try {
    const parsed = await files.parse(file, signal);
    return parsed.kind === "image" ? { kind: "plain", parts: [], notes: [] } : parsed;
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return { kind: "plain", parts: [], notes: [error.message] };
  }
}

/** A text or CSV file keeps its name for the form that `read` shows, because scripts are written from that. */
function formsOf(name: string, bytes: Uint8Array, { kind, parts }: ParsedText): Map<string, Uint8Array> {
  const forms = new Map([[name, bytes]]);
  for (const { title, text } of parts) {
    const path = pathOf(name, kind, title);
    const converted = Buffer.from(text);
    if (path === name && !converted.equals(bytes)) forms.set(`originals/${name}`, bytes);
    forms.set(path, converted);
  }
  return forms;
}

function pathOf(name: string, kind: ParsedText["kind"], sheet: string | undefined): string {
  if (kind === "plain") return name;
  if (kind === "prose") return safeName(`${name}.txt`);
  if (sheet !== undefined) return safeName(`${name}.${sheet}.csv`);
  return /\.csv$/i.test(name) ? name : safeName(`${name}.csv`);
}
