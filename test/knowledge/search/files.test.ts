import { describe, expect, test } from "vitest";
import { db } from "../../../src/store/query.ts";
import { DAY_MS, MINUTE_MS } from "../../../src/support/clock.ts";
import { call } from "../../fakes/model.ts";
import { callInTurn, runTask, upload } from "../../files/scene.ts";
import { type Hilo, PLATFORMS, setUpHilo, startHilo } from "../../harness.ts";

const CONTRACT = upload("contract.txt", `${"Terms apply.\n".repeat(1200)}The penalty is four walruses.`);

function rowsOf({ services }: Hilo, table: "search_files" | "search_pages") {
  return services.store.all(db.selectFrom(table).selectAll());
}

async function untilIndexed(hilo: Hilo) {
  await hilo.idle();
  hilo.clock.advance(MINUTE_MS);
  await expect.poll(() => rowsOf(hilo, "search_files")).toEqual([]);
}

async function searchIn(hilo: Hilo, conversation: string, query: string, person = hilo.alice) {
  return (await callInTurn(hilo, person, conversation, () => call("search", { query }))).result;
}

describe.each(PLATFORMS)("an attachment on %s", (platform) => {
  test("is found by its contents, at a page that `read` opens, until its message is deleted", async () => {
    const hilo = await startHilo(platform);
    const said = hilo.chat.say(hilo.bob, hilo.general, "Signed", { files: [CONTRACT] });
    await untilIndexed(hilo);
    expect(hilo.model.requests).toEqual([]);

    const hit = await searchIn(hilo, hilo.general, "penalty");
    expect(hit).toMatch(/^\[e\w{7}\.1\] File "contract.txt", page 2 .*four walruses/s);
    const read = () => call("read", { ref: hit.slice(1, 11), page: 2 });
    expect((await callInTurn(hilo, hilo.alice, hilo.general, read)).result).toContain("four walruses");
    expect(await hilo.chat.command(hilo.alice, hilo.general, "search penalty")).toContain("in contract.txt");

    hilo.chat.remove(said);
    await hilo.idle();
    expect(rowsOf(hilo, "search_pages")).toEqual([]);
    expect(await searchIn(hilo, hilo.general, "penalty")).toMatch(/^No hits/);
  });
});

test("a file is hidden from whoever can no longer read its channel", async () => {
  const hilo = await setUpHilo("slack");
  const deals = hilo.chat.addChannel("deals", { members: [hilo.alice] });
  await hilo.start();
  hilo.chat.say(hilo.alice, deals, "Signed", { files: [CONTRACT] });
  await untilIndexed(hilo);
  expect(await searchIn(hilo, hilo.general, "penalty")).toContain("walruses");

  hilo.chat.setPrivate(deals, true);
  await hilo.idle();
  expect(await searchIn(hilo, hilo.general, "penalty")).toMatch(/^No hits/);
  expect(await searchIn(hilo, hilo.chat.dm(hilo.bob), "penalty", hilo.bob)).toMatch(/^No hits/);
  expect(await searchIn(hilo, hilo.chat.dm(hilo.alice), "penalty")).toContain("walruses");
});

test("a Task's file is found by those who may read its result", async () => {
  const hilo = await startHilo("slack");
  const dm = hilo.chat.dm(hilo.alice);
  const steps = [call("make_file", { name: "plan.md", content: "Buy a zeppelin" })];
  await runTask(hilo, { conversation: dm, steps });
  await expect.poll(() => rowsOf(hilo, "search_files")).toHaveLength(1);
  await untilIndexed(hilo);

  expect(await searchIn(hilo, dm, "zeppelin")).toMatch(/^\[f\w{7}\] File "plan.md".*\n> Buy a zeppelin/);
  expect(await searchIn(hilo, hilo.general, "zeppelin")).toMatch(/^No hits/);
});

test("a file that cannot be read holds up no other, and a restart loses none", async () => {
  const hilo = await startHilo("slack");
  const files = [upload("broken.pdf", "%PDF-1.7 and no more"), upload("film.mp4", "walruses"), CONTRACT];
  hilo.chat.say(hilo.bob, hilo.general, "Three files", { files });
  await hilo.idle();
  await hilo.restart();
  await untilIndexed(hilo);
  expect(rowsOf(hilo, "search_pages")).toMatchObject([{ name: "contract.txt" }, { name: "contract.txt" }]);
});

test("of the files that are due, the latest message's go first", async () => {
  const hilo = await startHilo("slack");
  for (const name of ["old.txt", "new.txt"]) {
    hilo.chat.say(hilo.bob, hilo.general, "A file", { files: [upload(name, "walruses")] });
    await hilo.idle();
    hilo.clock.advance(MINUTE_MS / 6);
  }
  await untilIndexed(hilo);
  expect(rowsOf(hilo, "search_pages")).toMatchObject([{ name: "new.txt" }, { name: "old.txt" }]);
});

test("retention takes a file's text with its message", async () => {
  const hilo = await startHilo("slack", { options: { retention_days: 2 } });
  hilo.chat.say(hilo.bob, hilo.general, "Signed", { files: [CONTRACT] });
  await untilIndexed(hilo);
  expect(rowsOf(hilo, "search_pages")).toHaveLength(2);

  await hilo.stop();
  hilo.clock.advance(3 * DAY_MS);
  await hilo.start();
  await hilo.idle();
  hilo.clock.advance(MINUTE_MS);
  await expect.poll(() => rowsOf(hilo, "search_pages")).toEqual([]);
});
