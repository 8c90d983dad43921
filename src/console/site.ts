import { Hono } from "hono";
import { handoffRoutes } from "./handoff/routes.ts";
import type { ConsoleOptions } from "./server.ts";

export function createSite(options: ConsoleOptions): Hono {
  return new Hono().route("/handoff", handoffRoutes(options.outside));
}
