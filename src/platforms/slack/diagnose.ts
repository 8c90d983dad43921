import { ChatError } from "../../chat/errors.ts";
import type { Clock } from "../../support/clock.ts";
import { SetupError } from "../../support/errors.ts";
import type { Finding } from "../../support/finding.ts";
import { Done, SlackApi } from "./api.ts";
import { FEATURE_SCOPES, REQUIRED_SCOPES } from "./manifest.ts";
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

/**
 * Checks the set-up without changing anything. It opens no socket, which would take events away from a
 * running Hilo. A check that depends on a failed one is left out.
 */
export async function diagnoseSlack(options: SlackSettings & { readonly clock: Clock }): Promise<Finding[]> {
  const { apiUrl, clock } = options;
  try {
    checkTokenForms(options);
  } catch (error) {
    return [failed("Slack tokens", error)];
  }
  const [bot, socketMode] = await Promise.all([
    diagnoseBot(new SlackApi({ token: options.botToken, apiUrl, clock })),
    diagnose("Slack Socket Mode", () =>
      socketModeState(new SlackApi({ token: options.appToken, apiUrl, clock })),
    ),
  ]);
  return [...bot, socketMode];
}

async function diagnoseBot(api: SlackApi): Promise<Finding[]> {
  const check = "Slack bot token";
  try {
    const identity = await identify(api);
    return [
      { check, ok: true, detail: `Installed in ${identity.teamName}.` },
      await diagnose("Slack scopes", () => scopesState(identity)),
      await diagnose("Slack channels", () => channelsState(api)),
    ];
  } catch (error) {
    return [failed(check, error)];
  }
}

function scopesState(identity: Identity): string {
  const missing = missingScopes(identity, [...REQUIRED_SCOPES, ...FEATURE_SCOPES]);
  if (missing !== undefined) throw new SetupError(missing);
  return identity.scopes === undefined ? "Slack did not list them." : "All are granted.";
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

async function diagnose(check: string, state: () => string | Promise<string>): Promise<Finding> {
  try {
    return { check, ok: true, detail: await state() };
  } catch (error) {
    return failed(check, error);
  }
}

function failed(check: string, error: unknown): Finding {
  if (error instanceof SetupError || error instanceof ChatError)
    return { check, ok: false, detail: error.message };
  throw error;
}
