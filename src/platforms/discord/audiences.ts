import type { ConversationId, Person } from "../../chat/types.ts";
import type { Circle, PersonId, Roster } from "../../ifc/readers.ts";
import { circleOf, isFullMember, isOutdated, type CircleRule, type SharedSets } from "./circles.ts";
import { type Guild, type GuildMember, rankKey } from "./guild.ts";
import type { Channel } from "./payloads.ts";
import { allows, CONNECT, permissionsOf, READ_HISTORY, SEND, SEND_IN_THREADS, VIEW } from "./permissions.ts";

/** People who have not joined such a guild can look into its open channels. */
const OPEN_TO_LOOKERS = ["DISCOVERABLE", "PREVIEW_ENABLED"];

/** A circle, with the conversations whose rosters use it. */
interface CachedCircle {
  readonly rule: CircleRule;
  readonly circle: Circle;
  readonly conversations: Set<ConversationId>;
}

/** Who reads each channel of a guild. */
export class Audiences {
  readonly #guild: Guild;
  readonly #sets: SharedSets = new Map();
  readonly #byRule = new Map<string, CachedCircle>();
  readonly #rulesInUse = new Map<ConversationId, string[]>();

  constructor(guild: Guild) {
    this.#guild = guild;
  }

  /** For a change to the roles, the owner, the member role or the whole list of members. */
  reset(): void {
    for (const cache of [this.#sets, this.#byRule, this.#rulesInUse]) cache.clear();
  }

  person(member: GuildMember): Person {
    const { id, name, handle, isBot } = member;
    const standing = isFullMember(this.#guild, member) ? "member" : "guest";
    return { id, name, handle, isBot, standing, isOwner: id === this.#guild.profile.owner_id };
  }

  /** For a private thread, `channel` is its parent and `insiders` are its members. */
  roster(conversation: ConversationId, channel: Channel, insiders?: ReadonlySet<PersonId>): Roster {
    const { kind } = channel;
    const connect = kind === "voice" ? CONNECT : 0n;
    const send = kind === "forum" || insiders !== undefined ? SEND_IN_THREADS : SEND;
    const keys: string[] = [];
    const circleFor = (wanted: bigint): Circle => {
      const rule = ruleOf(channel, wanted, insiders);
      const key = keyOf(rule);
      const cached = this.#byRule.get(key) ?? {
        rule,
        circle: circleOf(this.#guild, rule, this.#sets),
        conversations: new Set(),
      };
      this.#byRule.set(key, cached);
      cached.conversations.add(conversation);
      keys.push(key);
      return cached.circle;
    };

    const surely = circleFor(VIEW | READ_HISTORY | connect);
    const viewers = circleFor(VIEW);
    const roster: Roster = {
      surely,
      possibly: insiders === undefined && this.#reachesOutside(channel) ? "unlisted" : viewers,
      writers: circleFor(VIEW | send | connect),
      // Whoever reads history is a viewer too, so the circles can differ only by viewers who do not.
      hidesHistory: surely.allMembers !== viewers.allMembers || surely.people.size !== viewers.people.size,
    };
    this.#use(conversation, keys);
    return roster;
  }

  /** Drops the circles that no other conversation uses. */
  forget(conversation: ConversationId): void {
    this.#use(conversation, []);
    this.#rulesInUse.delete(conversation);
  }

  /** Takes note of a change that is already made. Returns the conversations whose rosters it made wrong. */
  memberChanged(before: GuildMember | undefined, after: GuildMember | undefined): Set<ConversationId> {
    const outdated = new Set<ConversationId>();
    if (before !== undefined && after !== undefined && rankKey(before) === rankKey(after)) return outdated;
    this.#sets.clear();
    for (const [key, { rule, circle, conversations }] of this.#byRule) {
      if (!isOutdated(this.#guild, rule, circle, before, after)) continue;
      this.#byRule.delete(key);
      for (const conversation of conversations) outdated.add(conversation);
    }
    return outdated;
  }

  #use(conversation: ConversationId, keys: string[]): void {
    for (const key of this.#rulesInUse.get(conversation) ?? []) {
      if (keys.includes(key)) continue;
      const conversations = this.#byRule.get(key)?.conversations;
      conversations?.delete(conversation);
      if (conversations?.size === 0) this.#byRule.delete(key);
    }
    this.#rulesInUse.set(conversation, keys);
  }

  #reachesOutside(channel: Channel): boolean {
    if (channel.kind === "announcement" || channel.linked_lobby) return true;
    const hasLookers = this.#guild.profile.features.some((feature) => OPEN_TO_LOOKERS.includes(feature));
    return hasLookers && allows(permissionsOf(this.#guild, channel.permission_overwrites, []), VIEW);
  }
}

/** Drops the overwrites that do not affect `wanted`, so that more channels can share one circle. */
function ruleOf(channel: Channel, wanted: bigint, insiders: ReadonlySet<PersonId> | undefined): CircleRule {
  if (insiders !== undefined) return { overwrites: channel.permission_overwrites, wanted, insiders };
  const overwrites = channel.permission_overwrites
    .map((overwrite) => ({ ...overwrite, allow: overwrite.allow & wanted, deny: overwrite.deny & wanted }))
    .filter(({ allow, deny }) => (allow | deny) !== 0n);
  return { overwrites, wanted };
}

function keyOf({ overwrites, wanted, insiders }: CircleRule): string {
  const terms = overwrites.map(({ id, isForRole, allow, deny }) => `${id} ${isForRole} ${allow} ${deny}`);
  return JSON.stringify([String(wanted), terms.sort(), insiders && [...insiders].sort()]);
}
