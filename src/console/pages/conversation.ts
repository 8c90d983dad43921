import { Hono } from "hono";
import { html } from "hono/html";
import { authorOf } from "../../agent/render.ts";
import type { Asker } from "../../commands/asker.ts";
import { markdownOf } from "../../delivery/post.ts";
import { entryAt, titled } from "../../delivery/source-links.ts";
import { mayRead } from "../../ifc/flow.ts";
import { linkTo } from "../../knowledge/chat/message.ts";
import { lastPosition, streamEntries } from "../../store/entries.ts";
import { type Entry, MAIN, type SealedEntry, type SourceLink } from "../../store/entry.ts";
import type { Queryable } from "../../store/store.ts";
import { shortened } from "../../support/inline.ts";
import { page } from "../layout.ts";
import { Links, whatHappened } from "../links.ts";
import { readablePage } from "../paging.ts";
import { audience, avatar, badge, live, maybeLink, prose, rows, tabs, time } from "../parts.ts";
import type { Html, Visiting } from "../visit.ts";

const MAX_PRIVATE_STREAMS = 20;
const MAX_SHOWN_CHARS = 8000;

export const conversationRoutes: Hono<Visiting> = new Hono<Visiting>().get(
  "/conversation",
  async (context) => {
    const { asker } = context.var;
    const streams = [MAIN, ...(await privateStreams(asker))];
    const stream = context.req.query("in") ?? MAIN;
    if (!streams.includes(stream)) return context.notFound();

    const { items, pager } = await readablePage(context, (size) => newestFirst(asker.store, stream, size));
    const links = tabs("Conversations", streams, stream, (each) => [
      `/conversation?in=${encodeURIComponent(each)}`,
      each === MAIN ? "Main" : asker.viewer.nameOf(each),
    ]);
    const lines = await entryRows(asker, await asker.viewer.open(items), whatHappened);
    const list = rows(lines, "Nothing yet. What people ask Hilo, and what it answers, appears here.");
    return page(context, {
      title: "Conversation",
      lead: "Hilo's exchanges and results from every thread, newest first. Each private conversation has its own.",
      body: live("entries", [streams.length > 1 && links, list, pager]),
    });
  },
);

async function privateStreams({ store, directory, viewer }: Asker): Promise<string[]> {
  await directory.resolve([]);
  const likely = [...directory.conversations.lastKnown.values()]
    .filter(({ id, surely }) => !surely.allMembers && mayRead(viewer.reader, [id], directory.lastKnown))
    .filter(({ id }) => lastPosition(store, id) > 0)
    .map(({ id }) => ({ label: [id] }));
  const streams = (await viewer.readable(likely)).flatMap(({ label }) => label);
  return streams.toSorted().slice(0, MAX_PRIVATE_STREAMS);
}

function* newestFirst(store: Queryable, stream: string, size: number): Generator<SealedEntry[]> {
  for (let through = lastPosition(store, stream); through > 0; through -= size) {
    yield streamEntries(store, stream, through - size, size)
      .filter(({ position = 0 }) => position <= through)
      .reverse();
  }
}

export async function entryRows(
  asker: Asker,
  entries: readonly Entry[],
  more?: (entry: Entry) => Html | false,
): Promise<Html[]> {
  const links = await Links.in(
    asker,
    entries.flatMap(({ kind, text }) => (kind === "result" ? text : [])),
  );
  return entries.map((entry) => entryOf(asker, entry, links, more?.(entry)));
}

function entryOf(asker: Asker, entry: Entry, links: Links, more?: Html | false): Html {
  const { directory, chat, viewer } = asker;
  const { kind, conversation } = entry;
  const text = shortened(entry.text, MAX_SHOWN_CHARS);
  const author = authorOf(directory, entry);
  const place = maybeLink(viewer.nameOf(conversation), linkTo(chat, entry));
  const isPerson = kind === "message";
  return html`<article class="message">
    ${avatar(isPerson ? author : "Hilo", !isPerson)}
    <div>
      <p class="meta">
        <b>${author}</b>${place}${time(asker, entry.atMs)}${audience(asker, entry.label)}${more}
      </p>
      ${kind === "result" ? links.result(text) : prose(asker, markdownOf({ text, links: sourcesOf(asker, entry) }))}
      <div class="actions">${entry.attachments?.map(({ name }) => badge(name))}</div>
    </div>
  </article>`;
}

/** A post dates its sources in its requester's zone. Here they are dated in the reader's. */
function sourcesOf(asker: Asker, { links = [] }: Entry): SourceLink[] {
  return links.map((link) => {
    if (typeof link === "string") return link;
    const source = entryAt(asker, link.url);
    return source && asker.viewer.allowsNow(source.label) ? titled(asker, asker, link.url, source) : link;
  });
}
