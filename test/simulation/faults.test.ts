import { expect, test } from "vitest";
import { WAYS_TO_ANSWER } from "./answers.ts";
import { EPISODE_NAMES } from "./episodes.ts";
import { FAULT_KINDS } from "./faults.ts";
import { simulate } from "./in-memory.ts";
import { VERBS } from "./internals.ts";
import { addUp, type Report } from "./report.ts";

const SEEDS = 120;
/** Each command starts a process, so few seeds have them. */
const SHELL_SEEDS = { least: 4, most: 30 };
const RUN_KINDS = ["turn", "worker", "triage", "summary", "check", "notes", "probe"];

function expectSound(report: Report, what: string) {
  expect(report.failures, `${what}:\n${report.beforeFailure}`).toEqual([]);
}

test("under every fault nothing leaks, is lost or is repeated, and all work ends", {
  timeout: 240_000,
}, async () => {
  const reports = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const report = await simulate(seed);
    expectSound(report, `Replay it with "node test/simulation/run.ts ${seed}"`);
    reports.push({ counts: report.counts });
  }

  const { counts } = addUp(reports);
  const tools = [...counts.keys()].filter(
    (what) => what.startsWith("tool ") && !/^tool (shell|make_file)/.test(what),
  );
  const expected = [
    ...tools,
    ...VERBS.map((verb) => `command ${verb}`),
    ...FAULT_KINDS.map((kind) => `fault ${kind}`),
    ...RUN_KINDS.map((kind) => `prompts of a ${kind}`),
    ...EPISODE_NAMES.map((name) => `episode ${name}`),
    ...["channel", "group", "thread", "DM"].map((kind) => `messages in a ${kind}`),
    ...["Approve", "Stop", "Retry"].flatMap((label) => [
      `clicks on ${label} by a reader`,
      `clicks on ${label} by someone else`,
    ]),
    ...["change", "memory", "release", "retry"].flatMap((form) => [
      `form ${form} accepted`,
      `form ${form} refused`,
    ]),
    ...WAYS_TO_ANSWER.map((way) => `sends ${way}`),
    ...["model", "account", "share"].flatMap((pause) => [
      `notices that a request waits for the ${pause}`,
      `notices that a Task waits for the ${pause}`,
    ]),
    ...["message", "webhook"].map((event) => `prompts of a worker on a ${event}`),
    "webhooks answered with 401",
    "notices of a refusal",
    "repeats that the model chose",
    "alerts judged",
    "drafts judged",
    // The oracle knows these by their wording, and would otherwise miss a new one in silence.
    "changes confirmed to a model",
    "changes confirmed to a person",
    "ends of trust confirmed",
    "outdated results",
    "twins deleted",
    "posts that the model deleted",
    "changes: turn private",
    "changes: rename",
    "canaries typed into a Task or a memory",
    "deletions judged",
    "requests with calls shown",
    "vectors judged",
    "starts with the second embedding model",
    "posts rejected after a question to triage",
    "released posts",
    "wider readings",
  ];
  expect(expected.filter((what) => !counts.get(what))).toEqual([]);
});

test("nothing leaks through the sandbox, pictures or transcripts either, under every fault", {
  timeout: 240_000,
}, async () => {
  const wanted = [
    "pages of files judged",
    "tool shell of a worker",
    "tool make_file of a worker",
    "canaries seen",
    "canaries heard",
  ];
  const reports: Report[] = [];
  const missing = () => wanted.filter((what) => (addUp(reports).counts.get(what) ?? 0) < 2);
  for (let seed = 1; seed <= SHELL_SEEDS.most; seed++) {
    const report = await simulate(seed, { opensFiles: true });
    expectSound(report, `Replay it with "node test/simulation/run.ts --shell ${seed}"`);
    reports.push(report);
    if (seed >= SHELL_SEEDS.least && missing().length === 0) break;
  }
  expect(missing()).toEqual([]);
});

test.each([
  [24_495, "a change reaches a Worker whose channel has since been opened"],
  [27_969, "a result is reported once when its thread gains a guest while its turn is cut short"],
  [90, "a card that lands late is deleted, also if its second attempt was rejected"],
  [106, "a send that names someone's result does not count for their question"],
])("seed %i: %s", async (seed) => {
  expectSound(await simulate(seed), `Seed ${seed}`);
});

test("a crash on either side of any commit or platform call loses and repeats nothing", {
  timeout: 240_000,
}, async () => {
  const length = { rounds: 1, actionsPerRound: 4, extras: 0 };
  const seed = 4;
  const calm = await simulate(seed, { length, crashAt: -1 });
  const points = calm.counts.get("crash points") ?? 0;
  expect(points).toBeGreaterThan(40);

  for (let crashAt = 0; crashAt < points; crashAt++) {
    const report = await simulate(seed, { length, crashAt });
    expect(report.counts.get("fault crash")).toBe(1);
    expectSound(report, `A crash at point ${crashAt}`);
  }
});

test("a seed always tells the same story", async () => {
  const [first, second, other] = [await simulate(7), await simulate(7), await simulate(8)];
  expect(second.trace).toEqual(first.trace);
  expect(other.trace).not.toEqual(first.trace);
});
