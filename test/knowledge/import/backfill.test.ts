import { describe, expect, test } from "vitest";
import { setSetting } from "../../../src/store/settings.ts";
import { type Hilo, PLATFORMS, setUpHilo } from "../../harness.ts";

describe.each(PLATFORMS)("reading a joined channel's history on %s", (platform) => {
  async function startAfterTalk() {
    const hilo = await setUpHilo(platform, { speed: 50 });
    hilo.chat.beginOutage();
    const root = hilo.chat.say(hilo.alice, hilo.general, "@hilo which database do we use?");
    hilo.chat.say(hilo.bob, hilo.general, "Postgres, since March", { thread: root.thread });
    hilo.chat.endOutage();
    return hilo.start();
  }

  /** Leaves a request as a crash would, for the next start to find. */
  async function join(hilo: Hilo) {
    await hilo.services.store.commit((tx) => setSetting(tx, `backfill:${hilo.general}`, "pending"));
    await hilo.restart();
  }

  function search(hilo: Hilo) {
    return hilo.chat.command(hilo.alice, hilo.general, "search postgres");
  }

  test("it becomes searchable, and an old mention starts no turn", async () => {
    const hilo = await startAfterTalk();
    expect(await search(hilo)).toContain("Nothing found");
    await join(hilo);
    await expect.poll(() => search(hilo)).toContain("since March");
    await hilo.idle();
    expect(hilo.model.requests).toEqual([]);
  });

  test("joining a channel starts it", async () => {
    const hilo = await startAfterTalk();
    const kinds: string[] = [];
    hilo.chat.fault = ({ kind }) => void kinds.push(kind);
    hilo.chat.addChannel("new");
    await expect.poll(() => kinds).toContain("history");
  });

  test("a restart takes up what was not finished", async () => {
    const hilo = await startAfterTalk();
    let failures = 0;
    hilo.chat.fault = ({ kind }) => {
      if (kind !== "history") return undefined;
      failures++;
      return "server_error";
    };
    await join(hilo);
    await expect.poll(() => failures).toBeGreaterThan(0);
    await hilo.stop();

    hilo.chat.fault = undefined;
    await hilo.start();
    await expect.poll(() => search(hilo)).toContain("since March");
  });
});
