import { isUtf8 } from "node:buffer";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { parseDocument, stringify } from "yaml";
import { z } from "zod";
import { RequestError } from "../../support/errors.ts";
import { checkSkill, MAX_RESOURCES, MAX_SKILL_CHARS, SKILL_FILE, type SkillContent } from "./skill.ts";

const FRONT_MATTER = /^\s*---[^\S\n]*\n(.*?)\n---[^\S\n]*(?:\n|$)(.*)$/s;

/** Reads SKILL.md and the text files beside it. `skipped` names each other file, with the reason. */
export async function readSkillFolder(folder: string): Promise<{ skill: SkillContent; skipped: string[] }> {
  const main = await readText(join(folder, SKILL_FILE));
  if (main.fault) throw new RequestError(`${join(folder, SKILL_FILE)} ${main.fault}.`);
  const fields = parseSkillFile(main.text);

  const resources: Record<string, string> = {};
  const skipped: string[] = [];
  for await (const { path, isLink } of filesUnder(folder, "")) {
    if (path === SKILL_FILE) continue;
    const { text, fault } = isLink ? { text: "", fault: "is a link" } : await readText(join(folder, path));
    if (fault) skipped.push(`${path} ${fault}`);
    else resources[path] = text;
    if (Object.keys(resources).length > MAX_RESOURCES) break;
  }
  return { skill: checkSkill({ ...fields, resources }), skipped };
}

/** The files of a skill's folder, by their paths. */
export function skillFiles(skill: SkillContent): Record<string, string> {
  const { name, description, instructions, resources, frontMatter } = skill;
  const header = stringify({ name, description, ...frontMatter }, { lineWidth: 0 });
  return { ...resources, [SKILL_FILE]: `---\n${header}---\n\n${instructions}\n` };
}

function parseSkillFile(text: string): object {
  const [, header, instructions] = FRONT_MATTER.exec(text) ?? [];
  if (header === undefined) {
    throw new RequestError(
      `${SKILL_FILE} must start with a name and a description between two lines of ---.`,
    );
  }
  // With the opening line put back, errors count lines as the file does. Every value is read as text.
  const document = parseDocument(`---\n${header}`, { schema: "failsafe" });
  const [error] = document.errors;
  if (error) {
    const cause = error.message.split("\n")[0];
    throw new RequestError(
      `The front matter of ${SKILL_FILE} is not YAML: ${cause} put the value in quotes.`,
    );
  }
  const fields = z.record(z.string(), z.unknown()).safeParse(document.toJS());
  if (!fields.success)
    throw new RequestError(`${SKILL_FILE} needs the lines "name: …" and "description: …".`);
  const { name, description, ...frontMatter } = fields.data;
  return { name, description, instructions, frontMatter };
}

/** Leaves out hidden files and folders, such as `.git` and `.env`. */
async function* filesUnder(
  folder: string,
  prefix: string,
): AsyncGenerator<{ path: string; isLink: boolean }> {
  for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
    if (entry.name.startsWith(".")) continue;
    const path = prefix + entry.name;
    if (entry.isDirectory()) yield* filesUnder(folder, `${path}/`);
    else yield { path, isLink: entry.isSymbolicLink() };
  }
}

async function readText(file: string): Promise<{ text: string; fault?: string }> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile()) return { text: "", fault: "is not a file that can be read" };
  if (stats.size > MAX_SKILL_CHARS) return { text: "", fault: `is larger than ${MAX_SKILL_CHARS} bytes` };
  const bytes = await readFile(file);
  if (!isUtf8(bytes) || bytes.includes(0)) return { text: "", fault: "is not text saved as UTF-8" };
  return { text: new TextDecoder().decode(bytes).replaceAll(/\r\n?/g, "\n") };
}
