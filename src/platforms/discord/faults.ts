/** The lines that say what to mend, for start-up and for `hilo doctor` alike. */

const PORTAL = "https://discord.com/developers/applications";

export const BAD_TOKEN: string = `Discord does not accept DISCORD_TOKEN. Open your application at ${PORTAL}, choose Bot, press Reset Token and copy the new one.`;

export const MISSING_INTENTS: string = `Discord withholds a privileged intent. Open your application at ${PORTAL}, choose Bot, and turn on Server Members Intent and Message Content Intent.`;
