import { Hono } from "hono";
import { html } from "hono/html";
import { z } from "zod";
import { confirmation } from "../../commands/items.ts";
import { page } from "../layout.ts";
import { badge, live, prose, rows, textForm } from "../parts.ts";
import { finish, formOf, type Visiting } from "../visit.ts";
import { forgetButton, itemMeta, revisionsOf } from "./items.ts";

const MAX_LISTED = 50;
const MAX_QUERY_CHARS = 200;

export const memoryRoutes: Hono<Visiting> = new Hono<Visiting>()
  .get("/memory", async (context) => {
    const { asker } = context.var;
    const words = (context.req.query("words") ?? "").slice(0, MAX_QUERY_CHARS);
    const items = await asker.knowledge.memory.list(asker.person, { words, limit: MAX_LISTED });
    const lines = items.map(
      (item) => html`<a class="title" href="/memory/${item.ref}">${item.content.subject}</a>
        ${prose(asker, item.content.text)}
        <p class="meta">${badge(item.content.kind, "busy")}${itemMeta(asker, item)}</p>`,
    );
    const more =
      items.length === MAX_LISTED && html`<p class="muted">These are the latest. Search to find others.</p>`;
    return page(context, {
      title: "Memory",
      lead: "What Hilo remembers. Whoever may read a memory may correct or erase it.",
      body: html`<form class="search" role="search">
          <input type="search" name="words" value="${words}" aria-label="Words" placeholder="Words to find" />
          <button>Search</button>
        </form>
        ${live("memories", [rows(lines, "No memories that you may read."), more])}`,
      refreshSeconds: 5,
    });
  })
  .get("/memory/:ref", async (context) => {
    const { asker } = context.var;
    const { memory } = asker.knowledge;
    const item = await memory.find(asker.person, context.req.param("ref"));
    if (!item) return context.notFound();

    const path = `/memory/${item.ref}`;
    const editing = [
      html`<p class="meta">${badge(item.content.kind, "busy")}${itemMeta(asker, item)}</p>`,
      textForm(path, "What Hilo remembers", "Save", item.content.text),
      html`<div class="actions">${forgetButton(path)}</div>`,
    ];
    const revisions = await memory.history(asker.person, item.ref);
    return page(context, {
      title: item.content.subject,
      body: html`${live("memory", editing)}${revisionsOf(asker, item, revisions, ({ text }) => prose(asker, text))}`,
    });
  })
  .post("/memory/:ref", async (context) => {
    const { asker } = context.var;
    const { text } = await formOf(context, { text: z.string() });
    const item = await asker.knowledge.memory.correct(asker.person, context.req.param("ref"), text);
    return finish(context, `/memory/${item.ref}`, confirmation(asker, "Corrected", item));
  })
  .post("/memory/:ref/forget", async (context) => {
    const { knowledge, person } = context.var.asker;
    await knowledge.memory.forget(person, context.req.param("ref"));
    return finish(
      context,
      "/memory",
      "Erased, with its history. Messages that mention it are still in the chat.",
    );
  });
