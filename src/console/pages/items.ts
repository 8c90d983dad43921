import { html } from "hono/html";
import type { Asker } from "../../commands/command.ts";
import { standing } from "../../knowledge/items/describe.ts";
import { authorName, type Item, type Revision } from "../../knowledge/items/item.ts";
import { action, audience, badge, live, rows, section, time } from "../parts.ts";
import type { Html } from "../visit.ts";

/** Who sees a memory, a fact or a skill, and who last wrote it. */
export function itemMeta(asker: Asker, item: Item<unknown>): Html {
  const author = authorName(asker.workspace.directory, item.author);
  return html`${audience(asker, item.label)}<span>${author}</span>${time(item.atMs)}<span>revision ${item.revision}</span>`;
}

export function revisionsOf<Content>(
  { workspace }: Asker,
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
        <span>${authorName(workspace.directory, revision.author)}</span>${time(revision.atMs)}${links}
      </p>`;
  });
  return live("revisions", section("Revisions", rows(lines, "None.")));
}

export function forgetButton(path: string): Html {
  return action({
    path: `${path}/forget`,
    text: "Erase",
    style: "danger",
    confirm: "Erase it for good, with its history?",
  });
}
