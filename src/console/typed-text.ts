// Without scripts, a form that fails leaves its page. The page of the problem then has the form again, as it was typed.
import type { Context, MiddlewareHandler } from "hono";
import { html } from "hono/html";
import { type Html, scriptAsks } from "./visit.ts";

type Fields = Record<string, string | File>;

/** It must come after the check of the origin, so that no other site can have its own text offered. */
export const keepTyped: MiddlewareHandler<{ Variables: { typed: Fields | undefined } }> = async (
  context,
  next,
) => {
  if (context.req.method === "POST" && !scriptAsks(context))
    context.set("typed", await context.req.parseBody().catch(() => undefined));
  await next();
};

export function typedAgain(context: Context): Html | false {
  const { text, ...others }: Fields = context.get("typed") ?? {};
  if (typeof text !== "string") return false;
  // Its subject has changed. The person is now told so, and may send it again.
  const seen = context.res.headers.get("x-seen");
  const fields = Object.entries(seen ? { ...others, seen } : others).map(([name, value]) =>
    typeof value === "string"
      ? html`<input type="hidden" name="${name}" value="${value}" />`
      : value.name && html`<label>Attach ${value.name} again<input type="file" name="${name}" /></label>`,
  );
  return html`<form class="stack" method="post" action="${context.req.path}" enctype="multipart/form-data">
    <label>What you wrote<textarea name="text" rows="6">${text}</textarea></label>${fields}
    <div class="actions"><button class="primary">Send it again</button></div>
  </form>`;
}
