import { mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { SetupError } from "../support/errors.ts";

interface Options {
  readonly private: boolean;
  readonly workspace?: string;
}

export function register(program: Command): void {
  program
    .command("export")
    .description("write memory, facts and skills as Markdown")
    .argument("[folder]", "a new or empty folder", "hilo-export")
    .option("--private", "include what is kept for DMs and private channels", false)
    .option("--workspace <id>", "the workspace, if the data folder has several")
    .action(exportTo);
}

async function exportTo(folder: string, options: Options): Promise<void> {
  const { withWorkspace } = await import("./context.ts");
  const { exportKnowledge } = await import("../knowledge/export.ts");
  const { createKnowledge } = await import("../knowledge/knowledge.ts");
  const { files, counts } = await withWorkspace(
    { write: false, workspace: options.workspace },
    ({ store, directory, config, member, operator }) =>
      exportKnowledge(
        createKnowledge(store, directory, config.options.knowledge),
        options.private ? operator : member,
      ),
  );

  await writeFiles(folder, files).catch((error: NodeJS.ErrnoException) => {
    throw error.code
      ? new SetupError(`Cannot write to ${folder} (${error.code}). Name another folder.`)
      : error;
  });
  const scope = options.private
    ? "It includes private items: keep it as you keep the data folder."
    : "It holds what every full member may read; --private adds the rest.";
  console.log(
    `Wrote ${folder}: memories ${counts.memories}, facts ${counts.facts}, skills ${counts.skills}.`,
  );
  console.log(scope);
}

async function writeFiles(folder: string, files: ReadonlyMap<string, string>): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // Among older files, something that has since been forgotten would pass for current.
  if ((await readdir(folder)).length > 0) throw new SetupError(`${folder} is not empty. Name a new folder.`);
  for (const [path, text] of files) {
    const file = join(folder, path);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { mode: 0o600 });
  }
}
