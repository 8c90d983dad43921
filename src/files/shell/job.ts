import { z } from "zod";
import { childScript } from "../../sandbox/scripts.ts";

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
