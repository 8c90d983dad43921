import type { Config } from "../../config/load.ts";
import { systemClock } from "../../support/clock.ts";
import type { Finding } from "../../support/finding.ts";

export async function checkSlack({ env }: Config): Promise<Finding[]> {
  if (!env.SLACK_BOT_TOKEN && !env.SLACK_APP_TOKEN) return [];
  const { diagnoseSlack } = await import("../../platforms/slack/diagnose.ts");
  const tokens = { botToken: env.SLACK_BOT_TOKEN ?? "", appToken: env.SLACK_APP_TOKEN ?? "" };
  return diagnoseSlack({ ...tokens, apiUrl: env.SLACK_API_URL, clock: systemClock });
}

export async function checkDiscord({ env, options }: Config): Promise<Finding[]> {
  const token = env.DISCORD_TOKEN;
  if (!token) return [];
  const { diagnoseDiscord } = await import("../../platforms/discord/diagnose.ts");
  return diagnoseDiscord({ token, apiUrl: env.DISCORD_API_URL, memberRoles: options.discord.member_roles });
}

export async function checkPlatforms(config: Config): Promise<Finding[]> {
  const findings = (await Promise.all([checkSlack(config), checkDiscord(config)])).flat();
  if (findings.length > 0) return findings;
  const detail =
    "Neither Slack nor Discord is set up, so Hilo serves only its console. `hilo init` adds one.";
  return [{ check: "Platforms", ok: true, detail }];
}
