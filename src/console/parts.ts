import { html } from "hono/html";
import { formatTime } from "../agent/render.ts";
import type { Asker } from "../commands/command.ts";
import { withNamesFor } from "../directory/names.ts";
import type { Label } from "../ifc/label.ts";
import { whoSees } from "../knowledge/items/placement.ts";
import { formatSize } from "../files/limits.ts";
import { markdown } from "./markdown.ts";
import type { Html } from "./visit.ts";

export type Tone = "plain" | "good" | "busy" | "warning" | "bad";

/** The page's script turns it into the reader's own time. */
export function time(atMs: number): Html {
  return html`<time datetime="${new Date(atMs).toISOString()}">${formatTime(atMs)}</time>`;
}

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function badge(text: string, tone: Tone = "plain"): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

/** Who sees something that the asker may read. */
export function audience({ workspace: { directory } }: Asker, label: Label): Html {
  const isForTeam = label.every((each) => directory.lastKnown.roster(each)?.surely.allMembers);
  return isForTeam ? badge("the whole team") : badge(whoSees(directory, label), "warning");
}

/** People's or a model's Markdown, with the names that the asker may know. */
export function prose({ workspace, reader }: Asker, text: string): Html {
  return markdown(withNamesFor(workspace.directory, text, reader));
}

export function avatar(name: string, isHilo: boolean): Html {
  const hue = isHilo ? "hilo" : `hue-${(name.codePointAt(0) ?? 0) % 5}`;
  return html`<span class="avatar ${hue}" aria-hidden="true">${Array.from(name)[0]}</span>`;
}

export function fileLink(path: string, name: string, sizeBytes?: number): Html {
  const size = sizeBytes !== undefined && html`<small>${formatSize(sizeBytes)}</small>`;
  return html`<a class="file" href="${path}" download>${name} ${size}</a>`;
}

/** A part of the page that the script keeps current. It must be there even when it is empty. */
export function live(id: string, content: unknown): Html {
  return html`<div id="${id}" class="stack" data-live>${content}</div>`;
}

export function rows(items: readonly Html[], whenEmpty: string): Html {
  if (items.length === 0) return html`<p class="empty">${whenEmpty}</p>`;
  return html`<ul class="rows">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

export function section(title: string, content: unknown): Html {
  return html`<section class="stack"><h2>${title}</h2>${content}</section>`;
}

export function tabs(
  name: string,
  links: readonly { path: string; text: string; isCurrent: boolean }[],
): Html {
  const anchors = links.map(
    ({ path, text, isCurrent }) => html`<a href="${path}" aria-current="${String(isCurrent)}">${text}</a>`,
  );
  return html`<nav class="tabs" aria-label="${name}">${anchors}</nav>`;
}

export interface Action {
  readonly path: string;
  readonly text: string;
  readonly style?: "primary" | "danger" | undefined;
  readonly fields?: Readonly<Record<string, string>>;
  /** A question, for what cannot be undone. */
  readonly confirm?: string;
}

export function action({ path, text, style, fields = {}, confirm }: Action): Html {
  const inputs = Object.entries(fields).map(
    ([name, value]) => html`<input type="hidden" name="${name}" value="${value}" />`,
  );
  return html`<form method="post" action="${path}" data-confirm="${confirm}">
    ${inputs}<button class="${style}">${text}</button>
  </form>`;
}

/** A form with one text, which is posted as `text`. */
export function textForm(path: string, label: string, button: string, value = ""): Html {
  return html`<form method="post" action="${path}" class="card stack">
    <label>${label}<textarea name="text" rows="2" required>${value}</textarea></label>
    <div class="actions"><button class="primary">${button}</button></div>
  </form>`;
}
