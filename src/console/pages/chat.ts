import { Hono } from "hono";
import { html } from "hono/html";
import { z } from "zod";
import { LOCAL_SELF, type LocalConversation, type LocalMessage } from "../../chat/local.ts";
import { UNTHREADED } from "../../chat/types.ts";
import type { Asker } from "../../commands/asker.ts";
import { personName } from "../../directory/names.ts";
import { page } from "../layout.ts";
import { keyOfForm } from "../once.ts";
import { action, avatar, badge, fileLink, live, picture, prose, rows, tabs, time } from "../parts.ts";
import { download, finish, formOf, type Html, type Local, requireLocal, type Visiting } from "../visit.ts";

const ONLY_STORED =
  "Hilo only stored that. To get an answer, mention @Hilo, or choose “Reply in this thread” under its answer.";
const SLASH_COMMAND = /^\s*\/hilo\b/i;

export const chatRoutes: Hono<Visiting> = new Hono<Visiting>()
  .get("/chat", (context) => {
    const [first] = requireLocal(context).chat.conversationsOf(context.var.asker.person);
    return context.redirect(`/chat/${first?.id}`);
  })
  .get("/chat/:conversation", (context) => {
    const { asker } = context.var;
    const local = requireLocal(context);
    const all = local.chat.conversationsOf(asker.person);
    const current = all.find(({ id }) => id === context.req.param("conversation"));
    if (!current) return context.notFound();

    const messages = local.chat.messages(asker.person, current.id);
    // The thread with the latest message comes last, so whatever is new appears next to the composer.
    const latestFirst = Map.groupBy(messages.toReversed(), (message) => message.thread);
    const threads = [...latestFirst.values()].map((thread) => thread.reverse()).reverse();
    const repliedTo = local.chat.message(asker.person, context.req.query("thread") ?? "");
    const list = rows(
      threads.map((thread) => threadOf(asker, local, thread)),
      current.kind === "dm" ? "Nothing here yet." : "Nothing here yet. Mention @Hilo to ask it something.",
    );
    return page(context, {
      title: nameOf(current),
      lead: describeReaders(asker, current),
      body: html`${tabs("Conversations", all, current, (each) => [`/chat/${each.id}`, nameOf(each)])}
        <div data-follow>${live("messages", list)}</div>
        ${!local.tour && composer(asker, local, current, repliedTo)}`,
      refreshSeconds: 1,
    });
  })
  .get("/chat/files/:message", (context) => {
    const file = requireLocal(context).chat.file(context.var.asker.person, context.req.param("message"));
    return file ? download(context, file.name, file.bytes) : context.notFound();
  })
  .post("/chat/:conversation", async (context) => {
    const { chat } = requireLocal(context);
    const { person } = context.var.asker;
    const { text, thread, file } = await formOf(context, {
      text: z.string(),
      thread: z.string().default(UNTHREADED),
      file: z.union([z.instanceof(File), z.literal("")]).optional(),
    });
    const place = { conversation: context.req.param("conversation"), thread };
    // A form with no file chosen still sends one, with no name.
    const upload =
      file && file.name ? { name: file.name, mediaType: file.type, bytes: await file.bytes() } : undefined;

    const path = `/chat/${place.conversation}${thread === UNTHREADED ? "" : `?thread=${thread}`}`;
    if (SLASH_COMMAND.test(text)) {
      await chat.command(person, place, text.replace(SLASH_COMMAND, "").trim());
      return finish(context, path);
    }
    const said = await chat.say(person, place, text, upload, await keyOfForm(context));
    const isUnheard = said.thread === said.id && !said.text.includes("@Hilo");
    return finish(context, path, isUnheard ? ONLY_STORED : undefined);
  });

function nameOf({ name, kind }: LocalConversation): string {
  if (kind === "dm") return "DM with Hilo";
  return kind === "private" ? `#${name} (private)` : `#${name}`;
}

function describeReaders({ directory }: Asker, { kind, members }: LocalConversation): string {
  const names = members.map((person) => personName(directory, person));
  if (kind === "public") return `Read by ${["every full member", ...names].join(" and ")}.`;
  return `Read by ${names.join(" and ")}, and nobody else.`;
}

function threadOf(asker: Asker, { chat, tour }: Local, messages: LocalMessage[]): Html {
  const { conversation = "", thread = UNTHREADED, onlyFor } = messages[0] ?? {};
  const isWorking = chat.isWorkingIn({ conversation, thread });
  const takesReplies = thread !== UNTHREADED && onlyFor === undefined && !tour;
  return html`<div class="stack thread ${thread !== UNTHREADED && "nested"}">
    ${messages.map((message) => messageOf(asker, message))}
    ${isWorking && html`<p class="muted">Hilo is working…</p>`}
    ${takesReplies && html`<a class="fine" href="/chat/${conversation}?thread=${thread}" data-in-place>Reply in this thread</a>`}
  </div>`;
}

function messageOf(asker: Asker, message: LocalMessage): Html {
  const { id, author, conversation, thread, file, onlyFor } = message;
  const isHilo = author === LOCAL_SELF;
  const name = isHilo ? "Hilo" : personName(asker.directory, author);
  // A click is the button's command, as if the person had typed it.
  const path = `/chat/${conversation}`;
  const buttons = message.buttons.map(({ label, command, style }) =>
    action({ path, text: label, style, fields: { thread, text: `/hilo ${command}` } }),
  );
  return html`<article class="message" id="${id}">
    ${avatar(name, isHilo)}
    <div>
      <p class="meta"><b>${name}</b>${time(asker, message.atMs)}${onlyFor && badge("only you see this")}</p>
      ${prose(asker, message.text)}
      ${file && picture(`/chat/files/${id}`, file.name)}
      ${file && fileLink(`/chat/files/${id}`, file.name, file.sizeBytes)}
      <div class="actions">${buttons}${message.reactions.map((emoji) => badge(emoji))}</div>
    </div>
  </article>`;
}

function composer(
  asker: Asker,
  { trial }: Local,
  current: LocalConversation,
  repliedTo?: LocalMessage,
): Html {
  const { id, kind } = current;
  const hint = kind === "dm" ? "Write to Hilo, or try /hilo help" : "Mention @Hilo, or try /hilo help";
  const noModel = html`<p class="fine">
    No model is connected, so only <code>/hilo</code> commands are answered. <a href="/">Connect one</a>.
  </p>`;
  const inThread = html`<p class="fine">
    Replying to “${repliedTo?.text.slice(0, 60)}”. <a href="/chat/${id}" data-in-place>Start a new thread</a>
    <input type="hidden" name="thread" value="${repliedTo?.thread}" />
  </p>`;
  return html`<form class="card stack composer" method="post" action="/chat/${id}" enctype="multipart/form-data">
    <p class="meta"><b>${nameOf(current)}</b>as ${personName(asker.directory, asker.person)}</p>
    ${!trial.model.isConnected && noModel}${live("replying", repliedTo && inThread)}
    <textarea name="text" rows="2" aria-label="Message" placeholder="${hint}" data-enter-sends autofocus></textarea>
    <div class="actions">
      <button class="primary">Send</button><input type="file" name="file" aria-label="Attach a file" />
    </div>
  </form>`;
}
