import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { createMiddleware } from "hono/factory";
import { z } from "zod";
import { type Handoff, inputSchema } from "../../outside/browser/handoffs.ts";
import type { Outside } from "../../outside/outside.ts";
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
export function handoffRoutes({ handoffs }: Pick<Outside, "handoffs">): Hono {
  const routes = new Hono();
  const held = createMiddleware<{ Variables: { handoff: Handoff } }>(async (context, next) => {
    const handoff = handoffs.held(context.req.header("x-handoff") ?? "");
    if (!handoff) return context.body(null, 410);
    context.set("handoff", handoff);
    return next();
  });

  routes.use(bodyLimit({ maxSize: MAX_BODY_BYTES }), async (context, next) => {
    await next();
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
  });
  // An error may quote what the person typed, so it reaches no log.
  routes.onError((error, context) => {
    const isBadInput = error instanceof z.ZodError || error instanceof SyntaxError;
    return context.body(null, isBadInput ? 400 : 503);
  });

  routes.get("/open", (context) => context.html(HTML));
  routes.get("/page.css", (context) => context.body(STYLE, 200, { "content-type": "text/css" }));
  routes.get("/page.js", (context) => context.body(SCRIPT, 200, { "content-type": "text/javascript" }));

  routes.post("/claim", async (context) => {
    const key = await handoffs.claim(context.req.header("x-handoff") ?? "");
    return key ? context.json({ key }) : context.body(null, 410);
  });
  routes.get("/frame", held, async (context) => context.json(await context.var.handoff.frame()));
  routes.post("/input", held, async (context) => {
    await context.var.handoff.input(inputSchema.parse(await context.req.json()));
    return context.json({});
  });
  routes.post("/end", held, async (context) => {
    await context.var.handoff.end(endSchema.parse(await context.req.json()).outcome);
    return context.json({});
  });
  return routes;
}
