import type { Feature } from "../agent/feature.ts";
import type { Directory } from "../directory/directory.ts";
import type { Store } from "../store/store.ts";
import { Facts } from "./facts/facts.ts";
import { factsFeature } from "./facts/prompt.ts";
import type { UpdateNeeds } from "./facts/update.ts";
import { Memory } from "./memory/memory.ts";
import { type MemoryNeeds, memoryFeature } from "./memory/write.ts";
import type { KnowledgeOptions } from "./options.ts";
import { skillsFeature } from "./skills/catalogue.ts";
import { Skills } from "./skills/skills.ts";

/** What the team keeps. It needs no platform and no model, so the command line has it too. */
export interface Knowledge {
  readonly memory: Memory;
  readonly facts: Facts;
  readonly skills: Skills;
}

export function createKnowledge(store: Store, directory: Directory, options: KnowledgeOptions): Knowledge {
  return {
    memory: new Memory(store, directory, options),
    facts: new Facts(store, directory, options),
    skills: new Skills(store, directory, options),
  };
}

export function knowledgeFeatures(knowledge: Knowledge, needs: MemoryNeeds & UpdateNeeds): Feature[] {
  const { memory, facts, skills } = knowledge;
  return [memoryFeature(memory, needs), factsFeature(facts, needs), skillsFeature(skills, needs.effects)];
}
