import { ChatError, tooLarge } from "../../chat/errors.ts";
import type { Attachment } from "../../chat/types.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { readAtMost } from "../../support/read-at-most.ts";
import { uploadsOf } from "./incoming.ts";
import { Message } from "./payloads.ts";
import type { Session } from "./session.ts";

const FILE_ORIGINS = ["https://cdn.discordapp.com", "https://media.discordapp.net"];
const TIMEOUT_MS = 2 * MINUTE_MS;

/** A file's address is signed and expires, so a stale one is renewed from its message. No token is sent. */
export async function download(
  session: Session,
  attachment: Attachment,
  maxBytes: number,
): Promise<Uint8Array> {
  if (attachment.sizeBytes > maxBytes) throw tooLarge(maxBytes);
  const [channel, message, upload, url] = attachment.locator.split(" ");
  const bytes = await fetchFile(session, url, maxBytes);
  if (bytes !== undefined) return bytes;

  const fresh = await session.api.get(Message, `/channels/${channel}/messages/${message}`);
  const renewed = await fetchFile(session, uploadsOf(fresh).find(({ id }) => id === upload)?.url, maxBytes);
  if (renewed !== undefined) return renewed;
  throw new ChatError("rejected", "file_gone", "Discord no longer has the file. Ask for it again.");
}

/** Undefined if there is no file at that address, or it is not Discord's. */
async function fetchFile(
  { apiUrl, clock }: Session,
  address: string | undefined,
  maxBytes: number,
): Promise<Uint8Array | undefined> {
  const url = URL.parse(address ?? "");
  const isAtApiHost = apiUrl !== undefined && url?.hostname === URL.parse(apiUrl)?.hostname;
  if (url === null || !(FILE_ORIGINS.includes(url.origin) || isAtApiHost)) return undefined;

  const request = new AbortController();
  const cancelTimeout = clock.after(TIMEOUT_MS, () => request.abort());
  try {
    const response = await fetch(url, { redirect: "manual", signal: request.signal });
    if (response.status >= 500 || response.status === 429) throw interrupted();
    if (!response.ok) return undefined;
    const bytes = await readAtMost(response.body, maxBytes);
    if (bytes === undefined) throw tooLarge(maxBytes);
    return new Uint8Array(bytes);
  } catch (error) {
    throw error instanceof ChatError ? error : interrupted();
  } finally {
    cancelTimeout();
    request.abort();
  }
}

function interrupted(): ChatError {
  return new ChatError("doubtful", "no_answer", "The download from Discord failed. Try again.");
}
