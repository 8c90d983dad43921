import { expect, test } from "vitest";
import { MINUTE_MS } from "../../../src/support/clock.ts";
import { call } from "../../fakes/model.ts";
import type { FakeSlack } from "../../fakes/slack/index.ts";
import { citing, startScene } from "../../journeys/scene.ts";
import { start } from "../../tasks/setup.ts";

/** Alice has a Task in the private #board, and her Home shows it. */
async function withOpenHome() {
  const scene = await startScene("slack");
  const slack = scene.chat as FakeSlack;
  const asked = await scene.ask(
    scene.alice,
    scene.board,
    [citing(["the deal"], "task_start", { goal: "Plan zebra1" })],
    "see the deal",
  );
  const home = (person = scene.alice) => slack.homeOf(person);
  slack.openHome(scene.alice);
  await expect.poll(() => home()).toContain("Plan zebra1");
  return { ...scene, slack, asked, home };
}

test("it shows a person their own Tasks, approvals, schedules and connections, as they change", async () => {
  const { hilo, slack, alice, bob, gus, general, board, ask, home } = await withOpenHome();
  await ask(bob, general, [start("Bob's work")]);
  await ask(alice, general, [call("schedule", { goal: "Weekly sum", when: "0 9 * * 1", zone: "UTC" })]);
  await ask(alice, board, [
    call("send", { to: "#general", text: "News", sources: [] }),
    call("request_release", {}),
  ]);
  hilo.clock.advance(MINUTE_MS);
  await expect.poll(() => home()).toMatch(/May I post in #general.*T-1.*S-1.*Weekly sum.*Your connections/s);
  expect(home()).not.toContain("Bob's work");

  slack.openHome(bob);
  slack.openHome(gus);
  await expect.poll(() => home(bob)).toContain("Bob's work");
  await expect.poll(() => home(gus)).toBeDefined();
  expect(home(bob)).not.toMatch(/zebra|May I|S-1/);
  expect(home(gus)).not.toContain("Tasks");
});

test("what someone can no longer read leaves it without their opening it, past a failing Slack", async () => {
  const { slack, alice, board, home } = await withOpenHome();
  const faults = ["rate_limited", "server_error"] as const;
  let next = 0;
  slack.fault = ({ method }) => (method === "views.publish" ? faults[next++] : undefined);
  slack.leave(board, alice);
  await expect.poll(() => home()).not.toContain("zebra");
});

test("a Task links to its card", async () => {
  const { slack, board, home } = await withOpenHome();
  const card = slack.posts.find(({ text }) => text.includes("T-1"));
  expect(home()).toContain(`/archives/${board}/p${card?.id.replace(".", "")}`);
});

test("a Task whose request is deleted leaves it", async () => {
  const { slack, asked, home } = await withOpenHome();
  slack.remove(asked);
  await expect.poll(() => home()).not.toContain("zebra");
});

test("it is cleared after ten minutes, then costs nothing, and a click brings it back", async () => {
  const { hilo, slack, alice, home } = await withOpenHome();
  hilo.clock.advance(10 * MINUTE_MS);
  await expect.poll(() => home()).toContain("I clear this page");
  const calls = slack.calls.get("views.publish");
  slack.openHome(alice, "messages");
  await hilo.passTime(2 * MINUTE_MS, MINUTE_MS);
  expect(slack.calls.get("views.publish")).toBe(calls);

  slack.clickInHome(alice);
  await expect.poll(() => home()).toContain("zebra1");
});

test("one that was left open is cleared at the next start", async () => {
  const { hilo, home } = await withOpenHome();
  await hilo.restart();
  await expect.poll(() => home()).toContain("I clear this page");
});
