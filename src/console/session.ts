import { type Context, Hono, type MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { html } from "hono/html";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { LOCAL_WORKSPACE } from "../chat/local.ts";
import { askerFor } from "../commands/asker.ts";
import { SESSION_MS } from "../store/sign-ins.ts";
import { MINUTE_MS, SECOND_MS } from "../support/clock.ts";
import { RequestError } from "../support/errors.ts";
import { lonePage, problem } from "./layout.ts";
import { onceField } from "./once.ts";
import type { ConsoleOptions } from "./options.ts";
import { whyStale } from "./stale-page.ts";
import { formOf, type Visiting } from "./visit.ts";

const COOKIE = "hilo_session";
/** The page's script sets it. */
const ZONE_COOKIE = "hilo_zone";
const MAX_OUTCOMES = 1000;

function howToSignIn({ trial }: ConsoleOptions): string {
  return trial
    ? "Stop Hilo and start it as you did before: it prints a new link. Or send `/hilo console` in the local chat of a browser that is still signed in."
    : "Send `/hilo console` in your chat to get a sign-in link.";
}

export function signInRoutes(options: ConsoleOptions): Hono {
  const { signIns } = options;
  const spent = (context: Context): Response | Promise<Response> =>
    problem(context, 410, `That link has been used or has expired. ${howToSignIn(options)}`);
  const routes = new Hono();

  // Link previews and scanners only fetch this page. It names nobody, and it takes the button to spend the link.
  routes.get("/sign-in", (context) => {
    const token = context.req.query("token") ?? "";
    if (!signIns.find("link", token))
      return signIns.find("session", getCookie(context, COOKIE) ?? "")
        ? context.redirect("/")
        : spent(context);
    const form = html`<p>This link signs you in. It works once.</p>
      <form method="post" action="/sign-in">
        <input type="hidden" name="token" value="${token}" />
        ${onceField()}
        <button class="primary" autofocus>Open the console</button>
      </form>`;
    return context.html(lonePage("Welcome to Hilo", form));
  });

  routes.post("/sign-in", async (context) => {
    const { token } = await formOf(context, { token: z.string() });
    const session = await signIns.redeem(token);
    if (!session) return spent(context);
    setCookie(context, COOKIE, session, {
      httpOnly: true,
      sameSite: "Lax",
      secure: context.req.header("origin")?.startsWith("https:"),
      maxAge: SESSION_MS / SECOND_MS,
    });
    return context.redirect("/", 303);
  });

  routes.post("/sign-out", async (context) => {
    await signIns.end(deleteCookie(context, COOKIE) ?? "");
    return context.redirect("/", 303);
  });
  return routes;
}

/** Finds who is asking, and checks anew that Hilo serves them. */
export function requireSession(options: ConsoleOptions): MiddlewareHandler<Visiting> {
  const { signIns } = options;
  const outcomes = new LRUCache<string, string>({ max: MAX_OUTCOMES, ttl: MINUTE_MS });

  return async (context, next) => {
    const session = getCookie(context, COOKIE) ?? "";
    const identity = signIns.find("session", session);
    const trial = identity?.workspace === LOCAL_WORKSPACE ? options.trial : undefined;
    const tour = trial?.tourOf(session);
    const services = tour?.services ?? (identity && options.workspaces.get(identity.workspace));
    if (!identity || !services) return problem(context, 401, howToSignIn(options));

    try {
      const asker = await askerFor(services, identity.person);
      context.set("asker", { ...asker, timeZone: browsersZone(context) ?? asker.timeZone });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      return problem(context, 403, error.message);
    }
    context.set("session", session);
    context.set("outcomes", outcomes);
    const switchPerson = (person: string): Promise<void> => signIns.switchPerson(session, person);
    context.set("local", trial && { trial, tour, chat: tour?.chat ?? trial.chat, switchPerson });
    const staleness = await whyStale(context);
    return staleness ? problem(context, 409, staleness) : next();
  };
}

function browsersZone(context: Context): string | undefined {
  const timeZone = getCookie(context, ZONE_COOKIE);
  try {
    return timeZone ? new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone : undefined;
  } catch {
    return undefined;
  }
}
