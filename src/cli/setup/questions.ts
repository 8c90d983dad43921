import { confirm, isCancel, log, password, select, text } from "@clack/prompts";
import { bareDiscordToken, environmentSchema, PROVIDERS } from "../../config/environment.ts";
import { KEY_VARIABLES } from "../../config/models.ts";
import { unquoted } from "../../config/variables.ts";
import { applicationIdOf, discordInviteLink } from "../../platforms/discord/setup.ts";
import { slackCreateLink } from "../../platforms/slack/manifest.ts";
import { SetupError } from "../../support/errors.ts";
import type { SetupAnswers } from "./draft.ts";

const PROVIDER_NAMES = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  google: "Google",
  compatible: "Another server with OpenAI's API, such as Ollama, vLLM or OpenRouter",
};

export async function askModel(current: SetupAnswers): Promise<SetupAnswers> {
  const { HILO_MODEL: model = "", HILO_MODEL_URL: oldUrl } = current;
  const oldProvider = PROVIDERS.find((each) => model.toLowerCase().startsWith(`${each}:`));
  const options = PROVIDERS.map((value) => ({ value, label: PROVIDER_NAMES[value] }));
  const provider = await answerTo(
    select({ message: "Who runs the model?", options, initialValue: oldProvider }),
  );

  const oldName = provider === oldProvider ? model.slice(provider.length + 1) : undefined;
  const name = await askText(
    "The model's name, as the provider lists it. It must be able to call tools",
    oldName,
  );
  const HILO_MODEL = `${provider}:${name}`;
  if (provider !== "compatible") {
    const message = `HILO_MODEL_URL is ${oldUrl}. Should calls go there, and not to ${PROVIDER_NAMES[provider]}?`;
    const keepsUrl = oldUrl && (await answerTo(confirm({ message, initialValue: provider === oldProvider })));
    const variable = keepsUrl ? "HILO_MODEL_KEY" : KEY_VARIABLES[provider];
    const server = { HILO_MODEL_URL: keepsUrl ? oldUrl : undefined, HILO_MODEL_KEY: undefined };
    return { HILO_MODEL, ...server, [variable]: await askSecret("The API key", current[variable]) };
  }

  const url = await askText("The server's base URL", oldUrl ?? "http://localhost:11434/v1");
  // One server's key must not go to another.
  const oldKey = url === oldUrl ? current.HILO_MODEL_KEY : undefined;
  const key = await askSecret("The API key, if the server needs one", oldKey);
  return { HILO_MODEL, HILO_MODEL_URL: url, HILO_MODEL_KEY: key };
}

export async function askSlack(current: SetupAnswers): Promise<SetupAnswers> {
  const { SLACK_APP_TOKEN: appToken, SLACK_BOT_TOKEN: botToken } = current;
  if (!appToken && !botToken) {
    log.info("As an agent, Hilo gets Slack's status, Stop button and suggested prompts.");
    const message = "Slack lets no guest use an agent. Will only full members ask Hilo?";
    const isAgent = await answerTo(confirm({ message, initialValue: false }));
    showLink("Open this link, pick the workspace and create the app:", slackCreateLink(isAgent));
  }

  log.info("Under Basic Information > App-Level Tokens, generate one with the scope connections:write.");
  const SLACK_APP_TOKEN = await askSecret("The app token, which starts with xapp-", appToken);
  log.info("Under OAuth & Permissions, install the app.");
  const SLACK_BOT_TOKEN = await askSecret("The Bot User OAuth Token, which starts with xoxb-", botToken);
  return { SLACK_APP_TOKEN, SLACK_BOT_TOKEN };
}

export async function askDiscord({ DISCORD_TOKEN: current }: SetupAnswers): Promise<SetupAnswers> {
  if (!current) {
    showLink("Create an application:", "https://discord.com/developers/applications");
    log.info("Under Installation, set Install Link to None. Until then, Public Bot cannot be turned off.");
    log.info("Under Bot, turn on Server Members Intent and Message Content Intent.");
    log.info("Turn off Public Bot, and press Reset Token.");
  }
  const token = await askSecret("The bot's token", current);
  const application = applicationIdOf(bareDiscordToken(token ?? ""));
  if (application) showLink("This link invites Hilo to a server:", discordInviteLink(application));
  return { DISCORD_TOKEN: token };
}

export async function askBudget(current: SetupAnswers): Promise<SetupAnswers> {
  const schema = environmentSchema.shape.HILO_DAILY_TOKENS;
  const tokens = await askText(
    "How many tokens may a workspace spend in a day? After that, Hilo answers with a notice",
    current.HILO_DAILY_TOKENS ?? schema.parse(undefined).toLocaleString("en"),
    (answer) => schema.safeParse(answer).error?.issues.map(({ message }) => `It ${message}.`)[0],
  );
  return { HILO_DAILY_TOKENS: String(schema.parse(tokens)) };
}

/** The link stands outside the frame, whose border would be copied with it. */
function showLink(introduction: string, link: string): void {
  log.info(introduction);
  console.log(`\n${link}\n`);
}

export async function answerTo<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await prompt;
  if (!isCancel(answer)) return answer as Exclude<T, symbol>;
  throw new SetupError("Stopped. Each finished step is saved, and `hilo init` can be run again.");
}

/** `findFault` gives the reason why an answer will not do. */
async function askText(
  message: string,
  current: string | undefined,
  findFault = (answer: string): string | undefined => (answer === "" ? "This is needed." : undefined),
): Promise<string> {
  const validate = (typed = ""): string | undefined => findFault(unquoted(typed));
  return unquoted(await answerTo(text({ message, initialValue: current, validate })));
}

/** The current value is never shown. */
async function askSecret(message: string, current: string | undefined): Promise<string | undefined> {
  const hint = current === undefined ? "" : " (Enter keeps the current one)";
  const typed = await answerTo(password({ message: `${message}${hint}` }));
  return unquoted(typed) || current;
}
