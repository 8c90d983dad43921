import { ChatError } from "../../chat/errors.ts";
import { SetupError } from "../../support/errors.ts";
import type { Finding } from "../../support/finding.ts";
import { Done, SlackApi } from "./api.ts";
import { withoutScope } from "./errors.ts";
import { AGENT_OFFER, AGENT_WARNING, FEATURE_SCOPES, OPTIONAL_SCOPES, REQUIRED_SCOPES } from "./manifest.ts";
import { joinedConversations } from "./rosters.ts";
import {
  appTokenFault,
  checkSocketMode,
  checkTokenForms,
  type Identity,
  identify,
  missingScopes,
  type SlackSettings,
  unreachable,
} from "./setup.ts";
import { mayBeAgent } from "./working.ts";

const BOT_TOKEN = "Slack bot token";

/**
 * Checks the set-up without changing anything. It opens no socket, which would take events away from a
 * running Hilo. A check that depends on a failed one is left out.
 */
export async function diagnoseSlack(settings: SlackSettings): Promise<Finding[]> {
  try {
    checkTokenForms(settings);
  } catch (error) {
    return [failed("Slack tokens", error)];
  }
  const [bot, socketMode] = await Promise.all([
    diagnoseBot(SlackApi.create(settings.botToken, settings)).catch((error) => [failed(BOT_TOKEN, error)]),
    diagnose("Slack Socket Mode", socketModeState(SlackApi.create(settings.appToken, settings))),
  ]);
  return [...bot, socketMode];
}

async function diagnoseBot(api: SlackApi): Promise<Finding[]> {
  const identity = await identify(api);
  const missing = missingScopes(identity, [...REQUIRED_SCOPES, ...FEATURE_SCOPES]);
  return [
    { check: BOT_TOKEN, ok: true, detail: `Installed in ${identity.teamName}.` },
    { check: "Slack scopes", ok: missing === undefined, detail: missing ?? optionalScopesState(identity) },
    { check: "Slack manifest", ok: true, detail: manifestState(identity) },
    await diagnose("Slack channels", channelsState(api)),
  ];
}

function optionalScopesState({ scopes }: Identity): string {
  if (scopes === undefined) return "Slack did not list them.";
  const optional = Object.keys(OPTIONAL_SCOPES) as (keyof typeof OPTIONAL_SCOPES)[];
  const lacking = optional.filter((scope) => !scopes.includes(scope)).map(withoutScope);
  return lacking.length === 0 ? "All are granted." : `All that it needs are granted. ${lacking.join(" ")}`;
}

/** A bot token can see only the scopes of a manifest. */
function manifestState(identity: Identity): string {
  const state = mayBeAgent(identity)
    ? `Hilo takes the app to be declared as an agent. ${AGENT_WARNING}`
    : `Guests can use the app, and work shows as an hourglass. ${AGENT_OFFER}`;
  return `${state} To change the app, or to give an older one its App Home and "Ask Hilo", paste a manifest under App Manifest and reinstall it.`;
}

async function channelsState(api: SlackApi): Promise<string> {
  const { length } = await joinedConversations(api, "public_channel,private_channel");
  if (length === 0) throw new SetupError("Hilo is in no channel yet: type /invite @Hilo in one.");
  return `Hilo is in ${length} ${length === 1 ? "channel" : "channels"}.`;
}

async function socketModeState(appApi: SlackApi): Promise<string> {
  const answer = await appApi.call("apps.connections.open", {}, Done).catch((error: unknown) => {
    throw appTokenFault(error) ?? unreachable(error);
  });
  checkSocketMode(answer);
  return "It is on, and the app token works.";
}

async function diagnose(check: string, state: Promise<string>): Promise<Finding> {
  try {
    return { check, ok: true, detail: await state };
  } catch (error) {
    return failed(check, error);
  }
}

function failed(check: string, error: unknown): Finding {
  if (error instanceof SetupError || error instanceof ChatError)
    return { check, ok: false, detail: error.message };
  throw error;
}
