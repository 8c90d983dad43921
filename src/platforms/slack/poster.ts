import { LRUCache } from "lru-cache";
import { z } from "zod";
import { ChatError, hasCode } from "../../chat/errors.ts";
import { renderParts } from "../../chat/markdown/index.ts";
import type { Mentions, Poster } from "../../chat/port.ts";
import { type Button, type Parcel, type MessageId, type Place, UNTHREADED } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { Done, type SlackApi } from "./api.ts";
import { MRKDWN } from "./dialect.ts";
import { isOutOfSight } from "./errors.ts";
import type { SlackFiles } from "./files.ts";
import { messagePages } from "./history.ts";
import { msToTimestamp, type Self, Timestamp } from "./message.ts";
import { setReaction } from "./reactions.ts";
import { openDm } from "./rosters.ts";
import type { WorkingSigns } from "./working.ts";

/** Slack fetches the links that it unfurls, which would carry data out with no click. */
export const NO_UNFURLS = { unfurl_links: false, unfurl_media: false } as const;

export const BUTTON_ACTION_PREFIX = "hilo_button_";

/** How far this machine's clock may be ahead of Slack's. */
const CLOCK_SKEW_MS = 5 * MINUTE_MS;

const KEPT_ECHOES = 5000;

const Posted = z.object({ ts: Timestamp });
const Replies = z.object({ messages: z.array(z.object({ reply_count: z.number().optional() })) });
const Traces = z.object({
  ts: Timestamp,
  user: z.string().nullish(),
  bot_id: z.string().nullish(),
  metadata: z
    .object({ event_payload: z.object({ key: z.string() }) })
    .optional()
    .catch(undefined),
  files: z
    .array(z.object({ id: z.string() }))
    .optional()
    .catch(undefined),
});

interface PosterParts {
  readonly api: SlackApi;
  readonly self: Self;
  readonly files: SlackFiles;
  readonly working: WorkingSigns;
}

export class SlackPoster implements Poster {
  readonly #parts: PosterParts;
  /** Hilo's own messages as the socket brought them back, by key or by file id. History can lag behind it. */
  readonly #echoes = new LRUCache<string, MessageId>({ max: KEPT_ECHOES });

  constructor(parts: PosterParts) {
    this.#parts = parts;
  }

  render(markdown: string, mentions: Mentions): string[] {
    return renderParts(markdown, MRKDWN, mentions);
  }

  async post(parcel: Parcel): Promise<MessageId> {
    const { part } = parcel;
    if (part.kind === "file") return this.#parts.files.upload(parcel, part.name, part.bytes);
    const message = {
      ...addressed(parcel, part.text),
      blocks: part.buttons.length === 0 ? undefined : blocksOf(part.text, part.buttons),
      metadata: { event_type: "hilo_delivery", event_payload: { key: parcel.key } },
    };
    const { ts } = await this.#parts.api.call("chat.postMessage", message, Posted);
    return ts;
  }

  /** Takes any event. */
  notice(event: unknown): void {
    const trace = traceOf(event, this.#parts.self);
    if (trace !== undefined) this.#echoes.set(trace.mark, trace.id);
  }

  async find(parcel: Parcel, sinceMs: number): Promise<{ id: MessageId } | "absent" | "unknown"> {
    const mark = parcel.part.kind === "file" ? this.#parts.files.uploadedId(parcel) : parcel.key;
    if (mark === undefined) return "absent";
    const found = this.#echoes.has(mark) ? "absent" : await this.#findInHistory(parcel, mark, sinceMs);
    // An echo may also have come while history was read.
    const echoed = this.#echoes.get(mark);
    return echoed === undefined ? found : { id: echoed };
  }

  async edit(message: MessageId, { conversation, part }: Parcel): Promise<void> {
    if (part.kind === "file")
      throw new ChatError("rejected", "cant_update_message", "A file cannot be edited.");
    const update = {
      channel: conversation,
      ts: message,
      text: part.text,
      // An empty list removes old blocks. `parse` stops an update from turning names into mentions.
      blocks: part.buttons.length === 0 ? [] : blocksOf(part.text, part.buttons),
      parse: "none",
      ...NO_UNFURLS,
    };
    await this.#parts.api.call("chat.update", update, Done);
  }

  react({ conversation }: Place, message: MessageId, emoji: string): Promise<void> {
    return setReaction(this.#parts.api, "reactions.add", { conversation, message }, emoji);
  }

  async whisper(person: PersonId, place: Place, text: string): Promise<void> {
    const { api } = this.#parts;
    const thread = (await this.#hasReplies(place)) ? place.thread : UNTHREADED;
    try {
      await api.call("chat.postEphemeral", { ...addressed({ ...place, thread }, text), user: person }, Done);
    } catch (error) {
      if (!isOutOfSight(error) && !hasCode(error, "user_not_in_channel", "is_archived")) throw error;
      const conversation = await openDm(api, person);
      await api.call("chat.postMessage", addressed({ conversation, thread: UNTHREADED }, text), Done);
    }
  }

  showWorking(place: Place): () => void {
    return this.#parts.working.show(place);
  }

  async #findInHistory(place: Place, mark: string, sinceMs: number): ReturnType<Poster["find"]> {
    const { api, self } = this.#parts;
    const args = { oldest: msToTimestamp(sinceMs - CLOCK_SKEW_MS), include_all_metadata: true };
    try {
      for await (const page of messagePages(api, place, args)) {
        const match = page.map((listed) => traceOf(listed, self)).find((trace) => trace?.mark === mark);
        if (match !== undefined) return { id: match.id };
      }
      return "absent";
    } catch (error) {
      if (error instanceof ChatError && error.kind === "rejected") return "unknown";
      throw error;
    }
  }

  /** An ephemeral message in a thread that has no replies is accepted and never shown. */
  async #hasReplies({ conversation: channel, thread: ts }: Place): Promise<boolean> {
    if (ts === UNTHREADED) return false;
    return this.#parts.api.call("conversations.replies", { channel, ts, limit: 2 }, Replies).then(
      ({ messages }) => messages.length > 1 || Boolean(messages[0]?.reply_count),
      () => false,
    );
  }
}

/**
 * If Hilo posted this message, gives the mark that identifies it (its key, or its file's id) and the id that
 * `post` gave.
 */
function traceOf(raw: unknown, self: Self): { mark: string; id: MessageId } | undefined {
  const message = Traces.safeParse(raw).data;
  if (message === undefined) return undefined;
  // Anyone in the workspace can read a key, and another app could copy it.
  const isOwn = message.user === self.userId || (Boolean(message.bot_id) && message.bot_id === self.botId);
  if (!isOwn) return undefined;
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
