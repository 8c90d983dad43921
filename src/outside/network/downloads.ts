import type { Origin } from "../../agent/feature.ts";
import { plainName } from "../../directory/names.ts";
import type { Label } from "../../ifc/label.ts";
import type { Files } from "../../files/files.ts";
import type { Answers } from "./answers.ts";

/** Keeps a file from the outside for a Task. Resolves to a line that gives its ref, or says why it has none. */
export type SaveDownload = (
  origin: Origin,
  label: Label,
  file: { readonly name: string; readonly bytes: Uint8Array },
) => Promise<string>;

export function downloadSaver(files: Files, answers: Answers): SaveDownload {
  return async ({ task }, label, file) => {
    if (answers.holdsCredential(file.bytes) || answers.holdsCredential(file.name)) {
      return "The file was not saved: it holds a credential.";
    }
    const { ref } = await files.save({ task, label }, file);
    return `Saved ${JSON.stringify(plainName(file.name))} as ${ref}.`;
  };
}
