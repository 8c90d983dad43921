import { readFile } from "node:fs/promises";
import { findPackageJSON } from "node:module";
import { dirname, join } from "node:path";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { etag } from "hono/etag";
import { createMiddleware } from "hono/factory";
import { ChatError } from "../chat/errors.ts";
import { RequestError } from "../support/errors.ts";
import { handoffRoutes } from "./handoff/routes.ts";
import { problem } from "./layout.ts";
import { auditRoutes } from "./pages/audit.ts";
import { chatRoutes, MAX_UPLOAD_BYTES } from "./pages/chat.ts";
import { conversationRoutes } from "./pages/conversation.ts";
import { factRoutes } from "./pages/facts.ts";
import { homeRoutes } from "./pages/home.ts";
import { memoryRoutes } from "./pages/memory.ts";
import { releaseRoutes } from "./pages/releases.ts";
import { scheduleRoutes } from "./pages/schedules.ts";
import { skillRoutes } from "./pages/skills.ts";
import { spendRoutes } from "./pages/spend.ts";
import { taskRoutes } from "./pages/tasks.ts";
import { trialRoutes } from "./pages/trial.ts";
import type { ConsoleOptions } from "./options.ts";
import { requireSession, signInRoutes } from "./session.ts";
import type { Visiting } from "./visit.ts";

const MAX_FORM_BYTES = 100_000;

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  "cache-control": "no-store",
  // With `no-referrer`, a browser would send its own forms with no origin.
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
};

const ASSETS = {
  "console.css": "text/css; charset=utf-8",
  "console.js": "text/javascript; charset=utf-8",
  "icon.svg": "image/svg+xml",
};

/** All that needs a session. */
const pages = new Hono<Visiting>();
for (const routes of [
  homeRoutes,
  trialRoutes,
  chatRoutes,
  conversationRoutes,
  taskRoutes,
  releaseRoutes,
  auditRoutes,
  factRoutes,
  memoryRoutes,
  skillRoutes,
  scheduleRoutes,
  spendRoutes,
]) {
  pages.route("/", routes);
}

/** The path of everything that a signed-in person can read, such as `/tasks/:id`. */
export const GET_ROUTES: readonly string[] = pages.routes
  .filter(({ method }) => method === "GET")
  .map(({ path }) => path);

export function createSite(options: ConsoleOptions): Hono {
  const site = new Hono();
  // The login hand-off has its own key and its own headers, so it answers before the middleware below.
  site.route("/handoff", handoffRoutes(options.handoffs));

  site.use(withHeaders, sameOriginWrites(options.publicUrl), etag());
  for (const [name, type] of Object.entries(ASSETS)) {
    site.get(`/assets/${name}`, async (context) =>
      context.body(await readAsset(name), 200, { "content-type": type, "cache-control": "no-cache" }),
    );
  }
  site.use((context, next) => {
    const isUpload = options.trial !== undefined && context.req.path.startsWith("/chat/");
    return bodyLimit({
      maxSize: isUpload ? MAX_UPLOAD_BYTES : MAX_FORM_BYTES,
      onError: () => problem(context, 413, "That is too large. Send less."),
    })(context, next);
  });
  site.route("/", signInRoutes(options));
  site.use(requireSession(options));
  site.route("/", pages);

  site.notFound((context) => problem(context, 404, "There is nothing here that you may read."));
  site.onError((error, context) => {
    if (error instanceof RequestError)
      return problem(context, context.req.method === "POST" ? 422 : 404, error.message);
    if (error instanceof ChatError) return problem(context, 503, error.message);
    options.logger.error({ err: error }, "a console request failed");
    return problem(context, 500, "That failed on my side. Please try again.");
  });
  return site;
}

const withHeaders = createMiddleware(async (context, next) => {
  await next();
  for (const [name, value] of Object.entries(HEADERS)) {
    if (!context.res.headers.has(name)) context.header(name, value);
  }
});

/** SameSite is not enough, because a browser counts another port of this machine as the same site. */
function sameOriginWrites(publicUrl: string | undefined) {
  return createMiddleware(async (context, next) => {
    const { method, url } = context.req;
    if (method === "GET" || method === "HEAD") return next();
    const ownOrigins = [url, publicUrl ?? url].map((address) => new URL(address).origin);
    if (ownOrigins.includes(context.req.header("origin") ?? "")) return next();
    return problem(context, 403, "That request came from another site. If it was yours, check HILO_URL.");
  });
}

/** A build puts this module elsewhere, so the folder is found from the package's root. */
function readAsset(name: string): Promise<string> {
  const root = dirname(findPackageJSON(import.meta.url) ?? "");
  return readFile(join(root, "src", "console", "assets", name), "utf8");
}
