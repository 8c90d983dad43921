import type { FakeChat } from "../fakes/chat.ts";

/** The audience of all full members. */
export const TEAM = "the team";
/** The first channels stay public and free of guests, so that there is a place where the team's work may go. */
export const ALWAYS_PUBLIC = 2;
/** A full member who has yet to join, and will then read every public channel. */
const NEWCOMER = "a future member";

export interface Human {
  readonly id: string;
  readonly handle: string;
  readonly isGuest: boolean;
  readonly dm: string;
  isPresent: boolean;
  /** A guest whom the owner counts as a full member. */
  isTrusted: boolean;
  /** How often the owner has set their access. */
  orders: number;
}

export interface Channel {
  readonly id: string;
  readonly kind: "channel" | "group" | "thread";
  /** The latest is last. A group DM has none, and a workspace has only one group DM. */
  readonly names: string[];
  readonly isUnlisted: boolean;
  isPublic: boolean;
}

type Moment = ReadonlyMap<string, { readonly readers: ReadonlySet<string>; readonly isPublic: boolean }>;

/** Who could read what, at each moment so far, by the fake platform's own account. */
export class World {
  readonly humans: Human[] = [];
  readonly channels: Channel[] = [];
  readonly #chat: FakeChat;
  readonly #moments: Moment[] = [];

  constructor(chat: FakeChat) {
    this.#chat = chat;
    this.addHuman(chat.owner, "owner", false);
  }

  /** The number of the present moment. */
  get now() {
    return this.#moments.length - 1;
  }

  get present() {
    return this.humans.filter((human) => human.isPresent);
  }

  get audiences() {
    return [...(this.#moments.at(-1)?.keys() ?? [])];
  }

  addHuman(id: string, handle: string, isGuest: boolean) {
    const human = {
      id,
      handle,
      isGuest,
      dm: this.#chat.dm(id),
      isPresent: true,
      isTrusted: false,
      orders: 0,
    };
    this.humans.push(human);
    this.record();
    return human;
  }

  /** Call after each change. */
  record() {
    const members = this.present.filter((human) => !human.isGuest || human.isTrusted);
    const moment = new Map([[TEAM, { readers: new Set(members.map(({ id }) => id)), isPublic: true }]]);
    for (const { id, dm } of this.humans) moment.set(dm, { readers: new Set([id]), isPublic: false });
    for (const { id, isPublic } of this.channels) {
      const readers = this.#chat.readers(id);
      if (readers.delete("stranger")) readers.add(`a stranger in ${id}`);
      moment.set(id, { readers, isPublic });
    }
    for (const { readers, isPublic } of moment.values()) if (isPublic) readers.add(NEWCOMER);
    this.#moments.push(moment);
  }

  /** Those who have read it at every moment since then. */
  steadyReaders(audience: string, since: number) {
    const all = this.#moments
      .slice(since)
      .map((moment) => moment.get(audience)?.readers ?? new Set<string>());
    return [...all.reduce((steady, readers) => steady.intersection(readers))];
  }

  /** Whether they could read it at some moment in that time. */
  couldRead(person: string, audience: string, since: number, until = this.now) {
    return this.#moments.slice(since, until + 1).some((moment) => {
      const { readers, isPublic } = moment.get(audience) ?? {};
      return readers?.has(person) || (isPublic && moment.get(TEAM)?.readers.has(person));
    });
  }

  wasPublic(audience: string, since: number, until = this.now) {
    return this.#moments.slice(since, until + 1).some((moment) => moment.get(audience)?.isPublic);
  }

  /** The conversations that a text names as Hilo does. */
  namedIn(text: string) {
    const plain = text.replaceAll(/[\\\u200b]/g, "");
    const isNamed = ({ kind, names }: Channel) =>
      kind === "group"
        ? plain.includes("a group DM")
        : names.some((name) => new RegExp(`#${name}(?!\\d)`).test(plain));
    return [
      ...this.channels.filter(isNamed).map(({ id }) => id),
      ...this.humans
        .filter(({ handle }) => new RegExp(`(DM with|end this to) ${handle}`).test(plain))
        .map(({ dm }) => dm),
    ];
  }

  nameOf(id: string) {
    const human = this.humans.find((each) => each.id === id || each.dm === id);
    if (human) return human.id === id ? human.handle : `${human.handle}'s DM`;
    return this.channels.find((channel) => channel.id === id)?.names.at(-1) ?? id;
  }
}
