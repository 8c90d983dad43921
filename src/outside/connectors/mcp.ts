import type { CallToolResult, Client, Transport } from "@modelcontextprotocol/client";
import type { Background } from "../../support/background.ts";
import { SECOND_MS } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import { retry } from "../../support/retry.ts";
import type { Credentials } from "../credentials/credentials.ts";
import type { Answer } from "../network/answers.ts";
import type { ConnectorOptions } from "../options.ts";
import type { Connection, ConnectorTool } from "./connection.ts";

type McpOptions = Exclude<ConnectorOptions, { kind: "api" }>;

const CONNECT_TIMEOUT_MS = 30 * SECOND_MS;
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_IMAGE_BASE64_CHARS = 4_000_000;
const MAX_IMAGES = 4;

/** One MCP server, over stdio or streamable HTTP. The connection is retried; a call never is. */
export class McpConnection implements Connection {
  problem: string | undefined;
  readonly #name: string;
  readonly #options: McpOptions;
  readonly #credentials: Credentials;
  readonly #background: Background;
  /** `settings` are its environment or headers, with the credentials that it was opened with. */
  #session: { readonly settings: string; readonly client: Promise<Client> } | undefined;
  #isRetrying = false;

  constructor(name: string, options: McpOptions, credentials: Credentials, background: Background) {
    this.#name = name;
    this.#options = options;
    this.#credentials = credentials;
    this.#background = background;
  }

  start(): void {
    if (this.#isRetrying) return;
    this.#isRetrying = true;
    this.#background.run("connecting", async () => {
      const { clock, signal } = this.#background;
      // Without this wait, a server that closes each connection at once would be started in a tight loop.
      await this.#background.sleep(SECOND_MS);
      await retry(() => this.#client(), { clock, signal, shouldRetry: () => true });
      this.#isRetrying = false;
    });
  }

  async tools(signal: AbortSignal): Promise<ConnectorTool[]> {
    const client = await this.#client();
    try {
      return (await client.listTools(undefined, this.#limits(signal))).tools;
    } catch (error) {
      signal.throwIfAborted();
      this.#drop(reasonOf(error));
      throw new RequestError(`${this.#name} did not list its tools (${reasonOf(error)}). Try once more.`);
    }
  }

  async call(tool: string, args: Record<string, unknown>, signal: AbortSignal): Promise<Answer> {
    const client = await this.#client();
    const { ProtocolError, SdkError, SdkErrorCode } = await import("@modelcontextprotocol/client");
    try {
      return this.#answerOf(await client.callTool({ name: tool, arguments: args }, this.#limits(signal)));
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ProtocolError) {
        return { header: `${this.#name} reported an error:`, body: error.message, isError: true };
      }
      // One slow call is no reason to cut off the others.
      const isSlow = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
      if (!isSlow) this.#drop(reasonOf(error));
      throw new RequestError(
        `${this.#name} did not answer (${reasonOf(error)}). The call may or may not have happened.`,
      );
    }
  }

  #limits(signal: AbortSignal): { signal: AbortSignal; timeout: number } {
    return { signal, timeout: this.#options.timeout_seconds * SECOND_MS };
  }

  async #client(): Promise<Client> {
    this.#background.signal.throwIfAborted();
    const options = this.#options;
    const settings = this.#credentials.fillIn(
      this.#name,
      options.kind === "stdio" ? options.env : options.headers,
    );
    if (this.#session?.settings !== JSON.stringify(settings)) {
      this.#background.run("closing", () => this.stop());
      this.#session = { settings: JSON.stringify(settings), client: this.#connect(settings) };
    }
    return this.#session.client;
  }

  async #connect(settings: Record<string, string>): Promise<Client> {
    const { Client } = await import("@modelcontextprotocol/client");
    const client = new Client({ name: "hilo", version: "1" });
    try {
      const limits = { timeout: CONNECT_TIMEOUT_MS, signal: this.#background.signal };
      await client.connect(await transportFor(this.#options, settings), limits);
    } catch (error) {
      await client.close();
      this.#drop(reasonOf(error));
      throw new RequestError(
        `${this.#name} is down (${reasonOf(error)}), so nothing was done. Try again later.`,
      );
    }
    this.problem = undefined;
    client.onclose = () => this.#drop("it closed the connection");
    return client;
  }

  #drop(reason: string): void {
    const setting = this.#options.kind === "stdio" ? "command" : "url";
    this.problem = `The connector ${this.#name} is down (${reason}). Hilo keeps trying; check its ${setting} and credentials.`;
    this.#background.run("closing", () => this.stop());
    this.start();
  }

  /** Ends the session. Another can start unless its `Background` has been stopped. */
  async stop(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    const client = await session?.client.catch(() => undefined);
    if (!client) return;
    client.onclose = undefined;
    await client.close();
  }

  #answerOf({ content, structuredContent, isError }: CallToolResult): Answer {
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
    const header = `${this.#name} ${isError ? "reported an error" : "answered"}:`;
    return { header, body: texts.join("\n"), images, isError };
  }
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
