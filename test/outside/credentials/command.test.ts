import { spawnSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Vault } from "../../../src/outside/credentials/vault.ts";
import { openDatabase } from "../../../src/store/open.ts";
import { temporaryFolder } from "../../harness.ts";

const MAIN = join(import.meta.dirname, "../../../src/main.ts");

function secret(dataDir: string, args: string, input = "") {
  const options = { cwd: dataDir, env: { HILO_DATA_DIR: dataDir }, input, encoding: "utf8" } as const;
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [MAIN, "secret", ...args.split(" ")],
    options,
  );
  return { status, output: stdout + stderr };
}

test("a credential is set, listed and removed beside a running Hilo, and is encrypted at rest", async () => {
  const dataDir = temporaryFolder();
  const database = await openDatabase(dataDir);
  onTestFinished(() => database.close());
  const file = join(dataDir, "credentials/crm.json");

  expect(secret(dataDir, "set crm --host api.example.com", "hush-hush-123\n").status).toBe(0);
  expect(new Vault(dataDir, undefined).open("crm").value).toBe("hush-hush-123");
  expect(readFileSync(file, "utf8")).not.toMatch(/hush|aHVzaC/);
  expect(statSync(join(dataDir, "credentials.key")).mode & 0o777).toBe(0o600);
  expect(secret(dataDir, "list").output).toBe(
    "crm: for api.example.com, in Authorization, used by workspace\n",
  );

  writeFileSync(file, readFileSync(file, "utf8").replace("example.com", "example.org"));
  expect(secret(dataDir, "list").output).toContain("cannot be decrypted");
  expect(secret(dataDir, "remove crm").status).toBe(0);
  expect(new Vault(dataDir, undefined).names()).toEqual([]);
});

test.each([
  ["set crm", "long-enough", "--host or --connector"],
  ["set ../crm --connector crm", "long-enough", "lower-case letters"],
  ["set crm --host example.com/path", "long-enough", "Write a host as"],
  ["set crm --connector crm", "short", "8 to 8000 characters"],
  ["remove crm", "", "There is no credential"],
])("hilo secret %s fails and says why", (args, input, reason) => {
  const dataDir = temporaryFolder();
  const { status, output } = secret(dataDir, args, input);
  expect(status).not.toBe(0);
  expect(output).toContain(reason);
  expect(new Vault(dataDir, undefined).names()).toEqual([]);
});
