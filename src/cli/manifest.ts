import { Argument, type Command } from "commander";
import { SetupError } from "../support/errors.ts";

export function register(program: Command): void {
  program
    .command("manifest")
    .description("print the Slack app's manifest and create link, or Discord's invite link")
    .addArgument(new Argument("[platform]").choices(["slack", "discord"]).default("slack"))
    .argument("[application]", "for Discord: the application's id, if DISCORD_TOKEN is not set")
    .action((platform: string, application?: string) =>
      platform === "slack" ? slack() : discord(application),
    );
}

/** Standard output holds the manifest alone, so that it can be saved as a file. */
async function slack(): Promise<void> {
  const { slackCreateLink, slackManifest } = await import("../platforms/slack/manifest.ts");
  console.log(JSON.stringify(slackManifest(), null, 2));
  console.error(`\nCreate the app with this manifest filled in:\n${slackCreateLink()}`);
}

async function discord(application: string | undefined): Promise<void> {
  const { loadConfig } = await import("../config/load.ts");
  const { applicationIdOf, discordInviteLink } = await import("../platforms/discord/setup.ts");
  const id = application ?? applicationIdOf(loadConfig().env.DISCORD_TOKEN ?? "");
  if (!id || !/^\d+$/.test(id)) {
    throw new SetupError(
      "Set DISCORD_TOKEN, or give the Application ID from the Developer Portal: hilo manifest discord ID",
    );
  }
  console.log(discordInviteLink(id));
}
