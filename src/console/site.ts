import { findPackageJSON } from "node:module";
import { dirname, join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { etag } from "hono/etag";
import { ChatError } from "../chat/errors.ts";
import { formatSize, MAX_FILE_BYTES } from "../files/limits.ts";
import { ChangedMeanwhile, RequestError } from "../support/errors.ts";
import { handoffRoutes } from "./handoff/routes.ts";
import { problem } from "./layout.ts";
import { auditRoutes } from "./pages/audit.ts";
import { chatRoutes } from "./pages/chat.ts";
import { connectionRoutes } from "./pages/connections.ts";
import { conversationRoutes } from "./pages/conversation.ts";
import { factRoutes } from "./pages/facts.ts";
import { homeRoutes } from "./pages/home.ts";
import { memoryRoutes } from "./pages/memory.ts";
import { releaseRoutes } from "./pages/releases.ts";
import { requestRoutes } from "./pages/request.ts";
import { triggerRoutes } from "./pages/triggers.ts";
import { runnerRoutes } from "./pages/runners.ts";
import { skillRoutes } from "./pages/skills.ts";
import { spendRoutes } from "./pages/spend.ts";
import { taskRoutes } from "./pages/tasks.ts";
import { trialRoutes } from "./pages/trial.ts";
import { onceOnly, repeatAnswers } from "./once.ts";
import type { ConsoleOptions } from "./options.ts";
import { requireSession, signInRoutes } from "./session.ts";
import { keepTyped } from "./typed-text.ts";
import { type Visiting, withHeaders } from "./visit.ts";

const MAX_FORM_BYTES = 100 * 1024;

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  "cache-control": "no-store",
  // With `no-referrer`, a browser would send its own forms with no origin.
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
};

/** A build puts this module elsewhere, so the folder that holds `assets/` is found from the package's root. */
const FOLDER = join(dirname(findPackageJSON(import.meta.url) ?? ""), "src", "console");

/** All that needs a session. */
const pages = new Hono<Visiting>()
  .route("/", homeRoutes)
  .route("/", trialRoutes)
  .route("/", chatRoutes)
  .route("/", conversationRoutes)
  .route("/", requestRoutes)
  .route("/", taskRoutes)
  .route("/", releaseRoutes)
  .route("/", auditRoutes)
  .route("/", factRoutes)
  .route("/", memoryRoutes)
  .route("/", skillRoutes)
  .route("/", triggerRoutes)
  .route("/", connectionRoutes)
  .route("/", runnerRoutes)
  .route("/", spendRoutes);

/** The path of everything that a signed-in person can read, such as `/tasks/:id`. */
export const GET_ROUTES: readonly string[] = pages.routes
  .filter(({ method }) => method === "GET")
  .map(({ path }) => path);

export function createSite(options: ConsoleOptions): Hono {
  const site = new Hono();
  // The login hand-off has its own key and its own headers, so it answers before the middleware below.
  site.route("/handoff", handoffRoutes(options.handoffs));

  site.use(withHeaders(HEADERS), sameOriginWrites(options.publicUrl), etag());
  site.get("/assets/:name", withHeaders({ "cache-control": "no-cache" }), serveStatic({ root: FOLDER }));
  site.use((context, next) => {
    const isUpload = options.trial !== undefined && context.req.path.startsWith("/chat/");
    const advice = isUpload
      ? `A message with its file can have ${formatSize(MAX_FILE_BYTES)}. Attach a smaller file, or a part of it.`
      : `A form can have ${formatSize(MAX_FORM_BYTES)}. Shorten the text.`;
    return bodyLimit({
      maxSize: isUpload ? MAX_FILE_BYTES : MAX_FORM_BYTES,
      onError: () => problem(context, 413, `That is too large. ${advice}`),
    })(context, next);
  });
  site.use(keepTyped, repeatAnswers());
  site.route("/", signInRoutes(options));
  site.use(requireSession(options), onceOnly);
  site.route("/", pages);

  site.notFound((context) =>
    problem(
      context,
      404,
      "There is nothing here that you may read. Check the address, or ask whoever sent it to you.",
    ),
  );
  site.onError((error, context) => {
    if (error instanceof ChangedMeanwhile) context.header("x-seen", String(error.version));
    if (error instanceof RequestError)
      return problem(context, context.req.method === "POST" ? 422 : 404, error.message);
    if (error instanceof ChatError) return problem(context, 503, error.message);
    options.logger.error({ err: error }, "a console request failed");
    return problem(
      context,
      500,
      "That failed on my side. Try again. If it stays, the cause is in Hilo's log.",
    );
  });
  return site;
}

/** SameSite is not enough, because a browser counts another port of this machine as the same site. */
function sameOriginWrites(publicUrl: string | undefined): MiddlewareHandler {
  return async (context, next) => {
    const { method, url } = context.req;
    if (method === "GET" || method === "HEAD") return next();
    const ownOrigins = [url, publicUrl ?? url].map((address) => new URL(address).origin);
    if (ownOrigins.includes(context.req.header("origin") ?? "")) return next();
    return problem(context, 403, "That request came from another site. If it was yours, check HILO_URL.");
  };
}
