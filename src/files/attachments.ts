import { ChatError } from "../chat/errors.ts";
import type { HistoryReader } from "../chat/port.ts";
import type { Attachment } from "../chat/types.ts";
import type { Sealed } from "../ifc/sealed.ts";
import { writeBlob } from "../store/blobs.ts";
import type { Entry } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import { checkSize, unreadable } from "./documents/index.ts";
import { MAX_FILE_BYTES } from "./limits.ts";
import { safeName } from "./names.ts";
import { addAttachment, attachmentOf, type StoredFile } from "./rows.ts";

export interface AttachmentNeeds {
  readonly store: Store;
  readonly dataDir: string;
  readonly history: Pick<HistoryReader, "download">;
}

export type FetchAttachment = (entry: Entry, attachment: Attachment) => Promise<Sealed<StoredFile>>;

/** Downloads each attachment from the platform once, when it is first needed. */
export function attachmentFetcher({ store, dataDir, history }: AttachmentNeeds): FetchAttachment {
  const underWay = new Map<string, Promise<void>>();

  async function download({ id, label }: Entry, attachment: Attachment): Promise<void> {
    const { name, mediaType, locator } = attachment;
    checkSize(name, attachment.sizeBytes);
    const bytes = await history.download(attachment, MAX_FILE_BYTES).catch((error: unknown) => {
      throw error instanceof ChatError ? unreadable(name, error.message) : error;
    });
    const blob = await writeBlob(dataDir, bytes);
    const file = { name: safeName(name), mediaType, blob, sizeBytes: bytes.length, label };
    await store.commit((tx) => addAttachment(tx, file, id, locator));
  }

  return async (entry, attachment) => {
    const key = `${entry.id} ${attachment.locator}`;
    if (!underWay.has(key) && !attachmentOf(store, entry.id, attachment.locator)) {
      const downloading = download(entry, attachment).finally(() => underWay.delete(key));
      underWay.set(key, downloading);
    }
    await underWay.get(key);
    const file = attachmentOf(store, entry.id, attachment.locator);
    if (!file) throw unreadable(attachment.name, "It has just been deleted.");
    return file;
  };
}
