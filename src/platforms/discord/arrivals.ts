// Tells whether a post has arrived. Discord's history does not show a post's key, so this rests on order: posts
// go out one after another in a place, and Hilo remembers the last that is known to have arrived there.
import { DRAFT_CURSOR } from "../../chat/draft.ts";
import type { Poster } from "../../chat/port.ts";
import { type MessageId, type Parcel, type Place, UNTHREADED, WAITING_MARK } from "../../chat/types.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { isOwn, isWritten, repliedTo } from "./incoming.ts";
import { FINISHED_DRAFT, isAside } from "./outgoing.ts";
import { latest } from "./pages.ts";
import { compareIds, type Message, oldestFirst } from "./payloads.ts";
import { channelHolding, mayReadHistory, noteReply } from "./places.ts";
import type { GuildSession, Session } from "./session.ts";

/** Discord refuses a second message with the same nonce for "a few minutes". */
export const NONCE_LIFE_MS: number = 2 * MINUTE_MS;
export const CLOCK_SKEW_MS: number = MINUTE_MS;
const ASIDES_MARKED_SINCE = "discord:asides-marked-since";

/** One of Hilo's messages, and the channel that it stands in. */
export type Arrival = Pick<Message, "id" | "channel_id">;

export async function find(
  session: GuildSession,
  parcel: Parcel,
  sinceMs: number,
): ReturnType<Poster["find"]> {
  const { guild, echoes, clock } = session;
  const last = lastArrival(session, parcel);
  if (last.key === parcel.key) return { id: last.id };

  const own = echoes.has(parcel.key) ? [] : await postsIn(session, parcel, sinceMs - CLOCK_SKEW_MS);
  const unclaimed = own.filter(({ id, nonce }) => compareIds(id, last.id) > 0 && !nonce);
  const isInTime = ({ timestamp }: Message): boolean => timestamp >= sinceMs;
  const alike = unclaimed.filter((message) => looksLike(message, parcel));
  const found =
    echoes.get(parcel.key)?.[0] ??
    own.find(({ nonce }) => nonce === parcel.key) ??
    (parcel.mayBeReworded && firstAnswer(session, parcel, unclaimed.filter(isInTime), own)) ??
    alike.find(isInTime);
  if (found !== undefined) {
    await noteArrival(session, parcel, found);
    return { id: found.id };
  }

  // While Discord knows the nonce, another attempt is safe even if the first one is there after all.
  if (parcel.mayBeReworded || clock.now() - sinceMs < NONCE_LIFE_MS) return "absent";
  const doubted = alike.at(-1);
  // The outbox gives this parcel up, and its message must not pass for a later one's.
  if (doubted !== undefined) await noteArrival(session, { ...parcel, key: "" }, doubted);
  return doubted === undefined && mayReadHistory(guild, parcel.conversation) ? "absent" : "unknown";
}

/** Only the gateway shows a key. The same text is no proof, since two replies can have it. */
export async function twinsOf(
  session: GuildSession,
  place: Place,
  key: string,
  message: MessageId,
): Promise<MessageId[]> {
  const others = session.echoes.get(key)?.filter(({ id }) => id !== message) ?? [];
  const twins = others.filter(
    ({ channel_id }) => channel_id === place.thread || channel_id === place.conversation,
  );
  for (const twin of twins) if (standsBeside(place, twin)) await noteReply(session, twin.id);
  return twins.map(({ id }) => id);
}

export function noteEcho({ echoes }: Session, key: string, { id, channel_id }: Arrival): void {
  const known = echoes.get(key) ?? [];
  if (!known.some((echo) => echo.id === id)) echoes.set(key, [...known, { id, channel_id }]);
}

export async function noteArrival(session: GuildSession, parcel: Parcel, arrival: Arrival): Promise<void> {
  const { host, logger } = session;
  noteEcho(session, parcel.key, arrival);
  // Discord answers a repeated key with the earlier message, which must not set the mark back.
  const isLatest = compareIds(arrival.id, lastArrival(session, parcel).id) > 0;
  const noted = isLatest ? host.remember(lastPostKey(parcel), `${arrival.id} ${parcel.key}`) : undefined;
  if (standsBeside(parcel, arrival)) await Promise.all([noted, noteReply(session, arrival.id)]);
  // Not awaiting it makes it share one commit with the outbox's record of the post: both are stored, or neither.
  else noted?.catch((err: unknown) => logger.warn({ err }, "Could not note a Discord post"));
}

/** Whether Hilo's last post in a place is a reply in the channel itself. */
export function isAnsweredBeside(session: GuildSession, place: Place): boolean {
  return channelHolding(session, place, lastArrival(session, place).id) === place.conversation;
}

/** Earlier versions did not mark their asides, so what stands before this time cannot be told from an answer. */
export async function noteFirstStart({ host, clock }: Session): Promise<void> {
  if (host.recall(ASIDES_MARKED_SINCE) === undefined)
    await host.remember(ASIDES_MARKED_SINCE, String(clock.now()));
}

export function firstStartMs({ host }: Session): number {
  return Number(host.recall(ASIDES_MARKED_SINCE) ?? Infinity);
}

/** What the outbox may have posted in a place since then, oldest first. */
export async function postsIn(session: GuildSession, place: Place, sinceMs: number): Promise<Message[]> {
  const { guild, api, self } = session;
  const { conversation, thread } = place;
  const isRecent = ({ timestamp }: Message): boolean => timestamp >= sinceMs;
  const beside = await latest(api, conversation, isRecent);
  const starter = beside.find(({ id }) => id === thread);
  const hasThread = thread !== UNTHREADED && (!starter || starter.thread || guild.channels.has(thread));
  const inside = hasThread ? await latest(api, thread, isRecent) : [];
  const isPost = (message: Message): boolean =>
    isOwn(message, self) && isWritten(message) && !isAside(message);
  const replies = beside.filter((message) => (repliedTo(message) ?? UNTHREADED) === thread);
  return [...inside, ...replies].filter(isPost).sort(oldestFirst);
}

/** The message that has this parcel's position, whatever it says. A wrong one would lose an answer. */
function firstAnswer(
  session: GuildSession,
  parcel: Parcel,
  unclaimed: readonly Message[],
  own: readonly Message[],
): Message | undefined {
  const isCard = ({ components, edited_timestamp, content }: Message): boolean =>
    components.length > 0 || (!!edited_timestamp && !content.endsWith(FINISHED_DRAFT));
  const isInterim = ({ content }: Message): boolean =>
    content.startsWith(WAITING_MARK) || content.endsWith(DRAFT_CURSOR);
  const first = unclaimed.find((message) => !isCard(message) && !isInterim(message));
  if (first === undefined || !isInOrder(session, parcel)) return undefined;

  const { part } = parcel;
  const isSameKind =
    part.kind === "file" ? first.content === "" : first.content !== "" && part.buttons.length === 0;
  const isMarked = first.timestamp >= firstStartMs(session);
  const mayBeTwin = own.some((other) => compareIds(other.id, first.id) < 0 && isSame(other, first));
  return isSameKind && isMarked && !mayBeTwin ? first : undefined;
}

/**
 * Whether all of Hilo's posts there belong to one line of talk. Any run may post at the top of a channel, and
 * each of a person's guilds in their DM.
 */
function isInOrder(session: GuildSession, { conversation, thread }: Place): boolean {
  const person = session.dms.personIn(conversation);
  if (person !== undefined) return hasDmAlone(session, person);
  return thread !== UNTHREADED || session.guild.channels.get(conversation)?.isThread === true;
}

/** Whether no other guild has a part in this person's DM, or has had one. */
export function hasDmAlone({ guild, dms, isOnlyIn }: GuildSession, person: string): boolean {
  const { choices = [], offers = [] } = dms.of(person) ?? {};
  return isOnlyIn(person, guild.id) && [...choices, ...offers].every((each) => each.guild === guild.id);
}

/** Discord trims texts and renames files, so those are compared loosely. */
function looksLike({ content, attachments }: Message, { part }: Parcel): boolean {
  return part.kind === "file"
    ? attachments[0]?.size === part.bytes.length
    : content.trim() === part.text.trim();
}

function isSame(one: Message, other: Message): boolean {
  return one.content === other.content && one.attachments[0]?.size === other.attachments[0]?.size;
}

export function standsBeside({ conversation, thread }: Place, { channel_id }: Arrival): boolean {
  return thread !== UNTHREADED && channel_id === conversation;
}

function lastArrival({ host }: GuildSession, place: Place): { id: MessageId; key: string | undefined } {
  const [id = "0", key] = host.recall(lastPostKey(place))?.split(" ") ?? [];
  return { id, key };
}

function lastPostKey({ conversation, thread }: Place): string {
  return `discord:last-post:${conversation}:${thread}`;
}
