import { InteractionResponseType, MessageFlags, Routes } from "discord.js";
import { SECOND_MS } from "../../support/clock.ts";
import { within } from "../../support/within.ts";
import { commandText, SERVER_VERB } from "./commands.ts";
import { type Dms, type Invocation, replyOf } from "./dms.ts";
import { type MessageBody, readButton } from "./outgoing.ts";
import type { Interaction } from "./payloads.ts";
import { findChannel, placeOf } from "./places.ts";
import type { Session } from "./session.ts";
import type { ServedGuild } from "./served-guild.ts";

/** Discord allows three seconds for the first response. */
const DEFER_AFTER_MS = 1.5 * SECOND_MS;

const FAILED = "Hilo could not run that command. Try again in a moment.";
const NOT_SERVED = "Hilo is not serving this channel.";
const DONE = "Done.";

/** Runs a slash command or a click, and shows the reply to that person alone. */
export async function answerInteraction(
  interaction: Interaction,
  session: Session,
  dms: Dms,
  served: ServedGuild | undefined,
): Promise<void> {
  const { api, application, clock, logger } = session;
  const { id, token } = interaction;
  const work = run(interaction, dms, served).catch((err: unknown) => {
    logger.error({ err }, "A Discord command failed");
    return replyOf(FAILED);
  });
  const respond = (type: InteractionResponseType, data: object): Promise<unknown> =>
    api.send("post", Routes.interactionCallback(id, token), { body: { type, data }, auth: false });

  const isLate = (await within(clock, DEFER_AFTER_MS, work)) === undefined;
  // Whether a reply is private is fixed by the first response.
  if (isLate)
    await respond(InteractionResponseType.DeferredChannelMessageWithSource, {
      flags: MessageFlags.Ephemeral,
    });

  const bodies = await work;
  for (const [index, body] of (bodies.length > 0 ? bodies : replyOf(DONE)).entries()) {
    const hidden = { ...body, flags: body.flags | MessageFlags.Ephemeral };
    if (index > 0) await api.send("post", Routes.webhook(application, token), { body: hidden, auth: false });
    else if (isLate)
      await api.send("patch", Routes.webhookMessage(application, token), { body, auth: false });
    else await respond(InteractionResponseType.ChannelMessageWithSource, hidden);
  }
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
