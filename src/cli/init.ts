import type { Command } from "commander";

interface Flags {
  readonly model?: string;
  readonly modelUrl?: string;
  readonly dailyTokens?: string;
  readonly input: boolean;
}

export function register(program: Command): void {
  program
    .command("init")
    .description("set up a model, Slack or Discord and a budget, check them, and save them in .env")
    .option("--model <provider:name>", "as HILO_MODEL")
    .option("--model-url <url>", "as HILO_MODEL_URL")
    .option("--daily-tokens <n>", "as HILO_DAILY_TOKENS")
    .option("--no-input", "ask nothing, as when there is no terminal")
    .addHelpText("after", "\nWithout a terminal, keys and tokens come from the environment or from .env.")
    .action(init);
}

async function init({ model, modelUrl, dailyTokens, input }: Flags): Promise<void> {
  const { Draft } = await import("./setup/draft.ts");
  const draft = new Draft({ HILO_MODEL: model, HILO_MODEL_URL: modelUrl, HILO_DAILY_TOKENS: dailyTokens });
  if (input && process.stdin.isTTY && process.stdout.isTTY) {
    const { interview } = await import("./setup/interview.ts");
    return interview(draft);
  }
  const { setUpUnattended } = await import("./setup/unattended.ts");
  return setUpUnattended(draft);
}
