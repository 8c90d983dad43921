import type { Agent } from "undici";
import { SECOND_MS } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import { readAtMost } from "../../support/read-at-most.ts";
import { isPrivateLiteral, lookupPublic, PrivateAddressError } from "./addresses.ts";

const MAX_BODY_MB = 20;
const TIMEOUT_MS = 45 * SECOND_MS;

export interface HttpRequest {
  readonly url: URL;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly body?: string | undefined;
  /** Set only for a host that the owner named. */
  readonly mayBePrivate: boolean;
  readonly timeoutMs?: number;
  readonly signal: AbortSignal;
}

export interface HttpResponse {
  readonly status: number;
  readonly isOk: boolean;
  readonly contentType: string;
  /** Where a redirect points. It is not followed: the caller decides. */
  readonly location: string | undefined;
  readonly bytes: Buffer;
}

/** Makes single requests, within bounds of time and size. Its errors quote nothing of a request. */
export class Http {
  #agents: { readonly guarded: Agent; readonly plain: Agent } | undefined;

  async send(request: HttpRequest): Promise<HttpResponse> {
    const { url, method, headers, body, mayBePrivate, timeoutMs = TIMEOUT_MS, signal } = request;
    if (!mayBePrivate && isPrivateLiteral(url)) throw new PrivateAddressError();
    const { Agent, fetch } = await import("undici");
    this.#agents ??= { guarded: new Agent({ connect: { lookup: lookupPublic } }), plain: new Agent() };

    try {
      const response = await fetch(url, {
        method,
        body,
        headers: { "user-agent": "Mozilla/5.0 (compatible; Hilo)", ...headers },
        redirect: "manual",
        dispatcher: mayBePrivate ? this.#agents.plain : this.#agents.guarded,
        signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]),
      });
      const bytes = await readAtMost(response.body, MAX_BODY_MB * 2 ** 20);
      if (bytes === undefined) throw new RequestError(`The answer is larger than ${MAX_BODY_MB} MB.`);
      const isRedirect = response.status >= 300 && response.status < 400;
      return {
        status: response.status,
        isOk: response.ok,
        contentType: response.headers.get("content-type") ?? "",
        location: isRedirect ? (response.headers.get("location") ?? undefined) : undefined,
        bytes,
      };
    } catch (error) {
      signal.throwIfAborted();
      throw explain(error);
    }
  }

  async stop(): Promise<void> {
    await Promise.all([this.#agents?.guarded.destroy(), this.#agents?.plain.destroy()]);
  }
}

function explain(error: unknown): RequestError {
  if (error instanceof RequestError) return error;
  const { name, cause } = error as { name?: string; cause?: { code?: string } };
  if (cause instanceof RequestError) return cause;
  if (name === "TimeoutError") return new RequestError("The server took too long.");
  return new RequestError(`The connection failed (${cause?.code ?? "no reason was given"}).`);
}
