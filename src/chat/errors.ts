/**
 * - `rate_limited`: nothing happened; try again after `retryAfterMs`.
 * - `doubtful`: a time-out, a reset or a 5xx. A write may have happened.
 * - `rejected`: nothing happened, and trying again will not help.
 */
export type ChatErrorKind = "rate_limited" | "doubtful" | "rejected";

/** Its message names the cause and, where there is one, the fix. It holds no content and no token. */
export class ChatError extends Error {
  override readonly name = "ChatError";
  readonly kind: ChatErrorKind;
  /** The platform's own code, such as `not_in_channel`. */
  readonly code: string;
  readonly retryAfterMs: number;

  constructor(kind: ChatErrorKind, code: string, message: string, retryAfterMs = 0) {
    super(message);
    this.kind = kind;
    this.code = code;
    this.retryAfterMs = retryAfterMs;
  }
}

export function isRejection(error: unknown): error is ChatError {
  return error instanceof ChatError && error.kind === "rejected";
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof ChatError && codes.includes(error.code);
}

export function tooLarge(maxBytes: number): ChatError {
  return new ChatError("rejected", "too_large", `The file is larger than the limit of ${maxBytes} bytes.`);
}
