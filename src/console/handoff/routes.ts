import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { createMiddleware } from "hono/factory";
import { z } from "zod";
import type { Handoffs, HeldWindow } from "../../outside/browser/handoffs.ts";
import { inputSchema } from "../../outside/browser/remote-control.ts";
import { withHeaders } from "../visit.ts";
import { HTML, STYLE } from "./page.ts";
import { SCRIPT } from "./script.ts";

const MAX_BODY_BYTES = 16_000;

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

const endSchema = z.object({ outcome: z.enum(["returned", "declined"]) });

/**
 * The page on which a person logs in for a Worker. The link's token is in its fragment, so neither a log nor a
 * link preview gets it; tokens and keys travel in a header, which no other site can have a browser send.
 */
export function handoffRoutes(handoffs: Handoffs): Hono {
  const routes = new Hono();
  // Only the confirmed page gets past this. 403 tells a page to go on waiting, and 410 that it never will.
  const held = createMiddleware<{ Variables: { window: HeldWindow } }>(async (context, next) => {
    if (handoffs.isWaiting(secretOf(context))) return context.body(null, 403);
    const window = await handoffs.heldBy(secretOf(context));
    if (!window) return context.body(null, 410);
    context.set("window", window);
    return next();
  });

  routes.use(withHeaders(HEADERS), bodyLimit({ maxSize: MAX_BODY_BYTES }));
  // An error may quote what the person typed, so it reaches no log.
  routes.onError((error, context) => {
    const isBadInput = error instanceof z.ZodError || error instanceof SyntaxError;
    return context.body(null, isBadInput ? 400 : 503);
  });

  routes.get("/open", (context) => context.html(HTML));
  routes.get("/page.css", (context) => context.body(STYLE, 200, { "content-type": "text/css" }));
  routes.get("/page.js", (context) => context.body(SCRIPT, 200, { "content-type": "text/javascript" }));

  routes.post("/code", (context) => {
    const opener = handoffs.open(secretOf(context));
    return opener ? context.json(opener) : context.body(null, 410);
  });
  routes.get("/frame", held, async (context) => context.json(await context.var.window.control.frame()));
  routes.post("/input", held, async (context) => {
    await context.var.window.control.input(inputSchema.parse(await context.req.json()));
    return context.json({});
  });
  routes.post("/end", held, async (context) => {
    await context.var.window.end(endSchema.parse(await context.req.json()).outcome);
    return context.json({});
  });
  return routes;
}

/** The link's token, or the key that a page got for it. */
function secretOf(context: Context): string {
  return context.req.header("x-handoff") ?? "";
}
