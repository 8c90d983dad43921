import { realpathSync, existsSync } from "node:fs";
import { createRequire } from "node:module";
import { extname, join } from "node:path";

export type ChildScript = "shell" | "document" | "page" | "watchdog";

/** Each `*.child` script lies beside this module, in the sources and in a build alike. */
export function scriptPath(script: ChildScript): string {
  return join(import.meta.dirname, `${script}.child${extname(import.meta.filename)}`);
}

/** Hilo's code and its libraries: all that a child may read. The data folder and `.env` are in neither. */
export function codeFolders(): string[] {
  const ownCode = import.meta.dirname.replace(/[\\/]outside[\\/]sandbox$/, "");
  const searched = createRequire(import.meta.url).resolve.paths("just-bash") ?? [];
  const libraries = searched.filter((folder) => folder.endsWith("node_modules") && existsSync(folder));
  return [...new Set([ownCode, ...libraries, ...libraries.map((folder) => realpathSync(folder))])];
}
