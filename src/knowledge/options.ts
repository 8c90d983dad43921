import { z } from "zod";

const bound = z.number().int().positive();

export const knowledgeOptions = z
  .strictObject({
    facts: z
      .boolean()
      .default(true)
      .describe("Whether runs get facts, and agents and owners can change them"),
    max_facts: bound.default(40).describe("Facts for one audience. A further one is refused"),
    max_fact_chars: bound.default(300).describe("The length of one fact"),
    max_memories: bound.default(10_000).describe("Memories for one audience. A further one is refused"),
    max_skills: bound.default(100).describe("Skills for one audience. A further one is refused"),
  })
  .prefault({});

export type KnowledgeOptions = z.output<typeof knowledgeOptions>;
