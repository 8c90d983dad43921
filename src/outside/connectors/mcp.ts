import type { Client } from "@modelcontextprotocol/client";
import { SECOND_MS } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import { retry } from "../../support/retry.ts";
import { usesStoredToken } from "../options.ts";
import { type Account, SignedOut } from "./account.ts";
import type { Connection } from "./connection.ts";
import { answerOf, failureOf } from "./mcp-answers.ts";
import { connect, type McpOptions, type Needs } from "./mcp-connect.ts";
import { isReplaced } from "./stored-token.ts";
import { isRefusal, type Trouble } from "./trouble.ts";

interface Session {
  /** Its environment or headers, with the credentials that it was opened with. */
  readonly settings: string;
  readonly client: Promise<Client>;
  readonly requests: Set<Promise<unknown>>;
}

/** What one request has been through. Each of these surely kept it from running. */
interface Tries {
  readonly hasExpired?: boolean;
  readonly refusedTokens: number;
}

/**
 * One MCP server, over stdio or streamable HTTP, with one account at most. The connection is retried once it has
 * been started; a call that may have run never is.
 */
export function mcpConnection(
  name: string,
  options: McpOptions,
  needs: Needs & { readonly trouble: Trouble; readonly account?: Account | undefined },
): Required<Connection> {
  const { credentials, background, trouble, account } = needs;
  const timeout = options.timeout_seconds * SECOND_MS;
  const stopping = new AbortController();
  const lifetime = AbortSignal.any([stopping.signal, background.signal]);
  let session: Session | undefined;
  let isKeptOpen = false;
  let isRetrying = false;
  let hasSucceeded = false;
  /** The settings whose stored token the server has refused since the last success. */
  let refused: string | undefined;

  function reconnect(): void {
    if (isRetrying || !isKeptOpen || lifetime.aborted) return;
    isRetrying = true;
    background.run("connecting", async () => {
      // Without this wait, a server that closes each connection at once would be started in a tight loop.
      await background.sleep(SECOND_MS);
      const patience = { clock: background.clock, signal: lifetime, shouldRetry: () => true };
      await retry(() => request(async () => {}, lifetime), patience).catch(() => {});
      isRetrying = false;
    });
  }

  /** The next request gets a new session. Those under way are first left to get their answers. */
  function retire(ending: Session | undefined): void {
    if (!ending || ending !== session || lifetime.aborted) return;
    session = undefined;
    background.run("closing", () => close(ending));
  }

  /** A session never outlasts its credentials, so none passes from one account to another. */
  function sessionWith(token: string | undefined): Session {
    background.signal.throwIfAborted();
    if (stopping.signal.aborted)
      throw new RequestError(
        `${name}'s settings have just changed, so nothing was done. Make the call again.`,
      );
    const settings = {
      ...credentials.fillIn(name, options),
      ...(token && { Authorization: `Bearer ${token}` }),
    };
    if (session?.settings === JSON.stringify(settings)) return session;
    retire(session);
    const client = connect(options, settings, needs).then((connected) => {
      connected.onclose = () => {
        trouble.down("it closed the connection");
        retire(opened);
        reconnect();
      };
      return connected;
    });
    const opened: Session = { settings: JSON.stringify(settings), client, requests: new Set() };
    session = opened;
    return opened;
  }

  function explainAccount(error: unknown): never {
    if (error instanceof SignedOut) {
      retire(session);
      trouble.signedOut();
      reconnect();
    }
    throw error instanceof RequestError ? new RequestError(trouble.noToken(error.message)) : error;
  }

  async function request<T>(
    send: (client: Client) => Promise<T>,
    signal: AbortSignal,
    tries: Tries = { refusedTokens: 0 },
  ): Promise<T> {
    const token = await account?.token().catch(explainAccount);
    const used = sessionWith(token);
    const sending = used.client.then(send);
    used.requests.add(sending);
    try {
      const result = await sending;
      hasSucceeded = true;
      refused = undefined;
      trouble.clear();
      return result;
    } catch (error) {
      const isConnected = await used.client.then(Boolean, () => false);
      if (!isConnected) retire(used);
      signal.throwIfAborted();
      background.signal.throwIfAborted();
      const { kind, status, reason, mayHaveArrived } = await failureOf(error);

      if (status === 401 && account && token && tries.refusedTokens < 2) {
        await (tries.refusedTokens === 0 ? account.renew(token) : account.drop(token)).catch(explainAccount);
        return request(send, signal, { ...tries, refusedTokens: tries.refusedTokens + 1 });
      }
      if (!isConnected) reconnect();
      if (status === 401 && usesStoredToken(options)) {
        refused = used.settings;
        trouble.refused(status);
        throw new SignedOut();
      }
      if (isRefusal(status)) throw new RequestError(trouble.refused(status));
      if (!isConnected) throw new RequestError(trouble.down(reason));
      if (kind === "answered") throw error;
      if (kind === "expired" && !tries.hasExpired) {
        retire(used);
        return request(send, signal, { ...tries, hasExpired: true });
      }
      if (kind === "rejected")
        throw new RequestError(`${name} turned it down (${reason}), so nothing was done.`);
      // One slow call is no reason to cut off the others.
      if (kind === "slow")
        throw new RequestError(`${name} took too long. The call may or may not have happened.`);
      retire(used);
      reconnect();
      throw new RequestError(trouble.down(reason, mayHaveArrived));
    } finally {
      used.requests.delete(sending);
    }
  }

  async function close(ending: Session | undefined): Promise<void> {
    if (!ending) return;
    await Promise.allSettled(ending.requests);
    const client = await ending.client.catch(() => undefined);
    if (!client) return;
    client.onclose = undefined;
    await client.close();
  }

  return {
    tokenState() {
      if (refused === undefined) return hasSucceeded ? "usable" : "untried";
      return isReplaced(refused, () => credentials.fillIn(name, options)) ? "usable" : "refused";
    },
    start() {
      isKeptOpen = true;
      reconnect();
    },
    stop() {
      stopping.abort();
      return close(session);
    },
    tools: (signal) =>
      request(async (client) => (await client.listTools(undefined, { signal, timeout })).tools, signal).catch(
        (error: unknown) => {
          signal.throwIfAborted();
          const isExplained = error instanceof RequestError || error instanceof SignedOut;
          throw isExplained ? error : new RequestError(`${name} did not list its tools.`);
        },
      ),
    async call(tool, args, signal) {
      const { ProtocolError } = await import("@modelcontextprotocol/client");
      const send = (client: Client) => client.callTool({ name: tool, arguments: args }, { signal, timeout });
      try {
        return answerOf(name, await request(send, signal));
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
        return { header: `${name} reported an error:`, body: error.message, isError: true };
      }
    },
  };
}
