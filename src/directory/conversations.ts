import type { RosterReader } from "../chat/port.ts";
import {
  type Conversation,
  type ConversationId,
  type ListedChannel,
  type Place,
  UNTHREADED,
} from "../chat/types.ts";
import { NOBODY, type PersonId } from "../ifc/readers.ts";
import { type Sealed, seal } from "../ifc/sealed.ts";
import { setting, settingsUnder } from "../store/settings.ts";
import type { Store } from "../store/store.ts";
import { MINUTE_MS } from "../support/clock.ts";
import { Lookup, type LookupNeeds } from "./lookup.ts";
import { storeConversation, storedConversations } from "./stored-rows.ts";

const UNJOINED_TRUST_MS = MINUTE_MS;

/** A conversation without its name, which only its readers may know. */
export type KnownConversation = Omit<Conversation, "name">;

/** The conversations of one workspace. */
export class Conversations {
  /** Rises whenever `lastKnown` may answer differently. */
  version = 0;
  readonly #store: Store;
  readonly #rosters: RosterReader;
  readonly #needs: LookupNeeds;
  readonly #lastKnown = new Map<ConversationId, KnownConversation>();
  readonly #names = new Map<ConversationId, string>();
  readonly #lookups = new Map<ConversationId, Lookup<Conversation | undefined>>();
  readonly #dms = new Map<PersonId, ConversationId>();
  readonly #channelList: Lookup<ListedChannel[]>;
  /** The channels that Hilo is in. */
  #channels = new Map<ConversationId, ListedChannel>();
  /** Those that the list called public, and of which nothing has been heard since. */
  #listedAsPublic = new Set<ConversationId>();
  #readAheads = 0;

  constructor(store: Store, rosters: RosterReader, needs: LookupNeeds) {
    this.#store = store;
    this.#rosters = rosters;
    this.#needs = needs;
    for (const stored of storedConversations(store)) this.#remember(stored);
    this.#channelList = new Lookup(
      needs,
      () => rosters.channels(),
      (channels) => {
        this.#channels = new Map(channels.map((channel) => [channel.id, channel]));
        this.#listedAsPublic = new Set(channels.filter(({ isPublic }) => isPublic).map(({ id }) => id));
      },
    );
  }

  /** Good for guessing what is worth checking. Never for deciding who may read. */
  get lastKnown(): ReadonlyMap<ConversationId, KnownConversation> {
    return this.#lastKnown;
  }

  nameOf(id: ConversationId): Sealed<string> {
    const listed = this.current(id) ? undefined : this.#channels.get(id)?.name;
    return seal([id], listed ?? this.#names.get(id) ?? "");
  }

  isDm(id: ConversationId): boolean {
    return this.#lastKnown.get(id)?.kind === "dm";
  }

  /** Undefined unless it has been read since it last may have changed. A DM's people never change. */
  current(id: ConversationId): KnownConversation | undefined {
    const conversation = this.#lastKnown.get(id);
    return conversation?.kind === "dm" || this.#lookups.get(id)?.isCurrent ? conversation : undefined;
  }

  /** False if that is not known. Only a channel that Hilo is in counts, since only its changes are reported. */
  isSurelyPublic(id: ConversationId): boolean {
    return this.#channels.has(id) && (this.current(id)?.surely.allMembers ?? this.#listedAsPublic.has(id));
  }

  ensureList(): Promise<void> {
    return this.#channelList.ensure();
  }

  /** As `joined`, but never from an older list: undefined if it cannot be read just now. */
  async joinedNow(): Promise<Omit<ListedChannel, "name">[] | undefined> {
    await this.#channelList.ensure();
    if (!this.#channelList.isCurrent) return undefined;
    return Array.from(this.#channels.values(), ({ id, isQuiet }) => ({ id, isQuiet }));
  }

  async ensure(id: ConversationId): Promise<void> {
    if (!this.current(id)) await this.#lookupOf(id).ensure();
  }

  /** As `ensure`, for when nobody waits. */
  async readAhead(id: ConversationId): Promise<void> {
    if (!this.current(id)) await this.#lookupOf(id).readAhead();
  }

  /** No event comes from a channel that Hilo is not in, so what was read of it holds only for a while. */
  expireIfUnwatched(id: ConversationId): void {
    if (this.#channels.has(id) || this.#lastKnown.get(id)?.kind !== "channel") return;
    const lookup = this.#lookups.get(id);
    if (lookup?.isCurrent && lookup.ageMs > UNJOINED_TRUST_MS) lookup.invalidate();
  }

  async refresh(id: ConversationId): Promise<void> {
    if (this.#lastKnown.get(id)?.kind !== "dm") await this.#lookups.get(id)?.refresh();
  }

  invalidate(id: ConversationId): void {
    this.#listedAsPublic.delete(id);
    this.#channelList.invalidate();
    this.invalidateMembers(id);
  }

  /** What the list of channels says of it still holds. */
  invalidateMembers(id: ConversationId): void {
    this.#lookups.get(id)?.invalidate();
    for (const [from, to] of settingsUnder(this.#store, "moved:")) {
      if (to === id) this.#lookups.get(from)?.invalidate();
    }
  }

  invalidateAll(): void {
    this.#listedAsPublic.clear();
    this.#channelList.invalidate();
    for (const lookup of this.#lookups.values()) lookup.invalidate();
  }

  /** Reads what is not current, so that few turns wait and search knows where to look. */
  async readAllAhead(): Promise<void> {
    const { background } = this.#needs;
    const mine = ++this.#readAheads;
    await this.#channelList.ensure();
    // The list vouches for the public channels, so those can come last.
    const ids = new Set([...this.#channels.keys(), ...this.#lastKnown.keys()]);
    for (const id of [...ids.difference(this.#listedAsPublic), ...this.#listedAsPublic]) {
      if (mine !== this.#readAheads) return;
      if (this.current(id)) continue;
      await this.readAhead(id);
      // A platform that answers from memory would otherwise leave no room for anything else.
      await background.sleep(0);
    }
  }

  /** The channels that Hilo is in. The caller must check which of them its reader may know of. */
  async joined(): Promise<ConversationId[]> {
    await this.#channelList.ensure();
    return [...this.#channels.keys()];
  }

  /** Several can share a name, and the caller must check which of them its reader may know of. */
  async named(name: string): Promise<ConversationId[]> {
    await this.#channelList.ensure();
    const wanted = name.toLowerCase();
    const listed = Array.from(this.#channels.values(), ({ id, name }) => [id, name] as const);
    const matches = [...listed, ...this.#names].filter(
      ([id, each]) => id === name || (wanted !== "" && each.toLowerCase() === wanted),
    );
    return [...new Set(matches.map(([id]) => id))];
  }

  async dmWith(person: PersonId): Promise<Place> {
    const id = this.#dms.get(person) ?? (await this.#rosters.openDm(person));
    this.#dms.set(person, id);
    await this.ensure(id);
    return { conversation: id, thread: UNTHREADED };
  }

  #lookupOf(id: ConversationId): Lookup<Conversation | undefined> {
    const lookup =
      this.#lookups.get(id) ??
      new Lookup(
        this.#needs,
        (reading) => this.#rosters.conversation(setting(this.#store, `moved:${id}`) ?? id, reading),
        (conversation) => this.#accept(id, conversation),
      );
    this.#lookups.set(id, lookup);
    return lookup;
  }

  #accept(id: ConversationId, found: Conversation | undefined): void {
    const before = this.#lastKnown.get(id);
    const name = this.#names.get(id);
    // What Hilo cannot see has no sure reader, and takes nothing from elsewhere.
    const hidden = { surely: NOBODY, possibly: "unlisted", writers: NOBODY } as const;
    const after = found
      ? { ...found, id }
      : { ...hidden, id, name: name ?? "", kind: before?.kind ?? "channel" };
    this.#remember(after);
    const isSame =
      name === after.name &&
      before?.kind === after.kind &&
      before.surely.allMembers === after.surely.allMembers;
    if (isSame) return;
    // If the write must be tried again, it stores what is known by then.
    const latest = (): Conversation => ({
      ...after,
      ...this.#lastKnown.get(id),
      name: this.#names.get(id) ?? "",
    });
    this.#needs.background.insist("storing a conversation", () =>
      this.#store.commit((tx) => storeConversation(tx, latest())),
    );
  }

  #remember({ name, ...conversation }: Conversation): void {
    this.#lastKnown.set(conversation.id, withDmWriters(conversation));
    this.#names.set(conversation.id, name);
    this.version++;
  }
}

/** Any full member could write to a person, so any may have Hilo do it. */
function withDmWriters(conversation: KnownConversation): KnownConversation {
  if (conversation.kind !== "dm" || conversation.surely.people.size !== 1) return conversation;
  return { ...conversation, writers: { allMembers: true, people: conversation.surely.people } };
}
