import { defineConfig } from "oxlint";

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
  return [...folders, ...app, ...io];
}

export default defineConfig({
  plugins: ["typescript", "import", "unicorn", "oxc"],
  categories: { correctness: "error" },
  rules: { "import/no-cycle": "error", "typescript/no-explicit-any": "error" },
  overrides: [
    {
      files: ["src/**"],
      rules: {
        "import/no-cycle": ["error", { ignoreTypes: false }],
        "typescript/explicit-module-boundary-types": "error",
        "typescript/no-non-null-assertion": "error",
      },
    },
    { files: ["src/agent/*.ts"], rules: { "import/no-cycle": ["error", { ignoreTypes: true }] } },
    ...LAYERS.map((layer) => ({
      files: [`src/${layer}/**`],
      rules: {
        "no-restricted-imports": [
          "error",
          { patterns: [{ group: forbiddenTo(layer), message: "See the layers in docs/architecture.md." }] },
        ] as ["error", object],
      },
    })),
  ],
});
