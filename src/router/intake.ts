import type { Workspace } from "../agent/workspace.ts";
import {
  type ChatEvent,
  type ChatMessage,
  type ConversationId,
  type Place,
  UNTHREADED,
} from "../chat/types.ts";
import { addExchange } from "../directory/streams.ts";
import { type Entry, placeKey } from "../store/entry.ts";
import { CatchUp } from "./catch-up.ts";

/** Each is called inside the commit of its event. */
export interface IntakeHooks {
  /** Takes a message that is a command, and says whether it was one. A command is never an entry. */
  takeCommand(message: ChatMessage): boolean;
  /** A new message that does not address Hilo, where Hilo is not muted. */
  overheard(entry: Entry): void;
  joined(conversation: ConversationId): void;
}

/** Set for a thread, or with `UNTHREADED` for all of a conversation. A thread's own value comes first. */
export function muteKey(place: Place): string {
  return `mute:${placeKey(place)}`;
}

function isMuted({ settings }: Workspace, place: Place): boolean {
  const value = settings.get(muteKey(place)) ?? settings.get(muteKey({ ...place, thread: UNTHREADED }));
  return value === "on";
}

/** Stores a workspace's events, and puts the messages that address Hilo in the mailbox. */
export class Intake {
  readonly #workspace: Workspace;
  readonly #hooks: IntakeHooks;
  readonly #catchUp: CatchUp;

  constructor(workspace: Workspace, hooks: IntakeHooks) {
    this.#workspace = workspace;
    this.#hooks = hooks;
    this.#catchUp = new CatchUp(workspace, (message) => this.#takeMessage(message, message.sentAtMs));
  }

  /** Resolves once the event is on disk. */
  async receive(event: ChatEvent): Promise<void> {
    const { directory, store } = this.#workspace;
    directory.notice(event);
    if (event.kind === "connected" && !event.resumed) this.#catchUp.openGap();
    try {
      await store.commit(() => this.#store(event));
    } catch (error) {
      // The platform may not send it again.
      this.#catchUp.openGap();
      throw error;
    }
  }

  stop(): Promise<void> {
    return this.#catchUp.stop();
  }

  #store(event: ChatEvent): void {
    const { log, clock, settings, directory } = this.#workspace;
    switch (event.kind) {
      case "message":
        this.#catchUp.heard();
        return this.#takeMessage(event.message, clock.now());
      case "deleted":
        return log.removeMessage(event.conversation, event.message, clock.now());
      case "hilo_joined":
        return this.#hooks.joined(event.conversation);
      case "conversation_moved":
        settings.set(`moved:${event.from}`, event.to);
        return directory.setPolicy(event.to, directory.policy(event.from));
      default:
        return;
    }
  }

  #takeMessage(received: ChatMessage, waitingSinceMs: number): void {
    const { log, mailbox, threads, directory, clock } = this.#workspace;
    const message = this.#inItsThread(received);
    const isFromPerson = message.from === "person";
    const isDirect = isFromPerson && (message.mentionsHilo || message.isDm);
    // Other bare verbs in a thread may be meant for a colleague, but a stop must not wait for a model.
    const isStop = isFromPerson && /^stop[.!]*$/i.test(message.text.trim()) && this.#isFollowUp(message);
    if ((isDirect || isStop) && this.#hooks.takeCommand(message)) return;

    const { before, after } = log.record(message);
    const isNew = after !== undefined && before === undefined;
    // Reading a thread's history can store a mention before its event comes.
    const entry = after ?? (isDirect ? log.byMessage(message.conversation, message.id) : undefined);
    if (!entry) return;

    if (!isDirect && !(isFromPerson && isNew && this.#isFollowUp(message))) {
      if (isNew && !isMuted(this.#workspace, message)) this.#hooks.overheard(entry);
      return;
    }
    if (!log.claimAsRequest(entry)) return;
    mailbox.append({ entry, kind: "request", requester: message.author }, waitingSinceMs);
    if (!directory.people.isServed(message.author)) return;
    addExchange(this.#workspace, entry);
    threads.touch(entry, clock.now());
  }

  #isFollowUp(message: ChatMessage): boolean {
    return this.#workspace.threads.has(message) && !isMuted(this.#workspace, message);
  }

  #inItsThread(message: ChatMessage): ChatMessage {
    const parent =
      message.repliesTo && this.#workspace.log.byMessage(message.conversation, message.repliesTo);
    return parent && parent.thread !== UNTHREADED ? { ...message, thread: parent.thread } : message;
  }
}
