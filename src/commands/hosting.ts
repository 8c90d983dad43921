import type { Chat, Host, Inbox } from "../chat/port.ts";
import { setSetting, setting, settingsUnder } from "../store/settings.ts";
import type { Store } from "../store/store.ts";
import type { Background } from "../support/background.ts";
import type { Services } from "./services.ts";
import { COMMANDS } from "./table.ts";

export interface Served {
  readonly services: Services;
  readonly inbox: Inbox;
  /** No event, turn, typed command or post is under way. */
  isIdle(): boolean;
  stop(): Promise<void>;
}

/** The workspaces that the platforms have opened, and what Hilo offers the platforms. */
export class Hosting {
  readonly host: Omit<Host, "fail">;
  readonly workspaces: Map<string, Services> = new Map();
  readonly #served = new Map<string, Served>();
  /** What the platforms have asked to be remembered, until it is on disk. */
  readonly #unsaved = new Map<string, string | undefined>();

  constructor(store: Store, background: Background, serve: (chat: Chat) => Served) {
    const save = (key: string): Promise<void> =>
      store.commit((tx) => {
        if (!this.#unsaved.has(key)) return;
        const value = this.#unsaved.get(key);
        setSetting(tx, key, value);
        tx.afterCommit(() => this.#unsaved.get(key) === value && this.#unsaved.delete(key));
      });
    this.host = {
      commands: COMMANDS,
      open: (chat) => {
        // A platform that connects anew brings a new Chat. Stopping aborts the old parts at once.
        void this.#close(chat.workspace);
        const served = serve(chat);
        this.#served.set(chat.workspace, served);
        this.workspaces.set(chat.workspace, served.services);
        return served.inbox;
      },
      close: (id) => this.#close(id),
      recall: (key) => (this.#unsaved.has(key) ? this.#unsaved.get(key) : setting(store, key)),
      recallUnder: (prefix) => settingsUnder(store, prefix),
      remember: (key, value) => {
        this.#unsaved.set(key, value);
        return save(key).catch((error) => {
          background.insist("remembering", () => save(key));
          throw error;
        });
      },
    };
  }

  /** Events flow in some workspace, or Hilo has yet to be added to one. */
  get isHearing(): boolean {
    const all = [...this.workspaces.values()];
    return all.length === 0 || all.some(({ directory }) => directory.isConnected);
  }

  get isIdle(): boolean {
    return this.#served.values().every((served) => served.isIdle());
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#served.keys()].map((id) => this.#close(id)));
  }

  async #close(id: string): Promise<void> {
    const closing = this.#served.get(id);
    this.#served.delete(id);
    this.workspaces.delete(id);
    await closing?.stop();
  }
}
