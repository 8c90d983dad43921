import { InteractionResponseType, InteractionType, MessageFlags, Routes } from "discord.js";
import { SECOND_MS } from "../../support/clock.ts";
import { shortened } from "../../support/inline.ts";
import { within } from "../../support/within.ts";
import { isByAsker, isDeleteClick, questionForm, questionOf } from "./ask.ts";
import { commandText, SERVER_VERB } from "./commands.ts";
import { type Dms, type Invocation, replyOf } from "./dms.ts";
import { asAside, type MessageBody, messageBody, readButton } from "./outgoing.ts";
import type { Interaction } from "./payloads.ts";
import { findChannel, placeOf } from "./places.ts";
import type { Session } from "./session.ts";
import type { ServedGuild } from "./served-guild.ts";

/** Discord allows three seconds for the first response. */
const DEFER_AFTER_MS = 1.5 * SECOND_MS;
const MAX_CHOICES = 25;
const MAX_CHOICE_CHARS = 99;

const FAILED = "Hilo could not run that command. Try again in a moment.";
const NOT_SERVED = "Hilo is not serving this channel.";
const NOT_ASKER = "Only whoever asked can delete this question.";
const DONE = "Done.";

type Respond = (type: InteractionResponseType, data?: object) => Promise<unknown>;

export async function answerInteraction(
  interaction: Interaction,
  session: Session,
  dms: Dms,
  served: ServedGuild | undefined,
): Promise<void> {
  const { id, token, data } = interaction;
  const respond: Respond = (type, data) =>
    session.api.send("post", Routes.interactionCallback(id, token), { body: { type, data }, auth: false });

  if (interaction.type === InteractionType.ApplicationCommandAutocomplete) {
    const choices = await choicesFor(interaction, dms, served);
    await respond(InteractionResponseType.ApplicationCommandAutocompleteResult, { choices });
  } else if (interaction.type === InteractionType.ModalSubmit) {
    const question = await questionOf(interaction, served);
    const body = typeof question === "string" ? hidden(asAside(messageBody(question))) : question;
    await respond(InteractionResponseType.ChannelMessageWithSource, body);
  } else if (data.target_id !== undefined) {
    await respond(InteractionResponseType.Modal, questionForm(data.target_id));
  } else if (!isDeleteClick(interaction)) {
    await replyInPrivate(session, token, respond, run(interaction, dms, served));
  } else if (isByAsker(interaction)) {
    // After this response, the interaction's message is the one that was clicked.
    await respond(InteractionResponseType.DeferredMessageUpdate);
    await session.api.send("delete", Routes.webhookMessage(session.application, token), { auth: false });
  } else await respond(InteractionResponseType.ChannelMessageWithSource, hidden(messageBody(NOT_ASKER)));
}

/** Shows what came of a slash command or a click to that person alone. */
async function replyInPrivate(
  { api, application, clock, logger }: Session,
  token: string,
  respond: Respond,
  reply: Promise<MessageBody[]>,
): Promise<void> {
  const work = reply.catch((err: unknown) => {
    logger.error({ err }, "A Discord command failed");
    return replyOf(FAILED);
  });

  const isLate = (await within(clock, DEFER_AFTER_MS, work)) === undefined;
  // Whether a reply is private is fixed by the first response.
  if (isLate)
    await respond(InteractionResponseType.DeferredChannelMessageWithSource, {
      flags: MessageFlags.Ephemeral,
    });

  const bodies = await work;
  for (const [index, body] of (bodies.length > 0 ? bodies : replyOf(DONE)).entries()) {
    if (index > 0)
      await api.send("post", Routes.webhook(application, token), { body: hidden(body), auth: false });
    else if (isLate)
      await api.send("patch", Routes.webhookMessage(application, token), { body, auth: false });
    else await respond(InteractionResponseType.ChannelMessageWithSource, hidden(body));
  }
}

function hidden(body: MessageBody): MessageBody {
  return { ...body, flags: body.flags | MessageFlags.Ephemeral };
}

/** Only the person who is typing sees them. */
async function choicesFor(
  interaction: Interaction,
  dms: Dms,
  served: ServedGuild | undefined,
): Promise<{ name: string; value: string }[]> {
  const invocation = invocationOf(interaction);
  if (invocation === undefined) return [];
  const { person, text } = invocation;
  const inbox = (interaction.guild_id ? served : await dms.servedFor(person))?.inbox;
  const suggestions = (await inbox?.suggest(person, text)) ?? [];
  return suggestions
    .slice(0, MAX_CHOICES)
    .map(({ args, about }) => ({ name: shortened(`${args} · ${about}`, MAX_CHOICE_CHARS), value: args }));
}

async function run(
  interaction: Interaction,
  dms: Dms,
  served: ServedGuild | undefined,
): Promise<MessageBody[]> {
  const invocation = invocationOf(interaction);
  if (invocation === undefined) return replyOf(NOT_SERVED);
  if (!interaction.guild_id) return dms.command(invocation);

  const isOwnButton = invocation.guild === undefined || invocation.guild === interaction.guild_id;
  const channel = served && (await findChannel(served.session, invocation.channel));
  if (served === undefined || channel === undefined || !isOwnButton) return replyOf(NOT_SERVED);
  if (invocation.text === SERVER_VERB) return dms.choose(invocation, served);
  const { person, text } = invocation;
  const request = { ...placeOf(served.guild, channel.id), person, text };
  return replyOf(await served.inbox.command(request));
}

function invocationOf({ id, member, user, channel, channel_id, data }: Interaction): Invocation | undefined {
  const person = member?.user.id ?? user?.id;
  const channelId = channel?.id ?? channel_id;
  if (person === undefined || channelId === undefined) return undefined;
  const origin = { id, person, channel: channelId };
  if (data.custom_id === undefined) return { ...origin, text: commandText(data.options) };
  const { guild, command } = readButton(data.custom_id);
  return { ...origin, guild, text: command };
}
