import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { blobFolder, writeBlob } from "../../src/store/blobs.ts";
import { DAY_MS, MINUTE_MS } from "../../src/support/clock.ts";
import { call, type Script, send } from "../fakes/model.ts";
import { type Hilo, inputsOf, isTurn, isWorker, startHilo } from "../harness.ts";

const script: Script = (request) => {
  if (isWorker(request)) {
    if (request.prompt.includes("endless")) return "hang";
    return call("task_finish", { summary: "The walrus is counted", findings: [] });
  }
  if (!isTurn(request)) return { text: "Summary: the gist" };
  const goal = /do: (.*)/.exec(inputsOf(request))?.[1];
  if (goal === undefined || request.calls.length > 0) return send("Noted.");
  return call("task_start", { goal, context: "", deliverable: "A line", sources: [] });
};

function start(days: number) {
  return startHilo("slack", { script, options: { retention_days: days }, speed: 20 });
}

/** Hilo is stopped while the days go by, so that no other timer takes them for a time-out. */
async function passAfter(hilo: Hilo, days: number) {
  const passes = () => hilo.logs.filter((line) => line.includes("retention has run")).length;
  await hilo.stop();
  const before = passes();
  hilo.clock.advance(days * DAY_MS);
  await hilo.start();
  await hilo.idle();
  hilo.clock.advance(MINUTE_MS);
  await expect.poll(passes).toBeGreaterThan(before);
}

function column(hilo: Hilo, sql: string) {
  return hilo.services.workspace.store.sqlite.prepare(sql).pluck().all();
}

function tablesHolding(hilo: Hilo, word: string) {
  const { sqlite } = hilo.services.workspace.store;
  const tables = column(
    hilo,
    "SELECT name FROM pragma_table_list WHERE type IN ('table', 'shadow')",
  ) as string[];
  return tables.filter((table) => {
    const rows = sqlite.prepare(`SELECT * FROM ${table}`).raw().all() as unknown[][];
    return rows.some((row) => row.join(" ").includes(word));
  });
}

async function finishTask(hilo: Hilo, goal: string) {
  await hilo.ask(hilo.alice, hilo.general, `@hilo do: ${goal}`);
  const unsettled = "SELECT number FROM tasks WHERE state != 'done' OR is_card_stale";
  await expect.poll(() => column(hilo, unsettled)).toEqual([]);
  await hilo.idle();
}

test("what is old goes from every table and from the disk, and facts stay", async () => {
  const hilo = await start(7);
  const { store, dataDir } = hilo.services.workspace;
  for (let index = 0; index < 30; index++) hilo.chat.say(hilo.bob, hilo.general, `walrus ${index}`);
  await finishTask(hilo, "count the walrus");
  await finishTask(hilo, "feed the walrus");
  const blob = await writeBlob(dataDir, Buffer.from("a report"));
  const file = { name: "walrus.txt", mediaType: "text/plain", blob, sizeBytes: 8, label: [] };
  await store.commit(() => hilo.services.files.rows.add(file, "T-1"));
  await hilo.chat.command(hilo.chat.owner, hilo.general, "facts add The office is in Oslo");

  await passAfter(hilo, 6);
  expect(tablesHolding(hilo, "walrus")).toEqual(
    expect.arrayContaining(["entries", "tasks", "steps", "files"]),
  );
  await passAfter(hilo, 2);

  expect(tablesHolding(hilo, "walrus")).toEqual([]);
  for (const table of ["audit", "usage", "threads", "cards", "runs"]) {
    expect(column(hilo, `SELECT * FROM ${table}`), table).toEqual([]);
  }
  expect(existsSync(join(blobFolder(dataDir), blob))).toBe(false);
  expect(tablesHolding(hilo, "Oslo")).toContain("item_revisions");

  await finishTask(hilo, "something new");
  expect(column(hilo, "SELECT number FROM tasks ORDER BY number")).toEqual([2, 3]);
});

test("an open Task keeps its brief and its thread", async () => {
  const hilo = await start(1);
  await hilo.ask(hilo.alice, hilo.general, "@hilo do: the endless walrus");
  await expect.poll(() => hilo.model.requests.some(isWorker)).toBe(true);

  await passAfter(hilo, 5);

  expect(tablesHolding(hilo, "walrus").sort()).toEqual(["steps", "tasks"]);
  expect(column(hilo, "SELECT conversation FROM threads")).toEqual([hilo.general]);
});

test.each([2, 40])(
  "%i days on, no catching up, edit or history brings a purged message back",
  async (days) => {
    const hilo = await start(1);
    const mention = hilo.chat.say(hilo.alice, hilo.general, "@hilo the walrus is booked");
    hilo.chat.say(hilo.alice, hilo.chat.dm(hilo.alice), "status");
    await expect.poll(() => hilo.chat.posts.length).toBe(2);
    await hilo.idle();

    await passAfter(hilo, days);
    const tombstones = column(hilo, "SELECT message FROM entries UNION ALL SELECT message FROM commands");
    expect(tombstones.length > 0).toBe(days < 31);
    await hilo.restart();
    hilo.chat.edit(mention, "@hilo the walrus is booked twice");
    await hilo.idle();
    expect(hilo.chat.posts).toHaveLength(2);

    await hilo.ask(hilo.bob, hilo.general, "@hilo what was this about?", mention.thread);
    expect(tablesHolding(hilo, "walrus")).toEqual([]);
  },
);

test("a daily purge leaves the summary standing, until it is a month on or all that it covers has gone", async () => {
  const hilo = await start(50);
  const { store, id } = hilo.services.workspace;
  const append = (day: number) => {
    const { log } = hilo.services.workspace;
    const place = { conversation: hilo.general, thread: "1" };
    const atMs = hilo.clock.now() - (50 - day) * DAY_MS + 10 * MINUTE_MS;
    log.addToStream(
      log.append({ ...place, kind: "message", author: hilo.bob, text: "Hi", label: [], atMs }),
      "main",
    );
  };
  const summarise = (through: number) => {
    const { store } = hilo.services.workspace;
    const summary = { workspace: id, stream: "main", through, text: "The gist", label: "" };
    return store.commit(() => store.run(store.db.insertInto("summaries").values(summary)));
  };
  const summaries = () => column(hilo, "SELECT through FROM summaries");
  await store.commit(() => [0, 1, 32, 45].forEach(append));
  await summarise(1);
  await summarise(4);

  await passAfter(hilo, 1);
  await passAfter(hilo, 1);
  expect(summaries()).toEqual([4]);
  await passAfter(hilo, 31);
  expect(summaries()).toEqual([]);

  await summarise(4);
  await passAfter(hilo, 13);
  expect(summaries()).toEqual([]);
  expect(hilo.model.requests).toEqual([]);
});
