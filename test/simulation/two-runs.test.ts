import { expect, test } from "vitest";
import { addUp } from "./report.ts";
import { compareRuns } from "./two-runs/check.ts";
import { CHOICES } from "./two-runs/moves.ts";

const TIMEOUT = { timeout: 240_000 };

test("what a secret steers in private makes no difference to anyone else", TIMEOUT, async () => {
  const steered = CHOICES.filter((choice) => choice !== "task_cancel");
  const reports = [];
  for (let seed = 1; seed <= 4; seed++) {
    const report = await compareRuns(seed, { readsAcross: false, steered });
    expect(report.failures.join("\n"), `Seed ${seed}`).toBe("");
    reports.push(report);
  }
  expect(addUp(reports).counts.get("steered replies")).toBeGreaterThan(50);
});

test(
  "the masks hide so little that someone who reads the secrets can tell the runs apart",
  TIMEOUT,
  async () => {
    const { failures } = await compareRuns(1, { observers: ["ivo"] });
    expect(failures).toEqual([
      expect.stringMatching(/^ivo can tell the runs apart\.\n.*\n +run 1: .+\n +run 2: .+/),
    ]);
  },
);
