import { Bash, defineCommand, InMemoryFs } from "just-bash";
import { countBytes, FOLDER, formatSize, MAX_FOLDER_FILES } from "../limits.ts";
import { RequestError } from "../../support/errors.ts";
import type { ShellInput, ShellOutput } from "./tool.ts";
import { serve } from "../../sandbox/serve.ts";

const MAX_STDOUT_CHARS = 12_000;
const MAX_STDERR_CHARS = 4000;
/** Room for what just-bash itself puts in /bin and /proc. */
const SHELL_BYTES = 64 * 1024;

/** just-bash's own limits would stop honest work on a large table. The process has limits of time and memory. */
const LIFTED_LIMITS = {
  maxCommandCount: Infinity,
  maxLoopIterations: Infinity,
  maxAwkIterations: Infinity,
  maxSedIterations: Infinity,
  maxJqIterations: Infinity,
  maxWorkUnits: Infinity,
  maxPythonTimeoutMs: Infinity,
  maxJsTimeoutMs: Infinity,
  maxSqliteTimeoutMs: Infinity,
};

/** Models reach for `node`, which just-bash calls `js-exec`. */
const node = defineCommand("node", async (args, { exec, cwd, stdin }) => {
  if (!exec) throw new Error("just-bash gave a command no way to run another.");
  const [first = "", ...rest] = args;
  const renamed = first === "-e" ? ["-c", ...rest] : args;
  return exec("js-exec", { cwd, args: renamed, stdin: stdin as unknown as string, stdinKind: "bytes" });
});

/** The file system exists only in this process's memory, so no path or link leads to a real file. */
async function runCommand({ command, files, diskBytes }: ShellInput): Promise<ShellOutput> {
  // A folder that is already over its limit must still open, or nothing could be removed from it.
  const maxTotalBytes = Math.max(diskBytes, countBytes(files) + SHELL_BYTES);
  const fs = new InMemoryFs({}, { maxTotalBytes });
  fs.mkdirSync("/tmp");
  fs.mkdirSync(FOLDER);
  for (const [path, bytes] of files) fs.writeFileSync(`${FOLDER}/${path}`, new Uint8Array(bytes));

  const bash = new Bash({
    fs,
    cwd: FOLDER,
    env: { HOME: FOLDER },
    python: true,
    javascript: true,
    customCommands: [node],
    executionLimits: LIFTED_LIMITS,
  });
  // A redirection that fails, as on a full disk, is thrown and has no exit code.
  const { exitCode, stdout, stderr } = await bash
    .exec(command, { rawScript: true })
    .catch((error: Error) => ({ exitCode: 1, stdout: "", stderr: error.message }));

  const after = await readFolder(fs);
  // Hard links count only once against the limit in memory, but each is stored as a file of its own.
  if (countBytes(after) > maxTotalBytes) {
    throw new RequestError(`The folder would hold more than ${formatSize(diskBytes)}. Nothing was changed.`);
  }
  const isChanged = ([path, bytes]: [string, Uint8Array]): boolean => {
    const before = files.get(path);
    return !before || Buffer.compare(before, bytes) !== 0;
  };
  return {
    exitCode,
    stdout: shortened(stdout, MAX_STDOUT_CHARS),
    stderr: shortened(stderr, MAX_STDERR_CHARS),
    written: new Map([...after].filter(isChanged)),
    removed: [...files.keys()].filter((path) => !after.has(path)),
  };
}

async function readFolder(fs: InMemoryFs): Promise<Map<string, Uint8Array>> {
  const files = new Map<string, Uint8Array>();
  for (const path of fs.getAllPaths().sort()) {
    if (!path.startsWith(`${FOLDER}/`) || !(await fs.lstat(path)).isFile) continue;
    files.set(path.slice(FOLDER.length + 1), await fs.readFileBuffer(path));
  }
  if (files.size <= MAX_FOLDER_FILES) return files;
  throw new RequestError(
    `The folder would hold ${files.size} files, and the limit is ${MAX_FOLDER_FILES}. Nothing was changed. Work in /tmp, or pack them with tar.`,
  );
}

/** Keeps the end too, where totals and errors are. */
function shortened(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const gap = `[${text.length - maxChars} characters left out. Write long output to a file, and read that.]`;
  return [text.slice(0, maxChars / 2), gap, text.slice(-maxChars / 2)].join("\n").toWellFormed();
}

serve(runCommand);
