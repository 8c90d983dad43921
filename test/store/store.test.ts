import { expect, onTestFinished, test } from "vitest";
import { saveWorkspace } from "../../src/store/database.ts";
import { openDatabase, openDatabaseReadOnly } from "../../src/store/open.ts";
import { compiled, db } from "../../src/store/query.ts";
import type { Transaction } from "../../src/store/store.ts";
import { systemClock } from "../../src/support/clock.ts";
import { secureRandom } from "../../src/support/random.ts";
import { temporaryFolder } from "../harness.ts";

async function newDatabase() {
  const folder = temporaryFolder();
  const database = await openDatabase(folder);
  onTestFinished(() => database.close());
  const storeOf = (id: string) => database.storeOf(id, { clock: systemClock, random: secureRandom });
  const save = (id: string, name: string) => storeOf(id).commit((tx) => saveWorkspace(tx, name));
  return { folder, database, storeOf, save, ids: () => database.workspaces.map(({ id }) => id) };
}

test("it writes ahead and syncs fully", async () => {
  const { database } = await newDatabase();
  expect(database.sqlite.pragma("journal_mode", { simple: true })).toBe("wal");
  expect(database.sqlite.pragma("synchronous", { simple: true })).toBe(2);
});

test("a second writer is refused, and a reader works beside the first", async () => {
  const { folder, save } = await newDatabase();
  await save("one", "One");
  await expect(openDatabase(folder)).rejects.toThrow("Another Hilo is using");
  const reader = openDatabaseReadOnly(folder);
  expect(reader.workspaces).toEqual([{ id: "one", name: "One" }]);
  reader.close();
});

test("a job that throws undoes itself, its follow-ups included, and no other job", async () => {
  const { storeOf, ids } = await newDatabase();
  const followed: string[] = [];
  const save = (id: string) =>
    storeOf(id).commit((tx) => {
      saveWorkspace(tx, id);
      tx.afterCommit(() => followed.push(id));
      if (id === "bad") throw new Error("no");
    });
  const results = await Promise.allSettled(["a", "bad", "c"].map(save));
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(ids()).toEqual(["a", "c"]);
  expect(followed).toEqual(["a", "c"]);
});

test("nothing can be written outside a commit, even through a transaction that was kept", async () => {
  const { storeOf, ids } = await newDatabase();
  const store = storeOf("one");
  const kept = await store.commit((tx): Transaction => tx);
  expect(() => saveWorkspace(kept, "One")).toThrow("inside Store.commit");
  const insertion = db.insertInto("workspaces").values({ id: "one", name: "One" }).returningAll();
  expect(() => store.all(insertion)).toThrow("inside Store.commit");
  expect(ids()).toEqual([]);
});

test("a compiled query is built once, and takes new values and fields at each call", async () => {
  const { storeOf, save } = await newDatabase();
  await Promise.all([save("a", "First"), save("b", "Second")]);
  let builds = 0;
  const find = compiled((id: string, wanted: { name: string }) => {
    builds++;
    return db.selectFrom("workspaces").select("id").where("id", "=", id).where("name", "=", wanted.name);
  });
  const store = storeOf("a");
  expect(store.all(find("a", { name: "First" }))).toEqual([{ id: "a" }]);
  expect(store.all(find("b", { name: "Second" }))).toEqual([{ id: "b" }]);
  expect(store.all(find("a", { name: "Second" }))).toEqual([]);
  expect(builds).toBe(1);

  const computes = compiled((id: string) =>
    db.selectFrom("workspaces").selectAll().where("id", "=", `${id}!`),
  );
  expect(() => computes("a")).toThrow("unchanged");
});

test("on a full disk, exactly the jobs that resolve are stored, and the store works again with room", async () => {
  const { database, save, ids } = await newDatabase();
  const pages = database.sqlite.pragma("page_count", { simple: true }) as number;
  database.sqlite.pragma(`max_page_count = ${pages}`);
  const names = { small: "x", large: "x".repeat(100_000), later: "x" };
  const jobs = Object.entries(names).map(([id, name]) => save(id, name).then(() => id));
  const resolved = (await Promise.allSettled(jobs)).flatMap((result) =>
    result.status === "fulfilled" ? result.value : [],
  );
  expect(resolved).not.toContain("large");
  expect(ids().sort()).toEqual(resolved.sort());

  database.sqlite.pragma("max_page_count = 100000");
  await save("large", names.large);
  expect(ids()).toContain("large");
});

test("a data folder from a newer Hilo is refused with the fix", async () => {
  const folder = temporaryFolder();
  const database = await openDatabase(folder);
  database.sqlite.exec("INSERT INTO kysely_migration (name, timestamp) VALUES ('999-future', '2099-01-01')");
  database.close();
  await expect(openDatabase(folder)).rejects.toThrow("written by a newer Hilo");
});
