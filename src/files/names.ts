const MAX_NAME_CHARS = 120;

/** Characters that could hide a name's ending, break a line of a prompt or leave a folder. */
const UNSAFE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}/\\]/gu;

/** A name from a person, a site or a model, as one harmless part of a path. A long one keeps its ending. */
export function safeName(name: string): string {
  const safe = name.replaceAll(UNSAFE, "_").trim().slice(-MAX_NAME_CHARS).toWellFormed();
  return /^\.*$/.test(safe) ? "file" : safe;
}

export function isSafePath(path: string): boolean {
  return path.length <= 2 * MAX_NAME_CHARS && path.split("/").every((part) => part === safeName(part));
}
