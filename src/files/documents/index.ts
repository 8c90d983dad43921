import type PQueue from "p-queue";
import { plainName } from "../../directory/names.ts";
import { RequestError } from "../../support/errors.ts";
import { formatSize, MAX_FILE_BYTES } from "../limits.ts";
import { runChild } from "../../sandbox/process.ts";
import { childScript } from "../../sandbox/scripts.ts";
import { type Image, type Parsed, parsedSchema, type Upload } from "./document.ts";

const JOB = {
  script: childScript(import.meta, "document"),
  output: parsedSchema,
  mayLoadAddons: true,
  timeoutSeconds: 60,
  memoryMb: 1024,
  explainLimit: (passed: string) => `It ${passed}. Ask for a smaller part of it.`,
};

/** An image is small enough for any model, and fits `ToolResult.images` as it is. Text is not yet quoted. */
export type Document = { readonly kind: "text"; readonly text: string } | Image;

/** Fails with a `RequestError` that names the file and the reason. */
export async function readDocument(upload: Upload, queue: PQueue, signal: AbortSignal): Promise<Document> {
  return present(await parseDocument(upload, queue, signal));
}

/** Parses in a child process, so that no file can stall this process or use up its memory. */
export async function parseDocument(upload: Upload, queue: PQueue, signal: AbortSignal): Promise<Parsed> {
  const { name, mediaType, bytes } = upload;
  checkSize(name, bytes.length);
  const input: Upload = { name, mediaType, bytes };
  try {
    return await queue.add(() => runChild({ ...JOB, input }, signal), { signal });
  } catch (error) {
    throw error instanceof RequestError ? unreadable(name, error.message) : error;
  }
}

export function present(parsed: Parsed): Document {
  if (parsed.kind === "image") return parsed;
  const notes = parsed.notes.map((note) => `[Note: ${note}]\n`);
  const parts = parsed.parts.map(({ title, text }) => (title ? `[Sheet: ${title}]\n${text}` : text));
  return { kind: "text", text: notes.join("") + parts.join("\n") };
}

export function checkSize(name: string, sizeBytes: number): void {
  if (sizeBytes <= MAX_FILE_BYTES) return;
  const sizes = `It has ${formatSize(sizeBytes)}, and the limit is ${formatSize(MAX_FILE_BYTES)}.`;
  throw unreadable(name, `${sizes} Ask for a smaller part of it.`);
}

export function unreadable(name: string, reason: string): RequestError {
  return new RequestError(`The file ${JSON.stringify(plainName(name))} cannot be read. ${reason}`);
}
