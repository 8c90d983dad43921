import { type ChatMessage, UNTHREADED } from "../chat/types.ts";
import type { ReplyInPrivate } from "../delivery/private-replies.ts";
import { entryOfMessage } from "../store/entries.ts";
import { placeOf } from "../store/entry.ts";
import type { Transaction } from "../store/store.ts";
import type { Background } from "../support/background.ts";
import { Drain } from "../support/drain.ts";
import { commandIn, runCommand } from "./dispatch.ts";
import { insertCommand, isUnanswered, markAnswered, type TypedCommand, unanswered } from "./rows.ts";
import type { Services } from "./services.ts";

interface Pending extends TypedCommand {
  /** Kept so that a reply that could not be stored is sent again without running the command again. */
  reply?: string;
}

/** Commands that come as messages. Each is a row until it is answered, so a crash loses none. */
export class TypedCommands {
  readonly #services: Services;
  readonly #drain: Drain<Pending, Pending>;

  constructor(services: Services, background: Background, replyInPrivate: ReplyInPrivate) {
    this.#services = services;
    this.#drain = new Drain(background, {
      what: "a command",
      idOf: ({ conversation, message }) => `${conversation} ${message}`,
      next: (command) => (isUnanswered(services.store, command) ? command : undefined),
      async handle(command) {
        // At the top of a channel it is about the channel, as a slash command is.
        const thread = command.thread === command.message ? UNTHREADED : command.thread;
        const request = { ...command, thread };
        command.reply ??= await runCommand(services, request);
        const finishReply = await replyInPrivate(command.person, request, command.reply);
        await services.store.commit((tx) => {
          finishReply(tx);
          markAnswered(tx, command);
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
