import { once } from "node:events";
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from "node:http";
import { type AddressInfo, connect, type LookupFunction } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { isPrivateLiteral, lookupPublic, PrivateAddressError } from "../network/addresses.ts";
import { type AllowedHosts, bareHostname, isAllowed, parseWebUrl } from "../network/hosts.ts";

const MAX_CONNECTIONS = 256;
const MAX_REFUSALS = 20;

/**
 * One window's only way to the network. Whatever makes a request there (a redirect, a frame, a worker, a
 * WebSocket) has to ask here, and names are looked up here alone.
 */
export class WindowProxy {
  /** The hosts that were refused, and why. Whoever reports them clears it. */
  readonly refused: Map<string, "private" | "untrusted"> = new Map();
  readonly #server: Server = createServer();
  readonly #mayBePrivate: (url: URL) => boolean;
  readonly #open = new Map<{ destroy(): void }, URL>();
  #allowedHosts: AllowedHosts = [];

  constructor(mayBePrivate: (url: URL) => boolean) {
    this.#mayBePrivate = mayBePrivate;
    this.#server.maxConnections = MAX_CONNECTIONS;
    this.#server.on("request", (incoming, response) => this.#forward(incoming, response));
    this.#server.on("connect", (incoming, client, head) => this.#tunnel(incoming, client, head));
  }

  /** Resolves to its address. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Also cuts the connections that are already open to other hosts. */
  setAllowedHosts(hosts: AllowedHosts): void {
    this.#allowedHosts = hosts;
    for (const [connection, url] of this.#open) {
      if (!isAllowed(this.#allowedHosts, url)) connection.destroy();
    }
  }

  close(): void {
    this.setAllowedHosts([]);
    this.#server.close();
    this.#server.closeAllConnections();
  }

  #forward(incoming: IncomingMessage, response: ServerResponse): void {
    const url = parseWebUrl(incoming.url ?? "");
    if (url?.protocol !== "http:" || !this.#admit(url, response)) return void response.destroy();

    const { "proxy-connection": _, ...headers } = incoming.headers;
    const { method } = incoming;
    const upstream = request(url, { method, headers, agent: false, lookup: this.#lookup(url) });
    upstream.on("response", (answer) => {
      try {
        response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
        pipeline(answer, response, () => {});
      } catch {
        // Node accepts some statuses and headers from a server that it then refuses to write.
        response.destroy();
      }
    });
    upstream.on("error", (error) => this.#fail(url, response, error));
    response.on("close", () => upstream.destroy());
    incoming.pipe(upstream);
  }

  #tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer): void {
    client.on("error", () => client.destroy());
    const url = parseWebUrl(`https://${incoming.url}`);
    if (!url || !this.#admit(url, client)) return void client.destroy();

    const port = Number(url.port || 443);
    const upstream = connect({ host: bareHostname(url), port, lookup: this.#lookup(url) });
    upstream.on("connect", () => {
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      upstream.write(head);
      client.pipe(upstream).pipe(client);
    });
    upstream.on("error", (error) => this.#fail(url, client, error));
    client.on("close", () => upstream.destroy());
  }

  #admit(url: URL, connection: Duplex | ServerResponse): boolean {
    if (isPrivateLiteral(url) && !this.#mayBePrivate(url)) return this.#refuse(url, "private");
    if (!isAllowed(this.#allowedHosts, url)) return this.#refuse(url, "untrusted");
    this.#open.set(connection, url);
    connection.on("close", () => this.#open.delete(connection));
    return true;
  }

  #lookup(url: URL): LookupFunction | undefined {
    return this.#mayBePrivate(url) ? undefined : lookupPublic;
  }

  #fail(url: URL, connection: Duplex | ServerResponse, error: Error): void {
    if (error instanceof PrivateAddressError) this.#refuse(url, "private");
    connection.destroy();
  }

  #refuse(url: URL, reason: "private" | "untrusted"): false {
    if (this.refused.size < MAX_REFUSALS) this.refused.set(url.host, reason);
    return false;
  }
}
