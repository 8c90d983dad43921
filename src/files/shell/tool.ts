import type PQueue from "p-queue";
import { z } from "zod";
import type { Feature } from "../../agent/feature.ts";
import { mayHoldFilesOf } from "../../agent/quotes.ts";
import { quote } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import type { WorkerState } from "../../agent/run-state.ts";
import { defineTool } from "../../agent/tool.ts";
import type { SandboxOptions } from "../../sandbox/options.ts";
import { runChild } from "../../sandbox/process.ts";
import { childScript } from "../../sandbox/scripts.ts";
import type { Files } from "../files.ts";
import { bringIn } from "../bring-in.ts";
import { FOLDER, MB } from "../limits.ts";
import { messagesCopiedBy } from "../rows.ts";

const DESCRIPTION = `Run a bash command in your Task's own folder, ${FOLDER}. It has python3 (standard library only), \
node (a subset), awk, sed, grep, jq, xan and tar, and no network. Use it for all but trivial sums. Python reads and writes \
files of up to 8 MB and calls a larger one missing: split it first, or use awk.
Files in your brief are there under their names: a CSV as UTF-8 with commas and decimal points, a PDF or Word file \
also as NAME.txt, each Excel sheet as NAME.SHEET.csv. Start with ls, and heed the notes on each file.
Only files in the folder last between commands. Each one that you write gets a ref, which send can attach.`;

const schema = z.object({
  command: z.string().min(1).max(100_000),
  files: z.array(z.string()).max(20).optional().describe("Refs of more files to bring into the folder"),
});

export const SHELL_SCRIPT: string = childScript(import.meta, "shell");

export interface ShellInput {
  readonly command: string;
  /** By their paths in the folder. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** For all files together, temporary ones included. */
  readonly diskBytes: number;
}

export type ShellOutput = z.output<typeof shellOutput>;

export const shellOutput = z.object({
  exitCode: z.number(),
  stdout: z.string(),
  stderr: z.string(),
  written: z.map(
    z.string(),
    z.custom<Uint8Array>((bytes) => bytes instanceof Uint8Array),
  ),
  removed: z.array(z.string()),
});

export function createShell(files: Files, options: SandboxOptions, queue: PQueue): Feature {
  const job = {
    script: SHELL_SCRIPT,
    output: shellOutput,
    timeoutSeconds: options.timeout_seconds,
    memoryMb: options.memory_mb,
    explainLimit: (passed: string) =>
      `The command ${passed} and was stopped. No file was changed. Do the work in smaller steps.`,
  };
  const shell = defineTool({
    name: "shell",
    description: DESCRIPTION,
    schema,
    // A command changes nothing until its result is stored, so after a crash it can simply run again.
    async run({ command, files: refs = [] }, run: Run<WorkerState>) {
      const folder = files.folderOf(run);
      const arrivals = await bringIn(folder, files, run, command, refs);
      const runCommand = async (): Promise<ShellOutput> => {
        const diskBytes = options.disk_mb * MB + folder.copiedBytes;
        const input: ShellInput = { command, files: await folder.contents(), diskBytes };
        return runChild({ ...job, input }, run.signal);
      };
      const output = await queue.add(runCommand, { signal: run.signal });
      await folder.stage(output.written, output.removed);
      return run.commit((tx) => {
        const saved = folder.apply(tx);
        const sources = messagesCopiedBy(tx, run.state.task).map(mayHoldFilesOf);
        return { text: [...arrivals, ...describe(output), ...saved, ...sources].join("\n") };
      });
    },
  });
  return { tools: { worker: [shell] } };
}

function describe({ exitCode, stdout, stderr }: ShellOutput): string[] {
  const lines = [`Exit code ${exitCode}.`];
  if (stdout !== "") lines.push("Output:", quote(stdout.trimEnd()));
  if (stderr !== "") lines.push("Errors:", quote(stderr.trimEnd()));
  return lines;
}
