// Code and models write ids. On a page, each is a link with a name, if the reader may read what it stands for.
import { html } from "hono/html";
import type { Asker } from "../commands/asker.ts";
import { titled } from "../delivery/source-links.ts";
import { linkTo } from "../knowledge/chat/message.ts";
import { isItemRef } from "../knowledge/items/item.ts";
import { entryByRef } from "../store/entries.ts";
import type { Entry, Envelope } from "../store/entry.ts";
import { shortened } from "../support/inline.ts";
import { markdown, type ShowText } from "./markdown.ts";
import { maybeLink } from "./parts.ts";
import type { Html } from "./visit.ts";

const ID = /\b([efk][a-z0-9]{7}(?:\.\d+)?|[TS]-\d+)\b/g;
const MAX_IDS = 500;
const MAX_NAME_CHARS = 60;
/** A result names a message by its ref and then by its address. One link will do. */
const REF_AND_ADDRESS = /\b(e\w{7}(?:\.\d+)?) https?:\S+?(?=, |\)$)/gm;

export class Links {
  readonly #asker: Asker;
  readonly #byId = new Map<string, Html>();

  private constructor(asker: Asker) {
    this.#asker = asker;
  }

  /** Looks up the ids in these texts. */
  static async in(asker: Asker, texts: readonly string[]): Promise<Links> {
    const links = new Links(asker);
    for (const id of new Set(texts.join(" ").match(ID)).values().take(MAX_IDS)) {
      const link = await linkFor(asker, id);
      if (link) links.#byId.set(id, link);
    }
    return links;
  }

  of(id: string): Html | undefined {
    return this.#byId.get(id);
  }

  readonly text: ShowText = (text) => html`${text.split(ID).map((part) => this.#byId.get(part) ?? part)}`;

  /** A Task's result. Its first line repeats the goal for models, which the link to the Task makes needless. */
  result(text: string): Html {
    const lean = text
      .replace(/ Goal: .*/, "")
      .replaceAll(REF_AND_ADDRESS, (whole, ref: string) => (this.#byId.has(ref) ? ref : whole));
    return markdown(this.#asker.viewer.withNames(lean), this.text);
  }
}

export function whatHappened({ kind, ref }: Envelope): Html | false {
  return kind === "message" && html`<a href="/requests/${ref}">What happened to this request?</a>`;
}

/** A message goes by its place, its author and its day. */
export function entryLink(asker: Asker, entry: Entry): Html {
  if (entry.kind === "result")
    return html`<a href="/tasks/${entry.author}">the result of ${entry.author}</a>`;
  const url = linkTo(asker.chat, entry);
  return maybeLink(titled(asker, asker, url ?? "", entryByRef(asker.store, entry.ref)).title, url);
}

async function linkFor(asker: Asker, id: string): Promise<Html | undefined> {
  const { store, viewer, files, knowledge } = asker;
  const anchor = (path: string, name: string): Html =>
    html`<a href="${path}">${shortened(name, MAX_NAME_CHARS)}</a>`;
  // These two are names already. Nothing is looked up, so the link tells nothing of what may be hidden.
  if (id.startsWith("T-")) return anchor(`/tasks/${id}`, id);
  if (id.startsWith("S-")) return anchor(`/schedules#${id}`, id);

  const entry = await viewer.openOne(entryByRef(store, id.replace(/\..*/, "")));
  if (entry) return entryLink(asker, entry);
  const file = await viewer.openOne(files.byRef(id));
  if (file) return anchor(`/files/${id}`, file.name);
  if (!isItemRef(id)) return undefined;
  const memory = await knowledge.memory.find(viewer, id);
  if (memory) return anchor(`/memory/${id}`, memory.isRemoved ? id : memory.content.subject);
  const fact = await knowledge.facts.find(viewer, id);
  if (fact) return anchor(`/facts/${id}`, fact.isRemoved ? id : fact.content);
  const skill = await knowledge.skills.find(viewer, id);
  return skill && anchor(`/skills/${id}`, skill.name);
}
