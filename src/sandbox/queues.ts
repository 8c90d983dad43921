import PQueue from "p-queue";
import type { SandboxOptions } from "./options.ts";

const PARSERS_AT_ONCE = 4;

/**
 * Bounds how many child processes run at once, in all workspaces together. Each kind of job has its own
 * queue, so that a runaway command never keeps a document or a page waiting.
 */
export type SandboxQueues = Readonly<Record<"commands" | "documents" | "pages", PQueue>>;

export function createSandboxQueues({ concurrency }: Pick<SandboxOptions, "concurrency">): SandboxQueues {
  return {
    commands: new PQueue({ concurrency }),
    documents: new PQueue({ concurrency: PARSERS_AT_ONCE }),
    pages: new PQueue({ concurrency: PARSERS_AT_ONCE }),
  };
}
