// "Ask Hilo" in a message's menu. A form takes the question, and Hilo posts it in the channel under the asker's name.
// From there on it is an ordinary message of theirs: it is heard, or found in history after a crash.
import { ApplicationCommandType, ComponentType, InteractionContextType, TextInputStyle } from "discord.js";
import { literal } from "../../support/inline.ts";
import { replyOf } from "./dms.ts";
import { type MessageBody, messageBody, readButton } from "./outgoing.ts";
import type { Interaction } from "./payloads.ts";
import { allows, SEND, SEND_IN_THREADS } from "./permissions.ts";
import { findChannel } from "./places.ts";
import type { ServedGuild } from "./served-guild.ts";

const NAME = "Ask Hilo";
const USUAL_QUESTION = "What is this about?";
const MAX_QUESTION_CHARS = 1000;
/** The message is Hilo's, so Discord's own Delete is not offered to its asker. */
const DELETE = { label: "Delete question", command: "delete-question" };

export const ASK_COMMAND: object = {
  type: ApplicationCommandType.Message,
  name: NAME,
  contexts: [InteractionContextType.Guild],
};

export function questionForm(message: string): object {
  const input = {
    type: ComponentType.TextInput,
    custom_id: "question",
    style: TextInputStyle.Paragraph,
    placeholder: USUAL_QUESTION,
    max_length: MAX_QUESTION_CHARS,
    required: false,
  };
  const description = "Your question and the answer are posted here, for all who read this channel.";
  const field = { type: ComponentType.Label, label: "Your question", description, component: input };
  return { custom_id: message, title: NAME, components: [field] };
}

/** The message that puts a filled-in form's question, or else the reason why there is none. */
export async function questionOf(
  { member, channel_id = "", data }: Interaction,
  served: ServedGuild | undefined,
): Promise<MessageBody | string> {
  const channel = served && (await findChannel(served.session, channel_id));
  if (!member || !channel || !served.guild.hiloMay(channel, 0n)) return "Hilo cannot read this channel.";
  if (!allows(member.permissions, channel.isThread ? SEND_IN_THREADS : SEND))
    return "You cannot write here. Send Hilo the message's link in a DM.";

  const question = data.components[0]?.component?.value?.trim() || USUAL_QUESTION;
  const asker = served.guild.members.get(member.user.id)?.name ?? member.user.username;
  const link = `https://discord.com/channels/${served.guild.id}/${channel.id}/${data.custom_id}`;
  const [body, ...rest] = replyOf(`${literal(asker)} asks about <${link}>:\n${question}`);
  if (!body || rest.length > 0) return "That question is too long for one message. Make it shorter.";
  return messageBody(body.content, [{ ...DELETE, guild: served.guild.id }]);
}

export function isDeleteClick({ data }: Interaction): boolean {
  return readButton(data.custom_id ?? "").command === DELETE.command;
}

export function isByAsker({ member, message }: Interaction): boolean {
  return !!member && member.user.id === message?.interaction_metadata?.user?.id;
}
