import { ChatError } from "../../chat/errors.ts";
import type { Named } from "../../chat/types.ts";
import type { Config } from "../../config/load.ts";
import type { ConnectorOptions } from "../../outside/options.ts";
import { SetupError } from "../../support/errors.ts";
import type { Finding } from "../../support/finding.ts";
import { discordSettings, slackSettings } from "./platforms.ts";

/** A wrong id would otherwise show only when a call waits for its approval, which is often in an incident. */
export async function checkApprovers(config: Config): Promise<Finding[]> {
  const guarded = Object.entries(config.options.connectors).filter(
    ([, options]) => idsOf(options).length > 0,
  );
  if (guarded.length === 0 || !(slackSettings(config) ?? discordSettings(config))) return [];
  try {
    const known = await lookUp(config, [...new Set(guarded.flatMap(([, options]) => idsOf(options)))]);
    return guarded.map(([name, options]) => findingFor(name, options, known));
  } catch (error) {
    if (!(error instanceof ChatError || error instanceof SetupError)) throw error;
    return [{ check: "Approvers", ok: false, detail: `They could not be looked up. ${error.message}` }];
  }
}

function idsOf({ approvers }: ConnectorOptions): string[] {
  return [...new Set(Object.values(approvers).flat())];
}

async function lookUp(config: Config, ids: readonly string[]): Promise<Named[]> {
  const [slack, discord] = [slackSettings(config), discordSettings(config)];
  return [
    ...(slack ? await (await import("../../platforms/slack/named.ts")).namedInSlack(slack, ids) : []),
    ...(discord ? await (await import("../../platforms/discord/named.ts")).namedInDiscord(discord, ids) : []),
  ];
}

function findingFor(connector: string, options: ConnectorOptions, known: readonly Named[]): Finding {
  const check = `Approvers of ${connector}`;
  const inReach = known.filter(({ workspace }) => workspace === (options.workspace ?? workspace));
  const names = new Map(inReach.map(({ id, name }) => [id, name]));
  const unknown = idsOf(options).filter((id) => !names.has(id));
  if (unknown.length > 0) {
    const detail = `No current person, group or role has the id ${unknown.join(", ")}. Mend approvers in hilo.yaml.`;
    return { check, ok: false, detail };
  }
  const lists = Object.entries(options.approvers).map(
    ([tool, ids]) => `${tool} needs ${ids.map((id) => names.get(id)).join(" or ")}.`,
  );
  return { check, ok: true, detail: lists.join(" ") };
}
