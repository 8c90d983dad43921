import type { Sealed } from "../ifc/sealed.ts";
import type { Feature, StateOf } from "./feature.ts";
import type { Run } from "./run.ts";
import type { RunKind } from "./run-state.ts";
import type { Source } from "./source.ts";
import type { Tool } from "./tool.ts";

/** A workspace's features taken together. Tools and prompt sections come in the order of the list. */
export class Toolkit {
  readonly #features: readonly Feature[];

  constructor(features: readonly Feature[]) {
    this.#features = features;
  }

  tools<Kind extends RunKind>(kind: Kind): Tool<StateOf<Kind>>[] {
    return this.#features.flatMap((feature): readonly Tool<StateOf<Kind>>[] => feature.tools?.[kind] ?? []);
  }

  async withPrefaces(instructions: string): Promise<string> {
    const prefaces = await Promise.all(this.#features.flatMap((feature) => feature.preface?.() ?? []));
    return [instructions, ...prefaces].join("\n\n");
  }

  async sections(run: Run, request: string): Promise<string[]> {
    const sections: string[] = [];
    for (const feature of this.#features) {
      const section = await feature.section?.(run, request);
      if (section) sections.push(section);
    }
    return sections;
  }

  async *locate(ref: string, run: Run): AsyncIterable<Sealed<Source>> {
    for (const feature of this.#features) {
      const source = await feature.find?.(ref, run);
      if (source) yield source;
    }
  }
}
