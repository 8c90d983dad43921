import { Hono } from "hono";
import { html } from "hono/html";
import type { Asker } from "../../commands/asker.ts";
import { confirmation } from "../../commands/items.ts";
import { authorName, standing } from "../../knowledge/items/describe.ts";
import type { Item, Revision } from "../../knowledge/items/item.ts";
import { action, audience, badge, live, rows, section, time } from "../parts.ts";
import { finish, type Html, textOf, type Visiting } from "../visit.ts";

/** Correcting and erasing, which work alike for facts and for memory. */
export function editRoutes(kind: "facts" | "memory", erased: string): Hono<Visiting> {
  return new Hono<Visiting>()
    .post("/:ref", async (context) => {
      const { asker } = context.var;
      const item = await asker.knowledge[kind].correct(
        asker,
        context.req.param("ref"),
        await textOf(context),
      );
      return finish(context, `/${kind}/${item.ref}`, confirmation(asker, "Corrected", item));
    })
    .post("/:ref/forget", async (context) => {
      const { asker } = context.var;
      await asker.knowledge[kind].forget(asker, context.req.param("ref"));
      return finish(context, `/${kind}`, erased);
    });
}

/** Who sees a memory, a fact or a skill, and who last wrote it. */
export function itemMeta(asker: Asker, item: Item<unknown>): Html {
  const author = authorName(asker.directory, item.author);
  return html`${audience(asker, item.label)}<span>${author}</span>${time(item.atMs)}<span>revision ${item.revision}</span>`;
}

export function revisionsOf<Content>(
  { directory }: Asker,
  item: Item<Content>,
  revisions: readonly Revision<Content>[],
  show: (content: Content) => Html,
): Html {
  const lines = revisions.map((revision) => {
    const state = standing(item, revision);
    const links = revision.sources
      .flatMap((source) => source.link ?? [])
      .filter((link) => /^https?:/i.test(link))
      .map((link, index) => html`<a href="${link}" rel="noreferrer">source ${index + 1}</a>`);
    return html`${show(revision.content)}
      <p class="meta">
        ${badge(state, state === "Current" ? "good" : "plain")}
        <span>${authorName(directory, revision.author)}</span>${time(revision.atMs)}${links}
      </p>`;
  });
  return live("revisions", section("Revisions", rows(lines, "None.")));
}

export function forgetButton(path: string): Html {
  const confirm = "Erase it for good, with its history?";
  return action({ path: `${path}/forget`, text: "Erase", style: "danger", confirm });
}
