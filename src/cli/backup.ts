import { resolve } from "node:path";
import type { Command } from "commander";

export function register(program: Command): void {
  program
    .command("backup")
    .description("copy the database, the files and the encrypted credentials, also while Hilo runs")
    .argument("<folder>", "a new or empty folder")
    .option("--with-key", "include the key that decrypts the credentials", false)
    .action(backup);
  program
    .command("restore")
    .description("check a backup and put it into a data folder that has no database")
    .argument("<folder>", "a folder that `hilo backup` wrote")
    .option("--catch-up", "also answer what was written since the backup, if Hilo has not run since", false)
    .action(restore);
}

async function backup(folder: string, options: { withKey: boolean }): Promise<void> {
  const { backUp } = await import("./copy/backup.ts");
  console.log((await backUp(resolve(folder), options)).join("\n"));
}

async function restore(folder: string, options: { catchUp: boolean }): Promise<void> {
  const { restore } = await import("./copy/restore.ts");
  console.log((await restore(resolve(folder), options)).join("\n"));
}
