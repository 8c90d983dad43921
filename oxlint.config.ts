import { defineConfig } from "oxlint";
import { POWERS, readAuditedFiles } from "./scripts/powers.ts";

/** Imports point down this list only. */
const LAYERS = [
  "cli",
  "config",
  "console",
  "commands",
  "router",
  "tasks",
  "knowledge",
  "outside",
  "files",
  "sandbox",
  "delivery",
  "agent",
  "directory",
  "store",
  "platforms",
  "chat",
  "ifc",
  "support",
];

const MAY_IMPORT_PLATFORMS = ["cli", "platforms"];

function forbiddenTo(layer: string): string[] {
  const above = LAYERS.slice(0, LAYERS.indexOf(layer));
  const platforms = MAY_IMPORT_PLATFORMS.includes(layer) ? [] : ["platforms"];
  const folders = [...new Set([...above, ...platforms])].map((name) => `../**/${name}/**`);
  const app = layer === "cli" ? [] : ["../**/app.ts"];
  const io = layer === "ifc" ? ["node:*", "../**/support/**"] : [];
  return [...folders, ...app, "../**/wiring/**", ...io];
}

const audited = readAuditedFiles();

/** The rules for a file or a folder of `src/`: its layer's, and a ban on each power that it is not listed for. */
function rulesFor(path: string) {
  const [layer = ""] = path.split("/");
  const isListed = (listed: string) => listed === path || (listed.endsWith("/") && path.startsWith(listed));
  const lacking = Object.entries(POWERS).filter(([name]) => !audited.get(name)?.some(isListed));
  const banned = (kind: "imports" | "globals" | "properties") =>
    lacking.flatMap(([name, power]) =>
      (power[kind] ?? []).map((ban) => ({
        ...ban,
        message: `This needs the power "${name}". See docs/security.md.`,
      })),
    );
  const layers = LAYERS.includes(layer)
    ? [{ group: forbiddenTo(layer), message: "See the layers in docs/architecture.md." }]
    : [];
  return {
    files: [path.endsWith(".ts") ? `src/${path}` : `src/${path}**/*.ts`],
    rules: {
      "no-restricted-imports": ["error", { patterns: [...layers, ...banned("imports")] }] as [
        "error",
        object,
      ],
      "no-restricted-globals": ["error", ...banned("globals")] as ["error", object],
      "no-restricted-properties": ["error", ...banned("properties")] as ["error", object],
    },
  };
}

// A later override replaces an earlier one, so folders come before what is in them. "" is all of `src/`.
const paths = new Set(["", ...LAYERS.map((layer) => `${layer}/`), ...[...audited.values()].flat()]);
const inOrder = [...paths].sort(
  (a, b) => Number(a.endsWith(".ts")) - Number(b.endsWith(".ts")) || a.length - b.length,
);

export default defineConfig({
  plugins: ["typescript", "import", "unicorn", "oxc"],
  jsPlugins: ["./scripts/powers.ts"],
  categories: { correctness: "error" },
  rules: { "import/no-cycle": "error", "typescript/no-explicit-any": "error" },
  overrides: [
    {
      files: ["src/**"],
      rules: {
        "import/no-cycle": ["error", { ignoreTypes: false }],
        "powers/static-imports": "error",
        "import/no-dynamic-require": ["error", { esmodule: true }],
        "typescript/explicit-module-boundary-types": "error",
        "typescript/no-non-null-assertion": "error",
        "typescript/ban-ts-comment": ["error", { "ts-expect-error": true }],
      },
    },
    // The command line loads a verb's code only when it is used, and it runs for whoever holds the data folder.
    { files: ["src/cli/**"], rules: { "powers/static-imports": "off" } },
    ...inOrder.map(rulesFor),
  ],
});
