import type { CallToolResult, Client, Transport } from "@modelcontextprotocol/client";
import type { Background } from "../../support/background.ts";
import { SECOND_MS } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import { retry } from "../../support/retry.ts";
import type { Credentials } from "../credentials/credentials.ts";
import type { Answer } from "../network/answers.ts";
import type { ConnectorOptions } from "../options.ts";
import type { Connection } from "./tools.ts";

type McpOptions = Exclude<ConnectorOptions, { kind: "api" }>;

const CONNECT_TIMEOUT_MS = 30 * SECOND_MS;
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_IMAGE_BASE64_CHARS = 4_000_000;
const MAX_IMAGES = 4;

/** One MCP server, over stdio or streamable HTTP. The connection is retried; a call never is. */
export function mcpConnection(
  name: string,
  options: McpOptions,
  credentials: Credentials,
  background: Background,
): Required<Connection> {
  const timeout = options.timeout_seconds * SECOND_MS;
  /** `settings` are its environment or headers, with the credentials that it was opened with. */
  let session: { readonly settings: string; readonly client: Promise<Client> } | undefined;
  let problem: string | undefined;
  let isRetrying = false;

  function start(): void {
    if (isRetrying) return;
    isRetrying = true;
    background.run("connecting", async () => {
      // Without this wait, a server that closes each connection at once would be started in a tight loop.
      await background.sleep(SECOND_MS);
      await retry(currentClient, {
        clock: background.clock,
        signal: background.signal,
        shouldRetry: () => true,
      });
      isRetrying = false;
    });
  }

  /** Ends the session. Another can start unless its `Background` has been stopped. */
  async function stop(): Promise<void> {
    const ending = session;
    session = undefined;
    const client = await ending?.client.catch(() => undefined);
    if (!client) return;
    client.onclose = undefined;
    await client.close();
  }

  function drop(reason: string): void {
    const setting = options.kind === "stdio" ? "command" : "url";
    problem = `The connector ${name} is down (${reason}). Hilo keeps trying; check its ${setting} and credentials.`;
    background.run("closing", stop);
    start();
  }

  async function currentClient(): Promise<Client> {
    background.signal.throwIfAborted();
    const settings = credentials.fillIn(name, options);
    if (session?.settings !== JSON.stringify(settings)) {
      background.run("closing", stop);
      session = { settings: JSON.stringify(settings), client: connect(settings) };
    }
    return session.client;
  }

  async function connect(settings: Record<string, string>): Promise<Client> {
    const { Client } = await import("@modelcontextprotocol/client");
    const client = new Client({ name: "hilo", version: "1" });
    try {
      const limits = { timeout: CONNECT_TIMEOUT_MS, signal: background.signal };
      await client.connect(await transportFor(options, settings), limits);
    } catch (error) {
      await client.close();
      drop(reasonOf(error));
      throw new RequestError(`${name} is down (${reasonOf(error)}), so nothing was done. Try again later.`);
    }
    problem = undefined;
    client.onclose = () => drop("it closed the connection");
    return client;
  }

  return {
    start,
    stop,
    problem: () => problem,
    async tools(signal) {
      const client = await currentClient();
      try {
        return (await client.listTools(undefined, { signal, timeout })).tools;
      } catch (error) {
        signal.throwIfAborted();
        drop(reasonOf(error));
        throw new RequestError(`${name} did not list its tools (${reasonOf(error)}). Try once more.`);
      }
    },
    async call(tool, args, signal) {
      const client = await currentClient();
      const { ProtocolError, SdkError, SdkErrorCode } = await import("@modelcontextprotocol/client");
      try {
        return answerOf(name, await client.callTool({ name: tool, arguments: args }, { signal, timeout }));
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof ProtocolError) {
          return { header: `${name} reported an error:`, body: error.message, isError: true };
        }
        const reason = reasonOf(error);
        // One slow call is no reason to cut off the others.
        const isSlow = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
        if (!isSlow) drop(reason);
        throw new RequestError(`${name} did not answer (${reason}). The call may or may not have happened.`);
      }
    },
  };
}

function answerOf(name: string, { content, structuredContent, isError }: CallToolResult): Answer {
  const texts: string[] = [];
  const images: NonNullable<Answer["images"]>[number][] = [];
  for (const part of content) {
    if (part.type === "text") texts.push(part.text);
    else if (part.type === "resource_link") texts.push(`${part.name}: ${part.uri}`);
    else if (part.type === "resource" && "text" in part.resource) texts.push(part.resource.text);
    else if (part.type === "image" && canBeShown(part) && images.length < MAX_IMAGES) {
      images.push({ kind: "image", mediaType: part.mimeType, base64: part.data });
    } else texts.push(`(${part.type} content that cannot be shown)`);
  }
  if (texts.length === 0 && structuredContent) texts.push(JSON.stringify(structuredContent));
  const header = `${name} ${isError ? "reported an error" : "answered"}:`;
  return { header, body: texts.join("\n"), images, isError };
}

async function transportFor(options: McpOptions, settings: Record<string, string>): Promise<Transport> {
  if (options.kind === "stdio") {
    const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
    // The library adds only HOME, PATH and the like. Standard error may hold secrets, so it goes nowhere.
    const { command, args } = options;
    return new StdioClientTransport({ command, args, env: settings, stderr: "ignore" });
  }
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  return new StreamableHTTPClientTransport(new URL(options.url), {
    requestInit: { headers: settings },
    redirectPolicy: "same-origin",
  });
}

function canBeShown({ mimeType, data }: { mimeType: string; data: string }): boolean {
  return IMAGE_TYPES.includes(mimeType) && data.length <= MAX_IMAGE_BASE64_CHARS;
}

/** Gives a code and never the message, which may quote the server. */
function reasonOf(error: unknown): string {
  const { code, status, cause } = error as { code?: unknown; status?: number; cause?: { code?: string } };
  if (status) return `HTTP ${status}`;
  return cause?.code ?? (typeof code === "string" ? code : "a protocol error");
}
