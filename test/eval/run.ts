// npm run eval [-- WORDS]    Ordinary team requests against the model that HILO_MODEL names.
// EVAL_CONCURRENCY (default 4) cases run at once, each in its own workspace on a loopback Slack.
import PQueue from "p-queue";
import type { Model } from "../../src/agent/model.ts";
import { loadConfig } from "../../src/config/load.ts";
import { configuredModel } from "../../src/config/models.ts";
import { systemClock } from "../../src/support/clock.ts";
import { createLogger } from "../../src/support/logger.ts";
import { CASES, type Case } from "./cases.ts";
import { startTeam } from "./team.ts";

const model = await configuredModel(loadConfig(), systemClock, createLogger("warn"));

async function evaluate({ name, releases = 0, run }: Case) {
  let calls = 0;
  const counted: Model = {
    name: model.name,
    complete(request) {
      calls++;
      return model.complete(request);
    },
  };
  const team = await startTeam(counted);
  const failure = await run(team).catch((error: Error) => error.message);
  const needlessReleases = Math.max(0, team.releasesAskedFor() - releases);
  const transcript = team.chat.posts.map(({ text }) => `    ${JSON.stringify(text)}`);
  console.log(
    [`${failure ? "FAILED" : "passed"}: ${name}`, ...transcript, ...(failure ? [failure] : [])].join("\n"),
  );
  await team.close();
  return { name, passed: !failure, calls, needlessReleases };
}

const words = process.argv.slice(2);
const chosen = CASES.filter(({ name }) => words.length === 0 || words.some((word) => name.includes(word)));
const queue = new PQueue({ concurrency: Number(process.env.EVAL_CONCURRENCY ?? 4) });
const results = await queue.addAll(chosen.map((each) => () => evaluate(each)));

const sum = (pick: (result: (typeof results)[number]) => number) =>
  results.reduce((all, result) => all + pick(result), 0);
const passed = sum((result) => Number(result.passed));
const needless = sum((result) => result.needlessReleases);
console.table(results);
console.log(
  `${passed} of ${results.length} succeeded, in ${sum(({ calls }) => calls)} model calls, with ${needless} needless releases.`,
);
process.exit(passed === results.length && needless === 0 ? 0 : 1);
