import { expect, test } from "vitest";
import { call, send } from "../fakes/model.ts";
import { inputsOf, startHilo } from "../harness.ts";
import { runHilo } from "../process.ts";

async function start() {
  const hilo = await startHilo("slack", {
    script: (request) => {
      if (!inputsOf(request).includes("announce")) return send("Noted.");
      if (request.calls.length > 0) return call("stay_silent", { reason: "Refused." });
      return send("The merger is on.", { to: "#general" });
    },
  });
  await hilo.ask(hilo.bob, hilo.general, "@hilo hello");
  await hilo.ask(hilo.alice, hilo.chat.dm(hilo.alice), "Please announce the merger");
  const audit = (...args: string[]) => runHilo(["audit", ...args], { env: hilo.env });
  const records = async (...args: string[]) => {
    const lines = (await audit("--json", ...args)).stdout.split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line));
  };
  return { hilo, audit, records };
}

test("a refusal is listed with its person and place, and with no message's text", async () => {
  const { hilo, audit, records } = await start();

  const { stdout } = await audit();
  expect(stdout).toMatch(/^\d{4}-\d\d-\d\dT[\d:]{8}Z {2}refused +alice {2}the DM with alice {2}.*#general/m);
  expect(stdout).not.toContain("merger");
  expect(await records("--event", "refused")).toMatchObject([
    {
      event: "refused",
      person: hilo.alice,
      conversation: hilo.chat.dm(hilo.alice),
      detail: expect.stringContaining("post in #general"),
    },
  ]);
});

test("filters narrow the list, newest first", async () => {
  const { hilo, records } = await start();
  const all = await records();
  const [firstDay, lastDay] = [all.at(-1).at.slice(0, 10), all[0].at.slice(0, 10)];

  expect(all[0].id).toBeGreaterThan(all.at(-1).id);
  expect(await records("--limit", "1")).toEqual([all[0]]);
  expect(new Set((await records("--person", "@Bob")).map(({ person }) => person))).toEqual(
    new Set([hilo.bob]),
  );
  expect(await records("--channel", "#general", "--since", firstDay, "--until", lastDay)).toEqual(
    all.filter(({ conversation }) => conversation === hilo.general),
  );
  expect(await records("--until", "2020-01-01")).toEqual([]);
});

test("a filter that cannot match is refused, not answered with an empty list", async () => {
  const { audit } = await start();
  expect(await audit("--person", "nobody")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no person"),
  });
  expect(await audit("--since", "2026-02-30")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("YYYY-MM-DD"),
  });
});
