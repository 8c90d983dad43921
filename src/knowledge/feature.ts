import type { Feature } from "../agent/feature.ts";
import type { RunKind } from "../agent/run.ts";
import type { Tool } from "../agent/tool.ts";
import type { Workspace } from "../agent/workspace.ts";
import { Facts, factItems } from "./facts/facts.ts";
import { factsFeature } from "./facts/feature.ts";
import { memoryFeature } from "./memory/feature.ts";
import { Memory, memoryItems } from "./memory/memory.ts";
import type { KnowledgeOptions } from "./options.ts";
import type { Search } from "./search/feature.ts";
import { skillsFeature } from "./skills/feature.ts";
import { Skills, skillItems } from "./skills/skills.ts";

/** What the team keeps. Runs reach it as a feature, and people through the three members. */
export interface Knowledge extends Feature {
  readonly memory: Memory;
  readonly facts: Facts;
  readonly skills: Skills;
}

export function createKnowledge(workspace: Workspace, search: Search, options: KnowledgeOptions): Knowledge {
  const memory = memoryItems(workspace, options);
  const facts = factItems(workspace, options);
  const skills = skillItems(workspace, options);
  return {
    ...combine([memoryFeature(memory, search), factsFeature(facts, options), skillsFeature(skills)]),
    memory: new Memory(memory),
    facts: new Facts(facts, options),
    skills: new Skills(skills),
  };
}

function combine(parts: readonly Feature[]): Feature {
  const toolsOf = (kind: RunKind): Tool[] => parts.flatMap((part) => part.tools?.[kind] ?? []);
  return {
    tools: { turn: toolsOf("turn"), worker: toolsOf("worker"), triage: toolsOf("triage") },
    executors: parts.flatMap((part) => part.executors ?? []),
    async preface() {
      const prefaces = await Promise.all(parts.flatMap((part) => part.preface?.() ?? []));
      return prefaces.join("\n\n");
    },
    async section(run, request) {
      const sections: (string | undefined)[] = [];
      for (const part of parts) sections.push(await part.section?.(run, request));
      return sections.filter(Boolean).join("\n\n");
    },
    async find(ref, run) {
      for (const part of parts) {
        const source = await part.find?.(ref, run);
        if (source) return source;
      }
      return undefined;
    },
  };
}
