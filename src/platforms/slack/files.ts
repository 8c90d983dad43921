import { z } from "zod";
import { ChatError, tooLarge } from "../../chat/errors.ts";
import type { Host } from "../../chat/port.ts";
import type { Attachment, Parcel } from "../../chat/types.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { readAtMost } from "../../support/read-at-most.ts";
import { Done, type SlackApi } from "./api.ts";
import { httpError, unanswered } from "./errors.ts";

const TRANSFER_TIMEOUT_MS = 2 * MINUTE_MS;
const DOWNLOAD = "a download";
const UPLOAD = "an upload";

const FileInfo = z.object({ file: z.object({ url_private: z.string(), mimetype: z.string().catch("") }) });
const UploadTarget = z.object({ upload_url: z.string(), file_id: z.string() });

type Memory = Pick<Host, "recall" | "remember">;

export class SlackFiles {
  readonly #api: SlackApi;
  readonly #botToken: string;
  readonly #memory: Memory;

  constructor(api: SlackApi, botToken: string, memory: Memory) {
    this.#api = api;
    this.#botToken = botToken;
    this.#memory = memory;
  }

  async download(attachment: Attachment, maxBytes: number): Promise<Uint8Array> {
    if (attachment.sizeBytes > maxBytes) throw tooLarge(maxBytes);
    const { url_private: url, mimetype } = await this.#locate(attachment);
    if (!this.#api.isSlackUrl(url)) {
      throw new ChatError(
        "rejected",
        "external_file",
        "The file is kept outside Slack. Upload it to Slack itself.",
      );
    }

    // `fetch` drops the token if it is redirected to another host.
    const response = await transfer(DOWNLOAD, url, {
      headers: { authorization: `Bearer ${this.#botToken}` },
    });
    const isPage = response.headers.get("content-type")?.startsWith("text/html") ?? false;
    const isSignIn = response.ok && isPage && (response.redirected || mimetype !== "text/html");
    if (response.ok && !isSignIn) {
      const bytes = await readAtMost(response.body, maxBytes).catch(() => {
        throw unanswered(DOWNLOAD, "cut_short");
      });
      if (bytes === undefined) throw tooLarge(maxBytes);
      return new Uint8Array(bytes);
    }

    await response.body?.cancel();
    if (!isSignIn && response.status !== 401 && response.status !== 403)
      throw httpError(DOWNLOAD, response.status);
    throw new ChatError(
      "rejected",
      "missing_scope",
      "Slack asked Hilo to sign in, so it lacks permission to read the file. Give the Slack app files:read and reinstall it.",
    );
  }

  /** Resolves to the file's id, since Slack makes the message later and does not say which it is. */
  async upload(parcel: Parcel, name: string, bytes: Uint8Array): Promise<string> {
    const request = { filename: name, length: bytes.length };
    const target = await this.#api.call("files.getUploadURLExternal", request, UploadTarget);
    const response = await transfer(UPLOAD, target.upload_url, { method: "POST", body: Buffer.from(bytes) });
    await response.body?.cancel();
    if (!response.ok) throw httpError(UPLOAD, response.status);

    // A file carries no metadata, so its id is kept before anyone can see it.
    await this.#memory.remember(memoryKey(parcel), target.file_id);
    const share = {
      files: [{ id: target.file_id, title: name }],
      channel_id: parcel.conversation,
      thread_ts: parcel.thread || undefined,
    };
    await this.#api.call("files.completeUploadExternal", share, Done);
    return target.file_id;
  }

  /** The id under which this file may have been shared. Undefined if no attempt got that far. */
  uploadedId(parcel: Parcel): string | undefined {
    return this.#memory.recall(memoryKey(parcel));
  }

  async #locate({ locator, mediaType }: Attachment): Promise<z.infer<typeof FileInfo>["file"]> {
    if (URL.canParse(locator)) return { url_private: locator, mimetype: mediaType };
    const { file } = await this.#api.read("files.info", { file: locator }, FileInfo);
    return file;
  }
}

function memoryKey(parcel: Parcel): string {
  return `slack-upload:${parcel.key}`;
}

async function transfer(what: string, url: string, request: RequestInit): Promise<Response> {
  try {
    return await fetch(url, { ...request, signal: AbortSignal.timeout(TRANSFER_TIMEOUT_MS) });
  } catch {
    throw unanswered(what, "no_answer");
  }
}
