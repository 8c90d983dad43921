import { z } from "zod";
import { ChatError, hasCode, isRejection } from "../../chat/errors.ts";
import { renderParts } from "../../chat/markdown/index.ts";
import type { Poster } from "../../chat/port.ts";
import { type Button, type Parcel, type MessageId, type Place, UNTHREADED } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { MINUTE_MS, SECOND_MS } from "../../support/clock.ts";
import { Done, type SlackApi } from "./api.ts";
import { MRKDWN } from "./dialect.ts";
import { isOutOfSight } from "./errors.ts";
import { upload, uploadKey } from "./files.ts";
import { messagePages } from "./history.ts";
import { isOwn, type Self, Timestamp } from "./message.ts";
import { setReaction } from "./reactions.ts";
import { openDm } from "./rosters.ts";
import type { Session } from "./session.ts";
import { showWorking } from "./working.ts";

/** Slack fetches the links that it unfurls, which would carry data out with no click. */
export const NO_UNFURLS = { unfurl_links: false, unfurl_media: false } as const;

export const BUTTON_ACTION_PREFIX = "hilo_button_";

/** How far this machine's clock may be ahead of Slack's. */
const CLOCK_SKEW_MS = 5 * MINUTE_MS;

const Posted = z.object({ ts: Timestamp });
const Replies = z.object({ messages: z.array(z.object({ reply_count: z.number().optional() })) });
const Metadata = z.object({ event_payload: z.object({ key: z.string() }) });
const SharedFile = z.object({ id: z.string() });
const Traces = z.object({
  ts: Timestamp,
  user: z.string().nullish(),
  bot_id: z.string().nullish(),
  metadata: Metadata.optional().catch(undefined),
  files: z.array(SharedFile).optional().catch(undefined),
});

export function posterOf(session: Session): Poster {
  const { api, latestInDm } = session;
  return {
    render: (markdown, mentions) => renderParts(markdown, MRKDWN, mentions),
    find: (parcel, sinceMs) => find(session, parcel, sinceMs),
    react: (place, message, emoji) => setReaction(api, "reactions.add", place, message, emoji),
    whisper: (person, place, text) => whisper(api, person, place, text),
    showWorking: (place) => showWorking(session, place, place.thread || latestInDm.get(place.conversation)),

    async post(parcel) {
      const { part } = parcel;
      if (part.kind === "file") return upload(session, parcel, part.name, part.bytes);
      const message = {
        ...addressed(parcel, part.text),
        blocks: part.buttons.length === 0 ? undefined : blocksOf(part.text, part.buttons),
        metadata: { event_type: "hilo_delivery", event_payload: { key: parcel.key } },
      };
      return (await api.call("chat.postMessage", message, Posted)).ts;
    },

    async edit(ts, { conversation: channel, part }) {
      if (part.kind === "file")
        throw new ChatError("rejected", "cant_update_message", "A file cannot be edited.");
      // An empty list removes old blocks. `parse` stops an update from turning names into mentions.
      const blocks = part.buttons.length === 0 ? [] : blocksOf(part.text, part.buttons);
      const update = { channel, ts, text: part.text, blocks, parse: "none", ...NO_UNFURLS };
      await api.call("chat.update", update, Done);
    },
  };
}

async function find(session: Session, parcel: Parcel, sinceMs: number): ReturnType<Poster["find"]> {
  const { api, self, host, echoes } = session;
  const mark = parcel.part.kind === "file" ? host.recall(uploadKey(parcel)) : parcel.key;
  if (mark === undefined) return "absent";

  async function findInHistory(): ReturnType<Poster["find"]> {
    const oldest = (Math.max(0, sinceMs - CLOCK_SKEW_MS) / SECOND_MS).toFixed(6);
    try {
      for await (const { messages } of messagePages(api, parcel, { oldest, include_all_metadata: true })) {
        const match = messages.map((listed) => traceOf(listed, self)).find((trace) => trace?.mark === mark);
        if (match !== undefined) return { id: match.id };
      }
      return "absent";
    } catch (error) {
      if (isRejection(error)) return "unknown";
      throw error;
    }
  }

  const found = echoes.has(mark) ? "absent" : await findInHistory();
  // An echo may also have come while history was read.
  const echoed = echoes.get(mark);
  return echoed === undefined ? found : { id: echoed };
}

async function whisper(api: SlackApi, person: PersonId, place: Place, text: string): Promise<void> {
  const thread = (await hasReplies(api, place)) ? place.thread : UNTHREADED;
  try {
    await api.call("chat.postEphemeral", { ...addressed({ ...place, thread }, text), user: person }, Done);
  } catch (error) {
    if (!isOutOfSight(error) && !hasCode(error, "user_not_in_channel", "is_archived")) throw error;
    const conversation = await openDm(api, person);
    await api.call("chat.postMessage", addressed({ conversation, thread: UNTHREADED }, text), Done);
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

/** If Hilo posted this message, gives its mark (its key, or its file's id) and the id that `post` gave. */
export function traceOf(raw: unknown, self: Self): { mark: string; id: MessageId } | undefined {
  const message = Traces.safeParse(raw).data;
  // Anyone in the workspace can read a key, and another app could copy it.
  if (message === undefined || !isOwn(message, self)) return undefined;
  const fileId = message.files?.[0]?.id;
  if (fileId !== undefined) return { mark: fileId, id: fileId };
  return message.metadata && { mark: message.metadata.event_payload.key, id: message.ts };
}

function addressed(place: Place, text: string): Record<string, unknown> {
  return { channel: place.conversation, thread_ts: place.thread || undefined, text, ...NO_UNFURLS };
}

function blocksOf(text: string, buttons: readonly Button[]): object[] {
  const elements = buttons.map((button, index) => ({
    type: "button",
    action_id: `${BUTTON_ACTION_PREFIX}${index}`,
    text: { type: "plain_text", text: button.label },
    value: button.command,
    style: button.style,
  }));
  // Without `verbatim`, a bare @here in a block pings.
  return [
    { type: "section", text: { type: "mrkdwn", text, verbatim: true }, expand: true },
    { type: "actions", elements },
  ];
}
