import { z } from "zod";
import type { Executor } from "../../agent/feature.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { Items } from "../items/items.ts";
import { whoSees } from "../items/placement.ts";
import {
  attemptWrite,
  audienceSchema,
  authorFrom,
  type ItemEffect,
  placementFor,
  placementOf,
} from "../items/write.ts";
import { checkSkill, type SkillContent } from "./skill.ts";
import { requireCreator, requireOwnName } from "./skills.ts";

interface SkillWrite extends ItemEffect {
  readonly kind: "skill_write";
  /** Its resources are laid over those that the skill has. An empty one removes that file. */
  readonly content: SkillContent;
}

const schema = z.object({
  name: z.string(),
  description: z.string(),
  instructions: z.string(),
  resources: z.record(z.string(), z.string()).optional().describe("Text by path"),
  for: audienceSchema,
});

export function writeTool(items: Items<SkillContent>): Tool {
  return defineTool({
    name: "skill_write",
    description: "Save or edit the requester's reusable procedure, when asked to.",
    schema,
    async run({ name, description, instructions, resources = {}, for: audience }, run) {
      const content = checkSkill({ name: hyphenated(name), description, instructions, resources });
      await requireOwnName(content);
      const placement = await placementFor(run, audience);
      const effect: SkillWrite = { kind: "skill_write", home: placement.home, content };
      return attemptWrite(run, items, {
        effect,
        placement,
        revises: () => [items.namesake(placement, content)],
        check: (namesake) => requireCreator(namesake, run.requesters),
      });
    },
  });
}

export function writeExecutor(items: Items<SkillContent>): Executor<SkillWrite> {
  const { directory } = items.keeper;
  return {
    kind: "skill_write",
    title: (_, destination) => `save a skill for ${whoSees(directory, destination)}`,
    content({ content: { name, description, instructions, resources } }) {
      const files = Object.entries(resources).map(([path, text]) => `Resource ${path}:\n${text}`);
      return { text: [`${name}: ${description}`, instructions, ...files].join("\n\n") };
    },
    apply(admitted, origin) {
      const written = admitted.effect.content;
      const placement = placementOf(admitted);
      const earlier = items.namesake(placement, written);
      if (earlier) requireCreator(earlier, origin.requesters);

      const files = Object.entries({ ...earlier?.content.resources, ...written.resources });
      const resources = Object.fromEntries(files.filter(([, text]) => text !== ""));
      const content = checkSkill({ ...earlier?.content, ...written, resources });
      const { name, revision, label } = items.put(placement, { content, author: authorFrom(origin) });
      return `Saved skill:${name} (revision ${revision}), for ${whoSees(directory, label)}.`;
    },
  };
}

/** A model asked for "Weekly report" need not spend a step on learning the format. */
function hyphenated(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replaceAll(/[\s_]+/g, "-");
}
