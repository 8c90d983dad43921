import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { addFile } from "../../src/files/rows.ts";
import { readBlob, writeBlob } from "../../src/store/blobs.ts";
import { setSetting } from "../../src/store/settings.ts";
import { startHilo } from "../harness.ts";
import { runHilo } from "../process.ts";
import { expectOneLine } from "./scene.ts";

async function start() {
  const hilo = await startHilo("slack");
  const dataDir = hilo.env.HILO_DATA_DIR;
  const run = (args: string[], input?: string) => runHilo(args, { env: hilo.env, cwd: hilo.folder, input });
  const loseDataFolder = async () => {
    await hilo.stop();
    rmSync(dataDir, { recursive: true });
  };
  return { hilo, dataDir, run, loseDataFolder, backup: join(hilo.folder, "backup") };
}

test("a restored Hilo knows what it knew, and answers nothing a second time", async () => {
  const { hilo, dataDir, run, loseDataFolder, backup } = await start();
  await hilo.ask(hilo.alice, hilo.general, "@hilo the walrus is booked");
  const blob = await writeBlob(dataDir, Buffer.from("a report"));
  expect(await run(["backup", "backup"])).toMatchObject({ code: 0, stderr: "" });
  expect(statSync(backup).mode & 0o777).toBe(0o700);
  await hilo.ask(hilo.bob, hilo.general, "@hilo this came after the backup");

  await loseDataFolder();
  expect(await run(["restore", "backup"])).toMatchObject({ code: 0, stderr: "" });
  await hilo.start();

  expect(await hilo.ask(hilo.bob, hilo.general, "@hilo what is booked?")).toEqual(["Noted."]);
  expect(hilo.model.requests.at(-1)?.prompt).toContain("the walrus is booked");
  expect(hilo.postsIn(hilo.general)).toHaveLength(3);
  expect(String(await readBlob(dataDir, blob))).toBe("a report");
});

test("with --catch-up, what was asked during a move is answered", async () => {
  const { hilo, run, loseDataFolder } = await start();
  await hilo.ask(hilo.alice, hilo.general, "@hilo before the move");
  await hilo.stop();
  await run(["backup", "backup"]);
  await loseDataFolder();
  hilo.chat.beginOutage();
  const missed = hilo.chat.say(hilo.bob, hilo.general, "@hilo during the move");
  hilo.chat.endOutage();

  await run(["restore", "--catch-up", "backup"]);
  await hilo.start();

  await expect.poll(() => hilo.repliesTo(missed)).toEqual(["Noted."]);
  expect(hilo.postsIn(hilo.general)).toHaveLength(2);
});

test("a backup that is made under load holds whole transactions, and the bytes of each file", async () => {
  const { hilo, dataDir, run, backup } = await start();
  const { store } = hilo.services;
  let isDone = false;
  const backingUp = run(["backup", "backup"]).finally(() => (isDone = true));
  for (let count = 0; !isDone; count++) {
    const blob = await writeBlob(dataDir, Buffer.from(`file ${count}`));
    await store.commit((tx) => {
      addFile(tx, { name: "a.txt", mediaType: "text/plain", blob, sizeBytes: 1, label: [] }, undefined);
      setSetting(tx, "files-made", String(count + 1));
    });
    await delay(5);
  }
  expect((await backingUp).code).toBe(0);

  const copy = new Database(join(backup, "hilo.sqlite"), { readonly: true });
  const blobs = copy.prepare("SELECT blob FROM files").pluck().all();
  const made = copy.prepare("SELECT value FROM settings WHERE key = 'files-made'").pluck().get();
  copy.close();
  expect(String(blobs.length)).toBe(made);
  expect(readdirSync(join(backup, "blobs"))).toEqual(expect.arrayContaining(blobs));
});

test("credentials come along encrypted, and their key only when it is asked for", async () => {
  const { run, loseDataFolder, backup } = await start();
  await run(["secret", "set", "crm", "--connector", "crm"], "a-long-token");
  expect((await run(["backup", "backup"])).stdout).toContain("Their key is not");
  expect(existsSync(join(backup, "credentials.key"))).toBe(false);
  await run(["backup", "--with-key", "whole"]);

  await loseDataFolder();
  expect((await run(["restore", "backup"])).stdout).toContain("crm cannot be decrypted");
  await loseDataFolder();
  await run(["restore", "whole"]);
  expect((await run(["secret", "list"])).stdout).toContain("crm: for the connector crm");
});

test("nothing is overwritten, and a damaged or unfinished backup is not restored", async () => {
  const { dataDir, run, loseDataFolder, backup } = await start();
  const blob = await writeBlob(dataDir, Buffer.from("a report"));
  await run(["backup", "backup"]);
  expectOneLine(await run(["backup", "backup"]), /is not empty/);
  expectOneLine(await run(["backup", "backup/backup.json/inside"]), /The copy failed/);
  expectOneLine(await run(["restore", "backup"]), /already has a database/);

  await loseDataFolder();
  writeFileSync(join(backup, "blobs", blob), "a rep");
  expectOneLine(await run(["restore", "backup"]), /missing or damaged/);
  writeFileSync(join(backup, "hilo.sqlite"), "");
  expectOneLine(await run(["restore", "backup"]), /database .* is damaged/);
  rmSync(join(backup, "backup.json"));
  expectOneLine(await run(["restore", "backup"]), /no readable backup.json/);
  expect(existsSync(dataDir)).toBe(false);
});
