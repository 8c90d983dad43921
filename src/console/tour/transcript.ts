import { styleText } from "node:util";
import { LOCAL_SELF, type LocalMessage } from "../../chat/local.ts";
import { UNTHREADED } from "../../chat/types.ts";
import { askerFor, openAudit } from "../../commands/asker.ts";
import { describeAudience, personName } from "../../directory/names.ts";
import { auditRecords } from "../../store/audit.ts";
import { TOUR_NOTICE, type Tour } from "./tour.ts";

const COLUMNS = 96;

/** The tour as text for a terminal. It shows every conversation, which no one person in the story can see. */
export class Transcript {
  readonly #tour: Tour;
  readonly #printed = new Set<string>();
  #lastAuditId = 0;

  constructor(tour: Tour) {
    this.#tour = tour;
  }

  opening(): string {
    return `${styleText("bold", "A tour of Hilo")}\n${wrap(TOUR_NOTICE, "")}\n`;
  }

  async latestScene(): Promise<string> {
    const { scene, played, length } = this.#tour;
    return [
      styleText(["bold", "cyan"], `${played}/${length}  ${scene.title}`),
      ...this.#newMessages(),
      ...(await this.#newRefusals()),
      `${styleText("cyan", wrap(plain(scene.narration), ""))}\n`,
    ].join("\n\n");
  }

  closing(): string {
    return "That is the tour. `hilo start` has it in the browser, and `hilo init` connects Slack or Discord.";
  }

  /** Those of the scene's own conversation, and whatever people wrote elsewhere. */
  #newMessages(): string[] {
    const { chat, scene } = this.#tour;
    const all = chat.people.flatMap(({ id }) =>
      chat.conversationsOf(id).flatMap((conversation) => chat.messages(id, conversation.id)),
    );
    const lines = [];
    for (const message of all.toSorted((a, b) => a.atMs - b.atMs)) {
      const isInScene = message.conversation === scene.conversation || message.author !== LOCAL_SELF;
      if (!isInScene || this.#printed.has(message.id)) continue;
      this.#printed.add(message.id);
      lines.push(this.#describe(message));
    }
    return lines;
  }

  /** Those that the scene's person may read. */
  async #newRefusals(): Promise<string[]> {
    const { services, scene } = this.#tour;
    const asker = await askerFor(services, scene.person, { conversation: "", thread: UNTHREADED });
    const latest = auditRecords(services.store, { event: "refused", limit: 10 });
    const unprinted = latest.filter(({ id }) => id > this.#lastAuditId);
    const records = await openAudit(asker, unprinted);
    this.#lastAuditId = records[0]?.id ?? this.#lastAuditId;
    return records.map(
      ({ detail }) => `  ${styleText(["bold", "red"], "The gate")}\n${wrap(detail, "    ")}`,
    );
  }

  #describe({ author, conversation, text, file }: LocalMessage): string {
    const { directory } = this.#tour.services;
    const name = author === LOCAL_SELF ? "Hilo" : personName(directory, author);
    // In the story, a channel's id is its name.
    const place = styleText("dim", `in ${describeAudience(directory, conversation, `#${conversation}`)}`);
    return `  ${styleText("bold", name)} ${place}\n${wrap(file ? `[file] ${file.name}` : plain(text), "    ")}`;
  }
}

/** The story's own Markdown has only bold, code and source links. */
function plain(markdown: string): string {
  return markdown.replaceAll(/\*\*|```|\(<[^>]*>\)/g, "").replaceAll(/\n+/g, "\n");
}

function wrap(text: string, indent: string): string {
  const line = new RegExp(`\\S.{0,${COLUMNS - indent.length - 1}}(?=\\s|$)`, "g");
  return (text.match(line) ?? []).map((words) => indent + words).join("\n");
}
