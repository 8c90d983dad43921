// History as it is read in the background: where there is some, and one page of it at a time.
import { z } from "zod";
import { hasCode } from "../../chat/errors.ts";
import type { HistoryPage, HistorySource, PageRequest, StoredMessage } from "../../chat/port.ts";
import { type ChatMessage, type MessageId, type Place, UNTHREADED } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { unlessRejected } from "./api.ts";
import { firstStartMs, hasDmAlone } from "./arrivals.ts";
import { SERVER_VERB, typedCommand } from "./commands.ts";
import { guildOf } from "./dm-book.ts";
import type { Guild } from "./guild.ts";
import { isWritten } from "./incoming.ts";
import { latest, pageBefore } from "./pages.ts";
import { Channel, compareIds, Id, Identified, type Message, timeOf } from "./payloads.ts";
import { READ_HISTORY } from "./permissions.ts";
import { channelHolding, findChannel, placeOf, readMessage } from "./places.ts";
import type { GuildSession } from "./session.ts";
import { forgetSubject } from "./thread-names.ts";

const UNKNOWN_CHANNEL = "10003";
const UNKNOWN_MESSAGE = "10008";
/** Before a person's id, this stands for the DM that Hilo would have with them. */
const UNOPENED = "@";

const Archived = z.object({ threads: z.array(Channel), has_more: z.boolean().default(false) });

const NO_MESSAGES = { messages: [], threads: [], fromMs: 0, untilMs: Number.MAX_SAFE_INTEGER } as const;
const OUT_OF_SIGHT: HistoryPage = { ...NO_MESSAGES, untilMs: 0, gone: async () => [] };

/** Discord lists no DMs for a bot. Those that Hilo has not recorded can only be opened one by one, and looked into. */
export function sourcesOf({ guild, dms }: GuildSession): HistorySource[] {
  const readable = [...guild.channels.values()].filter((channel) => guild.hiloMay(channel, READ_HISTORY));
  const direct = [...guild.members.values()].flatMap(({ id, isBot }): HistorySource | [] => {
    const dm = dms.of(id);
    const source = { conversation: dm?.channel ?? UNOPENED + id, thread: UNTHREADED, isDm: true };
    if (dm === undefined) return isBot ? [] : { ...source, guessFor: id };
    if (dm.choices.length === 0) return { ...source, latestMs: dm.missedAtMs ?? 0 };
    return dm.choices.some((choice) => choice.guild === guild.id) ? source : [];
  });
  return [...readable.map((channel) => ({ ...withLatest(guild, channel), isDm: false })), ...direct];
}

export function unlistedDm(person: PersonId): Place {
  return { conversation: UNOPENED + person, thread: UNTHREADED };
}

export async function pageOf(
  session: GuildSession,
  place: Place,
  request: PageRequest,
): Promise<HistoryPage> {
  const { guild, dms } = session;
  const { conversation, thread } = place;
  if (conversation.startsWith(UNOPENED) || dms.personIn(conversation))
    return dmPage(session, conversation, request);

  const channel = await (thread === UNTHREADED
    ? findChannel(session, conversation)
    : threadChannel(session, place));
  // A thread that is not found may have been deleted, with all that was in it.
  if (channel === undefined && thread !== UNTHREADED && guild.channels.has(conversation))
    return { ...NO_MESSAGES, gone: (stored) => confirmGone(session, thread, stored) };
  if (channel === undefined || !guild.hiloMay(channel, READ_HISTORY)) return OUT_OF_SIGHT;

  const page = channel.kind === "forum" ? NO_MESSAGES : await messagesOf(session, channel.id, request);
  const hasThreads = request.cursor === undefined && !channel.isThread && channel.kind !== "voice";
  const listed = hasThreads
    ? [...guild.threadsOf(channel.id), ...(await archivedOf(session, channel, request))]
    : [];
  const threads = [...page.threads, ...listed.map((one) => withLatest(guild, one))];
  return { gone: async () => [], ...page, threads };
}

async function dmPage(
  session: GuildSession,
  conversation: string,
  request: PageRequest,
): Promise<HistoryPage> {
  const { api, dms, guild } = session;
  const person = dms.personIn(conversation) ?? conversation.slice(UNOPENED.length);
  if (dms.of(person) === undefined) {
    const body = { recipient_id: person };
    const opened = await unlessRejected(api.create(Identified, "/users/@me/channels", { body }));
    if (opened !== undefined) await dms.open(person, opened.id);
  }
  const dm = dms.of(person);
  if (dm === undefined) return OUT_OF_SIGHT;

  if (dm.choices.length === 0) {
    const missed = await latest(api, dm.channel, ({ timestamp }) => timestamp >= request.sinceMs);
    const first = missed.find((message) => isWritten(message) && isRequestOf(session, person, message));
    if (first === undefined) return OUT_OF_SIGHT;
    // This settles which guild the DM is for, as it would have if the message had been heard.
    const now = dms.of(person);
    const isUnsettled = now?.choices.length === 0 && now.waitingFrom === undefined;
    if (isUnsettled && session.isOnlyIn(person, guild.id)) await dms.choose(person, guild.id, dm.channel);
    else if (isUnsettled) await session.routeDm({ ...first, edited_timestamp: null });
  }
  return messagesOf(session, dm.channel, request);
}

async function messagesOf(
  session: GuildSession,
  channel: string,
  { cursor }: PageRequest,
): Promise<HistoryPage> {
  const page = await pageBefore(session.api, channel, cursor).catch((error: unknown) => {
    if (!hasCode(error, UNKNOWN_CHANNEL)) throw error;
  });
  if (page === undefined) return OUT_OF_SIGHT;
  const { messages, next } = page;
  const standing = new Set(messages.map(({ id }) => id));
  const isUnlisted = ({ message }: StoredMessage): boolean =>
    !standing.has(message) &&
    compareIds(message, next ?? "0") > 0 &&
    (!cursor || compareIds(message, cursor) < 0);
  const threads = messages.flatMap(({ id, thread }) =>
    thread ? { conversation: channel, thread: id, ...latestIn(thread) } : [],
  );
  return {
    messages: readAll(session, messages),
    threads,
    fromMs: next ? timeOf(next) : 0,
    untilMs: cursor ? timeOf(cursor) : NO_MESSAGES.untilMs,
    next,
    gone: (stored) => confirmGone(session, channel, stored.filter(isUnlisted)),
  };
}

/** Which of these messages stood in a channel and are deleted. Only Discord's own word for each counts. */
async function confirmGone(
  session: GuildSession,
  channel: string,
  stored: readonly StoredMessage[],
): Promise<MessageId[]> {
  const gone: MessageId[] = [];
  for (const { message, ...place } of stored) {
    if (!Id.safeParse(message).success || channelHolding(session, place, message) !== channel) continue;
    if (!(await isMissing(session, channel, message))) continue;
    // A reply whose note was lost stands beside its thread, and not in it.
    const mayBeBeside =
      channel !== place.conversation && session.guild.channels.get(place.conversation)?.kind !== "forum";
    if (!mayBeBeside || (await isMissing(session, place.conversation, message))) gone.push(message);
  }
  for (const message of gone) forgetSubject(session, channel, message);
  return gone;
}

async function isMissing({ api }: GuildSession, channel: string, message: MessageId): Promise<boolean> {
  try {
    await api.send("get", `/channels/${channel}/messages/${message}`);
    return false;
  } catch (error) {
    if (hasCode(error, UNKNOWN_MESSAGE, UNKNOWN_CHANNEL)) return true;
    throw error;
  }
}

/** A message opens its thread again, but by the end of a long outage the thread may be archived once more. */
export async function archivedOf(
  { api }: GuildSession,
  channel: Channel,
  { sinceMs }: Pick<PageRequest, "sinceMs">,
): Promise<Channel[]> {
  type CursorAfter = (last: Channel) => string | undefined;
  const list = async (path: string, cursorAfter: CursorAfter, before?: string): Promise<Channel[]> => {
    const query = { limit: "100", ...(before && { before }) };
    const page = await unlessRejected(api.get(Archived, `/channels/${channel.id}/${path}`, query));
    const last = page?.has_more ? page.threads.at(-1) : undefined;
    const next = last && cursorAfter(last);
    return [
      ...(page?.threads ?? []),
      ...(next && next !== before ? await list(path, cursorAfter, next) : []),
    ];
  };
  // Public threads are listed by when they were archived, the latest first, and private ones by their ids.
  const open = await list("threads/archived/public", ({ thread_metadata }) => {
    const archivedAt = thread_metadata?.archive_timestamp;
    return archivedAt && Date.parse(archivedAt) >= sinceMs ? archivedAt : undefined;
  });
  if (channel.kind !== "text") return open;
  return [...open, ...(await list("users/@me/threads/archived/private", ({ id }) => id))];
}

function withLatest(guild: Guild, channel: Channel): HistoryPage["threads"][number] {
  if (channel.kind !== "public_thread") return { ...placeOf(guild, channel.id), ...latestIn(channel) };
  return { conversation: channel.parent_id ?? channel.id, thread: channel.id, ...latestIn(channel) };
}

function latestIn({ id, last_message_id }: Pick<Channel, "id" | "last_message_id">) {
  const latest = last_message_id ?? id;
  return { latest, latestMs: timeOf(latest) };
}

/** Only a public thread of this conversation: any other has different readers. */
export async function threadChannel(session: GuildSession, place: Place): Promise<Channel | undefined> {
  const thread = await findChannel(session, place.thread);
  return thread?.parent_id === place.conversation && thread.kind === "public_thread" ? thread : undefined;
}

export function readAll(session: GuildSession, messages: readonly Message[]): ChatMessage[] {
  return messages
    .filter((message) => isWritten(message) && belongsHere(session, message))
    .map((message) => readMessage(session, message));
}

/** Hilo's own messages in a DM are left out, because they may have been written for another guild. */
function belongsHere(session: GuildSession, message: Message): boolean {
  const { guild, dms } = session;
  if (guild.channels.has(message.channel_id)) return true;
  const person = dms.personIn(message.channel_id) ?? "";
  return isRequestOf(session, person, message) && guildOf(dms.of(person), message.id) === guild.id;
}

/** A command counts only where it cannot have been run already, by another guild or by a version that kept no record. */
function isRequestOf(
  session: GuildSession,
  person: string,
  { author, content, timestamp }: Message,
): boolean {
  if (author.id !== person) return false;
  const command = typedCommand(content);
  if (command === undefined) return true;
  return command !== SERVER_VERB && timestamp >= firstStartMs(session) && hasDmAlone(session, person);
}
