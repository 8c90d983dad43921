import { loadConfig } from "../config/load.ts";
import { applicationIdOf, discordInviteLink } from "../platforms/discord/setup.ts";
import { AGENT_OFFER, AGENT_WARNING, slackCreateLink, slackManifest } from "../platforms/slack/manifest.ts";
import { SetupError } from "../support/errors.ts";

export function manifest(platform: string, application: string | undefined, isAgent = false): void {
  if (platform === "slack") {
    // Standard output holds the manifest alone, so that it can be saved as a file.
    console.log(JSON.stringify(slackManifest(isAgent), null, 2));
    console.error(`\n${isAgent ? AGENT_WARNING : AGENT_OFFER}`);
    return console.error(`\nCreate the app with this manifest filled in:\n${slackCreateLink(isAgent)}`);
  }
  const id = application ?? applicationIdOf(loadConfig().env.DISCORD_TOKEN ?? "");
  if (!id || !/^\d+$/.test(id)) {
    throw new SetupError(
      "Set DISCORD_TOKEN, or give the Application ID from the Developer Portal: hilo manifest discord ID",
    );
  }
  console.log(discordInviteLink(id));
}
