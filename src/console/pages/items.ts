// What the pages of facts, memory and skills share.
import { Hono } from "hono";
import { html } from "hono/html";
import { z } from "zod";
import type { Asker } from "../../commands/asker.ts";
import { entryAt, titled } from "../../delivery/source-links.ts";
import { authorName, readersOf, standing } from "../../knowledge/items/describe.ts";
import { IN_DOUBT, type Item, type Revision } from "../../knowledge/items/item.ts";
import { type Items, MAX_HISTORY } from "../../knowledge/items/items.ts";
import { inline } from "../../support/inline.ts";
import { action, audience, badge, live, rows, section, time } from "../parts.ts";
import { editorOf, finish, type Html, type PageContext, textOf, type Visiting } from "../visit.ts";

const UNCHANGED = "That is what it already says, so nothing was changed.";

/** The page that follows shows the item, so this needs no ref. */
export function confirmation({ viewer }: Asker, verb: string, { label }: Item<unknown>): string {
  return `${verb}, for ${inline(readersOf(viewer, label))}.`;
}

/** Correcting and erasing, which work alike for facts and for memory. */
export function editRoutes(kind: "facts" | "memory", erased: string): Hono<Visiting> {
  return new Hono<Visiting>()
    .post("/:ref", async (context) => {
      const asker = await editorOf(context);
      const text = await textOf(context);
      const item = await asker.knowledge[kind].correct(asker, context.req.param("ref"), text);
      const outcome = item.revision === asker.seen ? UNCHANGED : confirmation(asker, "Corrected", item);
      return finish(context, `/${kind}/${item.ref}`, outcome);
    })
    .post("/:ref/forget", async (context) => {
      const asker = await editorOf(context);
      await asker.knowledge[kind].forget(asker, context.req.param("ref"));
      return finish(context, `/${kind}`, erased);
    });
}

/** Who sees a memory, a fact or a skill, and who last wrote it. */
export function itemMeta(asker: Asker, item: Item<unknown>, kind?: string): Html {
  const author = authorName(asker.directory, item.author);
  return html`<p class="meta">
    ${kind && badge(kind, "busy")}${audience(asker, item.label)}
    <span>${author}</span>${time(asker, item.atMs)}<span>revision ${item.revision}</span>
    ${item.isInDoubt && badge(IN_DOUBT, "plain")}
  </p>`;
}

/** Where its history is to start: at `?revision=`, or else at its latest. */
export function asAskedFor<Content>(context: PageContext, item: Item<Content>): Item<Content> {
  const number = z.coerce.number().int().min(1).max(item.revision).catch(item.revision);
  return { ...item, revision: number.parse(context.req.query("revision")) };
}

export async function revisionsOf<Content>(
  context: PageContext,
  items: Items<Content>,
  item: Item<Content>,
  show: (revision: Revision<Content>) => Html,
): Promise<Html> {
  const { asker } = context.var;
  const first = asAskedFor(context, item);
  const lines = (await items.history(asker.viewer, first)).map((revision) => {
    const state = standing(item, revision);
    const links = revision.sources
      .flatMap((source) => source.link ?? [])
      .filter((link) => /^https?:/i.test(link))
      .map((link) => titled(asker, asker, link, entryAt(asker, link)))
      .map(({ url, title }) => html`<a href="${url}" rel="noreferrer">${title}</a>`);
    return html`${show(revision)}
      <p class="meta">
        ${badge(state, state === "Current" ? "good" : "plain")}
        <span>${authorName(asker.directory, revision.author)}</span>${time(asker, revision.atMs)}${links}
      </p>`;
  });
  const earlier = first.revision - MAX_HISTORY;
  const pager = html`<div class="actions">
    ${first.revision < item.revision && html`<a class="button" href="${context.req.path}">The latest</a>`}
    ${earlier > 0 && html`<a class="button" href="?revision=${earlier}">${earlier} older</a>`}
  </div>`;
  return live("revisions", section("Revisions", [rows(lines, "None."), pager]));
}

export function forgetButton(path: string, item: Item<unknown>): Html {
  const confirm = "Erase it for good, with its history?";
  return action({ path: `${path}/forget`, text: "Erase", style: "danger", confirm, fields: seenOf(item) });
}

export function seenOf({ revision }: Item<unknown>): Record<string, string> {
  return { seen: String(revision) };
}
