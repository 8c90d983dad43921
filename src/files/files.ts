import { LRUCache } from "lru-cache";
import type PQueue from "p-queue";
import type { Feature, Source } from "../agent/feature.ts";
import { pageOf } from "../agent/paging.ts";
import { quote } from "../agent/render.ts";
import type { Run } from "../agent/run.ts";
import type { ToolResult } from "../agent/tool.ts";
import type { Workspace } from "../agent/workspace.ts";
import { type Label, OPEN, union } from "../ifc/label.ts";
import { readBlob, writeBlob } from "../store/blobs.ts";
import { placeOf } from "../store/entry.ts";
import type { LogChange } from "../store/log.ts";
import { Background } from "../support/background.ts";
import { MINUTE_MS } from "../support/clock.ts";
import type { Parsed } from "./documents/document.ts";
import { checkSize, parseDocument, present } from "./documents/index.ts";
import { Attachments } from "./attachments.ts";
import { FOLDER, formatSize } from "./limits.ts";
import { safeName } from "./names.ts";
import { FileRows, type RunFile, type StoredFile } from "./rows.ts";
import { BLOB_GRACE_MS, sweepBlobs } from "./sweep.ts";

const ATTACHMENT_REF = /^(e\w{7})\.([1-9]\d*)$/;
const MAX_CACHED_CHARS = 50_000_000;
/** The deletions of this long share one sweep. */
const SWEEP_SHARING_MS = MINUTE_MS;

/** What a ref stands for. Finding it fetches nothing and cannot fail, since its reader is not yet checked. */
export interface Found extends Pick<Source, "label" | "link" | "place"> {
  fetch(): Promise<StoredFile>;
}

/** Attachments, and the files that runs make or save. */
export class Files implements Feature {
  readonly rows: FileRows;
  readonly #workspace: Workspace;
  readonly #parsingQueue: PQueue;
  readonly #attachments: Attachments;
  readonly #background: Background;
  /** So that a document is parsed once, and not for each page. By file id. */
  readonly #parsed = new LRUCache<number, Parsed>({ maxSize: MAX_CACHED_CHARS, sizeCalculation: countChars });
  #sweepAtMs = 0;

  constructor(workspace: Workspace, parsingQueue: PQueue) {
    this.#parsingQueue = parsingQueue;
    this.#workspace = workspace;
    this.rows = new FileRows(workspace);
    this.#attachments = new Attachments(workspace, this.rows);
    this.#background = new Background(workspace.clock, workspace.logger);
    workspace.log.onChange((change) => this.#forgetAttachments(change));
  }

  /** A crash may have cut a sweep short, or left blobs with no row. */
  start(): void {
    this.#sweepSoon();
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }

  find(ref: string, run: Run): Source | undefined {
    const found = this.locate(ref, run);
    if (!found) return undefined;
    return {
      label: found.label,
      link: found.link,
      place: found.place,
      file: async () => {
        const { name, blob } = await found.fetch();
        return { name, blob };
      },
      read: async (_reader, page) => this.#read(ref, await found.fetch(), page, run.signal),
    };
  }

  /** Takes a ref, or from a Worker a path in its own folder. */
  locate(ref: string, run: Run): Found | undefined {
    const file = this.rows.byRef(ref) ?? this.#byPath(ref, run);
    return file ? { label: file.label, fetch: async () => file } : this.#locateAttachment(ref);
  }

  /** Keeps a download or a screenshot, under the run's label together with `label`. */
  async save(
    run: Pick<Run, "label" | "task">,
    { name, bytes, label = OPEN }: { name: string; bytes: Uint8Array; label?: Label },
  ): Promise<{ ref: string }> {
    const { dataDir, store } = this.#workspace;
    checkSize(name, bytes.length);
    if (run.task) this.rows.checkRoom(run.task, bytes.length);
    const blob = await writeBlob(dataDir, bytes);
    const file = { name: safeName(name), mediaType: "", blob, sizeBytes: bytes.length };
    return store.commit(() => ({
      ref: this.rows.add({ ...file, label: union(run.label, label) }, run.task),
    }));
  }

  /** Its current files, oldest first. Check each one's label before showing even its name. */
  ofTask(task: string): RunFile[] {
    return this.rows.ofTask(task);
  }

  bytes(file: Pick<StoredFile, "blob">): Promise<Uint8Array> {
    return readBlob(this.#workspace.dataDir, file.blob);
  }

  async parse(file: StoredFile, signal: AbortSignal): Promise<Parsed> {
    const parsed =
      this.#parsed.get(file.id) ??
      (await parseDocument({ ...file, bytes: await this.bytes(file) }, this.#parsingQueue, signal));
    this.#parsed.set(file.id, parsed);
    return parsed;
  }

  async #read(ref: string, file: StoredFile, page: number, signal: AbortSignal): Promise<ToolResult> {
    const header = `[${ref}] File ${JSON.stringify(file.name)}, ${formatSize(file.sizeBytes)}`;
    const document = present(await this.parse(file, signal));
    if (document.kind === "image") return { text: `${header}, an image`, images: [document] };
    const { text, footer } = pageOf(document.text, page);
    return { text: `${header}\n${quote(text.trimEnd())}${footer}` };
  }

  #byPath(written: string, { task, kind }: Run): RunFile | undefined {
    if (kind !== "worker" || !task) return undefined;
    const isMeant = ({ path }: RunFile): boolean =>
      path !== undefined && [path, `./${path}`, `${FOLDER}/${path}`].includes(written);
    return this.rows.ofTask(task).find(isMeant);
  }

  #locateAttachment(ref: string): Found | undefined {
    const { log, chat } = this.#workspace;
    const [, entryRef, number] = ATTACHMENT_REF.exec(ref) ?? [];
    const entry = entryRef === undefined ? undefined : log.byRef(entryRef);
    const attachment = entry?.attachments?.[Number(number) - 1];
    if (!entry || !attachment) return undefined;
    const place = placeOf(entry);
    const link = entry.message === undefined ? undefined : chat.link(place, entry.message);
    return { label: entry.label, link, place, fetch: () => this.#attachments.fetch(entry, attachment) };
  }

  /** When a message is deleted, or an edit takes a file off it. */
  #forgetAttachments({ before, after }: LogChange): void {
    if (!before?.attachments) return;
    const keptLocators = (after?.attachments ?? []).map(({ locator }) => locator);
    if (!this.rows.removeAttachments(before.id, keptLocators)) return;
    this.#parsed.clear();
    this.#workspace.store.afterCommit(() => this.#sweepSoon());
  }

  /** It waits until the blobs that are loose now have outlived their grace. */
  #sweepSoon(): void {
    const { clock } = this.#workspace;
    if (this.#sweepAtMs - clock.now() > BLOB_GRACE_MS) return;
    const delayMs = BLOB_GRACE_MS + SWEEP_SHARING_MS;
    this.#sweepAtMs = clock.now() + delayMs;
    this.#background.run("sweeping blobs", async () => {
      await this.#background.sleep(delayMs);
      await sweepBlobs(this.#workspace, this.#background.signal);
    });
  }
}

function countChars(parsed: Parsed): number {
  if (parsed.kind === "image") return parsed.base64.length;
  return parsed.parts.reduce((sum, { text }) => sum + text.length, 1);
}
