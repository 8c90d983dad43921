import { createHash, randomUUID } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { raw } from "hono/html";
import type { HtmlEscapedString } from "hono/utils/html";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { marking } from "../store/marking.ts";
import { DAY_MS } from "../support/clock.ts";
import { forgetForm, markForm, wasFormSent } from "./rows.ts";
import { finish, formOf, type Visiting } from "./visit.ts";

const MAX_REMEMBERED = 10_000;
const DONE_BEFORE = "That was done when you first sent it, and has not been done again.";

/** Nobody else can guess its value. The page's script puts one of its own in its place. */
export function onceField(): HtmlEscapedString {
  return raw(`<input type="hidden" name="once" value="${randomUUID()}" />`);
}

/** The same for a form that is sent again as it was, by a second tap or after a lost answer. */
export async function keyOfForm(context: Context): Promise<string | undefined> {
  if (context.req.method !== "POST") return undefined;
  const { once } = await formOf(context, { once: z.string().min(32).max(100).optional() });
  if (!once) return undefined;
  const values = Object.values(await context.req.parseBody());
  const content = values.map((value) => (typeof value === "string" ? value : [value.name, value.size]));
  return createHash("sha256")
    .update(JSON.stringify([context.req.path, content]))
    .digest("hex");
}

/** A repeat gets the first answer, unless that was a refusal. Answers can hold a session, so none is stored. */
export function repeatAnswers(): MiddlewareHandler {
  const answers = new LRUCache<string, Promise<Response>>({ max: MAX_REMEMBERED, ttl: DAY_MS });
  return async (context, next) => {
    const key = await keyOfForm(context);
    if (!key) return next();
    const earlier = answers.get(key);
    if (earlier) return (await earlier).clone();

    const answer = next().then(() => context.res.clone());
    answers.set(key, answer);
    if ((await answer).status >= 400) answers.delete(key);
  };
}

/** The transaction that makes a form's change also stores its key, so a restart repeats none. */
export const onceOnly: MiddlewareHandler<Visiting> = async (context, next) => {
  const { asker, local } = context.var;
  const key = await keyOfForm(context);
  // No tour outlasts a restart.
  if (!key || local?.tour) return next();
  const { store } = asker;
  if (wasFormSent(store, key)) return finish(context, pageOfForm(context.req.path), DONE_BEFORE);

  context.set("asker", { ...asker, store: marking(store, (tx) => markForm(tx, key)) });
  await next();
  // A form may change nothing through this store, or be refused after it has written to the audit trail.
  const isTaken = context.res.status < 400;
  if (isTaken !== wasFormSent(store, key))
    await store.commit((tx) => (isTaken ? markForm : forgetForm)(tx, key));
};

/** What it changed may be gone, but its section is there. */
function pageOfForm(path: string): string {
  return (
    /^\/(?:(?:chat|tasks)\/[\w-]+|facts|memory|skills|schedules|releases|connections)/.exec(path)?.[0] ?? "/"
  );
}
