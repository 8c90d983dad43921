import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { readSkillFolder, skillFiles } from "../../../src/knowledge/skills/folder.ts";
import { checkSkill } from "../../../src/knowledge/skills/skill.ts";
import { temporaryFolder } from "../../harness.ts";

const TEXT = "---\nname: cafe-menu\ndescription: Plan the café's menu\n---\n\n# Steps\n\n---\nTaste it.\n";
const SKILL = {
  name: "cafe-menu",
  description: "Plan the café's menu",
  instructions: "# Steps\n\n---\nTaste it.",
  resources: {},
};

function folderOf(files: Record<string, string | Uint8Array>) {
  const folder = temporaryFolder();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

describe("a skill's folder", () => {
  test.each([
    ["a byte order mark and CRLF", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
    ["a blank first line and trailing spaces", `\n${TEXT.replace("---\n", "---  \n")}`],
    ["a folded description", TEXT.replace("Plan the ", ">\n  Plan the\n  ")],
  ])("is read the same with %s", async (_, text) => {
    expect((await readSkillFolder(folderOf({ "SKILL.md": text }))).skill).toMatchObject(SKILL);
  });

  test.each<[string, string | Uint8Array, RegExp]>([
    ["no front matter", "# Steps", /must start with a name and a description/],
    ["executable front matter", TEXT.replace("---", "---js"), /must start with/],
    ["a colon in a bare value", TEXT.replace("Plan", "Use: plan"), /line 3.*in quotes/],
    ["a name in capitals", TEXT.replace("cafe-menu", "Cafe Menu"), /name: Use lower-case/],
    ["no description", TEXT.replace("description", "summary"), /description: /],
    ["another encoding", Buffer.from(TEXT, "latin1"), /UTF-8/],
  ])("is refused with the cause when it has %s", async (_, text, cause) => {
    await expect(readSkillFolder(folderOf({ "SKILL.md": text }))).rejects.toThrow(cause);
  });

  test("gives its text files as resources, and reports links and binary files as left out", async () => {
    const files = { "SKILL.md": TEXT, "a/b.md": "B", ".env": "KEY=1", "logo.png": Uint8Array.of(137, 0) };
    const folder = folderOf(files);
    symlinkSync(join(folder, ".env"), join(folder, "link.md"));
    const { skill, skipped } = await readSkillFolder(folder);
    expect(skill.resources).toEqual({ "a/b.md": "B" });
    expect(skipped.toSorted()).toEqual(["link.md is a link", "logo.png is not text saved as UTF-8"]);
  });

  test("comes back the same from its export, with the rest of its front matter", async () => {
    const more = {
      description: 'Use: "this" #1',
      resources: { "a/b.md": "B" },
      frontMatter: { license: "MIT" },
    };
    const skill = { ...SKILL, ...more };
    expect((await readSkillFolder(folderOf(skillFiles(skill)))).skill).toEqual(skill);
  });

  test.each(["../up.md", "/root.md", "a/../../up.md", "a\\b.md", "skill.md", "Form.md/inner.md", "a\nb"])(
    "cannot have a resource at %j",
    (path) => {
      const resources = { "form.md": "Form", [path]: "Text" };
      expect(() => checkSkill({ ...SKILL, resources })).toThrow("cannot be a resource");
    },
  );
});
