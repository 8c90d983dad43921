import { readFileSync } from "node:fs";
import { basename } from "node:path";

interface Power {
  /** In the forms of the linter's `no-restricted-*` rules. */
  readonly imports?: readonly object[];
  readonly globals?: readonly object[];
  readonly properties?: readonly object[];
}

const guardedFiles = new Set<string>();

function named(file: string, ...importNames: string[]) {
  return { ...whole(file), importNames };
}

function whole(...files: string[]) {
  for (const file of files) guardedFiles.add(file);
  return { group: files.map((file) => `**/${file}`) };
}

const properties = (...names: string[]) => names.map((property) => ({ property }));

/** Its types are harmless: only whoever makes one chooses what it can do. */
const valuesOf = (ban: object) => ({ ...ban, allowTypeImports: true });

const IO_MODULES =
  "fs http https http2 net tls dgram dns child_process cluster worker_threads module vm sqlite inspector";

/** The ways round labels and the gate. A file may use one only if the table in docs/security.md lists it. */
export const POWERS: Record<string, Power> = {
  query: {
    imports: [
      valuesOf({ group: ["kysely", "kysely/*", "better-sqlite3"] }),
      whole("query.ts"),
      named("open.ts", "openDatabase", "openDatabaseReadOnly"),
      named("database.ts", "Database"),
    ],
  },
  open: {
    imports: [
      named("sealed.ts", "unseal"),
      valuesOf(whole("viewer.ts")),
      valuesOf(named("run.ts", "Run")),
      valuesOf(whole("run-access.ts")),
      valuesOf(whole("passage-rows.ts")),
      whole("stored-rows.ts"),
      named("asker.ts", "askerFor"),
      named("rows.ts", "unanswered"),
    ],
    properties: properties("see", "dependOn"),
  },
  label: {
    imports: [
      named("log.ts", "Log"),
      named("mailbox.ts", "Mailbox"),
      named("inbox-rows.ts", "WorkerInbox"),
      named("audit.ts", "audit"),
      named("settings.ts", "setSetting"),
      named("run-rows.ts", "saveRun"),
      named("lifecycle.ts", "Lifecycle"),
      named(
        "rows.ts",
        "insertTask",
        "saveTask",
        "addToHistory",
        "eraseWords",
        "insertTrigger",
        "saveTrigger",
        "saveNamedZone",
        "addFile",
        "addAttachment",
      ),
      named("rows.ts", "saveItem", "addSearchItem", "saveVersion"),
    ],
    properties: properties("setPolicy", "setGuestAccess", "changed", "put", "revise", "addBytes"),
  },
  post: {
    imports: [
      named("port.ts", "Chat", "Poster", "Drafter", "HistoryReader"),
      named("gate.ts", "admit"),
      whole("outbox.ts", "outbox-rows.ts", "drafts.ts", "courier.ts", "private-replies.ts"),
      named("release-rows.ts", "insertRelease"),
    ],
    properties: properties("notice"),
  },
  authorise: {
    imports: [named("authority.ts", "askedBy", "inNameOf"), named("loop.ts", "AgentLoop")],
    properties: properties("decide", "signIns", "actFor"),
  },
  trust: { imports: [whole("trust.ts")] },
  io: {
    imports: [
      valuesOf({
        group: IO_MODULES.split(" ").flatMap((name) => [name, `${name}/*`, `node:${name}`, `node:${name}/*`]),
      }),
      valuesOf({
        group: [
          "undici",
          "ws",
          "pg-boss",
          "playwright-core",
          "@modelcontextprotocol/*",
          "@slack/*",
          "discord.js",
          "@discordjs/*",
        ],
      }),
      named("http.ts", "Http"),
      whole("requests.ts"),
      named("blobs.ts", "readBlob"),
    ],
    globals: ["fetch", "WebSocket", "EventSource", "globalThis", "global", "eval", "Function"].map(
      (name) => ({ name }),
    ),
    properties: properties("getBuiltinModule"),
  },
};

/** The linter cannot tell which names a dynamic import takes, so this rule bans such an import of a guarded file. */
export default {
  meta: { name: "powers" },
  rules: {
    "static-imports": {
      create: (context: { report(problem: object): void }) => ({
        ImportExpression(node: { source: { value?: unknown } }) {
          if (guardedFiles.has(basename(String(node.source.value))))
            context.report({ node, message: "Import this statically. See docs/security.md." });
        },
      }),
    },
  },
};

/** For each power, the files and folders of `src/` that docs/security.md lists for it. */
export function readAuditedFiles(): Map<string, string[]> {
  const page = readFileSync(new URL("../docs/security.md", import.meta.url), "utf8");
  const rows = page.matchAll(/^\| `(\w+)` \|[^|]*\|([^|]*)\|$/gm).filter(([, name = ""]) => name in POWERS);
  const pathsIn = (cell: string) => Array.from(cell.matchAll(/`([^`]+)`/g), ([, path = ""]) => path);
  return new Map(rows.map(([, name = "", files = ""]) => [name, pathsIn(files)]));
}
