import type { RosterReader } from "../../chat/port.ts";
import type { Conversation, ConversationId, Person } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { unlessRejected } from "./api.ts";
import type { Audiences } from "./audiences.ts";
import { kindOf } from "./channels.ts";
import type { Guild } from "./guild.ts";
import { listThreadMembers } from "./pages.ts";
import { Identified } from "./payloads.ts";
import { VIEW } from "./permissions.ts";
import type { Places } from "./places.ts";
import type { Session } from "./session.ts";
import type { Sync } from "./sync.ts";

export class Rosters implements RosterReader {
  readonly #guild: Guild;
  readonly #places: Places;
  readonly #sync: Sync;
  readonly #session: Session;

  constructor(guild: Guild, places: Places, sync: Sync, session: Session) {
    this.#guild = guild;
    this.#places = places;
    this.#sync = sync;
    this.#session = session;
  }

  people(): Promise<Person[]> {
    return this.#sync.read((audiences) =>
      Array.from(this.#guild.members.all(), (member) => audiences.person(member)),
    );
  }

  person(id: PersonId): Promise<Person | undefined> {
    return this.#sync.read((audiences) => {
      const member = this.#guild.members.get(id);
      return member && audiences.person(member);
    });
  }

  channels(): Promise<{ id: ConversationId; name: string }[]> {
    return this.#sync.read(() => {
      const visible = this.#guild.topChannels().filter((channel) => this.#guild.hiloMay(channel, VIEW));
      return visible.map(({ id, name }) => ({ id, name: name ?? "" }));
    });
  }

  async conversation(id: ConversationId): Promise<Conversation | undefined> {
    const { api, dms } = this.#session;
    const person = dms.personIn(id);
    if (person !== undefined) return this.#sync.read(() => this.#dm(id, person));

    const channel = await this.#places.channel(id);
    const isPrivateThread = channel !== undefined && kindOf(channel) === "private_thread";
    const insiders = isPrivateThread ? await unlessRejected(listThreadMembers(api, id)) : undefined;
    return this.#sync.read((audiences) => this.#channel(audiences, id, insiders));
  }

  async openDm(person: PersonId): Promise<ConversationId> {
    const { api, dms } = this.#session;
    const known = dms.of(person);
    if (known !== undefined) return known.channel;
    const { id } = await api.create(Identified, "/users/@me/channels", { body: { recipient_id: person } });
    await dms.open(person, id);
    // After an outage Hilo catches up only on DMs that have a guild, so one is chosen now if there is no doubt.
    if (this.#session.isOnlyIn(person, this.#guild.id)) await dms.choose(person, this.#guild.id, id);
    return id;
  }

  /** A DM has no readers once its person has left the guild, so Hilo sends nothing more there. */
  #dm(id: ConversationId, person: PersonId): Conversation | undefined {
    if (this.#guild.members.get(person) === undefined) return undefined;
    const circle = { allMembers: false, people: new Set([person]) };
    return { id, name: "", kind: "dm", surely: circle, possibly: circle, writers: circle };
  }

  #channel(audiences: Audiences, id: ConversationId, insiders?: Set<PersonId>): Conversation | undefined {
    const channel = this.#guild.channels.get(id);
    const governing = channel && this.#guild.governing(channel);
    if (channel === undefined || governing === undefined || !this.#guild.hiloMay(channel, VIEW))
      return undefined;
    if (channel !== governing && insiders === undefined) return undefined;
    const kind = channel === governing ? "channel" : "thread";
    return { id, name: channel.name ?? "", kind, ...audiences.roster(id, governing, insiders) };
  }
}
