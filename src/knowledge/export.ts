import type { Reader } from "../ifc/flow.ts";
import { WORKSPACE } from "../ifc/label.ts";
import { factItems } from "./facts/facts.ts";
import { byline, provenance, standing } from "./items/describe.ts";
import type { Item, Revision } from "./items/item.ts";
import type { Items, Keeper } from "./items/items.ts";
import { whoSees } from "./items/placement.ts";
import { type MemoryContent, memoryItems } from "./memory/memory.ts";
import type { KnowledgeOptions } from "./options.ts";
import { skillFiles } from "./skills/folder.ts";
import { skillItems } from "./skills/skills.ts";

const ALL_MEMBERS: Reader = { destination: [WORKSPACE] };

export interface Export {
  /** Text by path. */
  readonly files: ReadonlyMap<string, string>;
  readonly counts: { readonly memories: number; readonly facts: number; readonly skills: number };
}

interface Exported<Content> {
  readonly item: Item<Content>;
  readonly revisions: readonly Revision<Content>[];
}

/** What every full member may read, or with `withPrivate` all that there is. */
export async function exportKnowledge(
  keeper: Keeper,
  options: KnowledgeOptions,
  { withPrivate }: { withPrivate: boolean },
): Promise<Export> {
  const memories = await collect(memoryItems(keeper, options), withPrivate);
  const facts = await collect(factItems(keeper, options), withPrivate);
  const skills = await collect(skillItems(keeper, options), withPrivate);

  const files = new Map([
    ["memory.md", page(keeper, "Memory", memories, memoryBody)],
    ["facts.md", page(keeper, "Facts", facts, (text) => text)],
  ]);
  const index = ["# Skills\n"];
  const namesakes = Map.groupBy(skills, ({ item }) => item.name);
  for (const { item } of skills) {
    const isUnique = namesakes.get(item.name)?.length === 1;
    const folder = isUnique ? `skills/${item.name}` : `skills/${item.name}.${item.ref}`;
    for (const [path, text] of Object.entries(skillFiles(item.content))) files.set(`${folder}/${path}`, text);
    index.push(`- [${item.name}](${folder}/SKILL.md): ${asText(provenance(keeper.directory, item))}`);
  }
  files.set("skills.md", `${index.join("\n")}\n`);
  return { files, counts: { memories: memories.length, facts: facts.length, skills: skills.length } };
}

async function collect<Content>(items: Items<Content>, withPrivate: boolean): Promise<Exported<Content>[]> {
  if (withPrivate) {
    const all = items.rows.withLabels(items.rows.census().map((group) => group.label)).toArray();
    return all.map((item) => ({ item, revisions: items.rows.revisions(item, item.revision) }));
  }
  const exported: Exported<Content>[] = [];
  for (const item of await items.list(ALL_MEMBERS)) {
    exported.push({ item, revisions: await items.history(ALL_MEMBERS, item, item.revision) });
  }
  return exported;
}

function memoryBody({ kind, subject, text }: MemoryContent): string {
  return `${subject} (${kind})\n\n${text}`;
}

function page<Content>(
  { directory }: Keeper,
  title: string,
  exported: readonly Exported<Content>[],
  textOf: (content: Content) => string,
): string {
  const paragraphs = [`# ${title}`];
  for (const { item, revisions } of exported) {
    paragraphs.push(`## ${item.ref}, for ${asText(whoSees(directory, item.label))}`);
    for (const revision of revisions) {
      paragraphs.push(`**${standing(item, revision)}** (${asText(byline(directory, revision))})`);
      paragraphs.push(asText(textOf(revision.content)).replaceAll(/^/gm, "> "));
      const sources = revision.sources.map(({ ref, link }) => asText(link ?? ref));
      if (sources.length > 0) paragraphs.push(`Sources: ${sources.join(" ")}`);
    }
  }
  return `${paragraphs.join("\n\n")}\n`;
}

/** A Markdown viewer must not load an image or run HTML that a model wrote. */
function asText(text: string): string {
  return text.replaceAll(/[\\<[]/g, "\\$&");
}
