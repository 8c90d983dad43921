import { z } from "zod";
import type { Applier, Executor, Feature } from "../agent/feature.ts";
import type { ToolResult } from "../agent/result.ts";
import type { Run } from "../agent/run.ts";
import { bareRef } from "../agent/source.ts";
import { defineTool } from "../agent/tool.ts";
import { REACTIONS } from "../chat/reactions.ts";
import type { MessageId } from "../chat/types.ts";
import { describeLabel } from "../directory/names.ts";
import { entryByRef } from "../store/entries.ts";
import { type Entry, placeOf } from "../store/entry.ts";
import { RequestError } from "../support/errors.ts";
import { knownParts } from "./acts.ts";
import { isElsewhere, onBehalfOf, unsigned, writesIn } from "./destination.ts";
import type { Effects } from "./effects.ts";
import type { Outbox } from "./outbox.ts";
import { type Act, type Deletion, type Edit, markdownOf } from "./post.ts";
import { MAX_TEXT_CHARS } from "./send.ts";
import { entryAt, type LinkNeeds } from "./source-links.ts";

/** A longer post may have had a second part, on either platform. */
const SURELY_ONE_PART_CHARS = 1500;
const THEN = "Now `send` a short answer, or `stay_silent` if the requester can see it and that says enough.";

interface Needs extends LinkNeeds {
  readonly effects: Effects;
  readonly outbox: Pick<Outbox, "enqueue" | "lengthOf">;
}

type Posted = Entry & { readonly message: MessageId };

/** The Router's tool to react to a message, and to edit or delete its own. */
export function actFeature(needs: Needs): Feature {
  const { directory, effects, outbox, chat } = needs;

  const editor: Applier<Edit> = {
    kind: "edit",
    title: (_, destination) => `edit my message in ${describeLabel(directory, destination)}`,
    subject: ({ link }) => link,
    content: (edit) => ({
      links: { name: "Message", urls: [edit.link] },
      fields: [{ name: "New text", value: markdownOf(edit) }],
    }),
    apply(tx, admitted, origin) {
      outbox.enqueue(tx, admitted, origin);
      return "Edited. An edit pings nobody.";
    },
  };
  const deleter: Applier<Deletion> = {
    kind: "deletion",
    title: (_, destination) => `delete my message in ${describeLabel(directory, destination)}`,
    subject: ({ link }) => link,
    content: ({ link }) => ({ links: { name: "Message", urls: [link] } }),
    apply(tx, admitted, origin) {
      outbox.enqueue(tx, admitted, origin);
      return "Deleted.";
    },
  };

  /** It never ends the turn, or a 👀 that is meant as "I am on it" would pass for the answer. */
  function attempt<E extends Act>(run: Run, executor: Executor<E>, effect: E): Promise<ToolResult> {
    const { place } = effect;
    const intent = { effect, destination: [place.conversation], writesIn: writesIn(directory, run, place) };
    return effects.attempt(run, executor, intent, { done: (_, text) => ({ text: `${text} ${THEN}` }) });
  }

  const tool = defineTool({
    name: "act",
    description: "React to a message, or edit or delete yours. Add stay_silent if that is all.",
    schema: z.object({
      ref: z.string(),
      do: z.enum(["react", "edit", "delete"]),
      text: z.string().optional().describe("Emoji, or new text"),
    }),
    async run({ ref, do: verb, text = "" }, run) {
      const entry = await findMessage(needs, run, ref);
      const { message } = entry;
      const place = placeOf(entry);
      if (verb === "react")
        return attempt(run, effects.reaction, { kind: "reaction", place, message, emoji: emojiOf(text) });

      const room = checkMayChange(needs, run, entry);
      const target = { place, entry: entry.id, link: chat.link(place, message) };
      if (verb === "delete") return attempt(run, deleter, { kind: "deletion", ...target });

      const words = text.trim();
      if (words === "") throw new RequestError("Give the message's whole new text as `text`.");
      const needsName = unsigned(entry.text) !== entry.text || isElsewhere(directory, run, place);
      const signed = needsName ? onBehalfOf(directory, run.authority.people, words) : words;
      const edit: Edit = { kind: "edit", ...target, text: signed, links: entry.links ?? [] };
      if (words.length > MAX_TEXT_CHARS || outbox.lengthOf(edit) > room)
        throw new RequestError(
          "That is too long for the message. Shorten it, or `send` the rest as a new one.",
        );
      return attempt(run, editor, edit);
    },
  });
  return { tools: { turn: [tool] }, executors: [editor, deleter] };
}

/** What is hidden fails as what does not exist. */
async function findMessage(needs: Needs, run: Run, ref: string): Promise<Posted> {
  const sealed = entryByRef(needs.store, bareRef(ref)) ?? entryAt(needs, ref.trim());
  for (const viewer of run.viewers) {
    const entry = await viewer.openOne(sealed);
    if (entry?.message) return { ...entry, message: entry.message };
    if (entry) throw new RequestError("That is not a message in the chat, or it is not posted yet.");
  }
  throw new RequestError(
    `There is no message with the ref or link ${JSON.stringify(ref)} that you may read here. For an old link, \`read\` it and use its ref.`,
  );
}

function emojiOf(text: string): string {
  const bare = (emoji: string): string => emoji.trim().replaceAll(/\uFE0F|\p{Emoji_Modifier}/gu, "");
  const emoji = REACTIONS.find((each) => bare(each) === bare(text));
  if (!emoji) throw new RequestError(`Set \`text\` to one of ${REACTIONS.join(" ")}`);
  return emoji;
}

/**
 * Others may have relied on a post, and it may speak in someone's name. So reading it is not enough: only those for
 * whom it was made may have it changed, and owners. Returns how many messages its text has.
 */
function checkMayChange({ store, directory }: Needs, { authority }: Run, entry: Posted): number {
  if (entry.kind !== "reply") throw new RequestError("You can edit or delete only your own messages.");
  if (!authority.isAsked)
    throw new RequestError("A message is edited or deleted only when a person asks for that.");
  const parts = knownParts(store, entry);
  const people = parts[0]?.people ?? [];
  if (!authority.people.every((person) => people.includes(person) || directory.people.isOwner(person))) {
    const who = people.length > 0 ? "the person for whom it was written, or an owner," : "an owner";
    throw new RequestError(`Only ${who} can have that message changed. You can \`send\` a correction.`);
  }
  if (people.length === 0 && (entry.chars > SURELY_ONE_PART_CHARS || entry.text.includes("\n(attached: ")))
    throw new RequestError(
      "That message is from an earlier version of Hilo, which did not record all its parts. An admin can delete them.",
    );
  return parts.filter(({ isFile }) => !isFile).length;
}
