import type { Feature, Source } from "../../agent/feature.ts";
import { pageOf } from "../../agent/paging.ts";
import { quote } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import { RequestError } from "../../support/errors.ts";
import { authorName } from "../items/item.ts";
import type { Items } from "../items/items.ts";
import { listSource } from "../items/read.ts";
import { fitLines, Shelf } from "../items/shelf.ts";
import { builtInSkills } from "./built-in.ts";
import { SKILL_FILE, type SkillContent } from "./skill.ts";
import { findSkill, type Skill } from "./skills.ts";
import { writeExecutor, writeTool } from "./write.ts";

const LIST_REF = "skills";
const SKILL_REF = /^skill:([^/]+)(?:\/(.+))?$/;
const MAX_CATALOGUE_CHARS = 6000;
const MAX_LISTED_DESCRIPTION_CHARS = 240;

export function skillsFeature(items: Items<SkillContent>): Feature {
  const shelf = new Shelf(items, catalogueLine);
  const tools = [writeTool(items)];

  return {
    tools: { turn: tools, worker: tools },
    executors: [writeExecutor(items)],
    async preface() {
      const lines = (await builtInSkills()).map((content) => catalogueLine({ content }));
      return [
        "# Skills",
        "If one fits, and the job is more than a line or two, read its ref and follow it.",
        ...lines,
      ].join("\n");
    },
    async section(run) {
      const stored = await run.readable(run.here, shelf.candidatesFor(run));
      if (stored.length === 0) return undefined;
      // Of two with one name, the first is the one that its ref opens.
      const namesakes = Map.groupBy(stored, (line) => line.name).values();
      const lines = namesakes.flatMap(([first]) => (first ? [first.text] : [])).toArray();
      return `# The team's skills\n${fitLines(lines, MAX_CATALOGUE_CHARS, LIST_REF)}`;
    },
    async find(ref, run) {
      if (ref === LIST_REF) return listSource(run, items, catalogueLine);
      const [, name, path = SKILL_FILE] = SKILL_REF.exec(ref) ?? [];
      if (name === undefined) return undefined;
      // The narrowest reach first, so that a hidden skill never stands in front of one that is readable here.
      for (const reader of run.reach) {
        const skill = await findSkill(items, reader, name, run.place.conversation);
        if (skill) return skillSource(run, skill, path);
      }
      return undefined;
    },
  };
}

function catalogueLine({ content: { name, description } }: { content: SkillContent }): string {
  return `[skill:${name}] ${quote(description.slice(0, MAX_LISTED_DESCRIPTION_CHARS).toWellFormed())}`;
}

function skillSource({ workspace }: Run, { content, label, item }: Skill, path: string): Source {
  const ref = `skill:${content.name}`;
  const files = new Map([[SKILL_FILE, content.instructions], ...Object.entries(content.resources)]);
  return {
    label,
    async read(_, page) {
      const file = files.get(path);
      if (file === undefined)
        throw new RequestError(`There is no such resource. Read ${ref} for their refs.`);
      const { text, footer } = pageOf(file, page);
      const maker = item ? `by ${authorName(workspace.directory, { person: item.creator })}` : "built in";
      if (path !== SKILL_FILE)
        return { text: `[${ref}/${path}] Resource, ${maker}\n${quote(text)}${footer}` };

      const resources = Object.keys(content.resources).map((resource) => `\n(resource: ${ref}/${resource})`);
      return { text: `[${ref}] Skill, ${maker}\n${quote(text)}${footer}${resources.join("")}` };
    },
  };
}
