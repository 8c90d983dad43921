import { hash } from "node:crypto";
import type { App } from "@slack/bolt";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Chat, Inbox } from "../../chat/port.ts";
import { type MessageId, type Parcel, UNTHREADED } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { SECOND_MS } from "../../support/clock.ts";
import { inline } from "../../support/inline.ts";
import { within } from "../../support/within.ts";
import { Done } from "./api.ts";
import { sectionOf, sendContent } from "./content.ts";
import { ASK_SHORTCUT } from "./manifest.ts";
import { threadOf, Timestamp, timestampToMs } from "./message.ts";
import { addressed, keyed, Posted } from "./poster.ts";
import type { Session } from "./session.ts";

/** A form can be opened for three seconds after the click. */
const LOOK_WITHIN_MS = SECOND_MS;
const MAX_QUESTION_CHARS = 2000;
const KEY_CHARS = 24;
const MAX_REMEMBERED = 1000;
const UNSEEN =
  "I cannot see that message. Invite me to its channel with `/invite @Hilo`, or forward it to me.";
const NOT_TAKEN = "Hilo could not take that just now. Try again.";

/** The question's message is Hilo's, so Slack's own Delete is not offered to its asker. */
const DELETE = { type: "button", action_id: "hilo_delete_question", text: plain("Delete question") };

const Click = z.object({ channel: z.object({ id: z.string() }), message: z.object({ ts: Timestamp }) });

const Shortcut = z.object({
  trigger_id: z.string(),
  channel: z.object({ id: z.string() }),
  message: z.object({ ts: Timestamp, thread_ts: Timestamp.optional() }),
});

const Submission = z.object({
  user: z.object({ id: z.string() }),
  view: z.object({
    id: z.string(),
    private_metadata: z.url(),
    state: z.object({ values: z.object({ question: z.object({ text: z.object({ value: z.string() }) }) }) }),
  }),
});

/**
 * "Ask Hilo" in a message's menu. The question and the message's link become a request in the asker's DM, as if they
 * had typed it there. The message's own words are not taken from Slack's payload: a turn reads them by the link, under
 * their conversation's label.
 */
export function listenForShortcut(app: App, session: Session, chat: Chat, receive: Inbox["receive"]): void {
  const { api, clock, logger } = session;
  /** By form and question. If Slack has its answer late, the person sees an error and sends the same form again. */
  const requests = new LRUCache<string, Promise<void>>({ max: MAX_REMEMBERED });

  app.shortcut(ASK_SHORTCUT, async ({ body, ack }) => {
    await ack();
    const { trigger_id, channel, message } = Shortcut.parse(body);
    const thread = threadOf(message.ts, message.thread_ts, channel.id.startsWith("D"));
    const link = chat.link({ conversation: channel.id, thread }, message.ts);
    // When in doubt the form is shown, and the turn then says what it could not read.
    const looking = Promise.resolve(chat.fetchLinked?.(link)).then(Boolean, () => true);
    const isSeen = (await within(clock, LOOK_WITHIN_MS, looking)) ?? true;
    const view = {
      type: "modal",
      title: plain("Ask Hilo"),
      ...(isSeen ? formFor(link) : { blocks: [sectionOf(UNSEEN)] }),
    };
    await api.call("views.open", { trigger_id, view }, Done);
  });

  // The form closes only once the request is on disk. Until then it keeps what the person wrote.
  app.view(ASK_SHORTCUT, async ({ body, ack }) => {
    const { user, view } = Submission.parse(body);
    const question = view.state.values.question.text.value;
    const key = hash("sha256", `${view.id} ${question}`).slice(0, KEY_CHARS);
    const request = requests.get(key) ?? ask(key, user.id, question, view.private_metadata);
    requests.set(key, request);
    try {
      await request;
    } catch (error) {
      requests.delete(key);
      logger.warn({ err: error }, "A question from Slack's shortcut was not taken");
      return ack({ response_action: "errors", errors: { question: NOT_TAKEN } });
    }
    await ack();
  });

  // Only the asker is in that DM. Slack then tells of the deletion as it does of any other.
  app.action(DELETE.action_id, async ({ body, ack }) => {
    const { channel, message } = Click.parse(body);
    await chat.poster.remove({ conversation: channel.id, thread: UNTHREADED }, message.ts);
    await ack();
  });

  /** A form that is sent again after a crash finds its message, and so makes the same request. */
  async function postOnce(parcel: Parcel, text: string): Promise<MessageId> {
    const earlier = await chat.poster.find(parcel, clock.now());
    if (typeof earlier === "object") return earlier.id;
    return sendContent(text, [], async ({ blocks = [], ...content }) => {
      const withButton = { ...content, blocks: [...blocks, { type: "actions", elements: [DELETE] }] };
      const message = { ...addressed(parcel, withButton), ...keyed(parcel.key) };
      return (await api.write("chat.postMessage", message, Posted)).ts;
    });
  }

  /** The request takes the id of a real message. One that history did not list would be taken for deleted. */
  async function ask(key: string, author: PersonId, question: string, link: string): Promise<void> {
    const place = { conversation: await chat.rosters.openDm(author), thread: UNTHREADED };
    const quoted = `You asked about [this message](<${link}>):\n\n> ${inline(question, MAX_QUESTION_CHARS)}`;
    const [text = ""] = chat.poster.render(quoted, () => undefined);
    const id = await postOnce({ ...place, key, part: { kind: "text", text, buttons: [] } }, text);
    await receive({
      kind: "message",
      message: {
        ...place,
        id,
        author,
        from: "person",
        text: `About this message: ${link}\n\n${question}`,
        mentionsHilo: false,
        isDm: true,
        attachments: [],
        sentAtMs: timestampToMs(id),
      },
    });
  }
}

function formFor(link: string): object {
  const element = {
    type: "plain_text_input",
    action_id: "text",
    multiline: true,
    max_length: MAX_QUESTION_CHARS,
    initial_value: "Sum this up, with its thread.",
  };
  const words = { label: plain("What about this message?"), hint: plain("I answer in our DM.") };
  return {
    callback_id: ASK_SHORTCUT,
    private_metadata: link,
    submit: plain("Ask"),
    blocks: [{ type: "input", block_id: "question", element, ...words }],
  };
}

function plain(text: string): object {
  return { type: "plain_text", text };
}
