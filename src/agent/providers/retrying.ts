import type { Clock } from "../../support/clock.ts";
import type { Logger } from "../../support/logger.ts";
import { retry, retryDelayMs } from "../../support/retry.ts";
import { type Message, type Model, ModelError, type ModelReply, type ModelRequest } from "../model.ts";
import { diagnose, type Failure, TimedOut } from "./failure.ts";
import { type Concession, takesBreakpoints, toPrompt } from "./prompt.ts";
import { fullName, type ModelSettings, type Provider } from "./provider.ts";
import { toReply } from "./reply.ts";
import { Throttle } from "./throttle.ts";
import { toTool } from "./tools.ts";

export interface TimeLimits {
  /** For one attempt, from its wait for a turn to the last byte of the reply. */
  readonly timeoutMs: number;
  /** No retry starts later than this after the first attempt. */
  readonly patienceMs: number;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** A broken provider gets this many attempts. A busy one gets as many as patience allows. */
const MAX_FAULTS = 4;

class FailedCall extends ModelError {
  /** Set if the provider is busy, not broken. */
  readonly retryAfterMs: number | undefined;

  constructor(model: string, { code, advice, busyForMs }: Failure) {
    super(code, `The model ${model} ${advice}`);
    this.retryAfterMs = busyForMs;
  }
}

/** One provider's model, with its time-outs and retries. */
export class RetryingModel implements Model {
  readonly name: string;
  readonly #settings: ModelSettings;
  readonly #provider: Provider;
  readonly #options: TimeLimits;
  readonly #throttle: Throttle;
  /**
   * The concessions that each run needed, keyed by its first message. A new run starts with none, since the
   * cause may have been one image.
   */
  readonly #conceded = new WeakMap<object, ReadonlySet<Concession>>();

  constructor(settings: ModelSettings, provider: Provider, options: TimeLimits) {
    this.name = fullName(settings);
    this.#settings = settings;
    this.#provider = provider;
    this.#options = options;
    this.#throttle = new Throttle(options.clock);
  }

  async complete(request: ModelRequest): Promise<ModelReply> {
    const { clock, patienceMs } = this.#options;
    const lastStartMs = clock.now() + patienceMs;
    const run = request.messages[0] ?? request;
    const concessions = new Set(this.#conceded.get(run));
    let faults = 0;
    const shouldRetry = (error: unknown, failures: number): boolean => {
      if (!(error instanceof FailedCall)) return false;
      if (error.retryAfterMs === undefined) faults += 1;
      else this.#throttle.slowDown();
      const isInTime = clock.now() + retryDelayMs(error, failures) <= lastStartMs;
      return error.code === "unavailable" && faults < MAX_FAULTS && isInTime;
    };
    const { signal } = request;
    const reply = await retry(() => this.#negotiate(request, concessions), { clock, signal, shouldRetry });
    if (concessions.size > 0) this.#conceded.set(run, concessions);
    return reply;
  }

  /** If a simpler prompt may mend a failure, adds that concession and asks again at once. */
  async #negotiate(request: ModelRequest, concessions: Set<Concession>): Promise<ModelReply> {
    const outcome = await this.#attempt(request, concessions);
    if ("message" in outcome) return outcome;
    const { code, advice, remedies = [] } = outcome;
    const remedy = remedies.find((one) => !concessions.has(one) && this.#applies(one, request.messages));
    this.#options.logger.warn({ model: this.name, code, advice, remedy }, "A model call failed");
    if (remedy === undefined) throw new FailedCall(this.name, outcome);
    return this.#negotiate(request, concessions.add(remedy));
  }

  /** Rejects only with the reason of the request's signal. */
  async #attempt(request: ModelRequest, concessions: ReadonlySet<Concession>): Promise<ModelReply | Failure> {
    const { clock, timeoutMs } = this.#options;
    const { model, options } = this.#provider;
    const prompt = toPrompt(request, this.#settings, concessions);
    const tools = request.tools.map(toTool);

    // `AbortSignal.any` would keep a little memory for each call as long as the request's signal lives.
    request.signal.throwIfAborted();
    const attempt = new AbortController();
    const abort = (): void => attempt.abort(new TimedOut());
    const cancelTimeout = clock.after(timeoutMs, abort);
    request.signal.addEventListener("abort", abort);
    try {
      const abortSignal = attempt.signal;
      const result = await this.#throttle.run(
        () => model.doGenerate({ ...options, prompt, tools, abortSignal }),
        abortSignal,
      );
      return toReply(result, request, this.name);
    } catch (error) {
      request.signal.throwIfAborted();
      return diagnose(attempt.signal.reason ?? error, clock.now());
    } finally {
      cancelTimeout();
      request.signal.removeEventListener("abort", abort);
    }
  }

  /** Whether the concession would change this prompt at all. */
  #applies(concession: Concession, messages: readonly Message[]): boolean {
    const replies = messages.filter((message) => message.role === "assistant");
    switch (concession) {
      case "no-images":
        return messages.some(hasImage);
      case "no-reasoning":
        return replies.some((reply) => reply.native?.model === this.name);
      case "no-breakpoints":
        return takesBreakpoints(this.#settings);
      case "stand-in-reasoning":
        return this.#settings.provider === "compatible" && replies.length > 0;
    }
  }
}

function hasImage(message: Message): boolean {
  if (message.role === "user") return message.content.some((part) => part.kind === "image");
  return message.role === "tool" && Boolean(message.images?.length);
}
