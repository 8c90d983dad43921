import { z } from "zod";
import type { Source } from "../agent/feature.ts";
import type { Run } from "../agent/run.ts";
import { wasShown } from "../agent/transcript.ts";
import { bareRef, findSource } from "../agent/workspace.ts";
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
 * Checks that the run was shown each ref or URL. Nothing rests on the list being complete; but a link tells
 * where something is, so the run sees the label of each.
 */
export async function cite(run: Run, refs: readonly string[]): Promise<Citation[]> {
  const citations: Citation[] = [];
  for (const ref of new Set(refs.map(bareRef))) {
    if (!wasShown(run.messages, ref)) {
      throw new RequestError(
        `${JSON.stringify(ref)} is not a ref or URL that you were shown. Correct it or leave it out.`,
      );
    }
    const source = /^https?:\/\//.test(ref) ? webSource(ref) : await findSource(run, ref, run.reach);
    run.see(source.label);
    citations.push({ ...source, ref });
  }
  return citations;
}

function webSource(url: string): Source {
  return { label: OPEN, link: url, read: async () => ({ text: url }) };
}
