import { RequestError } from "../../support/errors.ts";

/** Whether a token has been stored in the place of the one that was refused. `fillIn` gives the present headers. */
export function isReplaced(refused: string, fillIn: () => object): boolean {
  try {
    return JSON.stringify(fillIn()) !== refused;
  } catch (error) {
    // The token has been removed, and no other is stored yet.
    if (error instanceof RequestError) return false;
    throw error;
  }
}

/**
 * What a plain API has made of its stored token. A 401 mostly means that the token has expired, but some APIs give
 * it for an operation that a good token may not use. Only a later success with the same token tells them apart.
 */
export class ApiToken {
  /** The headers that were refused since the last success, and for which tools. */
  #refused: { readonly headers: string; readonly tools: Set<string> } | undefined;
  /** The tools that were refused with a token that then proved good. */
  #forbidden = new Set<string>();

  /** Nothing can be asked of an API without making a call, so a token counts as usable until it is refused. */
  state(fillIn: () => object): "refused" | "usable" {
    return this.#refused && !isReplaced(this.#refused.headers, fillIn) ? "refused" : "usable";
  }

  accepted(tool: string, headers: object): void {
    if (this.#refused?.headers === JSON.stringify(headers))
      this.#forbidden = this.#forbidden.union(this.#refused.tools);
    this.#forbidden.delete(tool);
    this.#refused = undefined;
  }

  /** Returns whether a new token is worth waiting for. */
  refused(tool: string, headers: object): boolean {
    if (this.#forbidden.has(tool)) return false;
    const tools = (this.#refused?.tools ?? new Set<string>()).add(tool);
    this.#refused = { headers: JSON.stringify(headers), tools };
    return true;
  }
}
