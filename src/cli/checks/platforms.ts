import type { Config } from "../../config/load.ts";
import type { DiscordSettings } from "../../platforms/discord/setup.ts";
import type { SlackSettings } from "../../platforms/slack/setup.ts";
import { systemClock } from "../../support/clock.ts";
import type { Finding } from "../../support/finding.ts";

export function slackSettings({ env }: Config): SlackSettings | undefined {
  if (!env.SLACK_BOT_TOKEN && !env.SLACK_APP_TOKEN) return undefined;
  const tokens = { botToken: env.SLACK_BOT_TOKEN ?? "", appToken: env.SLACK_APP_TOKEN ?? "" };
  return { ...tokens, apiUrl: env.SLACK_API_URL, clock: systemClock };
}

export function discordSettings({ env, options }: Config): DiscordSettings | undefined {
  const token = env.DISCORD_TOKEN;
  return token
    ? { token, apiUrl: env.DISCORD_API_URL, memberRoles: options.discord.member_roles }
    : undefined;
}

export async function checkSlack(config: Config): Promise<Finding[]> {
  const settings = slackSettings(config);
  return settings ? (await import("../../platforms/slack/diagnose.ts")).diagnoseSlack(settings) : [];
}

export async function checkDiscord(config: Config): Promise<Finding[]> {
  const settings = discordSettings(config);
  return settings ? (await import("../../platforms/discord/diagnose.ts")).diagnoseDiscord(settings) : [];
}

export async function checkPlatforms(config: Config): Promise<Finding[]> {
  const findings = (await Promise.all([checkSlack(config), checkDiscord(config)])).flat();
  if (findings.length > 0) return findings;
  const detail =
    "Neither Slack nor Discord is set up, so Hilo serves only its console. `hilo init` adds one.";
  return [{ check: "Platforms", ok: true, detail }];
}
