import type { RosterReader } from "../chat/port.ts";
import type { ChatEvent, ConversationId, Person } from "../chat/types.ts";
import { mayRead, type Reader } from "../ifc/flow.ts";
import { type Audience, type Label, WORKSPACE } from "../ifc/label.ts";
import { ALL_MEMBERS, type PersonId, type Policy, type Readers, type Roster } from "../ifc/readers.ts";
import type { Records } from "../store/records.ts";
import { Background } from "../support/background.ts";
import { SECOND_MS } from "../support/clock.ts";
import { Conversations } from "./conversations.ts";
import { withoutDeactivated } from "./deactivated.ts";
import { People } from "./people.ts";

const WORKSPACE_ROSTER: Roster = { surely: ALL_MEMBERS, possibly: ALL_MEMBERS, writers: ALL_MEMBERS };
const UNWATCHED_TRUST_MS = 10 * SECOND_MS;
const NO_ONE: ReadonlySet<PersonId> = new Set();

/**
 * Who can read what in one workspace. It answers at once from what is current, so `resolve` the audiences
 * first: one that is not current counts as unknown, and nothing flows from it or to it.
 */
export class Directory implements Readers {
  readonly people: People;
  readonly conversations: Conversations;
  /** Possibly stale: for narrowing a search, whose hits are then checked with `readable`. */
  readonly lastKnown: Readers;
  readonly #records: Records;
  readonly #background: Background;
  #policies: Map<Audience, string>;
  #isConnected = true;
  #expiredAtMs = 0;

  constructor(records: Records, rosters: RosterReader, owners: readonly PersonId[]) {
    this.#records = records;
    this.#background = new Background(records.clock, records.logger);
    this.#policies = records.settings.under("policy:");
    const people = new People(records, rosters, this.#background, owners);
    this.people = people;
    this.conversations = new Conversations(records, rosters, this.#background);
    this.lastKnown = {
      get fullMembers() {
        return people.fullMembers;
      },
      roster: (audience) =>
        audience === WORKSPACE
          ? WORKSPACE_ROSTER
          : withoutDeactivated(this.conversations.lastKnown.get(audience), people.deactivated),
      policy: (audience) => this.policy(audience),
    };
  }

  get isConnected(): boolean {
    return this.#isConnected;
  }

  get fullMembers(): ReadonlySet<PersonId> {
    return this.people.lookup.isCurrent ? this.people.fullMembers : NO_ONE;
  }

  roster(audience: Audience): Roster | undefined {
    if (!this.people.lookup.isCurrent) return undefined;
    if (audience === WORKSPACE) return WORKSPACE_ROSTER;
    return withoutDeactivated(this.conversations.current(audience), this.people.deactivated);
  }

  policy(audience: Audience): Policy {
    return (this.#policies.get(audience) as Policy | undefined) ?? "requester";
  }

  /** Belongs in a commit. */
  setPolicy(conversation: ConversationId, policy: Policy): void {
    const { settings, store } = this.#records;
    settings.set(`policy:${conversation}`, policy === "requester" ? undefined : policy);
    store.afterCommit(() => {
      this.#policies = settings.under("policy:");
    });
  }

  /** Reads whichever are not current. It waits within a bound and never fails. */
  async resolve(audiences: Iterable<Audience>): Promise<void> {
    if (!this.#isConnected) this.#expireUnwatched();
    const stale = new Set<Audience>();
    for (const audience of audiences) {
      this.conversations.expireIfUnwatched(audience);
      if (!this.roster(audience)) stale.add(audience);
    }
    if (stale.size === 0 && this.people.lookup.isCurrent) return;
    stale.delete(WORKSPACE);
    await Promise.all([
      this.people.lookup.ensure(),
      ...[...stale].map((id) => this.conversations.ensure(id)),
    ]);
  }

  /** As `resolve`, trusting nothing that was read before: an event about them may still be on its way. */
  async reread(audiences: readonly Audience[]): Promise<void> {
    await Promise.all([...new Set(audiences)].map((id) => this.conversations.refresh(id)));
    await this.resolve(audiences);
  }

  /** The filter that everything passes before it is shown to a run or a person. */
  async readable<T extends { readonly label: Label }>(reader: Reader, items: readonly T[]): Promise<T[]> {
    const audiences = new Set("destination" in reader ? reader.destination : []);
    for (const item of items) for (const audience of item.label) audiences.add(audience);
    await this.resolve(audiences);
    return items.filter((item) => mayRead(reader, item.label, this));
  }

  async allows(reader: Reader, label: Label): Promise<boolean> {
    return (await this.readable(reader, [{ label }])).length === 1;
  }

  /** Takes effect at once, before the event is stored. */
  notice(event: ChatEvent): void {
    switch (event.kind) {
      case "person_changed":
        return this.#personChanged(event.person);
      case "hilo_joined":
      case "conversation_changed":
        return this.#conversationChanged(event.conversation);
      case "conversation_moved":
        this.conversations.invalidateList();
        return this.conversations.invalidate(event.from);
      case "disconnected":
        this.#isConnected = false;
        return;
      case "connected":
        this.#isConnected = true;
        return event.resumed ? undefined : this.#forgetAll();
      case "workspace_changed":
        return this.#forgetAll();
      default:
        return;
    }
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }

  /** Someone who is reactivated can be back in their channels with no event for each. */
  #personChanged(person: Person): void {
    const isBack = this.people.deactivated.has(person.id) && person.standing !== "gone";
    this.people.changed(person);
    if (isBack) this.conversations.invalidateAll();
  }

  /** Read again now, though nothing waits for it, so that search and the command line do not go by the old. */
  #conversationChanged(id: ConversationId): void {
    this.conversations.invalidate(id);
    this.conversations.invalidateList();
    this.#background.run("reading a roster", () => this.conversations.ensure(id));
  }

  /** No event can tell of a change while the socket is down, so what was read is trusted only briefly. */
  #expireUnwatched(): void {
    const nowMs = this.#records.clock.now();
    if (nowMs - this.#expiredAtMs < UNWATCHED_TRUST_MS) return;
    this.#expiredAtMs = nowMs;
    this.people.lookup.invalidate();
    this.conversations.invalidateAll();
  }

  #forgetAll(): void {
    this.people.lookup.invalidate();
    this.conversations.invalidateAll();
    this.#background.run("reading the rosters", async () => {
      await this.people.lookup.ensure();
      await this.conversations.readAhead();
    });
  }
}
