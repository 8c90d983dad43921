import type { PersonId } from "../ifc/readers.ts";
import type {
  Attachment,
  ChatEvent,
  ChatMessage,
  CommandRequest,
  CommandSpec,
  Conversation,
  ConversationId,
  Group,
  Parcel,
  ListedChannel,
  MessageId,
  Person,
  Place,
  Reaction,
  Suggestion,
} from "./types.ts";

/** A connection to Slack, to Discord or to the console's local workspace. */
export interface Platform {
  readonly name: string;
  /** Resolves once it is connected and its workspaces are open. A fault of set-up is a `SetupError`. */
  start(host: Host): Promise<void>;
  stop(): Promise<void>;
}

/** What Hilo offers to a platform. */
export interface Host {
  readonly commands: readonly CommandSpec[];
  /** Starts serving a workspace. Nothing is posted there until its inbox receives `connected`. */
  open(chat: Chat): Inbox;
  /** Hilo was removed from the workspace. Its data stays. */
  close(workspace: string): Promise<void>;
  /** The platform has stopped for good, as when its token is revoked. Its workspaces close at once. */
  fail(error: Error): void;
  /** Small values that the adapter needs after a restart. */
  recall(key: string): string | undefined;
  /** The values on disk whose keys start with `prefix`, by the rest of their keys. */
  recallUnder(prefix: string): ReadonlyMap<string, string>;
  /**
   * Resolves once it is on disk. If it rejects, the value is recalled all the same, and stored when it can be.
   * `undefined` forgets it.
   */
  remember(key: string, value: string | undefined): Promise<void>;
}

export interface Inbox {
  /**
   * Resolves once the event is on disk: acknowledge it then, and not at all if this rejects. It makes no
   * platform call, and events take effect in the order of the calls.
   */
  receive(event: ChatEvent): Promise<void>;
  /** Resolves to Markdown that only the person who asked may be shown. */
  command(request: CommandRequest): Promise<string>;
  /** Ways to finish `text`, which follows `/hilo`. Only that person may be shown them. */
  suggest(person: PersonId, text: string): Promise<Suggestion[]>;
}

/** One workspace. Each method fails with a `ChatError`, and none retries a write by itself. */
export interface Chat extends MessageLinks {
  /** `slack:TEAM`, `discord:GUILD` or `local`. */
  readonly workspace: string;
  readonly name: string;
  readonly self: PersonId;
  readonly rosters: RosterReader;
  readonly history: HistoryReader;
  readonly poster: Poster;
  readonly drafter: Drafter;
  /** The message that a link leads to, if Hilo can see it. Unset where the log has every message anyway. */
  fetchLinked?(link: string): Promise<ChatMessage | undefined>;
}

export interface MessageLinks {
  /** A link to a message, made without a platform call. */
  link(place: Place, message: MessageId): string;
  /** The message that a link leads to, as `link` or the platform's own "Copy link" makes it. */
  messageAt(link: string): { conversation: ConversationId; message: MessageId } | undefined;
}

/** What the directory says of one reading, so that an adapter can spare its rate limits. */
export interface Reading {
  /** Nobody waits for it. */
  readonly isAhead: boolean;
  /** Once this holds, the answer is of no use. A reading that takes many calls may then fail. */
  isOutdated(): boolean;
}

/** Each call gives the platform's current answer. The directory does the caching. */
export interface RosterReader {
  people(reading?: Reading): Promise<Person[]>;
  /** Also finds outsiders, whom `people` leaves out. */
  person(id: PersonId): Promise<Person | undefined>;
  groups(): Promise<Group[]>;
  /** The channels that Hilo is in. */
  channels(): Promise<ListedChannel[]>;
  /** Undefined if it does not exist or Hilo cannot see it. */
  conversation(id: ConversationId, reading?: Reading): Promise<Conversation | undefined>;
  openDm(person: PersonId): Promise<ConversationId>;
}

/** Reads wait out rate limits. `sources` and `page` are background work, and leave room for people's calls. */
export interface HistoryReader {
  /** The platform sends again what was missed in a break that is shorter than this. */
  readonly redeliveryMs?: number;
  /** The platform's own time, which holds when this machine's clock is wrong. */
  now(): Promise<number>;
  /** The message that starts a thread and all its replies, as they are fetched and in any order. */
  thread(place: Place): AsyncIterable<ChatMessage>;
  /**
   * A conversation's messages and replies from `sinceMs` until just before `untilMs`, as they are fetched and in any
   * order. Each thread costs a call. Slack finds a thread only by its first message, so the replies to one that began
   * over 1,000 messages before `sinceMs` are left out.
   */
  between(conversation: ConversationId, sinceMs: number, untilMs: number): AsyncIterable<ChatMessage>;
  /** Hilo's own are among them. It is rejected if the message is gone. */
  reactions(place: Place, message: MessageId): Promise<Reaction[]>;
  /** Every conversation where Hilo can hear, and the threads that are known without a call for each. */
  sources(): Promise<HistorySource[]>;
  /** Set where the platform lists no DMs. It stands for a person's DM, opened or not, and only `page` takes it. */
  unlistedDm?(person: PersonId): Place;
  /** A page of a thread or of a conversation's top level. They go from the latest back. What is gone has none. */
  page(place: Place, request: PageRequest): Promise<HistoryPage>;
  /** In the background, any call that it needs leaves room for people's. */
  download(attachment: Attachment, maxBytes: number, how?: { isBackground: boolean }): Promise<Uint8Array>;
}

export interface HistorySource extends Place {
  readonly isDm: boolean;
  /** When its latest message was sent, where the platform tells. */
  readonly latestMs?: number;
  /** Set for a DM that this person may have begun. Looking costs an opened DM, and only `page` takes its id. */
  readonly guessFor?: PersonId;
}

export interface PageRequest {
  /** The `next` of the page before, which may have been read before a restart. */
  readonly cursor: string | undefined;
  /** A thread with a message from this time on is among the `threads` of some page. */
  readonly sinceMs: number;
  /** A time that the platform has reached. */
  readonly nowMs: number;
  /** Someone is likely to be waiting, so it goes before other background work. */
  readonly isUrgent: boolean;
}

export interface StoredMessage extends Place {
  readonly message: MessageId;
}

export interface HistoryPage {
  /** Oldest first. */
  readonly messages: readonly ChatMessage[];
  /** The threads that it leads to, each with its latest message. */
  readonly threads: readonly (Place & { readonly latest: MessageId; readonly latestMs: number })[];
  /** The time that it spans. */
  readonly fromMs: number;
  readonly untilMs: number;
  readonly next?: string | undefined;
  /** Given the messages that Hilo has from that time, says which would be on this page and are surely deleted. */
  gone(stored: readonly StoredMessage[]): Promise<MessageId[]>;
}

export type Mentioned = PersonId | { readonly group: string };

/** Finds the person or the group whom `@handle` may ping. Any other handle stays text. */
export type Mentions = (handle: string) => Mentioned | undefined;

/** The start of an answer that is still being written. */
export interface DraftWords extends Place {
  /** The same for all of one draft. */
  readonly key: string;
  /** Markdown, with no address and no mention. It mostly goes on from what was shown last. */
  readonly text: string;
  readonly requester?: PersonId | undefined;
}

/** Shows an answer while it is written. It leaves room within each rate limit for the answers that are finished. */
export interface Drafter {
  /** Begins a draft or, given its message, brings it up to date. Where there is no room, it fails as `rate_limited`. */
  show(words: DraftWords, message?: MessageId): Promise<MessageId>;
  /** Makes a draft the message that `post` would have made. False, with nothing changed, where no edit can do that. */
  finish(message: MessageId, parcel: Parcel): Promise<boolean>;
  /** The unfinished drafts in a place, for when a `show` got no answer. */
  find(place: Place, key: string, sinceMs: number): Promise<MessageId[]>;
  remove(place: Place, message: MessageId): Promise<void>;
}

/** Nothing posted here pings anyone but those whom `render` was given, unfurls a link or loads an image. */
export interface Poster {
  /** Markdown as the texts of one or more messages, each within the platform's limit, with nothing lost. */
  render(markdown: string, mentions: Mentions): string[];
  post(parcel: Parcel): Promise<MessageId>;
  /** Set where a post can take longer than a moment to show in history: how long to wait before `find`. */
  readonly settleMs?: number;
  /** Looks for a `post` with this key that was made at `sinceMs` or later, by this process or by an earlier one. */
  find(parcel: Parcel, sinceMs: number): Promise<{ id: MessageId } | "absent" | "unknown">;
  /** Hilo's other messages there with the same key as `message`: a post landed late, after it had been tried again. */
  twinsOf(place: Place, key: string, message: MessageId, sinceMs: number): Promise<MessageId[]>;
  /** Deletes Hilo's own message. One that is gone already is no error. */
  remove(place: Place, message: MessageId): Promise<void>;
  /** Replaces the text and buttons of Hilo's own message. */
  edit(message: MessageId, parcel: Parcel): Promise<void>;
  /** `emoji` is a Unicode character. Repeating a reaction is no error. */
  react(place: Place, message: MessageId, emoji: string): Promise<void>;
  /** Shows rendered text to one person: as an ephemeral message where there are any, or else by DM. */
  whisper(person: PersonId, place: Place, text: string): Promise<void>;
  /** Shows that Hilo is working until the returned function is called. It never fails. */
  showWorking(place: Place): () => void;
}
