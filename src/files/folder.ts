import assert from "node:assert";
import { basename } from "node:path/posix";
import type { Run } from "../agent/run.ts";
import type { Workspace } from "../agent/workspace.ts";
import { type BlobId, readBlob, writeBlob } from "../store/blobs.ts";
import { RequestError } from "../support/errors.ts";
import { countBytes, formatSize, MAX_FOLDER_FILES, MAX_COPIED_BYTES } from "./limits.ts";
import { isSafePath } from "./names.ts";
import type { FileRows, CopiedFile, RunFile, StoredFile } from "./rows.ts";

/** Some of the folder stays free for what the Task writes. */
const MAX_COPIES = MAX_FOLDER_FILES - 50;

/**
 * A Task's folder during one command. It is rows and blobs, not a place on disk, and nothing in it changes
 * before `apply`. A file that was brought in is a copy: writing to it gives the Task a file of its own.
 */
export class Folder {
  readonly #dataDir: string;
  readonly #rows: FileRows;
  readonly #run: Run;
  readonly #task: string;
  readonly #own = new Map<string, RunFile>();
  readonly #copies: CopiedFile[];
  readonly #newCopies: CopiedFile[] = [];
  readonly #written: { path: string; blob: BlobId; sizeBytes: number }[] = [];
  #removed: readonly string[] = [];

  constructor({ dataDir }: Workspace, rows: FileRows, run: Run) {
    assert(run.task, "Only a Task has a folder.");
    this.#dataDir = dataDir;
    this.#rows = rows;
    this.#run = run;
    this.#task = run.task;
    this.#copies = rows.copiesOf(run.task);
    for (const file of rows.ofTask(run.task)) {
      if (file.path !== undefined) this.#own.set(file.path, file);
    }
  }

  get copiedBytes(): number {
    return this.#copies.reduce((sum, copy) => sum + copy.sizeBytes, 0);
  }

  has({ id }: StoredFile): boolean {
    return this.#copies.some((copy) => copy.file === id) || this.#own.values().some((own) => own.id === id);
  }

  /** A file cannot stand where a folder does, nor the other way round. */
  isTaken(path: string): boolean {
    const paths = [...this.#own.keys(), ...this.#copies.map((copy) => copy.path)];
    return paths.some((other) => `${other}/`.startsWith(`${path}/`) || path.startsWith(`${other}/`));
  }

  /** `forms` are by path. */
  async addCopy(file: StoredFile, forms: ReadonlyMap<string, Uint8Array>): Promise<void> {
    const sizeBytes = this.copiedBytes + countBytes(forms);
    if (sizeBytes > MAX_COPIED_BYTES || this.#copies.length + forms.size > MAX_COPIES) {
      throw new RequestError(
        `A folder takes ${MAX_COPIES} such files and ${formatSize(MAX_COPIED_BYTES)}. Remove some, then name this one again.`,
      );
    }
    for (const [path, bytes] of forms) {
      const blob = await writeBlob(this.#dataDir, bytes);
      const copy = { path, file: file.id, blob, sizeBytes: bytes.length, label: file.label };
      this.#copies.push(copy);
      this.#newCopies.push(copy);
    }
  }

  /** By path. A command can read all of it, so the run sees all of it. */
  async contents(): Promise<Map<string, Uint8Array>> {
    const contents = new Map<string, Uint8Array>();
    for (const [path, file] of [...this.#copies.map((copy) => [copy.path, copy] as const), ...this.#own]) {
      this.#run.see(file.label);
      contents.set(path, await readBlob(this.#dataDir, file.blob));
    }
    return contents;
  }

  /** Puts the bytes on disk, for `apply` to point at. */
  async stage(written: ReadonlyMap<string, Uint8Array>, removed: readonly string[]): Promise<void> {
    if (!written.keys().every(isSafePath)) {
      throw new RequestError(
        "A file's name is too long, or has a control character, a backslash or a space at an end. No file was changed. Use plain names.",
      );
    }
    this.#rows.checkRoom(this.#task, countBytes(written));
    for (const [path, bytes] of written) {
      this.#written.push({ path, blob: await writeBlob(this.#dataDir, bytes), sizeBytes: bytes.length });
    }
    this.#removed = removed;
  }

  /** Inside the commit of the command's result. Returns a line for each new file. */
  apply(): string[] {
    for (const copy of this.#newCopies) this.#rows.addCopy(this.#task, copy);
    for (const path of this.#removed) this.#rows.removeCopy(this.#task, path);
    for (const path of [...this.#removed, ...this.#written.map((file) => file.path)]) {
      const earlier = this.#own.get(path);
      if (earlier) this.#rows.markOutdated(earlier);
    }

    return this.#written.map(({ path, blob, sizeBytes }) => {
      const file = { name: basename(path), mediaType: "", blob, sizeBytes, label: this.#run.label };
      const ref = this.#rows.add(file, this.#task, path);
      return `Saved ${JSON.stringify(path)} (${formatSize(sizeBytes)}) as ${ref}.`;
    });
  }
}
