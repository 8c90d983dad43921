import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { expectOneLine } from "../cli/scene.ts";
import { send } from "../fakes/model.ts";
import { gatedScript, PLATFORMS, temporaryFolder } from "../harness.ts";
import type { HiloProcess } from "../process.ts";
import { healthAt, setUpRealHilo } from "./real.ts";

const { O_NONBLOCK, O_RDONLY, O_WRONLY } = fs.constants;
const PAGE_BYTES = 2048;

/** The tests that need it are skipped where util-linux is missing, as on macOS. */
const hasPrlimit = spawnSync("prlimit", ["--version"]).status === 0;

/** No file of the process can be written beyond this size, which stands for a full disk. */
function limitFiles({ pid }: HiloProcess, bytes: number | "unlimited") {
  execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);
}

function opened(path: string, flags: string | number) {
  const fd = fs.openSync(path, flags);
  onTestFinished(() => fs.closeSync(fd));
  return fd;
}

describe("a log that cannot be written stops neither an answer nor SIGTERM", () => {
  function pipe() {
    const path = join(temporaryFolder(), "pipe");
    execFileSync("mkfifo", [path]);
    const reader = fs.openSync(path, O_RDONLY | O_NONBLOCK);
    return { reader, writer: opened(path, O_WRONLY | O_NONBLOCK) };
  }

  async function expectToWorkWith(stdout: number) {
    const hilo = await setUpRealHilo("slack");
    const life = await hilo.start({ stdout });
    const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo hello");
    await expect.poll(() => hilo.repliesTo(said)).toEqual(["Noted."]);
    // This makes further lines, which queue behind the first.
    hilo.chat.beginOutage();
    await expect.poll(() => healthAt(life)).toContain("503");
    expect(await life.kill("SIGTERM")).toMatchObject({ code: 0, stderr: "" });
  }

  test.skipIf(!fs.existsSync("/dev/full"))("on a full disk", () =>
    expectToWorkWith(opened("/dev/full", "w")),
  );

  test("in a pipe that is closed", async () => {
    const { reader, writer } = pipe();
    fs.closeSync(reader);
    await expectToWorkWith(writer);
  });

  test("in a pipe that nobody reads", async () => {
    const { reader, writer } = pipe();
    onTestFinished(() => fs.closeSync(reader));
    expect(() => {
      for (;;) fs.writeSync(writer, Buffer.alloc(512));
    }).toThrow("EAGAIN");
    await expectToWorkWith(writer);
  });
});

describe.skipIf(!hasPrlimit).each(PLATFORMS)("on %s", (platform) => {
  test("a full disk is told of, costs no model call, and loses no request", async () => {
    const gate = gatedScript(() => send("Noted."));
    const hilo = await setUpRealHilo(platform, gate.script);
    const { chat, model, alice, general } = hilo;
    const bob = chat.addPerson("bob");
    const log = join(temporaryFolder(), "log");
    const life = await hilo.start({ stdout: opened(log, "a") });
    const before = chat.say(alice, general, "@hilo hello");
    await gate.reached;

    limitFiles(life, 0);
    gate.open();
    await expect.poll(() => healthAt(life)).toBe("503 down: disk");
    const during = [chat.dm(bob), general].map((place) => chat.say(bob, place, "@hilo are you there?"));
    // The apology comes after five seconds, in which the first turn has been tried again twice.
    await expect.poll(() => hilo.toldTo(bob)).toEqual([expect.stringContaining("cannot write to my disk")]);
    expect(model.requests).toHaveLength(1);
    expect(await chat.command(chat.owner, general, "status")).toContain("Free some space");
    expect(await chat.command(alice, general, "mute")).toContain("cannot use my database");

    limitFiles(life, "unlimited");
    await expect
      .poll(
        () =>
          [before, ...during].map((said) => hilo.repliesTo(said).filter((text) => !text.includes("disk"))),
        { timeout: 40_000 },
      )
      .toEqual([["Noted."], ["Noted."], ["Noted."]]);
    expect(await healthAt(life)).toBe("200 ok");
    expect(hilo.toldTo(bob).filter((text) => text.includes("disk"))).toHaveLength(1);
    expect(fs.readFileSync(log, "utf8")).toContain('"problem":"disk","msg":"working"');
  });
});

describe("a damaged database", () => {
  async function usedOnce() {
    const hilo = await setUpRealHilo("slack");
    await (await hilo.start()).kill("SIGTERM");
    const file = join(hilo.dataDir, "hilo.sqlite");
    const smash = (at: number, bytes: number) => fs.writeSync(opened(file, "r+"), "Z".repeat(bytes), at);
    function smashTable(name: string) {
      const sqlite = new Sqlite(file);
      const pages = sqlite.prepare("SELECT rootpage FROM sqlite_schema WHERE tbl_name = ?").pluck().all(name);
      sqlite.close();
      for (const page of pages) smash((Number(page) - 1) * PAGE_BYTES, PAGE_BYTES);
    }
    return { ...hilo, file, smash, smashTable };
  }

  test("is refused in one line, and never taken for a new one", async () => {
    const { run, file, smash } = await usedOnce();
    const sound = fs.readFileSync(file);
    const damages: [() => void, RegExp][] = [
      [() => smash(0, 100), /is damaged.*hilo restore/],
      [() => fs.truncateSync(file, sound.length / 2), /is damaged.*hilo restore/],
      [() => fs.truncateSync(file, 0), /is damaged.*hilo restore/],
      [() => fs.rmSync(file), /hilo.sqlite is missing.*hilo restore/],
    ];
    for (const [damage, fix] of damages) {
      fs.writeFileSync(file, sound);
      damage();
      expectOneLine(await run(["start"]), fix);
    }
    expect((await run(["doctor"])).stdout).toMatch(/FIX +Database: .*is missing/);
  });

  test.each(["people", "triggers"])("that the start meets in %s ends it in one line", async (table) => {
    const { run, smashTable } = await usedOnce();
    smashTable(table);
    expectOneLine(await run(["start"]), /is damaged.*hilo restore/);
  });

  test("that a request meets is told of with the fix, and calls no model", async () => {
    const hilo = await usedOnce();
    const { chat, alice, general } = hilo;
    hilo.smashTable("summaries");
    const life = await hilo.start();
    chat.say(alice, general, "@hilo hello");
    await expect.poll(() => healthAt(life)).toBe("503 down: database");
    chat.say(alice, general, "@hilo are you there?");

    await expect.poll(() => hilo.toldTo(alice)).toEqual([expect.stringContaining("database is damaged")]);
    expect(hilo.model.requests).toEqual([]);
    expect(life.output).toContain("hilo restore");
    expect(await chat.command(chat.owner, general, "status")).toContain("hilo restore");
    expect(await (await fetch(`${life.url}/metrics`)).text()).toContain('hilo_problem{kind="database"} 1');
    const doctor = await hilo.run(["doctor"], { HILO_PORT: new URL(life.url).port });
    expect(doctor.stdout).toMatch(/FIX +Process: .*down: database/);
  });
});
