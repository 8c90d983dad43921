import type { Command } from "commander";
import type { SlackExport } from "../platforms/slack-export/index.ts";
import type { Store } from "../store/store.ts";
import { systemClock } from "../support/clock.ts";

const PROGRESS_EVERY_MS = 2000;

export function register(program: Command): void {
  program
    .command("import")
    .description("make the history in a Slack export searchable")
    .argument("<export>", "the export, as a zip or a folder")
    .option("--workspace <id>", "the workspace to import into (default: the export's team)")
    .action(async (path: string, options: { workspace?: string }) => {
      const { openSlackExport } = await import("../platforms/slack-export/index.ts");
      const { withWorkspace } = await import("./context.ts");
      const source = await openSlackExport(path);
      try {
        const id = options.workspace ?? `slack:${source.teamId ?? "export"}`;
        const create = { id, name: "Slack export" };
        await withWorkspace({ write: true, create }, ({ store }) => importAll(source, store));
      } finally {
        await source.close();
      }
    });
}

async function importAll(source: SlackExport, store: Store): Promise<void> {
  const { Importer } = await import("../knowledge/import/importer.ts");
  const importer = new Importer(store);
  const conversations = counted(source.conversations.length, "conversation");
  console.error(`Importing ${conversations} in ${counted(source.dayCount, "file")}.`);
  for (const problem of source.problems) reportProblem(problem);
  await importer.addDirectory(source.people, source.conversations);

  const read = { files: 0, messages: 0, notes: 0 };
  let reportedAtMs = systemClock.now();
  for await (const day of source.days()) {
    if (day.problem) reportProblem(day.problem);
    await importer.add(day.events);
    read.files++;
    read.messages += day.events.length;
    read.notes += day.notes;
    if (systemClock.now() - reportedAtMs < PROGRESS_EVERY_MS) continue;
    reportedAtMs = systemClock.now();
    console.error(`${read.files} of ${source.dayCount} files, ${read.messages} messages`);
  }
  await importer.finish();

  const { added, updated, unchanged, deleted } = importer.counts;
  console.log(
    `Imported into ${store.workspace}: ${counted(added, "new message")}, ${updated} edited, ${deleted} deleted, ` +
      `${unchanged} already there. Left out ${read.notes} of Slack's own notes, such as joins.`,
  );
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The rest is still imported, and the exit code tells a script that something was not. */
function reportProblem(problem: string): void {
  console.error(problem);
  process.exitCode = 1;
}
