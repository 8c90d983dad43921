import type { Workspace } from "../agent/workspace.ts";
import { ChatError } from "../chat/errors.ts";
import type { Attachment } from "../chat/types.ts";
import { writeBlob } from "../store/blobs.ts";
import type { Entry } from "../store/entry.ts";
import { checkSize, unreadable } from "./documents/index.ts";
import { MAX_FILE_BYTES } from "./limits.ts";
import { safeName } from "./names.ts";
import type { FileRows, StoredFile } from "./rows.ts";

/** Fetches each attachment from the platform once, when it is first needed. */
export class Attachments {
  readonly #workspace: Workspace;
  readonly #rows: FileRows;
  readonly #downloads = new Map<string, Promise<StoredFile>>();

  constructor(workspace: Workspace, rows: FileRows) {
    this.#workspace = workspace;
    this.#rows = rows;
  }

  async fetch(entry: Entry, attachment: Attachment): Promise<StoredFile> {
    const stored = this.#rows.attachment(entry.id, attachment.locator);
    if (stored) return stored;

    const key = `${entry.id} ${attachment.locator}`;
    const download =
      this.#downloads.get(key) ??
      this.#download(entry, attachment).finally(() => this.#downloads.delete(key));
    this.#downloads.set(key, download);
    return download;
  }

  async #download(entry: Entry, attachment: Attachment): Promise<StoredFile> {
    const { chat, dataDir, store, log } = this.#workspace;
    const { name, mediaType, locator } = attachment;
    checkSize(name, attachment.sizeBytes);
    const bytes = await chat.history.download(attachment, MAX_FILE_BYTES).catch((error: unknown) => {
      throw error instanceof ChatError ? unreadable(name, error.message) : error;
    });
    const blob = await writeBlob(dataDir, bytes);

    return store.commit(() => {
      const isStillThere = log.byId(entry.id)?.attachments?.some((other) => other.locator === locator);
      if (!isStillThere) throw unreadable(name, "It has just been deleted.");
      const file = { name: safeName(name), mediaType, blob, sizeBytes: bytes.length, label: entry.label };
      return this.#rows.addAttachment(file, entry.id, locator);
    });
  }
}
