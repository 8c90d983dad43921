import type { PersonId, Roster } from "../ifc/readers.ts";

export type ConversationId = string;

/** The platform's own id of a message. It is unique within its conversation. */
export type MessageId = string;

export interface Person {
  readonly id: PersonId;
  readonly name: string;
  /** What follows `@` when people write of them. */
  readonly handle: string;
  /** `gone` is someone deactivated or departed. Bots that the workspace installed are members. */
  readonly standing: "member" | "guest" | "outsider" | "gone";
  readonly isBot: boolean;
  readonly isOwner: boolean;
  /** An IANA name, where the platform has one. */
  readonly timeZone?: string | undefined;
  /** The job title in their profile, which they write themselves. Discord has none. */
  readonly title?: string | undefined;
}

/** A Slack user group or a Discord role. The one that stands for everyone is not a group. */
export interface Group {
  readonly id: string;
  /** What follows `@` when people write of it. It has no spaces, and on Discord it need not be unique. */
  readonly handle: string;
  readonly members: readonly PersonId[];
  /** Set for a Discord role whose settings keep Hilo from pinging it. */
  readonly isUnpingable?: true | undefined;
}

export interface Reaction {
  /** A Unicode character, or `:name:` for a custom one and for most of Slack's. */
  readonly emoji: string;
  readonly people: readonly PersonId[];
  /** More than `people` holds, where the platform does not name them all. */
  readonly count: number;
}

/** A place with its own readers. It is public when `surely.allMembers` holds. */
export interface Conversation extends Roster {
  readonly id: ConversationId;
  /** Without `#`. A DM has no name. */
  readonly name: string;
  /** `thread` is a private Discord thread; a public one belongs to its parent channel. */
  readonly kind: "channel" | "dm" | "group" | "thread";
  /** It has no top level: every message is in a thread, and Hilo cannot start one. */
  readonly isForum?: true | undefined;
}

/** What one call can tell about all of Hilo's channels. A roster takes calls for each. */
export interface ListedChannel extends Pick<Conversation, "id" | "name"> {
  /** Set only where the list itself proves that every full member can read it. */
  readonly isPublic?: true | undefined;
  /** Set where Hilo cannot or should not post unasked: in a forum, a voice or announcement channel, or without leave. */
  readonly isQuiet?: true | undefined;
}

/** The `thread` of messages that stand directly in a conversation, as they do in a DM. */
export const UNTHREADED = "";

export interface Place {
  readonly conversation: ConversationId;
  /** The id of the message that starts the thread, or `UNTHREADED`. */
  readonly thread: string;
}

export interface Attachment {
  /** Whatever the adapter needs to download it later, after a restart too. No model sees it. */
  readonly locator: string;
  readonly name: string;
  readonly mediaType: string;
  readonly sizeBytes: number;
}

/**
 * Something that a person or another bot wrote. A top-level message in a channel starts its own thread
 * (`thread` equals `id`); one in a DM or in a private Discord thread is `UNTHREADED`.
 */
export interface ChatMessage extends Place {
  readonly id: MessageId;
  readonly author: PersonId;
  /** For authors that are not among the workspace's people, such as webhooks. */
  readonly authorName?: string | undefined;
  /** `self` only comes back from history; live events leave out Hilo's own posts. */
  readonly from: "person" | "bot" | "self";
  /** An app posted it in the name of `author`. If that is a person and no bot, it counts as theirs. */
  readonly isThroughApp?: true | undefined;
  /**
   * Markdown, with blocks, attachments and embeds as text. Hilo's mention reads `@Hilo`. Other people stay
   * `<@ID>` and conversations `<#ID>`: the adapter must not put in a name that a reader may not know.
   */
  readonly text: string;
  /** A mention of Hilo itself or a reply to its message. A group mention is neither. */
  readonly mentionsHilo: boolean;
  /** Written in a person's one-to-one DM with Hilo, where every message addresses it. */
  readonly isDm: boolean;
  /** The message that it is marked as a reply to. Outside a thread, it joins the thread of that message. */
  readonly repliesTo?: MessageId | undefined;
  readonly attachments: readonly Attachment[];
  readonly sentAtMs: number;
  /** Set once a person has edited it. Of two versions, the later one wins. */
  readonly editedAtMs?: number | undefined;
}

/** Events may repeat and may come out of order. */
export type ChatEvent =
  /** A new message, or an edited one. */
  | { readonly kind: "message"; readonly message: ChatMessage }
  | { readonly kind: "deleted"; readonly conversation: ConversationId; readonly message: MessageId }
  /** A thread is gone, and no `deleted` comes for its messages. */
  | { readonly kind: "thread_deleted"; readonly place: Place }
  /** A late one was sent again, and may be older than what has been heard of that person since. */
  | { readonly kind: "person_changed"; readonly person: Person; readonly isLate?: true | undefined }
  /** Its readers or its name may have changed, so it is read again before it is next used. */
  | { readonly kind: "conversation_changed"; readonly conversation: ConversationId }
  /** As `conversation_changed`, where all that happened is that someone other than Hilo joined or left. */
  | { readonly kind: "members_changed"; readonly conversation: ConversationId }
  /** A group was made, renamed or removed, or its members changed. */
  | { readonly kind: "groups_changed" }
  /** A change that may touch anyone and any conversation, such as a role's permissions. */
  | { readonly kind: "workspace_changed" }
  /** The conversation goes on under a new id. */
  | { readonly kind: "conversation_moved"; readonly from: ConversationId; readonly to: ConversationId }
  | { readonly kind: "hilo_joined"; readonly conversation: ConversationId }
  /** Events are flowing. Some may have been missed since the last `connected`, unless it is `resumed`. */
  | { readonly kind: "connected"; readonly resumed: boolean }
  | { readonly kind: "disconnected" };

/** Starts each notice that an answer will come later, so that in history none passes for the answer itself. */
export const WAITING_MARK = "⏳";

/** A click runs `command` as if the person who clicked had typed it after `/hilo`. */
export interface Button {
  readonly label: string;
  readonly command: string;
  readonly style?: "primary" | "danger" | undefined;
}

/** One message, or one file, in the form that the platform takes. */
export type Part =
  | { readonly kind: "text"; readonly text: string; readonly buttons: readonly Button[] }
  | { readonly kind: "file"; readonly name: string; readonly bytes: Uint8Array };

export interface Parcel extends Place {
  /** At most 25 characters, opaque, and the same for every attempt at this part. */
  readonly key: string;
  readonly part: Part;
  /** An earlier process may have posted it in other words, as before a backup was restored. Only `find` reads it. */
  readonly mayBeReworded?: true | undefined;
  /** For whom it is posted. While the platform limits a conversation, its posts go round by person. */
  readonly requester?: PersonId | undefined;
}

/** A slash command or a click. */
export interface CommandRequest extends Place {
  readonly person: PersonId;
  /** What follows `/hilo`, with mentions as in `ChatMessage.text`. */
  readonly text: string;
}

/** How a verb is offered on platforms that list them. */
export interface CommandSpec {
  readonly verb: string;
  /** One line of at most 100 characters. */
  readonly summary: string;
  /** Its arguments as help shows them, such as `CODE` or `[on|off]`. Empty if it takes none. */
  readonly usage: string;
  /** Set where `Inbox.suggest` can offer its arguments. */
  readonly suggests?: boolean;
}

/** One way to finish a command that is being typed. */
export interface Suggestion {
  /** All that follows the verb, such as `pause S-3`. */
  readonly args: string;
  /** Plain text that tells it from the others. */
  readonly about: string;
}

/** A person or a group that settings name by id. */
export interface Named {
  readonly workspace: string;
  readonly id: string;
  readonly name: string;
}
