import { z } from "zod";
import type { ChatEvent, ConversationId } from "../../chat/types.ts";
import { Timestamp, timestampToMs, toChatMessage } from "../slack/message.ts";

export type MessageEvent = Extract<ChatEvent, { kind: "message" | "deleted" }>;

const NO_SELF = { userId: "" };
const LATEST_MS = Date.UTC(2100, 0, 1);

const PlausibleTimestamp = Timestamp.refine((ts) => timestampToMs(ts) < LATEST_MS);
const Version = z.looseObject({ ts: PlausibleTimestamp });

const RawRecord = z.looseObject({
  ts: PlausibleTimestamp,
  subtype: z.string().nullish(),
  original_ts: PlausibleTimestamp.nullish(),
  deleted_ts: PlausibleTimestamp.nullish(),
  original: Version.nullish(),
  message: Version.nullish(),
  file: z.looseObject({}).nullish(),
  comment: z.looseObject({ user: z.string().nullish() }).nullish(),
});
type RawRecord = z.infer<typeof RawRecord>;

/** Reads one item of a day's file. A `note` is one of Slack's own, such as "joined the channel". */
export function readRecord(raw: unknown, conversation: ConversationId): MessageEvent | "note" | "unreadable" {
  const record = RawRecord.safeParse(raw).data;
  if (!record) return "unreadable";
  if (record.subtype === "message_deleted" || record.subtype === "tombstone") {
    return { kind: "deleted", conversation, message: record.deleted_ts ?? originalTs(record) };
  }

  const message = toChatMessage(asMessage(record), conversation, NO_SELF);
  if (!message) return record.subtype ? "note" : "unreadable";
  // An export puts a token into each file's address.
  const attachments = message.attachments.map((file) => ({
    ...file,
    locator: file.locator.replace(/\?.*/, ""),
  }));
  return { kind: "message", message: { ...message, attachments } };
}

/** Gives the forms that only exports have the shape of a plain message. */
function asMessage(record: RawRecord): object {
  if (record.subtype === "message_changed") {
    const edited = { ts: record.ts };
    if (record.message) return { edited, ...record.message };
    const { user, thread_ts } = { ...record, ...record.original };
    return { ...record, user, thread_ts, subtype: undefined, ts: originalTs(record), edited };
  }
  if (record.subtype === "file_comment") return { ...record, subtype: undefined, user: record.comment?.user };
  return record.file ? { files: [record.file], ...record } : record;
}

function originalTs(record: RawRecord): string {
  return record.original_ts ?? record.original?.ts ?? record.ts;
}
