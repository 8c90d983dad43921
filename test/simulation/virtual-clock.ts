import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";

/** What a process can be busy with that no timer stands for: a flush of the store, or a file. Child processes count too. */
const WORK_IN_HAND = /^(Immediate|FSReq|CloseReq)/;

const MAX_STOP_MS = 30_000;

/** Time that passes only when it is told to, and only while the process has nothing else to do. */
export class VirtualClock {
  /** While this holds, only timers with no delay fire. */
  isStopped = false;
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

  /** Stops time for something that takes real time, such as a request to the console. */
  async stopFor<T>(work: () => Promise<T>) {
    const deadlineMs = performance.now() + MAX_STOP_MS;
    let isDone = false;
    this.isStopped = true;
    const result = work();
    void Promise.allSettled([result]).then(() => (isDone = true));
    while (!isDone) {
      if (performance.now() > deadlineMs)
        throw new Error("Something waits for time while the clock is stopped.");
      await this.pass(0);
    }
    await this.pass(0);
    this.isStopped = false;
    return result;
  }
}

async function finishWorkInHand() {
  for (;;) {
    await nextTurn();
    const resources = process.getActiveResourcesInfo();
    if (resources.includes("ProcessWrap")) await delay(5);
    else if (!resources.some((resource) => WORK_IN_HAND.test(resource))) return;
  }
}
