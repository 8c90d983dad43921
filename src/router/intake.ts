import { type ChatEvent, type ChatMessage, UNTHREADED } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { addExchange } from "../directory/streams.ts";
import { askedBy } from "../ifc/authority.ts";
import { entryOfMessage } from "../store/entries.ts";
import type { Envelope } from "../store/entry.ts";
import { claimAsRequest, type Log } from "../store/log.ts";
import type { Mailbox } from "../store/mailbox.ts";
import { setSetting } from "../store/settings.ts";
import type { Transaction } from "../store/store.ts";
import { takePartIn, takesPartIn } from "../store/threads.ts";
import { CatchUp } from "./catch-up.ts";
import { isMuted } from "./mute.ts";
import type { ReaderNeeds } from "./readings/reader.ts";

/**
 * The commands that need no mention in a thread that Hilo takes part in, because they cannot be left to a model. Any
 * other verb there may be meant for a colleague.
 */
const FOR_CODE = /^(?:stop[.!]*|\W*(?:hilo )?(?:approve|deny) \S+)$/i;

interface Needs extends ReaderNeeds {
  readonly directory: Directory;
  readonly mailbox: Mailbox;
  /** Takes a message that is a command, and says whether it was one. A command is never an entry. */
  takeCommand(tx: Transaction, message: ChatMessage): boolean;
  /** Given each new message that does not address Hilo. Says whether it has set off a trigger. */
  offerToTriggers(tx: Transaction, message: ChatMessage, entry: Envelope, isByPerson: boolean): boolean;
  /** Given each of those that has not, where Hilo is not muted. */
  overheard(tx: Transaction, entry: Envelope): void;
  readonly takeOld: (tx: Transaction, message: ChatMessage) => void;
}

/** Stores a workspace's events, and puts the messages that address Hilo in the mailbox. */
export class Intake {
  readonly #needs: Needs;
  readonly #catchUp: CatchUp;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#catchUp = new CatchUp(needs, {
      missed: (tx, message, ageMs) => this.#takeMessage(tx, message, tx.nowMs - ageMs),
      old: needs.takeOld,
    });
  }

  get isIdle(): boolean {
    return this.#catchUp.isIdle;
  }

  /** Resolves once the event is on disk. */
  async receive(event: ChatEvent): Promise<void> {
    const { directory, store } = this.#needs;
    directory.notice(event);
    if (event.kind === "connected") this.#catchUp.connected(event.resumed);
    if (event.kind === "disconnected") this.#catchUp.disconnected();
    try {
      await store.commit((tx) => this.#store(tx, event));
    } catch (error) {
      // The platform may not send it again.
      this.#catchUp.openGap();
      throw error;
    }
  }

  #store(tx: Transaction, event: ChatEvent): void {
    const { log, directory } = this.#needs;
    switch (event.kind) {
      case "message":
        this.#catchUp.heard(tx, event.message);
        return this.#takeMessage(tx, event.message, tx.nowMs);
      case "deleted":
        return log.deleteMessage(tx, event.conversation, event.message);
      case "thread_deleted":
        return this.#catchUp.checkForDeletions(tx, event.place);
      case "hilo_joined":
        return this.#catchUp.joined(tx, event.conversation);
      case "conversation_moved":
        setSetting(tx, `moved:${event.from}`, event.to);
        return directory.setPolicy(tx, event.to, directory.policy(event.from));
      default:
        return;
    }
  }

  #takeMessage(tx: Transaction, received: ChatMessage, waitingSinceMs: number): void {
    const { log, mailbox, directory } = this.#needs;
    const message = inItsThread(tx, received);
    const isForPerson =
      message.isThroughApp === true && directory.people.get(message.author)?.isBot === false;
    const isFromPerson = message.from === "person" || isForPerson;
    const isDirect = isFromPerson && (message.mentionsHilo || message.isDm);
    const isFollowUp = (): boolean => isFromPerson && takesPartIn(tx, message) && !isMuted(tx, message);
    const isForCode = FOR_CODE.test(message.text.trim()) && isFollowUp();
    if ((isDirect || isForCode) && this.#needs.takeCommand(tx, message)) return;

    const { before, after } = log.record(tx, message);
    const isNew = after !== undefined && before === undefined;
    // Reading a thread's history can store a mention before its event comes.
    const entry = after ?? (isDirect ? entryOfMessage(tx, message.conversation, message.id) : undefined);
    if (!entry) return;

    if (!isDirect && !(isNew && isFollowUp())) {
      if (!isNew || this.#needs.offerToTriggers(tx, message, entry, isFromPerson)) return;
      if (!isMuted(tx, message)) this.#needs.overheard(tx, entry);
      return;
    }
    if (!claimAsRequest(tx, entry)) return;
    mailbox.append(tx, { entry, kind: "request", authority: askedBy(message.author) }, waitingSinceMs);
    if (!directory.people.isServed(message.author)) return;
    addExchange(tx, directory, entry);
    takePartIn(tx, entry);
  }
}

/**
 * Makes the function that stores a message from history and starts no turn. It skips Hilo's own messages: its replies
 * are entries already, with labels that can be narrower than their conversation's. Its cards, release prompts and
 * command replies must never be entries, and nor must a command.
 */
export function takerOfOld(
  log: Log,
  isCommand: (text: string) => boolean,
  isFetched = false,
): Needs["takeOld"] {
  return (tx, message) => {
    const wasCommand =
      message.from === "person" && (message.mentionsHilo || message.isDm) && isCommand(message.text);
    const isSkipped = wasCommand && !entryOfMessage(tx, message.conversation, message.id);
    if (message.from !== "self" && !isSkipped) log.record(tx, inItsThread(tx, message), isFetched);
  };
}

function inItsThread(tx: Transaction, message: ChatMessage): ChatMessage {
  const parent = message.repliesTo && entryOfMessage(tx, message.conversation, message.repliesTo);
  return parent && parent.thread !== UNTHREADED ? { ...message, thread: parent.thread } : message;
}
