import { audienceCommands } from "./audience.ts";
import { type Command, NO_ARGUMENTS } from "./command.ts";
import { consoleCommand } from "./console.ts";
import { factsCommand } from "./facts.ts";
import { loginCommands } from "./login.ts";
import { memoryCommands } from "./memory.ts";
import { releaseCommands } from "./releases.ts";
import { schedulesCommand } from "./schedules.ts";
import { searchCommand } from "./search.ts";
import { skillsCommand } from "./skills.ts";
import { statusCommand } from "./status.ts";
import { taskCommands } from "./tasks.ts";
import { threadCommands } from "./thread.ts";
import { triageCommand } from "./triage.ts";

const help: Command = {
  verb: "help",
  usage: "",
  summary: "List these commands",
  bare: NO_ARGUMENTS,
  run: async () =>
    [
      "Mention me or write to me directly. In a thread, where slash commands may not work, put a command after my mention.",
      COMMANDS.map((command) => `- \`${synopsis(command)}\`: ${command.summary}`).join("\n"),
    ].join("\n\n"),
};

/** Every `/hilo` verb, for every platform and the console. */
export const COMMANDS: readonly Command[] = [
  help,
  statusCommand,
  ...threadCommands,
  ...releaseCommands,
  ...taskCommands,
  schedulesCommand,
  searchCommand,
  ...memoryCommands,
  factsCommand,
  skillsCommand,
  ...audienceCommands,
  triageCommand,
  consoleCommand,
  ...loginCommands,
];

export function synopsis({ verb, usage }: Command): string {
  return `/hilo ${verb} ${usage}`.trim();
}
