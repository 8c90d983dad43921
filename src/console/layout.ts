import type { Context } from "hono";
import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { personName } from "../directory/names.ts";
import { markdown } from "./markdown.ts";
import { action, avatar, badge, live } from "./parts.ts";
import { TOUR_NOTICE, type Tour } from "./tour/tour.ts";
import { identityOf, withHiddenFields } from "./stale-page.ts";
import { typedAgain } from "./typed-text.ts";
import { type Html, type Local, type PageContext, scriptAsks } from "./visit.ts";

const SECTIONS = {
  "/": "Overview",
  "/chat": "Local chat",
  "/conversation": "Conversation",
  "/tasks": "Tasks",
  "/releases": "Releases",
  "/audit": "Audit trail",
  "/facts": "Facts",
  "/memory": "Memory",
  "/skills": "Skills",
  "/schedules": "Schedules",
  "/connections": "Connections",
  "/runners": "Runners",
  "/spend": "Spend",
};

export interface Page {
  readonly title: string;
  /** One sentence on what the page shows. */
  readonly lead?: string;
  readonly body: Html;
  readonly refreshSeconds?: number;
}

export async function page(context: PageContext, content: Page): Promise<Response> {
  const { title, lead, body, refreshSeconds = 2 } = content;
  const { asker, local, outcomes, session } = context.var;
  // A live update must not use up what the next page is to show.
  const outcome = scriptAsks(context) === "refresh" ? undefined : outcomes.get(session);
  if (outcome) outcomes.delete(session);

  const frame = html`<body class="console" data-refresh-seconds="${refreshSeconds}" data-viewer="${identityOf(context)}">
    <a class="card skip" href="#main">Skip to the content</a>
    ${await sidebar(context)}
    <div class="column">
      ${local && personSwitch(context, local)}
      ${live("tour", local?.tour && tourPanel(local.tour, `${title}, as ${personName(asker.directory, asker.person)}`))}
      <main id="main" class="stack" tabindex="-1">
        <header><h1>${title}</h1>${lead && html`<p class="muted">${lead}</p>`}</header>
        ${body}
      </main>
    </div>
    <div id="outcome" class="card" role="status">${outcome && markdown(outcome)}</div>
  </body>`;
  return context.html(withHiddenFields(String(await documentOf(title, frame)), context));
}

/** A page for someone who may not be signed in. */
export function lonePage(title: string, body: Html): Html {
  const frame = html`<body class="lone">
    <main class="card stack"><img src="/assets/icon.svg" alt="" width="44" height="44" /><h1>${title}</h1>${body}</main>
  </body>`;
  return documentOf(title, frame);
}

const PROBLEM_TITLES: Partial<Record<ContentfulStatusCode, string>> = {
  401: "Sign in to Hilo",
  404: "Not found",
  410: "This link no longer works",
};

/** `message` is Markdown. The page's script shows it beside the form, which keeps what was typed. */
export function problem(
  context: Context,
  status: ContentfulStatusCode,
  message: string,
): Response | Promise<Response> {
  const home = status !== 401 && html`<p><a href="/">Go to the overview</a></p>`;
  const body = html`<div id="outcome">${markdown(message)}</div>${typedAgain(context)}${home}`;
  return context.html(lonePage(PROBLEM_TITLES[status] ?? "That did not work", body), status);
}

function documentOf(title: string, body: Html): Html {
  return html`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>${title} · Hilo</title>
    <link rel="icon" href="/assets/icon.svg" />
    <link rel="stylesheet" href="/assets/console.css" />
    <script type="module" src="/assets/console.js"></script>
  </head>
  ${body}
</html>`;
}

async function sidebar(context: PageContext): Promise<Html> {
  const { directory, chat, releases, person, viewer } = context.var.asker;
  const { local } = context.var;
  const awaiting = (await releases.awaiting(person, viewer)).length;
  const current = `/${context.req.path.split("/")[1]}`;
  const links = Object.entries(SECTIONS)
    .filter(([path]) => path !== "/chat" || local)
    .map(([path, name]) => {
      const note = path === "/releases" && awaiting > 0 && badge(String(awaiting), "warning");
      return html`<a href="${path}" aria-current="${path === current ? "page" : "false"}">${name}${note}</a>`;
    });
  const name = personName(directory, person);
  return html`<aside class="sidebar">
    <a class="brand" href="/">
      <img src="/assets/icon.svg" alt="" width="32" height="32" /><span><b>Hilo</b><small>${chat.name}</small></span>
    </a>
    <nav id="sections" aria-label="Sections" data-live>${links}</nav>
    <form class="account" method="post" action="/sign-out">
      ${avatar(name, false)}<span><b>${name}</b><button class="quiet">Sign out</button></span>
    </form>
  </aside>`;
}

function personSwitch(context: PageContext, { chat }: Local): Html {
  const buttons = chat.people.map(({ id, name, standing, isOwner }) => {
    const role = isOwner ? "owner" : standing;
    const isCurrent = String(id === context.var.asker.person);
    return html`<button name="person" value="${id}" aria-pressed="${isCurrent}">
      ${name.split(" ")[0]} <small>${role}</small>
    </button>`;
  });
  return html`<form class="actions switch" method="post" action="/person" aria-label="Switch person">
    <input type="hidden" name="from" value="${context.req.path}" />
    <span class="muted">See it as</span>${buttons}
  </form>`;
}

function tourPanel({ scene, played, length }: Tour, onScreen: string): Html {
  const isOver = played === length;
  const onward = isOver
    ? action({ path: "/tour/start", text: "Play it again" })
    : html`<form method="post" action="/tour/next"><button class="primary" name="seen" value="${played}" autofocus>Next</button></form>`;
  return html`<section class="card stack tour" aria-label="The tour">
    <progress value="${played}" max="${length}" aria-label="Scene"></progress>
    <div>
      <h2><small>Tour, ${played} of ${length}</small> ${scene.title}</h2>
      ${markdown(scene.narration)}
      <p class="fine"><b>${onScreen}.</b> ${TOUR_NOTICE}</p>
    </div>
    <div class="actions">
      ${onward}${action({ path: "/tour/end", text: "Leave the tour", style: isOver ? "primary" : undefined })}
    </div>
  </section>`;
}
