import { z } from "zod";
import { ChatError } from "../../chat/errors.ts";
import type { Inbox } from "../../chat/port.ts";
import type { ChatEvent } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { SECOND_MS } from "../../support/clock.ts";
import { retry } from "../../support/retry.ts";
import { within } from "../../support/within.ts";
import { applyChange, applyMember } from "./changes.ts";
import { drafterOf } from "./drafter.ts";
import { Feed } from "./feed.ts";
import { Guild } from "./guild.ts";
import { historyOf } from "./history.ts";
import { fetchLinked } from "./linked.ts";
import { MemberLoad } from "./member-load.ts";
import { settleMemberRole } from "./member-role.ts";
import { type Deletion, type GuildSnapshot, Member, type Message, User } from "./payloads.ts";
import { findChannel, linksOf, placeOf, readMessage } from "./places.ts";
import { posterOf } from "./poster.ts";
import { rostersOf } from "./rosters.ts";
import { type GuildSession, guildSession, type Session } from "./session.ts";
import { adopt, forgetSubject, resumeRenaming } from "./thread-names.ts";

const WAIT_MS = 20 * SECOND_MS;

const Departure = z.object({ user: User });
const RateLimit = z.object({ retry_after: z.number() });

/** Connects one guild to its Hilo workspace, and keeps the copy of its members and channels current. */
export class ServedGuild {
  readonly guild: Guild;
  readonly session: GuildSession;
  readonly feed: Feed;
  readonly inbox: Inbox;
  /** Whether the copy is complete and up to date. Rosters are read only while it is. */
  isCurrent = false;
  /** Resolves when the copy next becomes current, or is closed. */
  #nextCurrent = Promise.withResolvers<void>();
  readonly #closing = new AbortController();
  readonly #timeOuts = new Map<PersonId, () => void>();
  /** Set from each snapshot until its members are all listed. */
  #load: MemberLoad | undefined;
  /** Counts the breaks in the event stream. Work that began before a break is dropped. */
  #breaks = 0;
  /** `lost` waits for a snapshot, `listing` waits for the members, and `whole` has both. */
  #stage: "lost" | "listing" | "whole" = "lost";
  #cancelReconsidering = (): void => {};
  #settling: Promise<boolean> | undefined;

  constructor(snapshot: GuildSnapshot, shared: Session) {
    const guild = new Guild(snapshot, shared.self);
    const session = guildSession(shared, guild, this.#closing.signal);
    this.guild = guild;
    this.session = session;
    const poster = posterOf(session);
    this.inbox = session.host.open({
      workspace: `discord:${guild.id}`,
      name: snapshot.name,
      self: session.self,
      rosters: rostersOf(session, (reader) => this.whenCurrent(reader)),
      history: historyOf(session),
      poster,
      drafter: drafterOf(session, poster),
      fetchLinked: (link) => fetchLinked(session, link),
      ...linksOf(session),
    });
    this.feed = new Feed(this.inbox, session);
    resumeRenaming(session);
  }

  /** Calls `reader` once the copy is up to date. Fails if that takes too long. */
  async whenCurrent<T>(reader: () => T): Promise<T> {
    if (!this.isCurrent) await within(this.session.clock, WAIT_MS, this.#nextCurrent.promise);
    if (this.isCurrent) return reader();
    throw new ChatError("doubtful", "not_in_sync", "Hilo is still waiting for Discord's list of members.");
  }

  get isLost(): boolean {
    return this.#stage === "lost";
  }

  /** A snapshot starts a new session, which does not replay what happened since the last one. */
  restart(snapshot: GuildSnapshot): void {
    this.lose();
    this.guild.reset(snapshot);
    for (const thread of snapshot.threads) adopt(this.session, thread);
    this.#listMembers();
  }

  /** The session is over, or the guild is out of service. Only a new snapshot mends that. */
  lose(): void {
    this.interrupt();
    this.#stage = "lost";
    this.#load = undefined;
  }

  interrupt(): void {
    this.#breaks++;
    this.#load?.cancel();
    if (!this.isCurrent) return;
    this.feed.push({ kind: "disconnected" });
    this.isCurrent = false;
    this.#nextCurrent = Promise.withResolvers();
  }

  resume(): void {
    if (this.#stage === "listing") this.#listMembers();
    if (this.#stage !== "whole") return;
    this.isCurrent = true;
    this.#nextCurrent.resolve();
    this.feed.push({ kind: "connected", resumed: true });
  }

  async close(): Promise<void> {
    this.#breaks++;
    this.#load?.cancel();
    this.#cancelReconsidering();
    this.isCurrent = false;
    this.#nextCurrent.resolve();
    this.#closing.abort();
    for (const cancel of this.#timeOuts.values()) cancel();
    await this.feed.flushed();
  }

  dispatch(name: string, data: unknown): void {
    if (name === "GUILD_MEMBERS_CHUNK") this.#load?.addChunk(data);
    else if (name === "RATE_LIMITED") this.#load?.rateLimited(RateLimit.parse(data).retry_after * SECOND_MS);
    else if (name === "GUILD_MEMBER_REMOVE") this.#setMember(Departure.parse(data).user.id, undefined);
    else if (name === "GUILD_MEMBER_ADD" || name === "GUILD_MEMBER_UPDATE") {
      const member = Member.parse(data);
      this.#setMember(member.user.id, member);
    } else this.#report(applyChange(this.session, name, data));
  }

  receive(message: Message): void {
    const channel = this.guild.channels.get(message.channel_id);
    if (channel !== undefined && !message.edited_timestamp) channel.last_message_id = message.id;
    this.#inChannel(message.channel_id, () => [
      { kind: "message", message: readMessage(this.session, message) },
    ]);
  }

  receiveDeletion({ channel_id: channel, ids }: Deletion): void {
    for (const message of ids) forgetSubject(this.session, channel, message);
    this.#inChannel(channel, () => {
      const { conversation } = placeOf(this.guild, channel);
      return ids.map((message) => ({ kind: "deleted", conversation, message }));
    });
  }

  /** An event in an unknown thread waits until Discord has said which channel the thread belongs to. */
  #inChannel(id: string, eventsOf: () => ChatEvent[]): void {
    const { dms, logger } = this.session;
    const push = (): void => eventsOf().forEach((event) => this.feed.push(event));
    if (this.guild.channels.has(id) || dms.personIn(id) !== undefined) return push();
    findChannel(this.session, id)
      .then((channel) => channel && push())
      .catch((err: unknown) => {
        logger.warn({ err, channel: id }, "Could not look up a Discord thread");
        this.feed.startOver();
      });
  }

  #listMembers(): void {
    this.#load?.cancel();
    this.#stage = "listing";
    this.feed.hold();
    this.#load = new MemberLoad(this.guild.id, this.session, (members) => {
      this.#load = undefined;
      this.guild.members.clear();
      this.guild.groups.clear();
      for (const member of members) {
        this.guild.setMember(member, this.session.clock.now());
        this.#watchTimeOut(member.user.id, member);
      }
      void this.#goLive();
    });
  }

  async #goLive(): Promise<void> {
    const { clock, logger } = this.session;
    const breaks = this.#breaks;
    await retry(async () => breaks === this.#breaks && this.#settleMemberRole(), {
      clock,
      shouldRetry: (err) => {
        logger.error({ err }, "Could not store a Discord server's member role");
        return true;
      },
    });
    if (breaks !== this.#breaks) return;
    this.#stage = "whole";
    this.session.audiences.reset();
    this.isCurrent = true;
    this.#nextCurrent.resolve();
    logger.info({ guild: this.guild.id }, "Discord is connected");
    this.feed.release({ kind: "connected", resumed: false });
  }

  #setMember(id: PersonId, member: Member | undefined): void {
    if (this.#load !== undefined) return this.#load.addChange(id, member);
    this.#report(applyMember(this.session, id, member));
    this.#watchTimeOut(id, member);
  }

  /** Discord sends no event when a member's time-out ends, so a timer ends it here. */
  #watchTimeOut(id: PersonId, member: Member | undefined): void {
    const { clock } = this.session;
    this.#timeOuts.get(id)?.();
    this.#timeOuts.delete(id);
    const leftMs = (member?.communication_disabled_until ?? 0) - clock.now();
    if (member === undefined || leftMs <= 0) return;
    const end = (): void => {
      if (this.#stage === "whole") this.#setMember(id, { ...member, communication_disabled_until: null });
    };
    this.#timeOuts.set(id, clock.after(leftMs, end));
  }

  /** Changes are not reported until the guild is whole, because `connected` then makes Hilo read it all again. */
  #report(events: readonly ChatEvent[]): void {
    if (this.#stage !== "whole") return;
    for (const event of events) this.feed.push(event);
    if (!events.some(({ kind }) => kind === "hilo_joined")) return;
    // Discord reveals channels one event at a time, and a guess from the first few could be wrong for good.
    this.#cancelReconsidering();
    this.#cancelReconsidering = this.session.clock.after(SECOND_MS, () => void this.#reconsiderMemberRole());
  }

  #settleMemberRole(): Promise<boolean> {
    this.#settling ??= settleMemberRole(this.session).finally(() => (this.#settling = undefined));
    return this.#settling;
  }

  /** Hilo can now see more channels, and they may show which role makes someone a full member. */
  async #reconsiderMemberRole(): Promise<void> {
    try {
      if (this.#stage !== "whole" || !(await this.#settleMemberRole())) return;
      this.feed.push({ kind: "workspace_changed" });
    } catch (err) {
      this.session.logger.error({ err }, "Could not store a Discord server's member role");
    }
  }
}
