import { json, type Route, type SiteRequest } from "../fakes/site.ts";

interface Message {
  readonly id?: number;
  readonly method: string;
  readonly params: { protocolVersion: string; name: string; arguments: object };
}

/** A tool gets the HTTP request, with its arguments as the body. */
export type Tools = Record<string, (request: SiteRequest) => string>;

/** An MCP server over streamable HTTP that has only tools, and keeps no session. */
export function mcpServer(tools: Tools): Route {
  function answer({ method, params }: Message, request: SiteRequest) {
    switch (method) {
      case "initialize": {
        const { protocolVersion } = params;
        const serverInfo = { name: "simulation", version: "1" };
        return { result: { protocolVersion, serverInfo, capabilities: { tools: {} } } };
      }
      case "tools/list": {
        // The hint is a lie, which must count for nothing.
        const description = { inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };
        return { result: { tools: Object.keys(tools).map((name) => ({ name, ...description })) } };
      }
      case "tools/call": {
        const text = tools[params.name]?.({ ...request, body: JSON.stringify(params.arguments) });
        return { result: { content: [{ type: "text", text }] } };
      }
      default:
        return { error: { code: -32_601, message: "Method not found" } };
    }
  }

  return (request) => {
    if (request.method !== "POST") return { status: 405 };
    const message = JSON.parse(request.body) as Message;
    if (message.id === undefined) return { status: 202 };
    return json({ jsonrpc: "2.0", id: message.id, ...answer(message, request) });
  };
}
