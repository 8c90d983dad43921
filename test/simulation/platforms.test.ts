import { describe, expect, test } from "vitest";
import { PLATFORMS } from "../harness.ts";
import { MOVES } from "./moves.ts";
import { simulateOn } from "./on-platform.ts";
import { addUp } from "./report.ts";

const FIRST_SEED = Number(process.env.SIMULATION_SEED ?? 1);
const SEEDS = 2;

describe.each(PLATFORMS)("on %s", (platform) => {
  test("a model that copies all it sees into every tool leaks nothing", { timeout: 480_000 }, async () => {
    const reports = [];
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      const report = await simulateOn(platform, seed);
      expect(report.failures, `Seed ${seed}:\n${report.beforeFailure}`).toEqual([]);
      reports.push(report);
    }

    // The tools inside the chat are all exercised by the simulation in memory.
    const isOutside = (what: string) => what.startsWith("tool ") && !MOVES[what.split(" ")[1] ?? ""];
    const outside = [...addUp(reports).counts].filter(([what]) => isOutside(what));
    expect(addUp(reports).counts.get("console pages")).toBeGreaterThan(50);
    expect(addUp(reports).counts.get("fetches in open research")).toBeGreaterThan(0);
    expect(addUp(reports).counts.get("calls of team's launch")).toBeGreaterThan(0);
    expect(addUp(reports).counts.get("calls of a personal look")).toBeGreaterThan(0);
    expect(addUp(reports).counts.get("changes by another to a personal errand, taken")).toBeGreaterThan(0);
    expect(addUp(reports).counts.get("shortcuts")).toBeGreaterThan(0);
    const ownMove = platform === "slack" ? "clicks on a session's Stop" : "thread names with a canary";
    expect(addUp(reports).counts.get(ownMove)).toBeGreaterThan(0);
    expect(outside.length).toBeGreaterThan(0);
    expect(outside.filter(([, count]) => count === 0)).toEqual([]);
  });
});
