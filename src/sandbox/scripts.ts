import { realpathSync, existsSync } from "node:fs";
import { createRequire } from "node:module";
import { extname, join } from "node:path";

/** The script `NAME.child` beside a module. A build is one flat folder, so it lies beside it there too. */
export function childScript(beside: ImportMeta, name: string): string {
  return join(beside.dirname, `${name}.child${extname(beside.filename)}`);
}

/** Hilo's code and its libraries: all that a child may read. The data folder and `.env` are in neither. */
export function codeFolders(): string[] {
  const ownCode = import.meta.dirname.replace(/[\\/]sandbox$/, "");
  const searched = createRequire(import.meta.url).resolve.paths("just-bash") ?? [];
  const libraries = searched.filter((folder) => folder.endsWith("node_modules") && existsSync(folder));
  return [...new Set([ownCode, ...libraries, ...libraries.map((folder) => realpathSync(folder))])];
}
