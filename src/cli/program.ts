import { Argument, Command, InvalidArgumentError, Option } from "commander";
import type { AuditEvent } from "../store/schema/log.ts";
import { RequestError, SetupError } from "../support/errors.ts";
import { hiloVersion } from "../config/version.ts";

const MAX_HITS = 1000;
const EVENTS = {
  turn: true,
  admitted: true,
  refused: true,
  release: true,
  undelivered: true,
  ignored: true,
  changed: true,
  task: true,
} satisfies Record<AuditEvent, true>;
const WORKSPACE = new Option("--workspace <id>", "the workspace, if the data folder has several");

/** A verb's file is loaded only when it runs, so that no verb slows the start of another. */
export function createProgram(): Command {
  const hilo = new Command("hilo")
    .description("An agent that a whole team shares in Slack or Discord.")
    .version(hiloVersion(), "-v, --version", "print Hilo's version");
  const verb = (usage: string, description: string, parent = hilo): Command =>
    parent.command(usage).description(description);

  verb("start", "run Hilo until it is stopped").action(async () => (await import("./start.ts")).start());

  verb("browser", "run Chromium on this machine for a Hilo that names it in browser.endpoints")
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--port <n>", "the port to listen on", parsePort, 4457)
    .option("--executable <path>", "Chromium's path (default: it is looked for on PATH)")
    .addHelpText("after", "\nIt needs HILO_BROWSER_SECRET in its environment, and no other setting.")
    .action(async (flags) => (await import("./browser.ts")).browser(flags));

  verb("runner", "do commands, parsing and make_file for the Hilo that has the same HILO_QUEUE_URL")
    .option("--slots <n>", "how many commands run at once, and how many documents and pages", parseCount, 4)
    .action(async (flags) => (await import("./runner.ts")).runner(flags));

  verb("demo", "play the tour in the terminal; it needs no key and no chat app").action(async () =>
    (await import("./demo.ts")).demo(),
  );

  verb("init", "set up a model, Slack or Discord and a budget, check them, and save them in .env")
    .option("--model <provider:name>", "as HILO_MODEL")
    .option("--model-url <url>", "as HILO_MODEL_URL")
    .option("--daily-tokens <n>", "as HILO_DAILY_TOKENS")
    .option("--no-input", "ask nothing, as when there is no terminal")
    .addHelpText("after", "\nWithout a terminal, keys and tokens come from the environment or from .env.")
    .action(async (flags) => (await import("./init.ts")).init(flags));

  verb("doctor", "find why Hilo does not start or does not answer, and name each fix")
    .option("--json", "print one line of JSON for each check")
    .option("--live", "test Slack or Discord itself, by posting in a channel and deleting the posts")
    .addOption(
      new Option("--channel <name>", "the channel for --live, by name or id").implies({ live: true }),
    )
    .option("--link <url>", "for --live: a page of yours, to see whether the platform fetches links")
    .option("--yes", "for --live: agree to the posts without being asked")
    .action(async (flags) =>
      flags.live
        ? (await import("./live/index.ts")).doctorLive(flags)
        : (await import("./doctor.ts")).doctor(flags),
    );

  verb("manifest", "print the Slack app's manifest and create link, or Discord's invite link")
    .addArgument(new Argument("[platform]").choices(["slack", "discord"]).default("slack"))
    .argument("[application]", "for Discord: the application's id, if DISCORD_TOKEN is not set")
    .option("--agent", "for Slack: add its status, Stop button and suggested prompts, and shut guests out")
    .action(async (platform, id, { agent }) => (await import("./manifest.ts")).manifest(platform, id, agent));

  verb("import", "make the history in a Slack export searchable")
    .argument("<export>", "the export, as a zip or a folder")
    .option("--workspace <id>", "the workspace to import into (default: the export's team)")
    .action(async (path, flags) => (await import("./import.ts")).importFrom(path, flags));

  verb("export", "write memory, facts and skills as Markdown")
    .argument("[folder]", "a new or empty folder", "hilo-export")
    .option("--private", "include what is kept for DMs and private channels", false)
    .addOption(WORKSPACE)
    .action(async (folder, flags) => (await import("./knowledge.ts")).exportTo(folder, flags));

  verb("search", "search what every full member may read")
    .argument("[query...]", "any text; without it, one query a line is read from standard input")
    .option("--json", "print one line of JSON for each query")
    .option("--limit <n>", `the most hits for a query, up to ${MAX_HITS}`, parseHits, 10)
    .option("--also <text>", "another wording of the query, in any language; can be repeated", collect)
    .option("--tabs", "in a query, other wordings follow after tabs")
    .option("--person <name>", "only what this person wrote")
    .option("--channel <name>", "only this channel")
    .option("--since <date>", "from this day on (YYYY-MM-DD, UTC)")
    .option("--until <date>", "up to and including this day")
    .addOption(WORKSPACE)
    .action(async (words, flags) => (await import("./search.ts")).search(words, flags));

  const skill = verb("skill", "manage the team's skills");
  verb("add", "give the whole team a skill, or a new revision of one that was added here", skill)
    .argument("<folder>", "a folder with SKILL.md and its resources")
    .addOption(WORKSPACE)
    .action(async (folder, flags) => (await import("./knowledge.ts")).addSkill(folder, flags));

  verb("connect", "sign in to a service's MCP server, choose its tools, and save it in hilo.yaml")
    .argument("<name>", "atlassian, github, linear, notion, sentry, or any name with a URL")
    .argument("[url]", "the server's address")
    .option("--audience <id>", "who may use it: workspace or a channel id")
    .option("--personal", "each person signs in with their own account")
    .option("--read-only <tools>", "the tools that run without an approval, with commas between them")
    .option("--description <text>", "what it is good for, for the model")
    .option("--workspace <id>", "the only workspace that has it")
    .addOption(
      new Option("--token", "use an access token, from a hidden prompt or standard input").conflicts([
        "personal",
        "clientId",
      ]),
    )
    .option("--client-id <id>", "your own OAuth app, for a service that lets no client register")
    .option("--client-secret <credential>", "the name under which `hilo secret set` keeps that app's secret")
    .option("--scope <scopes>", "what to ask for (default: what the server names)")
    .option("--port <n>", "the port of 127.0.0.1 that the browser comes back to", parsePort, 8976)
    .option("--review", "for a connector that exists: choose its tools and its audience again")
    .option("--yes", "ask nothing; without --read-only, accept the server's word on which tools only read")
    .option("--remove", "remove the connector, and revoke its sign-ins")
    .addHelpText("after", "\nWith only the name of a connector that is signed in, it signs in again.")
    .action(async (name, url, flags) => (await import("./connect/index.ts")).connect(name, url, flags));

  const secret = verb("secret", "Keep credentials that Workers use and never see");
  verb("set <name>", "Store a credential. Its value comes from a hidden prompt or standard input", secret)
    .option("--connector <name>", "the connector that may have it; web_search for the search key")
    .option("--host <host>", "a host that web_fetch may send it to; can be repeated", collect)
    .option("--header <name>", "the header that carries it to a host", "Authorization")
    .option("--prefix <text>", 'what stands before it in the header (default: "Bearer " in Authorization)')
    .option("--audience <id>", "who may use it with a host: workspace or a channel id", "workspace")
    .option("--workspace <id>", "the only workspace that may use it with a host")
    .action(async (name, flags) => (await import("./secret.ts")).set(name, flags));
  verb("list", "Show the names and where each may go", secret).action(async () =>
    (await import("./secret.ts")).list(),
  );
  verb("remove <name>", "Delete a credential", secret).action(async (name) =>
    (await import("./secret.ts")).remove(name),
  );

  verb("audit", "list what Hilo did and refused, newest first, private conversations included")
    .addOption(new Option("--event <kind>", "only this kind").choices(Object.keys(EVENTS)))
    .option("--person <name>", "only for this person, by handle or id")
    .option("--channel <name>", "only in this conversation, by name or id")
    .option("--since <date>", "from this day on (YYYY-MM-DD, UTC)", parseDayMs)
    .option("--until <date>", "up to and including this day", parseDayMs)
    .option("--limit <n>", "the most records to print; 0 prints all", parseCount, 100)
    .option("--json", "print one line of JSON for each record")
    .addOption(WORKSPACE)
    .action(async (flags) => (await import("./audit.ts")).audit(flags));

  verb("backup", "copy the database, the files and the encrypted credentials, also while Hilo runs")
    .argument("<folder>", "a new or empty folder")
    .option("--with-key", "include the key that decrypts the credentials", false)
    .action(async (folder, flags) => (await import("./backup.ts")).backUp(folder, flags));

  verb("restore", "check a backup and put it into a data folder that has no database")
    .argument("<folder>", "a folder that `hilo backup` wrote")
    .option("--catch-up", "also answer what was written since the backup, if Hilo has not run since", false)
    .action(async (folder, flags) => (await import("./backup.ts")).restore(folder, flags));
  return hilo;
}

export async function runProgram(): Promise<void> {
  try {
    await createProgram().parseAsync();
  } catch (error) {
    if (!(error instanceof SetupError || error instanceof RequestError)) throw error;
    console.error(`hilo: ${error.message}`);
    process.exitCode = 1;
  }
}

function parseDayMs(text: string): number {
  const dayMs = Date.parse(`${text}T00:00:00Z`);
  // The parser takes 30 February for a day in March.
  if (!Number.isNaN(dayMs) && new Date(dayMs).toISOString().startsWith(`${text}T`)) return dayMs;
  throw new InvalidArgumentError("Give a day as YYYY-MM-DD.");
}

function parseCount(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a port from 0 to 65535.");
}

function parseHits(text: string): number {
  const limit = Number(text);
  if (Number.isInteger(limit) && limit >= 1 && limit <= MAX_HITS) return limit;
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_HITS}.`);
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
