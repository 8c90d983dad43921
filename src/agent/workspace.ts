import type { Chat } from "../chat/port.ts";
import type { Directory } from "../directory/directory.ts";
import type { Reader } from "../ifc/flow.ts";
import type { Records } from "../store/records.ts";
import { RequestError } from "../support/errors.ts";
import type { Feature, Source } from "./feature.ts";
import type { Run, RunKind } from "./run.ts";
import type { Runs } from "./runs.ts";
import type { Spend } from "./spend.ts";
import type { Tool } from "./tool.ts";

/** What every run of one workspace works with. */
export interface Workspace extends Records {
  readonly chat: Chat;
  readonly directory: Directory;
  /** The only way to the model. */
  readonly spend: Spend;
  readonly runs: Runs;
  readonly features: readonly Feature[];
}

export function toolsFor({ features }: Workspace, kind: RunKind): Tool[] {
  return features.flatMap((feature) => feature.tools?.[kind] ?? []);
}

export async function withPrefaces({ features }: Workspace, instructions: string): Promise<string> {
  const prefaces = await Promise.all(features.flatMap((feature) => feature.preface?.() ?? []));
  return [instructions, ...prefaces].join("\n\n");
}

/** The features' parts of an opening prompt, in the order in which `app.ts` lists them. */
export async function sectionsFor(run: Run, request: string): Promise<string[]> {
  const sections: string[] = [];
  for (const feature of run.workspace.features) {
    const section = await feature.section?.(run, request);
    if (section) sections.push(section);
  }
  return sections;
}

/** Models copy a ref with the brackets that it has in a header. */
export function bareRef(written: string): string {
  return written.trim().replace(/^\[(.*)\]$/, "$1");
}

/** Checks a ref for the first of `readers` that may read it. What is hidden fails as what does not exist. */
export async function findSource(run: Run, ref: string, readers: readonly Reader[]): Promise<Source> {
  const { features, directory } = run.workspace;
  for (const feature of features) {
    const source = await feature.find?.(ref, run);
    if (!source) continue;
    for (const reader of readers) {
      if (await directory.allows(reader, source.label)) return source;
    }
  }
  throw new RequestError(`There is nothing with the ref ${JSON.stringify(ref)} that you may read here.`);
}
