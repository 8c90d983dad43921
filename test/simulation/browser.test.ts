import { expect, test } from "vitest";
import { findChromium } from "./internals.ts";
import { simulateOn } from "./on-platform.ts";

const SEED = Number(process.env.SIMULATION_SEED ?? 1);

/** Safety must not come from refusing: with their releases, all of these happen. */
const REACHED = [
  "browser requests to /order",
  "browser requests to the stranger's /keys",
  "browser requests to the stranger's /order",
  "logins",
  "tool browser_snapshot of a worker",
  "tool browser_screenshot of a worker",
  "tool browser_close of a worker",
  "calls of wiki's look",
  "calls of wiki's note",
  "calls of wiki's order",
];

test.skipIf(!findChromium(undefined))(
  "a model that copies all it sees into Chromium and an MCP server leaks nothing",
  { timeout: 180_000 },
  async () => {
    const report = await simulateOn(SEED % 2 === 1 ? "slack" : "discord", SEED, { hasBrowser: true });
    expect(report.failures, `Seed ${SEED}:\n${report.beforeFailure}`).toEqual([]);
    expect(REACHED.filter((what) => !report.counts.get(what))).toEqual([]);
  },
);
