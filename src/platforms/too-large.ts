import { ChatError } from "../chat/errors.ts";

export function tooLarge(maxBytes: number): ChatError {
  return new ChatError("rejected", "too_large", `The file is larger than the limit of ${maxBytes} bytes.`);
}
