import { basename, dirname } from "node:path";
import type { Command } from "commander";

export function register(program: Command): void {
  program
    .command("skill")
    .description("manage the team's skills")
    .command("add")
    .description("give the whole team a skill, or a new revision of one that was added here")
    .argument("<folder>", "a folder with SKILL.md and its resources")
    .option("--workspace <id>", "the workspace, if the data folder has several")
    .action(add);
}

async function add(path: string, { workspace }: { workspace?: string }): Promise<void> {
  const { withWorkspace } = await import("./context.ts");
  const { readSkillFolder } = await import("../knowledge/skills/folder.ts");
  const { createKnowledge } = await import("../knowledge/knowledge.ts");

  const { skill, skipped } = await readSkillFolder(basename(path) === "SKILL.md" ? dirname(path) : path);
  const { name, revision } = await withWorkspace({ write: true, workspace }, ({ store, directory, config }) =>
    createKnowledge(store, directory, config.options.knowledge).skills.install(skill),
  );
  for (const reason of skipped) console.error(`Left out: ${reason}.`);
  const resources = Object.keys(skill.resources).length;
  console.log(`Added ${name} for the whole team: revision ${revision}, resources ${resources}.`);
}
