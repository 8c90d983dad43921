import { expect, onTestFinished, test } from "vitest";
import { openStore, openStoreReadOnly } from "../../src/store/open.ts";
import { listWorkspaces, saveWorkspace } from "../../src/store/records.ts";
import { temporaryFolder } from "../harness.ts";

async function newStore() {
  const folder = temporaryFolder();
  const store = await openStore(folder);
  onTestFinished(() => store.close());
  return { folder, store, ids: () => listWorkspaces(store).map(({ id }) => id) };
}

test("it writes ahead and syncs fully", async () => {
  const { store } = await newStore();
  expect(store.sqlite.pragma("journal_mode", { simple: true })).toBe("wal");
  expect(store.sqlite.pragma("synchronous", { simple: true })).toBe(2);
});

test("a second writer is refused, and a reader works beside the first", async () => {
  const { folder, store } = await newStore();
  await store.commit(() => saveWorkspace(store, "one", "One"));
  await expect(openStore(folder)).rejects.toThrow("Another Hilo is using");
  const reader = openStoreReadOnly(folder);
  expect(listWorkspaces(reader)).toEqual([{ id: "one", name: "One" }]);
  reader.close();
});

test("a job that throws undoes itself, its follow-ups included, and no other job", async () => {
  const { store, ids } = await newStore();
  const followed: string[] = [];
  const save = (id: string) =>
    store.commit(() => {
      saveWorkspace(store, id, id);
      store.afterCommit(() => followed.push(id));
      if (id === "bad") throw new Error("no");
    });
  const results = await Promise.allSettled(["a", "bad", "c"].map(save));
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(ids()).toEqual(["a", "c"]);
  expect(followed).toEqual(["a", "c"]);
});

test("on a full disk, exactly the jobs that resolve are stored, and the store works again with room", async () => {
  const { store, ids } = await newStore();
  const pages = store.sqlite.pragma("page_count", { simple: true }) as number;
  store.sqlite.pragma(`max_page_count = ${pages}`);
  const names = { small: "x", large: "x".repeat(100_000), later: "x" };
  const jobs = Object.entries(names).map(([id, name]) =>
    store.commit(() => saveWorkspace(store, id, name)).then(() => id),
  );
  const resolved = (await Promise.allSettled(jobs)).flatMap((result) =>
    result.status === "fulfilled" ? result.value : [],
  );
  expect(resolved).not.toContain("large");
  expect(ids().sort()).toEqual(resolved.sort());

  store.sqlite.pragma("max_page_count = 100000");
  await store.commit(() => saveWorkspace(store, "large", names.large));
  expect(ids()).toContain("large");
});

test("a data folder from a newer Hilo is refused with the fix", async () => {
  const folder = temporaryFolder();
  const store = await openStore(folder);
  store.sqlite.exec("INSERT INTO kysely_migration (name, timestamp) VALUES ('999-future', '2099-01-01')");
  store.close();
  await expect(openStore(folder)).rejects.toThrow("written by a newer Hilo");
});
