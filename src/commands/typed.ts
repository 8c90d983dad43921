import { type ChatMessage, UNTHREADED } from "../chat/types.ts";
import type { ReplyInPrivate } from "../delivery/private-replies.ts";
import { entryOfMessage } from "../store/entries.ts";
import { placeOf } from "../store/entry.ts";
import { marking } from "../store/marking.ts";
import type { Transaction } from "../store/store.ts";
import type { Background } from "../support/background.ts";
import { Drain } from "../support/drain.ts";
import { commandIn, tryCommand } from "./dispatch.ts";
import { insertCommand, markAs, stageOf, type TypedCommand, unanswered } from "./rows.ts";
import type { Services } from "./services.ts";

const REPLY_LOST =
  "Your command has been run, but I was interrupted before I could be sure that you had my reply. I have not run it again.";

/** What has been done is kept, so that a later step that fails does not have it done again. */
interface Pending extends TypedCommand {
  reply?: string;
  finishReply?: (tx: Transaction) => void;
}

/**
 * Commands that come as messages. Each is a row until it is answered, so a crash loses none. The transaction
 * that makes its change also marks that row, so a crash repeats none.
 */
export class TypedCommands {
  readonly #services: Services;
  readonly #drain: Drain<Pending, Pending>;

  constructor(services: Services, background: Background, replyInPrivate: ReplyInPrivate) {
    const { store } = services;
    this.#services = services;
    this.#drain = new Drain(background, {
      what: "a command",
      idOf: ({ conversation, message }) => `${conversation} ${message}`,
      next: (command) => (stageOf(store, command) === "answered" ? undefined : command),
      async handle(command) {
        // At the top of a channel it is about the channel, as a slash command is.
        const thread = command.thread === command.message ? UNTHREADED : command.thread;
        const request = { ...command, thread };
        command.reply ??=
          stageOf(store, command) === "applied"
            ? REPLY_LOST
            : await tryCommand(
                { ...services, store: marking(store, (tx) => markAs(tx, command, "applied")) },
                request,
              );
        command.finishReply ??= await replyInPrivate(command.person, request, command.reply);
        const { finishReply } = command;
        await store.commit((tx) => {
          finishReply(tx);
          markAs(tx, command, "answered");
        });
      },
    });
  }

  get isIdle(): boolean {
    return this.#drain.active.length === 0;
  }

  start(): void {
    this.#drain.start(unanswered(this.#services.store));
  }

  /** For a message that addresses Hilo. Returns whether it is a command. */
  take(tx: Transaction, message: ChatMessage): boolean {
    const text = commandIn(message.text);
    if (text === undefined) return false;
    // An edit of something that is already an entry amends it, and must not leave the old words standing.
    if (message.editedAtMs !== undefined && entryOfMessage(tx, message.conversation, message.id))
      return false;

    const command = { ...placeOf(message), message: message.id, person: message.author, text };
    if (insertCommand(tx, command, message.sentAtMs)) tx.afterCommit(() => this.#drain.wake(command));
    return true;
  }
}
