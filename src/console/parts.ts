import { html } from "hono/html";
import { type Asker, timeFor } from "../commands/asker.ts";
import { readersOf } from "../knowledge/items/describe.ts";
import type { Label } from "../ifc/label.ts";
import { formatSize } from "../files/limits.ts";
import { markdown } from "./markdown.ts";
import type { Html } from "./visit.ts";

export type Tone = "plain" | "good" | "busy" | "warning" | "bad";

const HUES = [300, 255, 20, 75, 135];

export function time(asker: Asker, atMs: number): Html {
  return html`<time datetime="${new Date(atMs).toISOString()}">${timeFor(asker, atMs)}</time>`;
}

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function badge(text: string, tone: Tone = "plain"): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

/** One figure. With a `path`, it leads to the page that has more. */
export function tile(name: string, figure: string, path?: string): Html {
  const content = html`<b>${figure}</b>${name}`;
  return path
    ? html`<a class="card tile" href="${path}">${content}</a>`
    : html`<p class="card tile">${content}</p>`;
}

/** Who sees something that the asker may read. */
export function audience(asker: Asker, label: Label): Html {
  const readers = readersOf(asker.viewer, label);
  return badge(readers, readers === "the whole team" ? "plain" : "warning");
}

/** People's or a model's Markdown, with the names that the asker may know. */
export function prose({ viewer }: Asker, text: string): Html {
  return markdown(viewer.withNames(text));
}

/** A picture, because the content policy allows no style attribute to give each person a colour. */
export function avatar(name: string, isHilo: boolean): Html {
  const colour = isHilo ? "#0f766e" : `oklch(0.52 0.12 ${HUES[(name.codePointAt(0) ?? 0) % HUES.length]})`;
  return html`<svg class="avatar" viewBox="0 0 30 30" aria-hidden="true">
    <rect width="30" height="30" rx="8" fill="${colour}" />
    <text x="15" y="20" text-anchor="middle" fill="#fff">${Array.from(name)[0]}</text>
  </svg>`;
}

export function maybeLink(text: string, url: string | undefined): Html {
  return url ? html`<a href="${url}" rel="noreferrer">${text}</a>` : html`<span>${text}</span>`;
}

export function fileLink(path: string, name: string, sizeBytes?: number): Html {
  const size = sizeBytes !== undefined && html`<small>${formatSize(sizeBytes)}</small>`;
  return html`<a class="button file" href="${path}" download>${name} ${size}</a>`;
}

/** Shows a PNG, such as a chart. Any other file is only a download. */
export function picture(path: string, name: string): Html | false {
  return /\.png$/i.test(name) && html`<img class="card picture" src="${path}" alt="${name}" />`;
}

/** A part of the page that the script keeps current. It must be there even when it is empty. */
export function live(id: string, content: unknown): Html {
  return html`<div id="${id}" class="stack" data-live>${content}</div>`;
}

export function rows(items: readonly Html[], whenEmpty: string): Html {
  if (items.length === 0) return html`<p class="card empty">${whenEmpty}</p>`;
  return html`<ul class="card rows">${items.map((item) => html`<li class="stack">${item}</li>`)}</ul>`;
}

export function section(title: string, content: unknown): Html {
  return html`<section class="stack"><h2>${title}</h2>${content}</section>`;
}

/** One tab for each item. `linkOf` gives its path and its text. */
export function tabs<T>(name: string, items: readonly T[], current: T, linkOf: (item: T) => string[]): Html {
  const anchors = items.map((item) => {
    const [path, text] = linkOf(item);
    return html`<a href="${path}" aria-current="${String(item === current)}">${text}</a>`;
  });
  return html`<nav class="actions" aria-label="${name}">${anchors}</nav>`;
}

export interface FormButton {
  readonly path: string;
  readonly text: string;
  readonly style?: "primary" | "danger" | undefined;
  readonly fields?: Readonly<Record<string, string>>;
  /** A question, for what cannot be undone. */
  readonly confirm?: string;
}

export function action({ path, text, style, fields = {}, confirm }: FormButton): Html {
  const inputs = Object.entries(fields).map(
    ([name, value]) => html`<input type="hidden" name="${name}" value="${value}" />`,
  );
  return html`<form method="post" action="${path}" data-confirm="${confirm}">
    ${inputs}<button class="${style}">${text}</button>
  </form>`;
}

interface TextForm {
  readonly path: string;
  readonly question: string;
  readonly button: string;
  readonly value?: string;
  /** The label that the text will be kept under. */
  readonly label: Label;
  /** The version of what it changes. */
  readonly seen?: number;
}

/** A form with one text, which is posted as `text` and kept. It says who will be able to read it. */
export function textForm(asker: Asker, { path, question, button, value, label, seen }: TextForm): Html {
  const readers = label.length === 0 ? "any site on the open web" : readersOf(asker.viewer, label);
  return html`<form method="post" action="${path}" class="card stack">
    ${seen && html`<input type="hidden" name="seen" value="${seen}" />`}
    <label>${question}<textarea name="text" rows="2" required>${value}</textarea></label>
    <div class="actions">
      <button class="primary">${button}</button>
      <span class="fine">What you write here can be read by ${readers}.</span>
    </div>
  </form>`;
}

/** It searches its own page, by `?words=`. `kept` is the rest of the query. */
export function searchForm(words: string, kept?: Html): Html {
  return html`<form class="search" role="search">
    ${kept}<input type="search" name="words" value="${words}" aria-label="Words" placeholder="Words to find" />
    <button>Search</button>
  </form>`;
}
