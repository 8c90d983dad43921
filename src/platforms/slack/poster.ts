import { z } from "zod";
import { ChatError, hasCode } from "../../chat/errors.ts";
import { renderParts } from "../../chat/markdown/index.ts";
import type { Poster } from "../../chat/port.ts";
import { type MessageId, type Place, UNTHREADED } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { SECOND_MS } from "../../support/clock.ts";
import { Done, type SlackApi } from "./api.ts";
import { type Content, sendContent } from "./content.ts";
import { isOutOfSight } from "./errors.ts";
import { upload } from "./files.ts";
import { find, twinsOf } from "./find.ts";
import { SLACK_MARKDOWN } from "./markdown.ts";
import { Timestamp } from "./message.ts";
import { setReaction } from "./reactions.ts";
import { openDm } from "./rosters.ts";
import type { Session } from "./session.ts";
import { showWorking } from "./working.ts";

/** Slack fetches the links that it unfurls, which would carry data out with no click. */
export const NO_UNFURLS = { unfurl_links: false, unfurl_media: false } as const;

/** Slack has no way to make a repeated post harmless, so a second attempt waits until history has caught up. */
const SETTLE_MS = 9 * SECOND_MS;

export const Posted: z.ZodType<{ ts: string }> = z.object({ ts: Timestamp });
const Replies = z.object({ messages: z.array(z.object({ reply_count: z.number().optional() })) });

export function posterOf(session: Session): Poster {
  const { api, latestInDm } = session;
  return {
    render: (markdown, mentions) => renderParts(markdown, SLACK_MARKDOWN, mentions),
    settleMs: SETTLE_MS,
    find: (parcel, sinceMs) => find(session, parcel, sinceMs),
    twinsOf: (place, key, message, sinceMs) => twinsOf(session, place, key, message, sinceMs),
    remove: (place, message) => remove(session, place, message),
    react: (place, message, emoji) => setReaction(api, "reactions.add", place, message, emoji),
    whisper: (person, place, text) =>
      sendContent(text, [], (content) => whisper(api, person, place, content)),
    showWorking: (place) => showWorking(session, place, place.thread || latestInDm.get(place.conversation)),

    async post(parcel) {
      const { part } = parcel;
      if (part.kind === "file") return upload(session, parcel, part.name, part.bytes);
      return sendContent(part.text, part.buttons, async (content) => {
        const message = { ...addressed(parcel, content), ...keyed(parcel.key) };
        return (await api.write("chat.postMessage", message, Posted, parcel.requester)).ts;
      });
    },

    async edit(ts, { conversation: channel, part, requester }) {
      if (part.kind === "file")
        throw new ChatError("rejected", "cant_update_message", "A file cannot be edited.");
      await sendContent(part.text, part.buttons, (content) =>
        api.write("chat.update", updateOf(channel, ts, content), Done, requester),
      );
    },
  };
}

/** A file is known by its own id, and a message by its timestamp. */
async function remove({ api, echoes }: Session, place: Place, id: MessageId): Promise<void> {
  const removal = Timestamp.safeParse(id).success
    ? api.call("chat.delete", { channel: place.conversation, ts: id }, Done)
    : api.call("files.delete", { file: id }, Done);
  await removal.catch((error: unknown) => {
    if (!hasCode(error, "message_not_found", "file_not_found", "file_deleted")) throw error;
  });
  echoes.delete(id);
}

export async function whisper(
  api: SlackApi,
  person: PersonId,
  place: Place,
  content: Content,
): Promise<void> {
  const thread = (await hasReplies(api, place)) ? place.thread : UNTHREADED;
  try {
    await api.call("chat.postEphemeral", { ...addressed({ ...place, thread }, content), user: person }, Done);
  } catch (error) {
    if (!isOutOfSight(error) && !hasCode(error, "user_not_in_channel", "is_archived")) throw error;
    const conversation = await openDm(api, person);
    await api.call("chat.postMessage", addressed({ conversation, thread: UNTHREADED }, content), Done);
  }
}

/** An ephemeral message in a thread that has no replies is accepted and never shown. */
async function hasReplies(api: SlackApi, { conversation: channel, thread: ts }: Place): Promise<boolean> {
  if (ts === UNTHREADED) return false;
  return api.call("conversations.replies", { channel, ts, limit: 2 }, Replies).then(
    ({ messages }) => messages.length > 1 || Boolean(messages[0]?.reply_count),
    () => false,
  );
}

/** `parse` stops an update from turning names into mentions. */
export function updateOf(channel: string, ts: MessageId, content: Content): Record<string, unknown> {
  return { channel, ts, ...content, parse: "none", ...NO_UNFURLS };
}

export function keyed(key: string): { metadata: object } {
  return { metadata: { event_type: "hilo_delivery", event_payload: { key } } };
}

export function addressed(place: Place, content: Content): Record<string, unknown> {
  return { channel: place.conversation, thread_ts: place.thread || undefined, ...content, ...NO_UNFURLS };
}
