import { z } from "zod";
import { RequestError } from "../../support/errors.ts";
import { oneLine } from "../items/item.ts";

export const SKILL_FILE = "SKILL.md";
export const MAX_RESOURCES = 50;
export const MAX_SKILL_CHARS = 500_000;
const MAX_INSTRUCTION_CHARS = 50_000;

/** No part is empty or starts with a dot, so a path stays inside its skill's folder when it is exported. */
const PATH_PART = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ .()+-]{0,99}$/u;

/** A skill in the Agent Skills format. */
export type SkillContent = z.output<typeof schema>;

const schema = z.object({
  name: z
    .string()
    .max(64)
    .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "Use lower-case letters, digits and hyphens, as in weekly-report"),
  description: z.string().transform(oneLine).pipe(z.string().min(1).max(1024)),
  /** The Markdown below the front matter. */
  instructions: z.string().trim().min(1).max(MAX_INSTRUCTION_CHARS),
  /** Text files, by their paths beside SKILL.md. */
  resources: z.record(z.string(), z.string()),
  /** The rest of the front matter, such as a licence. It is kept for export and not shown to runs. */
  frontMatter: z.record(z.string(), z.unknown()).exactOptional(),
});

/** Every skill passes here, whoever wrote it. */
export function checkSkill(candidate: object): SkillContent {
  const parsed = schema.safeParse(candidate);
  if (!parsed.success) {
    const faults = parsed.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
    throw new RequestError(`This is not a valid skill. ${faults.join("; ")}.`);
  }
  const paths = Object.keys(parsed.data.resources);
  if (paths.length > MAX_RESOURCES || JSON.stringify(parsed.data).length > MAX_SKILL_CHARS) {
    throw new RequestError(
      `A skill has at most ${MAX_RESOURCES} resources and ${MAX_SKILL_CHARS} characters in all. Split it.`,
    );
  }
  for (const path of paths) checkPath(path, paths);
  return parsed.data;
}

function checkPath(path: string, paths: readonly string[]): void {
  const isPlain = path.length <= 200 && path.split("/").every((part) => PATH_PART.test(part));
  // Some file systems ignore case.
  const folded = path.toLowerCase();
  const clashes = [SKILL_FILE, ...paths.filter((other) => other !== path)].some((other) =>
    `${folded}/`.startsWith(`${other.toLowerCase()}/`),
  );
  if (isPlain && !clashes) return;
  throw new RequestError(
    `${JSON.stringify(path.slice(0, 200))} cannot be a resource. Use a path of its own, such as references/prices.md.`,
  );
}
