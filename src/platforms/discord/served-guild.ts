import { z } from "zod";
import type { Chat, Inbox } from "../../chat/port.ts";
import type { ChatEvent } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { SECOND_MS } from "../../support/clock.ts";
import { retry } from "../../support/retry.ts";
import { Changes } from "./changes.ts";
import { Feed } from "./feed.ts";
import { Guild } from "./guild.ts";
import { History } from "./history.ts";
import { linksOf } from "./links.ts";
import { MemberLoad } from "./member-load.ts";
import { Members } from "./members.ts";
import { type Deletion, type GuildSnapshot, Member, type Message, User } from "./payloads.ts";
import { Places } from "./places.ts";
import { DiscordPoster } from "./poster.ts";
import { Rosters } from "./rosters.ts";
import type { Session } from "./session.ts";
import { Sync } from "./sync.ts";

const Departure = z.object({ user: User });
const RateLimit = z.object({ retry_after: z.number() });

/** Connects one guild to its Hilo workspace, and keeps the copy of its members and channels current. */
export class ServedGuild {
  readonly guild: Guild;
  readonly places: Places;
  readonly rosters: Rosters;
  readonly sync: Sync;
  readonly feed: Feed;
  readonly inbox: Inbox;
  readonly #session: Session;
  readonly #poster: DiscordPoster;
  readonly #changes: Changes;
  readonly #timeOuts = new Map<PersonId, () => void>();
  /** Set from each snapshot until its members are all listed. */
  #load: MemberLoad | undefined;
  /** Counts the breaks in the event stream. Work that began before a break is dropped. */
  #breaks = 0;
  /** `lost` waits for a snapshot, `listing` waits for the members, and `whole` has both. */
  #stage: "lost" | "listing" | "whole" = "lost";
  #cancelReconsidering = (): void => {};

  constructor(snapshot: GuildSnapshot, session: Session, memberRole: string | undefined) {
    const guild = (this.guild = new Guild(snapshot, session.self));
    const places = (this.places = new Places(guild, session));
    const sync = (this.sync = new Sync(guild, session, memberRole));
    const rosters = (this.rosters = new Rosters(guild, places, sync, session));
    this.#session = session;
    this.#poster = new DiscordPoster(guild, places, rosters, session);
    this.#changes = new Changes(guild, sync, session);

    const chat: Chat = {
      workspace: `discord:${guild.id}`,
      name: snapshot.name,
      self: session.self,
      rosters,
      history: new History(guild, places, session),
      poster: this.#poster,
      ...linksOf(guild.id, places, session.dms),
    };
    this.inbox = session.host.open(chat);
    this.feed = new Feed(this.inbox, session);
  }

  get isLost(): boolean {
    return this.#stage === "lost";
  }

  /** A snapshot starts a new session, which does not replay what happened since the last one. */
  restart(snapshot: GuildSnapshot): void {
    this.lose();
    this.guild.reset(snapshot);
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
    if (this.sync.isCurrent) this.feed.push({ kind: "disconnected" });
    this.sync.isCurrent = false;
  }

  resume(): void {
    if (this.#stage === "listing") this.#listMembers();
    if (this.#stage !== "whole") return;
    this.sync.isCurrent = true;
    this.feed.push({ kind: "connected", resumed: true });
  }

  async close(): Promise<void> {
    this.#breaks++;
    this.#load?.cancel();
    this.#cancelReconsidering();
    this.sync.close();
    this.#poster.stop();
    for (const cancel of this.#timeOuts.values()) cancel();
    await this.feed.close();
  }

  dispatch(name: string, data: unknown): void {
    if (name === "GUILD_MEMBERS_CHUNK") this.#load?.addChunk(data);
    else if (name === "RATE_LIMITED") this.#load?.rateLimited(RateLimit.parse(data).retry_after * SECOND_MS);
    else if (name === "GUILD_MEMBER_REMOVE") this.#setMember(Departure.parse(data).user.id, undefined);
    else if (name === "GUILD_MEMBER_ADD" || name === "GUILD_MEMBER_UPDATE") {
      const member = Member.parse(data);
      this.#setMember(member.user.id, member);
    } else this.#report(this.#changes.apply(name, data));
  }

  receive(message: Message): void {
    const channel = this.guild.channels.get(message.channel_id);
    if (channel !== undefined && !message.edited_timestamp) channel.last_message_id = message.id;
    this.#inChannel(message.channel_id, () => [{ kind: "message", message: this.places.read(message) }]);
  }

  receiveDeletion({ channel_id: channel, ids }: Deletion): void {
    this.#inChannel(channel, () => {
      const { conversation } = this.places.of(channel);
      return ids.map((message) => ({ kind: "deleted", conversation, message }));
    });
  }

  /** An event in an unknown thread waits until Discord has said which channel the thread belongs to. */
  #inChannel(id: string, eventsOf: () => ChatEvent[]): void {
    const { dms, logger } = this.#session;
    const push = (): void => eventsOf().forEach((event) => this.feed.push(event));
    if (this.guild.channels.has(id) || dms.personIn(id) !== undefined) return push();
    this.places
      .channel(id)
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
    this.#load = new MemberLoad(this.guild.id, this.#session, (members) => {
      this.#load = undefined;
      this.guild.members = new Members();
      for (const member of members) {
        this.guild.setMember(member, this.#session.clock.now());
        this.#watchTimeOut(member.user.id, member);
      }
      void this.#goLive();
    });
  }

  async #goLive(): Promise<void> {
    const { clock, logger } = this.#session;
    const breaks = this.#breaks;
    await retry(async () => breaks === this.#breaks && this.sync.chooseMemberRole(), {
      clock,
      shouldRetry: (err) => {
        logger.error({ err }, "Could not store a Discord server's member role");
        return true;
      },
    });
    if (breaks !== this.#breaks) return;
    this.#stage = "whole";
    this.sync.renewAudiences();
    this.sync.isCurrent = true;
    logger.info({ guild: this.guild.id }, "Discord is connected");
    this.feed.release({ kind: "connected", resumed: false });
  }

  #setMember(id: PersonId, member: Member | undefined): void {
    if (this.#load !== undefined) return this.#load.addChange(id, member);
    this.#report(this.#changes.setMember(id, member));
    this.#watchTimeOut(id, member);
  }

  /** Discord sends no event when a member's time-out ends, so a timer ends it here. */
  #watchTimeOut(id: PersonId, member: Member | undefined): void {
    const { clock } = this.#session;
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
    this.#cancelReconsidering = this.#session.clock.after(SECOND_MS, () => void this.#reconsiderMemberRole());
  }

  /** Hilo can now see more channels, and they may show which role makes someone a full member. */
  async #reconsiderMemberRole(): Promise<void> {
    try {
      if (this.#stage !== "whole" || !(await this.sync.chooseMemberRole())) return;
      this.sync.renewAudiences();
      this.feed.push({ kind: "workspace_changed" });
    } catch (err) {
      this.#session.logger.error({ err }, "Could not store a Discord server's member role");
    }
  }
}
