import { styleText } from "node:util";
import { LOCAL_SELF, type LocalMessage } from "../../chat/local.ts";
import { askerFor, openAudit } from "../../commands/asker.ts";
import { describeAudience, personName } from "../../directory/names.ts";
import { auditRecords } from "../../store/audit.ts";
import { TOUR_NOTICE, type Tour } from "./tour.ts";

const COLUMNS = 96;

export const OPENING = `${styleText("bold", "A tour of Hilo")}\n${wrap(TOUR_NOTICE, "")}\n`;

/** Plays the tour as text, a scene at a time. It shows every conversation, which no one person in it can see. */
export async function* transcript(tour: Tour): AsyncGenerator<string> {
  const printed = new Set<string | number>();
  while (tour.played < tour.length) {
    await tour.next();
    const { scene, played, length, services } = tour;
    const messages = messagesOfScene(tour).filter(({ id }) => !printed.has(id));
    const latest = auditRecords(services.store, { event: "refused", limit: 10 });
    const readable = await openAudit(await askerFor(services, scene.person), latest);
    const refusals = readable.filter(({ id }) => !printed.has(id));
    for (const { id } of [...messages, ...refusals]) printed.add(id);

    yield [
      styleText(["bold", "cyan"], `${played}/${length}  ${scene.title}`),
      ...messages.map((message) => describe(tour, message)),
      ...refusals.map(({ detail }) => `  ${styleText(["bold", "red"], "The gate")}\n${wrap(detail, "    ")}`),
      `${styleText("cyan", wrap(plain(scene.narration), ""))}\n`,
    ].join("\n\n");
  }
}

/** Those of the scene's own conversation, and whatever people wrote elsewhere, each once. */
function messagesOfScene({ chat, scene }: Tour): LocalMessage[] {
  const all = chat.people.flatMap(({ id }) =>
    chat.conversationsOf(id).flatMap((conversation) => chat.messages(id, conversation.id)),
  );
  return [...new Map(all.map((message) => [message.id, message])).values()]
    .filter(({ conversation, author }) => conversation === scene.conversation || author !== LOCAL_SELF)
    .toSorted((a, b) => a.atMs - b.atMs);
}

function describe(
  { services: { directory } }: Tour,
  { author, conversation, text, file }: LocalMessage,
): string {
  const name = author === LOCAL_SELF ? "Hilo" : personName(directory, author);
  // In the story, a channel's id is its name.
  const place = styleText("dim", `in ${describeAudience(directory, conversation, `#${conversation}`)}`);
  return `  ${styleText("bold", name)} ${place}\n${wrap(file ? `[file] ${file.name}` : plain(text), "    ")}`;
}

/** The story's own Markdown has only bold, code and source links. */
function plain(markdown: string): string {
  return markdown.replaceAll(/\*\*|```|\(<[^>]*>\)/g, "").replaceAll(/\n+/g, "\n");
}

function wrap(text: string, indent: string): string {
  const line = new RegExp(`\\S.{0,${COLUMNS - indent.length - 1}}(?=\\s|$)`, "g");
  return (text.match(line) ?? []).map((words) => indent + words).join("\n");
}
