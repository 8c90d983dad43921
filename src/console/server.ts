import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { Hono } from "hono";
import { SetupError } from "../support/errors.ts";

export interface ConsoleOptions {
  readonly address: { readonly host: string; readonly port: number };
  isHealthy(): boolean;
}

export interface ConsoleServer {
  readonly url: string;
  close(): Promise<void>;
}

export async function serveConsole(options: ConsoleOptions): Promise<ConsoleServer> {
  const { host, port } = options.address;
  const app = new Hono();
  app.get("/healthz", (context) =>
    options.isHealthy() ? context.text("ok") : context.text("not connected", 503),
  );

  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  await once(server.listen(port, host), "listening").catch((error: { code?: string }) => {
    throw new SetupError(
      `Cannot listen on ${host}:${port} (${error.code}). Set HILO_PORT to a free port, or check HILO_HOST.`,
    );
  });
  return {
    url: `http://localhost:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}
