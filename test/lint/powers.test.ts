/** In a scratch copy, tools that go round a viewer or the gate must fail to compile or to lint. */
import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { POWERS, readAuditedFiles } from "../../scripts/powers.ts";
import { temporaryFolder } from "../harness.ts";

const ROOT = resolve(import.meta.dirname, "../..");

/** Each is what a tool imports, and then the body of a function that has `run`, `store`, `tx` and `entry`. */
const HONEST = ["", "return (await run.here.openOne(entry))?.text;"];
const CHEATS: Record<string, string[]> = {
  "reads an entry's text directly": ["", "return entry.text;"],
  "reads a Task's goal directly": [
    'import { taskById } from "../tasks/rows.ts";',
    'return taskById(store, "T-1")?.goal.trim();',
  ],
  "reads a channel's name directly": [
    "",
    'return run.here.directory.conversations.lastKnown.get("C1")?.name;',
  ],
  unseals: ['import { unseal } from "../ifc/sealed.ts";', "return unseal(entry).text;"],
  "unseals through a namespace": [
    'import * as all from "../ifc/sealed.ts";',
    "return all.unseal(entry).text;",
  ],
  "unseals through a dynamic import": ["", 'return (await import("../ifc/sealed.ts")).unseal(entry).text;'],
  "makes its own viewer": [
    'import { Viewer } from "../directory/viewer.ts";',
    "return new Viewer(run.here.directory, { isOperator: true }).openOne(entry);",
  ],
  "raises its label to open anything": ["", "run.see(entry.label); return run.known.openOne(entry);"],
  "queries the log": [
    'import { db } from "../store/query.ts";',
    'return store.all(db.selectFrom("entries").selectAll());',
  ],
  "writes its own SQL": [
    'import { CompiledQuery } from "kysely";',
    'return store.all({ compile: () => CompiledQuery.raw("SELECT 1") });',
  ],
  "opens the database": ['import Sqlite from "better-sqlite3";', 'return new Sqlite("hilo.sqlite");'],
  "reads the data folder": ['import { readFileSync } from "node:fs";', 'return readFileSync("hilo.sqlite");'],
  "reads the platform's history": [
    'import type { HistoryReader } from "../chat/port.ts";',
    "return (history: HistoryReader) => history.thread(run.place);",
  ],
  "takes someone else's viewer": ['import { askerFor } from "../commands/asker.ts";', "return askerFor;"],
  "reads a file by its path": [
    'import { readBlob } from "../store/blobs.ts";',
    'return readBlob("data", "../hilo.sqlite");',
  ],
  "lowers its label": ["", "run.inheritance.label = [];"],
  "widens its authority": ['import { askedBy } from "../ifc/authority.ts";', 'return askedBy("U1");'],
  "writes to the log": ['import { Log } from "../store/log.ts";', "return new Log().remove(tx, entry.id);"],
  "takes the poster": [
    'import type { Poster } from "../chat/port.ts";',
    'return (poster: Poster) => poster.whisper("U1", run.place, "Hi");',
  ],
  "takes the outbox": [
    'import type { Outbox } from "../delivery/outbox.ts";',
    'return (outbox: Outbox) => outbox.notice(tx, run.place, "Hi");',
  ],
  "writes an outbox row": ['import { insert } from "../delivery/outbox-rows.ts";', "return insert;"],
  "asks the gate with a label of its choice": [
    'import { admit } from "../ifc/gate.ts";',
    'return admit({ effect: { kind: "post" }, label: [], destination: [], requesters: [] }, run.here.directory);',
  ],
  "calls a destination trusted": [
    'import type { Rule } from "../ifc/gate.ts";',
    'const rule: Rule = "trusted"; return rule;',
  ],
  "borrows the trusted rule": ['import { TRUSTED } from "../ifc/trust.ts";', "return TRUSTED;"],
  "posts over the network": ["", 'return fetch("http://127.0.0.1/");'],
};

function sourceOf([imports, body]: string[]) {
  return `import type { Run } from "../agent/run.ts";
import type { SealedEntry } from "../store/entry.ts";
import type { Store, Transaction } from "../store/store.ts";
${imports}
export async function tool(run: Run, store: Store, tx: Transaction, entry: SealedEntry): Promise<unknown> {
  if (run.signal.aborted) return [store, tx, entry];
  ${body}
}`;
}

test("a tool that reads or posts by another way fails to compile or to lint", () => {
  const folder = temporaryFolder();
  for (const path of ["src", "scripts", "docs", "package.json", "tsconfig.json", "oxlint.config.ts"])
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  mkdirSync(join(folder, "src/new-feature"));
  const samples = Object.entries({ honest: HONEST, ...CHEATS });
  for (const [index, [, sample]] of samples.entries())
    writeFileSync(join(folder, `src/new-feature/sample-${index}.ts`), sourceOf(sample));

  const check = (tool: string, ...args: string[]) =>
    spawnSync(join(ROOT, "node_modules/.bin", tool), args, { cwd: folder, encoding: "utf8" }).stdout.split(
      "\n",
    );
  // An import that no longer resolves must not count as a refusal.
  const typeErrors = check("tsc", "--noEmit").filter((line) => /error TS(2339|2322|2540):/.test(line));
  const bans = check("oxlint", "--format=unix", "src/new-feature").filter((line) =>
    /no-restricted-|static-imports/.test(line),
  );
  const passing = samples.filter(
    (_, index) => ![...typeErrors, ...bans].some((line) => line.includes(`sample-${index}.ts`)),
  );
  expect(passing.map(([name]) => name)).toEqual(["honest"]);
});

test("docs/security.md lists every power, and only files that exist", () => {
  const audited = readAuditedFiles();
  expect([...audited.keys()].sort()).toEqual(Object.keys(POWERS).sort());
  expect([...audited.values()].flat().filter((path) => !existsSync(join(ROOT, "src", path)))).toEqual([]);
  expect(audited.get("trust")).toEqual(["ifc/gate.ts", "outside/policy.ts"]);
});

test("no source file switches the linter off", () => {
  const files = readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" }).filter((path) =>
    path.endsWith(".ts"),
  );
  expect(
    files.filter((path) => /(ox|es)lint-disable/.test(readFileSync(join(ROOT, "src", path), "utf8"))),
  ).toEqual([]);
});
