import type { ChatEvent, CommandRequest } from "../../src/chat/types.ts";
import type { Life, Surroundings } from "./life.ts";
import type { Socket } from "./memory-chat.ts";

/** Carries events to one life of Hilo: late, at times twice, and not at all while it is dead. */
export class MemorySocket implements Socket {
  readonly #life: Life;
  readonly #around: Surroundings;
  readonly #queue: ChatEvent[] = [];
  #isOpen = false;

  constructor(life: Life, around: Surroundings) {
    this.#life = life;
    this.#around = around;
  }

  /** Whether Hilo has been told of all that has happened, or that it has missed some of it. */
  get isUpToDate() {
    return this.#isOpen && this.#queue.length === 0 && !this.#life.isDead;
  }

  send(event: ChatEvent) {
    if (this.#isOpen && this.#around.faults.strikes("dead_socket")) this.#dieForAWhile();
    if (!this.#isOpen) return;
    this.#queue.push(event);
    this.#around.clock.after(this.#around.delayMs(40), () => this.#deliver(this.#queue.shift()));
    if (event.kind !== "person_changed" && this.#around.faults.strikes("repeated_event")) {
      this.#around.clock.after(40 + this.#around.delayMs(3000), () => this.#deliver(event));
    }
  }

  async command(request: CommandRequest) {
    return this.#isOpen ? this.#life.command(request) : "";
  }

  cut() {
    this.#isOpen = false;
    this.#queue.length = 0;
  }

  mend() {
    this.#isOpen = true;
    this.#deliver({ kind: "connected", resumed: false });
  }

  /** It takes a while before anyone notices. */
  #dieForAWhile() {
    this.cut();
    const noticeMs = this.#around.delayMs(20_000);
    this.#around.clock.after(noticeMs, () => this.#deliver({ kind: "disconnected" }));
    this.#around.clock.after(noticeMs + 1 + this.#around.delayMs(20_000), () => {
      if (this.#around.faults.strikes("new_connection")) this.#life.open();
      this.mend();
    });
  }

  /** An event that Hilo fails to store is not sent again. */
  #deliver(event: ChatEvent | undefined) {
    if (!event) return;
    const onStored = () => {
      if (event.kind === "deleted" && !this.#life.isDead) this.#around.chat.deletionsHeard.add(event.message);
    };
    this.#life.receive(event).then(onStored, () => {});
  }
}
