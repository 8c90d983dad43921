import type { Logger } from "./logger.ts";
import { Signal } from "./signal.ts";

/**
 * What is wrong right now. A part reports a problem when it meets it, and clears it once that part works again.
 * The process has one of these, and so has each workspace: its own problems, with those of the process.
 */
export class Health {
  readonly #revised = new Signal<[]>();
  /** Null for what is known to work. What has not been tried since the start is not in it. */
  readonly #own = new Map<string, string | null>();
  readonly #process: Health | undefined;
  readonly #logger: Logger | undefined;

  constructor(process?: Health, logger?: Logger) {
    this.#process = process;
    this.#logger = logger;
  }

  /** The texts, by subject. */
  get problems(): ReadonlyMap<string, string> {
    const problems = new Map(this.#process?.problems);
    for (const [subject, text] of this.#own) if (text !== null) problems.set(subject, text);
    return problems;
  }

  /** All of the problems that anyone may know. */
  get kinds(): string[] {
    return [...new Set(this.problems.keys().map((subject) => subject.replace(/:.*/s, "")))];
  }

  /** A restart mends no key, so it is not enough that nothing has been reported since. */
  isKnownToWork(subject: string): boolean {
    if (this.problems.has(subject)) return false;
    return this.#own.has(subject) || (this.#process?.isKnownToWork(subject) ?? false);
  }

  /**
   * `subject` is a fixed word for the kind of problem, such as `model`, or that and which one: `connector:crm`.
   * Anyone who can reach the port sees the kind. `text` names the cause and the fix, for the owners and the log.
   * It holds no content, no channel's name and no secret. What every start goes through is logged as `info`.
   */
  report(subject: string, text: string, level: "warn" | "info" = "warn"): void {
    if (this.#own.get(subject) === text) return;
    this.#logger?.[level]({ problem: subject }, text);
    this.#own.set(subject, text);
    this.#revised.emit();
  }

  /** Call this at each success, also the first after a start. It costs nothing while all is well. */
  clear(subject: string): void {
    const before = this.#own.get(subject);
    if (before === null) return;
    if (before !== undefined) this.#logger?.info({ problem: subject }, "working");
    this.#own.set(subject, null);
    this.#revised.emit();
  }

  /** Calls `listener` after each change, until `signal` aborts. */
  listen(listener: () => void, signal: AbortSignal): void {
    signal.addEventListener("abort", this.#revised.listen(listener));
    this.#process?.listen(listener, signal);
  }
}
