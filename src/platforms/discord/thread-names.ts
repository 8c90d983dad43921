// A thread that Hilo opens is named after the message that it starts from. No model chooses the name, and it says
// nothing that the channel's readers cannot see right above it.
import { crc32 } from "node:zlib";
import { isRejection } from "../../chat/errors.ts";
import type { ChatMessage, MessageId } from "../../chat/types.ts";
import { shortened } from "../../support/inline.ts";
import { retry } from "../../support/retry.ts";
import type { Guild } from "./guild.ts";
import type { Channel } from "./payloads.ts";
import { allows, permissionsOf, READ_HISTORY, VIEW, VIEW_AUDIT_LOG } from "./permissions.ts";
import type { GuildSession } from "./session.ts";

const PLAIN_NAME = "Hilo";
const OWED = "discord:renames:";
const MAX_CHARS = 60;
/** Spoilers, addresses, other mentions than of people, and Markdown's marks. A name would show each as it is typed. */
const NOT_WORDS =
  /\|\|[^]*?\|\||https?:\/\/\S+|<[^\s<>]+>|@Hilo\b[,:]?|^-# .*|^[#>]+|(?<!\d)\*|\*(?!\d)|[`~\\]/gm;
const PERSON = /<@(\d+)>/g;

/** Keeps the start of a message on which a thread may be opened. An edit also renames its thread. */
export function noteSubject(session: GuildSession, message: ChatMessage): void {
  if (message.thread !== message.id) return;
  const text = message.text.replaceAll(PERSON, (_, id: string) => session.guild.members.get(id)?.name ?? "");
  const subject = shortened(text.replaceAll(NOT_WORDS, "").replaceAll(/\s+/g, " ").trim(), MAX_CHARS);
  session.subjects.set(message.id, subject);
  if (message.editedAtMs !== undefined) follow(session, message.conversation, message.id);
}

/** The name is a copy of a message's words, so it goes when the message does. */
export function forgetSubject(session: GuildSession, channel: string, message: MessageId): void {
  session.subjects.delete(message);
  follow(session, channel, message);
}

export function nameFor({ guild, subjects }: GuildSession, channel: string, message: MessageId): string {
  const parent = guild.channels.get(channel);
  return (parent && auditorsRead(guild, parent) && subjects.get(message)) || PLAIN_NAME;
}

/** For a thread that Hilo has opened, or may have. Its message can have changed meanwhile. */
export function noteOpened(session: GuildSession, channel: string, thread: MessageId, name: string): void {
  note(session, keyOf(thread), fingerprint(name));
  follow(session, channel, thread);
}

/** A crash can come between opening a thread and noting that. Discord tells whose it is. */
export function adopt(session: GuildSession, { id, kind, owner_id, name }: Channel): void {
  const hasSubject = kind === "public_thread" && owner_id === session.self && name !== PLAIN_NAME;
  if (hasSubject && session.host.recall(keyOf(id)) === undefined)
    note(session, keyOf(id), fingerprint(name ?? ""));
}

/** Makes the changes of name that an earlier process left undone. */
export function resumeRenaming(session: GuildSession): void {
  for (const [thread, channel] of owedRenames(session)) void rename(session, channel, thread);
}

function follow(session: GuildSession, channel: string, thread: MessageId): void {
  if (!isOutdated(session, channel, thread)) return;
  const owed = owedRenames(session);
  if (owed.has(thread)) return;
  saveOwed(session, owed.set(thread, channel));
  void rename(session, channel, thread);
}

/** Discord allows few changes of a name, so one can wait for minutes. It is owed until Discord has answered. */
async function rename(session: GuildSession, channel: string, thread: MessageId): Promise<void> {
  const { api, clock, closed, logger } = session;
  async function attempt(): Promise<void> {
    const name = nameFor(session, channel, thread);
    // An archived thread takes no change unless it is opened with it.
    await api.send("patch", `/channels/${thread}`, { body: { name, archived: false } });
    note(session, keyOf(thread), fingerprint(name));
  }
  try {
    do await retry(attempt, { clock, signal: closed, shouldRetry: (error) => !isRejection(error) });
    while (isOutdated(session, channel, thread));
  } catch (err) {
    if (closed.aborted) return;
    logger.warn({ err }, "Could not rename a Discord thread");
  }
  const owed = owedRenames(session);
  owed.delete(thread);
  saveOwed(session, owed);
}

function isOutdated(session: GuildSession, channel: string, thread: MessageId): boolean {
  const given = session.host.recall(keyOf(thread));
  return given !== undefined && given !== fingerprint(nameFor(session, channel, thread));
}

/** The channel of each thread whose name is still to be changed. */
function owedRenames({ host, guild }: GuildSession): Map<MessageId, string> {
  return new Map(JSON.parse(host.recall(OWED + guild.id) ?? "[]"));
}

function saveOwed(session: GuildSession, owed: ReadonlyMap<MessageId, string>): void {
  note(session, OWED + session.guild.id, JSON.stringify([...owed]));
}

function note({ host, logger }: GuildSession, key: string, value: string): void {
  host.remember(key, value).catch((err: unknown) => {
    logger.warn({ err }, "Could not note the name of a Discord thread");
  });
}

/** The server's audit log shows a new thread's name, also to those who cannot read its channel. */
function auditorsRead(guild: Guild, { permission_overwrites: overwrites }: Channel): boolean {
  const reads = (roles: readonly string[], person: string): boolean =>
    person === guild.profile.owner_id ||
    allows(permissionsOf(guild, overwrites, roles, person), VIEW | READ_HISTORY);
  return guild.groups
    .values()
    .filter(({ roles }) => allows(permissionsOf(guild, [], roles), VIEW_AUDIT_LOG))
    .every(({ roles, people }) => people.values().every((person) => reads(roles, person)));
}

/** The words themselves are not stored, since nothing would erase them with their message. */
function fingerprint(name: string): string {
  return String(crc32(name));
}

function keyOf(thread: MessageId): string {
  return `discord:named:${thread}`;
}
