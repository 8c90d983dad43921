import { setImmediate as nextTurn } from "node:timers/promises";

/** What a process can be busy with that no timer stands for: a flush of the store, or a file. */
const WORK_IN_HAND = /^(Immediate|FSReq|CloseReq)/;

/** Time that passes only when it is told to, and only while the process has nothing else to do. */
export class VirtualClock {
  #nowMs = Date.UTC(2030, 0, 7, 9);
  /** In the order in which they fire. */
  #timers: { dueMs: number; action: () => unknown }[] = [];

  now() {
    return this.#nowMs;
  }

  /** Time stands still until a promise that `action` returns has settled. */
  after(delayMs: number, action: () => unknown) {
    const timer = { dueMs: this.#nowMs + Math.max(0, delayMs), action };
    const index = this.#timers.findIndex((other) => other.dueMs > timer.dueMs);
    this.#timers.splice(index === -1 ? this.#timers.length : index, 0, timer);
    return () => {
      this.#timers = this.#timers.filter((other) => other !== timer);
    };
  }

  sleep(delayMs: number) {
    return new Promise<void>((resolve) => this.after(delayMs, resolve));
  }

  async pass(ms: number) {
    const untilMs = this.#nowMs + ms;
    await finishWorkInHand();
    for (let timer = this.#timers[0]; timer && timer.dueMs <= untilMs; timer = this.#timers[0]) {
      this.#timers.shift();
      this.#nowMs = timer.dueMs;
      await timer.action();
      await finishWorkInHand();
    }
    this.#nowMs = untilMs;
  }
}

async function finishWorkInHand() {
  do await nextTurn();
  while (process.getActiveResourcesInfo().some((resource) => WORK_IN_HAND.test(resource)));
}
