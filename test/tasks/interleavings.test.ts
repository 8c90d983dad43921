import { setTimeout as delay } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MINUTE_MS } from "../../src/support/clock.ts";
import type { ScriptReply } from "../fakes/model.ts";
import { taskCounts } from "../harness.ts";
import { finish, obedientRouter, startWithTasks, stateOf } from "./setup.ts";

const SEEDS = [1, 2, 3, 4, 5, 6];
const TASKS = 6;
const MOVES = 40;

const move = fc.record({
  kind: fc.oneof(
    { weight: 6, arbitrary: fc.constant("update") },
    { weight: 1, arbitrary: fc.constant("cancel") },
    { weight: 7, arbitrary: fc.constant("finish") },
    { weight: 2, arbitrary: fc.constant("report") },
    { weight: 1, arbitrary: fc.constant("crash") },
  ),
  task: fc.integer({ min: 1, max: TASKS }).map((number) => `T-${number}`),
  pauseMs: fc.constantFrom(0, 0, 1, 3, 15),
});

/** Model replies that wait until a move lets them go. */
function heldReplies() {
  // A call that was aborted can reach the fake after the one that took its place, so a key can hold several.
  const waiting: { key: string; resolve: () => void }[] = [];
  let isHolding = true;
  return {
    async hold(key: string, reply: ScriptReply) {
      if (isHolding) await new Promise<void>((resolve) => waiting.push({ key, resolve }));
      return reply;
    },
    letGo(key: string) {
      for (const held of waiting) if (held.key === key) held.resolve();
    },
    stopHolding() {
      isHolding = false;
      for (const { resolve } of waiting) resolve();
    },
  };
}

// Stopping aborts every run and stores nothing for it, so a restart finds the rows that a crash would leave.
test.each(SEEDS)(
  "updates, cancels, results and crashes give one final state and no stale result (seed %i)",
  async (seed) => {
    const replies = heldReplies();
    const hilo = await startWithTasks("slack", {
      worker({ all }) {
        const changesSeen = all.match(/^> a change$/gm)?.length ?? 0;
        const task = /Your Task is (T-\d+)/.exec(all)?.[1];
        return replies.hold(`finish ${task}`, finish(`saw ${changesSeen} changes`));
      },
      async router(request) {
        const reply = await obedientRouter(request);
        const task = /Report: (T-\d+)/.exec(JSON.stringify(reply))?.[1];
        return task ? replies.hold(`report ${task}`, reply) : reply;
      },
    });
    const tasks = new Map<string, { thread: string; changes: number; cancels: number }>();
    for (let number = 1; number <= TASKS; number++) {
      const { thread } = await hilo.startTask(`Job ${number}`);
      tasks.set(`T-${number}`, { thread, changes: 0, cancels: 0 });
    }

    // Commands are not awaited one by one, so that they race with each other and with the replies.
    const commands: Promise<void>[] = [];
    const run = async (id: string, command: string) => {
      const answer = await hilo.command(command);
      if (answer.includes("will follow your change")) tasks.get(id)!.changes++;
      if (answer.startsWith(`${id} is cancelled`)) tasks.get(id)!.cancels++;
    };
    for (const { kind, task, pauseMs } of await fc.sample(move, { seed, numRuns: MOVES })) {
      if (kind === "update") commands.push(run(task, `task ${task} change a change`));
      else if (kind === "cancel") commands.push(run(task, `cancel ${task}`));
      else if (kind === "crash") await Promise.all(commands).then(() => hilo.restart());
      else replies.letGo(`${kind} ${task}`);
      if (pauseMs > 0) await delay(pauseMs);
    }
    await Promise.all(commands);
    replies.stopHolding();
    // While the rosters cannot be read, alice sees no Task at all. So it is the ended ones that are counted.
    const ended = () => taskCounts(hilo, hilo.alice).then(({ done, cancelled }) => done + cancelled);
    await expect.poll(ended).toBe(TASKS);
    // So many restarts can use up what Slack allows in a minute.
    await hilo.passTime(2 * MINUTE_MS, MINUTE_MS / 4);
    await hilo.idle();

    for (const [id, { thread, changes, cancels }] of tasks) {
      const outcome = {
        cancels,
        state: stateOf(hilo, id),
        reports: hilo.reportsIn({ conversation: hilo.general, thread }),
      };
      const current = new RegExp(
        `^Report: ${id} is done \\(version ${changes + 1}\\).* saw ${changes} changes$`,
      );
      const shown = hilo.chat.shown.filter(
        (each) => each.thread === thread || each.conversation !== hilo.general,
      );
      expect(outcome, [...shown.map(({ text }) => text), ...hilo.logs].join("\n")).toEqual(
        cancels > 0
          ? { cancels: 1, state: "cancelled", reports: [] }
          : { cancels: 0, state: "done", reports: [expect.stringMatching(current)] },
      );
    }
  },
);
