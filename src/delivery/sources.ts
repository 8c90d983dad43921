import { z } from "zod";
import type { Run } from "../agent/run.ts";
import { bareRef, type Source } from "../agent/source.ts";
import { wasShown } from "../agent/transcript.ts";
import { OPEN } from "../ifc/label.ts";
import { RequestError } from "../support/errors.ts";

const MAX_SOURCES = 30;

/** A list of refs, as a tool's argument. */
export const sourcesSchema: z.ZodType<string[], string[] | undefined> = z
  .array(z.string())
  .max(MAX_SOURCES)
  .default([]);

export interface Citation extends Source {
  readonly ref: string;
}

/**
 * Checks that the run was shown each ref or URL. The gate does not rely on the list being complete. But what
 * the run stores from now on is hidden from anyone who can no longer read one of these.
 */
export async function cite(run: Run, refs: readonly string[]): Promise<Citation[]> {
  const citations: Citation[] = [];
  for (const ref of new Set(refs.map(bareRef))) {
    if (!wasShown(run.messages, ref)) {
      throw new RequestError(
        `${JSON.stringify(ref)} is not a ref or URL that you were shown. Correct it or leave it out.`,
      );
    }
    const source = /^https?:\/\//.test(ref) ? webSource(ref) : await run.find(ref);
    run.dependOn(source.label);
    citations.push({ ...source, ref });
  }
  return citations;
}

function webSource(url: string): Source {
  return { label: OPEN, link: url, read: async () => ({ text: url }) };
}
