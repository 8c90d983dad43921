import { Hono } from "hono";
import { html } from "hono/html";
import type { Asker } from "../../commands/asker.ts";
import {
  type EffectDescription,
  filesOf,
  type ReleaseDescription,
} from "../../delivery/release-description.ts";
import { page } from "../layout.ts";
import { action, fileLink, live, rows, time } from "../parts.ts";
import { download, finish, type Html, type Visiting } from "../visit.ts";

export const releaseRoutes: Hono<Visiting> = new Hono<Visiting>()
  .get("/releases", async (context) => {
    const { asker } = context.var;
    const prompts = (await asker.releases.awaiting(asker.person, asker.viewer)).map((each) =>
      prompt(asker, each),
    );
    return page(context, {
      title: "Releases",
      lead: "What I would do if you approve, exactly as it would happen.",
      body: html`${live("releases", rows(prompts, "Nothing awaits your answer."))}
        <p><a href="/audit?event=release">Earlier releases are in the audit trail.</a></p>`,
    });
  })
  .get("/releases/:code/files/:index", async (context) => {
    const { releases, files, person, viewer } = context.var.asker;
    const { code, index } = context.req.param();
    const release = (await releases.awaiting(person, viewer)).find((each) => each.code === code);
    const file = release && filesOf(release)[Number(index)];
    return file ? download(context, file.name, await files.bytes(file)) : context.notFound();
  })
  .post("/releases/:code/:decision{approve|deny}", async (context) => {
    const { asker } = context.var;
    const { code, decision } = context.req.param();
    const outcome = await asker.releases.decide(asker, code, decision === "approve" ? "approve" : "deny");
    return finish(context, "/releases", outcome);
  });

function prompt(asker: Asker, description: ReleaseDescription): Html {
  const { code, title, request, link, whys, reason, expiresAtMs, effects } = description;
  const path = `/releases/${code}`;
  const links = filesOf(description).map(({ name }, index) => fileLink(`${path}/files/${index}`, name));
  return html`<article class="stack">
    <h2>May I ${withCode(title)}?</h2>
    ${effects.map((effect) => html`${effects.length > 1 && html`<h3>${withCode(effect.heading)}</h3>`}${details(effect)}`)}
    <div class="actions">${links}</div>
    <dl>
      ${request && html`<dt>For</dt><dd>${request}${link && html` · ${anchor({ url: link, title: "open it" })}`}</dd>`}
      ${whys.map((why) => html`<dt>In my own words</dt><dd><code>${why}</code></dd>`)}
      ${reason && html`<dt>Why I ask</dt><dd>${reason}</dd>`}
      <dt>Answer by</dt><dd>${time(asker, expiresAtMs)}</dd>
    </dl>
    <div class="actions">
      ${action({ path: `${path}/approve`, text: "Approve", style: "primary" })}
      ${action({ path: `${path}/deny`, text: "Deny", style: "danger" })}
    </div>
  </article>`;
}

function details({ newReaders, links, text, fields }: EffectDescription): Html {
  return html`${newReaders && html`<dl><dt>Who would newly see it</dt><dd>${newReaders}</dd></dl>`}
    ${links && html`<dl><dt>${links.name}</dt><dd>${links.to.map((each) => html`<div>${anchor(each)}</div>`)}</dd></dl>`}
    ${text !== undefined && html`<pre>${text}</pre>`}
    ${fields.map(({ name, value }) => html`<p class="muted">${name}:</p><pre>${value}</pre>`)}`;
}

function withCode(title: string): Html {
  return html`${title.split("`").map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}`;
}

function anchor({ url, title }: { url: string; title: string }): Html {
  return html`<a href="${url}" rel="noreferrer">${title}</a>`;
}
