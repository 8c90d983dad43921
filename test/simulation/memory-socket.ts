import type { ChatEvent, CommandRequest } from "../../src/chat/types.ts";
import type { Dice } from "./dice.ts";
import type { Faults } from "./faults.ts";
import type { Life } from "./life.ts";
import type { Socket } from "./memory-chat.ts";
import type { VirtualClock } from "./virtual-clock.ts";

/** Carries events to one life of Hilo: late, at times twice, and not at all while it is dead. */
export class MemorySocket implements Socket {
  readonly #life: Life;
  readonly #clock: VirtualClock;
  readonly #dice: Dice;
  readonly #faults: Faults;
  readonly #queue: ChatEvent[] = [];
  #isOpen = false;

  constructor(life: Life, clock: VirtualClock, dice: Dice, faults: Faults) {
    this.#life = life;
    this.#clock = clock;
    this.#dice = dice;
    this.#faults = faults;
  }

  /** Whether Hilo has been told of all that has happened, or that it has missed some of it. */
  get isUpToDate() {
    return this.#isOpen && this.#queue.length === 0 && !this.#life.isDead;
  }

  send(event: ChatEvent) {
    if (this.#isOpen && this.#faults.strikes("dead_socket")) this.#dieForAWhile();
    if (!this.#isOpen) return;
    this.#queue.push(event);
    this.#clock.after(this.#dice.below(40), () => this.#deliver(this.#queue.shift()));
    if (event.kind !== "person_changed" && this.#faults.strikes("repeated_event")) {
      this.#clock.after(40 + this.#dice.below(3000), () => this.#deliver(event));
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
    const noticeMs = this.#dice.below(20_000);
    this.#clock.after(noticeMs, () => this.#deliver({ kind: "disconnected" }));
    this.#clock.after(noticeMs + 1 + this.#dice.below(20_000), () => {
      if (this.#faults.strikes("new_connection")) this.#life.open();
      this.mend();
    });
  }

  /** An event that Hilo fails to store is not sent again. */
  #deliver(event: ChatEvent | undefined) {
    if (event) this.#life.receive(event).catch(() => {});
  }
}
