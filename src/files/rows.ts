import type { Selectable } from "kysely";
import { decodeLabel, encodeLabel, type Label } from "../ifc/label.ts";
import type { BlobId } from "../store/blobs.ts";
import type { Records } from "../store/records.ts";
import type { FileTables } from "../store/schema/files.ts";
import { RequestError } from "../support/errors.ts";
import { randomToken } from "../support/random.ts";
import { formatSize, MAX_TASK_BYTES } from "./limits.ts";

export interface NewFile {
  readonly name: string;
  readonly mediaType: string;
  readonly blob: BlobId;
  readonly sizeBytes: number;
  readonly label: Label;
}

export interface StoredFile extends NewFile {
  readonly id: number;
}

/** A file that a run made or saved. */
export interface RunFile extends StoredFile {
  readonly ref: string;
  readonly task: string | undefined;
  /** Its place in the Task's folder. A download or a screenshot has none. */
  readonly path: string | undefined;
}

/** One form of another file, in a Task's folder. */
export interface CopiedFile {
  readonly path: string;
  readonly file: number;
  readonly blob: BlobId;
  readonly sizeBytes: number;
  readonly label: Label;
}

type FileRow = Selectable<FileTables["files"]>;

/** One workspace's files. It checks no readers: whoever shows a file does. Writes belong in a commit. */
export class FileRows {
  readonly #records: Records;

  constructor(records: Records) {
    this.#records = records;
  }

  byRef(ref: string): RunFile | undefined {
    return toRunFiles(this.#select("ref = ?", ref))[0];
  }

  /** Without those that it has replaced or removed. */
  ofTask(task: string): RunFile[] {
    return toRunFiles(this.#select("task = ? AND NOT is_outdated ORDER BY id", task));
  }

  attachment(entry: number, locator: string): StoredFile | undefined {
    return this.#select("entry = ? AND locator = ?", entry, locator).map(toFile)[0];
  }

  addAttachment(file: NewFile, entry: number, locator: string): StoredFile {
    return this.attachment(entry, locator) ?? { ...file, id: this.#insert(file, { entry, locator }) };
  }

  /** Returns whether there were any. Their forms in Tasks' folders go with them. */
  removeAttachments(entry: number, keptLocators: readonly string[]): boolean {
    const { store } = this.#records;
    const query = store.db.deleteFrom("files").where("entry", "=", entry);
    return store.run(query.where("locator", "not in", keptLocators)).changes > 0;
  }

  /** Returns its ref. */
  add(file: NewFile, task: string | undefined, path?: string): string {
    let ref: string;
    do ref = `f${randomToken(this.#records.random, 7)}`;
    while (this.#records.store.statement("SELECT 1 FROM files WHERE ref = ?").get(ref));
    this.#insert(file, { ref, task, path });
    return ref;
  }

  /** Its ref goes on working, for whoever was given it. */
  markOutdated(file: StoredFile): void {
    const { store } = this.#records;
    store.run(store.db.updateTable("files").set({ is_outdated: 1 }).where("id", "=", file.id));
  }

  checkRoom(task: string, moreBytes: number): void {
    const { store, id } = this.#records;
    const sql = "SELECT total(size_bytes) AS bytes FROM files WHERE workspace = ? AND task = ?";
    const storedBytes = store.statement<{ bytes: number }>(sql).get(id, task)?.bytes ?? 0;
    if (storedBytes + moreBytes <= MAX_TASK_BYTES) return;
    throw new RequestError(
      `A Task may store ${formatSize(MAX_TASK_BYTES)}, earlier versions included. Nothing was saved. Finish with the files that you have.`,
    );
  }

  copiesOf(task: string): CopiedFile[] {
    const { store, id } = this.#records;
    const sql = `SELECT input.path, input.file, input.blob, input.size_bytes AS sizeBytes, files.label
                 FROM task_inputs AS input JOIN files ON files.id = input.file
                 WHERE input.workspace = ? AND input.task = ?`;
    const rows = store.statement<Omit<CopiedFile, "label"> & { label: string }>(sql).all(id, task);
    return rows.map((row) => ({ ...row, label: decodeLabel(row.label) }));
  }

  /** Does nothing if the file has meanwhile been deleted. */
  addCopy(task: string, { path, file, blob, sizeBytes }: CopiedFile): void {
    const sql = `INSERT INTO task_inputs (workspace, task, path, file, blob, size_bytes)
                 SELECT workspace, ?, ?, id, ?, ? FROM files WHERE id = ?`;
    this.#records.store.statement(sql).run(task, path, blob, sizeBytes, file);
  }

  removeCopy(task: string, path: string): void {
    const sql = "DELETE FROM task_inputs WHERE workspace = ? AND task = ? AND path = ?";
    this.#records.store.statement(sql).run(this.#records.id, task, path);
  }

  #insert(file: NewFile, owner: Partial<FileRow>): number {
    const { store, id: workspace, clock } = this.#records;
    const { name, blob, mediaType, sizeBytes } = file;
    const label = encodeLabel(file.label);
    const row = {
      workspace,
      name,
      blob,
      label,
      media_type: mediaType,
      size_bytes: sizeBytes,
      at_ms: clock.now(),
    };
    return store.run(store.db.insertInto("files").values({ ...row, ...owner })).id;
  }

  #select(condition: string, ...values: unknown[]): FileRow[] {
    const sql = `SELECT * FROM files WHERE workspace = ? AND ${condition}`;
    return this.#records.store.statement<FileRow>(sql).all(this.#records.id, values);
  }
}

function toFile({ id, name, blob, label, media_type, size_bytes }: FileRow): StoredFile {
  return { id, name, blob, label: decodeLabel(label), mediaType: media_type, sizeBytes: size_bytes };
}

function toRunFiles(rows: readonly FileRow[]): RunFile[] {
  return rows.flatMap((row) =>
    row.ref === null
      ? []
      : { ...toFile(row), ref: row.ref, task: row.task ?? undefined, path: row.path ?? undefined },
  );
}
