import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { temporaryFolder } from "../harness.ts";
import { runHilo } from "../process.ts";
import { restore } from "../store/released/dump.ts";
import { expectOneLine } from "./scene.ts";

const RELEASED = join(import.meta.dirname, "../store/released");
const READING_VERBS = [["audit"], ["search", "vendor"], ["export"]];

function releasedFolder() {
  const cwd = temporaryFolder();
  const file = join(cwd, "data", "hilo.sqlite");
  cpSync(join(RELEASED, "folder"), join(cwd, "data"), { recursive: true });
  restore(readFileSync(join(RELEASED, "hilo.sql"), "utf8"), file);
  const run = (args: string[], dataDir = "data") =>
    runHilo(args, { cwd, env: { HILO_DATA_DIR: join(cwd, dataDir), HILO_PORT: "0" } });
  return { cwd, file, run };
}

function change(file: string, sql: string) {
  new Database(file).exec(sql).close();
}

test("on a released folder, the verbs that only read name the fix", async () => {
  const { run } = releasedFolder();
  for (const verb of READING_VERBS) expectOneLine(await run(verb), /older Hilo\. Run `hilo start` once/);
  expect(await run(["doctor"])).toMatchObject({
    stdout: expect.stringMatching(/^ok +Database: .*older Hilo\. Run `hilo start` once/m),
    stderr: "",
  });
});

test("a released folder is backed up and restored as it is, so that the older Hilo can still use it", async () => {
  const { cwd, file, run } = releasedFolder();
  expect(await run(["backup", "--with-key", "backup"])).toMatchObject({ code: 0, stderr: "" });
  expect(await run(["restore", "backup"], "restored")).toMatchObject({ code: 0, stderr: "" });

  const contentOf = (path: string) => {
    const database = new Database(path, { readonly: true });
    const tables = ["kysely_migration", "entries", "tasks"];
    const rows = tables.map((table) => database.prepare(`SELECT * FROM ${table}`).all());
    database.close();
    return rows;
  };
  expect(contentOf(join(cwd, "restored", "hilo.sqlite"))).toEqual(contentOf(file));
  expect((await run(["secret", "list"], "restored")).stdout).toContain("crm");
});

test("a folder of a newer Hilo can be backed up, and the other verbs say to upgrade", async () => {
  const { file, run } = releasedFolder();
  change(file, "INSERT INTO kysely_migration VALUES ('999-later', '2030-01-01T00:00:00.000Z')");
  for (const verb of READING_VERBS) expectOneLine(await run(verb), /newer Hilo\. Upgrade Hilo/);
  expect(await run(["doctor"])).toMatchObject({
    stdout: expect.stringMatching(/^FIX +Database: .*newer Hilo\. Upgrade Hilo/m),
    stderr: "",
  });
  expect((await run(["backup", "backup"])).code).toBe(0);
  expectOneLine(await run(["restore", "backup"], "restored"), /newer Hilo\. Upgrade Hilo/);
});
