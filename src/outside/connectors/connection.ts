import type { Answer } from "../network/answers.ts";

export interface ConnectorTool {
  readonly name: string;
  readonly description?: string | undefined;
  readonly inputSchema: object;
}

/** An MCP server or an HTTP API. It fails with a `RequestError` that says whether a call may have happened. */
export interface Connection {
  /** Why it cannot be reached, if it is known that it cannot. */
  problem?(): string | undefined;
  tools(signal: AbortSignal): Promise<ConnectorTool[]>;
  call(tool: string, args: Record<string, unknown>, signal: AbortSignal): Promise<Answer>;
  /** Connects in the background, and goes on trying while the server is down. */
  start?(): void;
  stop?(): Promise<void>;
}
