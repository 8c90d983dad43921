import { Hono } from "hono";
import { html } from "hono/html";
import { z } from "zod";
import type { Asker } from "../../commands/asker.ts";
import type { ListedConnection } from "../../outside/connectors/personal.ts";
import { page } from "../layout.ts";
import { action, badge, live, rows, time } from "../parts.ts";
import { finish, formOf, type Html, type Visiting } from "../visit.ts";

const NONE =
  "No service here takes your own account. An owner can add one with “hilo connect NAME --personal”.";

export const connectionRoutes: Hono<Visiting> = new Hono<Visiting>()
  .get("/connections", async (context) => {
    const { asker } = context.var;
    const lines = (await asker.connections.list(asker)).map((each) => connectionOf(asker, each));
    return page(context, {
      title: "Connections",
      lead: "Your own accounts. Only your requests can use them, and nobody else sees this list.",
      body: live("connections", rows(lines, NONE)),
      refreshSeconds: 5,
    });
  })
  .post("/connections", async (context) => {
    const { asker } = context.var;
    const { verb, name } = await formOf(context, { verb: z.enum(["add", "remove"]), name: z.string() });
    return finish(context, "/connections", await asker.connections[verb](asker, name));
  });

function connectionOf(asker: Asker, { name, description, signedInAtMs }: ListedConnection): Html {
  const path = "/connections";
  const state =
    signedInAtMs === undefined
      ? badge("not connected")
      : html`${badge("connected", "good")}<span>since ${time(asker, signedInAtMs)}</span>`;
  const button =
    signedInAtMs === undefined
      ? action({ path, text: "Get a sign-in link", fields: { verb: "add", name } })
      : action({
          path,
          text: "Remove",
          style: "danger",
          fields: { verb: "remove", name },
          confirm: `Remove ${name}?`,
        });
  return html`<p class="title"><code>${name}</code> ${description}</p>
    <p class="meta">${state}</p>
    <div class="actions">${button}</div>`;
}
