import { Hono } from "hono";
import { html } from "hono/html";
import { authorOf } from "../../agent/render.ts";
import type { Asker } from "../../commands/command.ts";
import { markdownOf } from "../../delivery/effects.ts";
import { audienceName } from "../../directory/names.ts";
import { mayRead } from "../../ifc/flow.ts";
import { union } from "../../ifc/label.ts";
import { linkTo } from "../../knowledge/reading.ts";
import { type Entry, MAIN } from "../../store/entry.ts";
import type { Log } from "../../store/log.ts";
import { page } from "../layout.ts";
import { readablePage } from "../paging.ts";
import { audience, avatar, badge, live, prose, rows, tabs, time } from "../parts.ts";
import type { Html, Visiting } from "../visit.ts";

const MAX_PRIVATE_STREAMS = 20;
const MAX_SHOWN_CHARS = 8000;

export const conversationRoutes: Hono<Visiting> = new Hono<Visiting>().get(
  "/conversation",
  async (context) => {
    const { asker } = context.var;
    const { log, directory } = asker.workspace;
    const streams = [MAIN, ...(await privateStreams(asker))];
    const stream = context.req.query("in") ?? MAIN;
    if (!streams.includes(stream)) return context.notFound();

    const { items, pager } = await readablePage(context, (size) => newestFirst(log, stream, size));
    const links = streams.map((each) => ({
      path: `/conversation?in=${encodeURIComponent(each)}`,
      text: each === MAIN ? "Main" : audienceName(directory, each),
      isCurrent: each === stream,
    }));
    const list = rows(
      items.map((entry) => entryOf(asker, entry)),
      "Nothing yet. What people ask Hilo, and what it answers, appears here.",
    );
    return page(context, {
      title: "Conversation",
      lead: "Hilo's exchanges and results from every thread, newest first. Each private conversation has its own.",
      body: live("entries", [links.length > 1 && tabs("Conversations", links), list, pager]),
    });
  },
);

async function privateStreams({ workspace: { directory, log }, reader }: Asker): Promise<string[]> {
  await directory.resolve([]);
  const likely = [...directory.conversations.lastKnown.values()]
    .filter(({ id, surely }) => !surely.allMembers && mayRead(reader, [id], directory.lastKnown))
    .filter(({ id }) => log.lastPosition(id) > 0)
    .map(({ id }) => ({ id, label: [id] }));
  const readable = await directory.readable(reader, likely);
  return readable
    .map(({ id }) => id)
    .toSorted()
    .slice(0, MAX_PRIVATE_STREAMS);
}

/** An entry is shown with its conversation's name, so that is part of its label here. */
function* newestFirst(log: Log, stream: string, size: number): Generator<Entry[]> {
  for (let through = log.lastPosition(stream); through > 0; through -= size) {
    yield log
      .inStream(stream, through - size, size)
      .filter(({ position = 0 }) => position <= through)
      .map((entry) => ({ ...entry, label: union(entry.label, [entry.conversation]) }))
      .reverse();
  }
}

function entryOf(asker: Asker, entry: Entry): Html {
  const { workspace } = asker;
  const { kind, ref, text, conversation } = entry;
  const author = authorOf(workspace, entry);
  const link = linkTo(workspace, entry);
  const placeName = audienceName(workspace.directory, conversation);
  const place = link
    ? html`<a href="${link}" rel="noreferrer">${placeName}</a>`
    : html`<span>${placeName}</span>`;
  const shown = text.length > MAX_SHOWN_CHARS ? `${text.slice(0, MAX_SHOWN_CHARS)}…` : text;
  const isPerson = kind === "message";
  return html`<article class="message">
    ${avatar(isPerson ? author : "Hilo", !isPerson)}
    <div>
      <p class="meta">
        <b>${author}</b>${place}${time(entry.atMs)}${audience(asker, entry.label)}<code>${ref}</code>
      </p>
      ${prose(asker, markdownOf({ text: shown, links: entry.links }))}
      <div class="actions">${entry.attachments?.map(({ name }) => badge(name))}</div>
    </div>
  </article>`;
}
