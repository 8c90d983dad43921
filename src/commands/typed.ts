import type { ChatMessage, CommandRequest, MessageId } from "../chat/types.ts";
import { UNTHREADED } from "../chat/types.ts";
import { NO_MENTIONS } from "../delivery/parts.ts";
import { placeOf } from "../store/entry.ts";
import { Background } from "../support/background.ts";
import { commandIn, runCommand } from "./dispatch.ts";
import type { Services } from "./services.ts";

interface Typed extends CommandRequest {
  readonly message: MessageId;
}

/** Commands that come as messages. Each is a row until it is answered, so a crash loses none. */
export class TypedCommands {
  readonly #services: Services;
  readonly #background: Background;
  readonly #answering = new Set<string>();

  constructor(services: Services) {
    this.#services = services;
    this.#background = new Background(services.workspace.clock, services.workspace.logger);
  }

  /** Takes up what an earlier process left. */
  start(): void {
    const { store, id } = this.#services.workspace;
    const rows = store.all(
      store.db.selectFrom("commands").selectAll().where("workspace", "=", id).where("text", "is not", null),
    );
    for (const row of rows) this.#answerLater({ ...row, text: row.text ?? "" });
  }

  /** Inside the commit of a message that addresses Hilo. Returns whether it is a command. */
  take(message: ChatMessage): boolean {
    const { store, id, log } = this.#services.workspace;
    const text = commandIn(message.text);
    if (text === undefined) return false;
    // An edit of something that is already an entry amends it, and must not leave the old words standing.
    if (message.editedAtMs !== undefined && log.byMessage(message.conversation, message.id)) return false;

    const typed = { ...placeOf(message), message: message.id, person: message.author, text };
    const { changes } = store.run(
      store.db
        .insertInto("commands")
        .orIgnore()
        .values({ ...typed, workspace: id, at_ms: message.sentAtMs }),
    );
    if (changes === 1) store.afterCommit(() => this.#answerLater(typed));
    return true;
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }

  #answerLater(typed: Typed): void {
    const key = `${typed.conversation} ${typed.message}`;
    if (this.#answering.has(key)) return;
    this.#answering.add(key);
    let reply: string | undefined;
    this.#background.insist("a command", async () => {
      // At the top of a channel it is about the channel, as a slash command is.
      const thread = typed.thread === typed.message ? UNTHREADED : typed.thread;
      reply ??= await runCommand(this.#services, { ...typed, thread });
      await this.#reply({ ...typed, thread }, reply);
      this.#answering.delete(key);
    });
  }

  /** The reply holds what its asker may read, so nobody else may see it. */
  async #reply(typed: Typed, text: string): Promise<void> {
    const { workspace, delivery } = this.#services;
    const { directory, store, id, logger } = workspace;
    await directory.resolve([typed.conversation]);
    const isDm = directory.conversations.current(typed.conversation)?.kind === "dm";

    let dm = isDm ? placeOf(typed) : undefined;
    if (!isDm && !(await this.#whisper(typed, text))) {
      const conversation = await directory.conversations.dmWith(typed.person).catch((error) => {
        logger.warn({ err: error }, "a command's reply could not be delivered");
      });
      dm = conversation ? { conversation, thread: UNTHREADED } : undefined;
    }

    await store.commit(() => {
      if (dm) delivery.outbox.post({ kind: "post", role: "aside", place: dm, text }, [dm.conversation]);
      const row = store.db.updateTable("commands").set({ text: null }).where("workspace", "=", id);
      store.run(row.where("conversation", "=", typed.conversation).where("message", "=", typed.message));
    });
  }

  async #whisper(typed: Typed, text: string): Promise<boolean> {
    const { poster } = this.#services.workspace.chat;
    try {
      for (const part of poster.render(text, NO_MENTIONS))
        await poster.whisper(typed.person, placeOf(typed), part);
      return true;
    } catch {
      return false;
    }
  }
}
