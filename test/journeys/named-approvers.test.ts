import { describe, expect, test } from "vitest";
import { HOUR_MS } from "../../src/support/clock.ts";
import { signIn } from "../console/visitor.ts";
import { call } from "../fakes/model.ts";
import { inputsOf, isTurn, isWorker, PLATFORMS, type PlatformName, setUpHilo } from "../harness.ts";
import { startWithTriggers } from "../tasks/triggers.ts";
import { ASK, READ_LOGS, rollBack, startDeploys } from "./deploys.ts";
import { inSteps, type Step, together } from "./scene.ts";

const NOT_NAMED = "Only an approver whom an owner has named";
const NOT_YOURS = "not one of yours";
const FINISH = call("task_finish", { summary: "Finished.", findings: [] });
const READ_BOARD = call("search", { query: "zebra", scope: "requester" });

/** The developer alice asks. She and carol are on call, and dave is named in person. Bob is neither. */
async function setUp(platform: PlatformName, steps: Step[] = [rollBack(), ASK]) {
  const worker = inSteps(steps, FINISH);
  const hilo = await setUpHilo(platform, {
    speed: 20,
    script(request) {
      if (isWorker(request)) return worker(request);
      const isAsked = inputsOf(request).includes("roll back") && request.calls.length === 0;
      return isAsked ? call("task_start", { goal: "Undo v42" }) : call("stay_silent", { reason: "Done." });
    },
  });
  const { chat, alice, general } = hilo;
  const [carol, dave] = [chat.addPerson("carol"), chat.addPerson("dave")];
  const oncall = chat.addGroup("oncall", [alice, carol]);
  const deploys = await startDeploys(hilo.folder);
  deploys.configure([oncall, dave]);

  const prompts = () => chat.posts.filter(({ text }) => text.includes("May I"));
  const code = () => /approve (\w{8})/.exec(chat.shown.map(({ text }) => text).join())?.[1] ?? "";
  const toldWorker = () => hilo.model.requests.findLast(isWorker)?.all ?? "";
  return {
    ...deploys,
    hilo,
    chat,
    alice,
    bob: hilo.bob,
    carol,
    dave,
    oncall,
    prompts,
    toldWorker,
    answer: (person: string, verb = "approve") => chat.command(person, general, `${verb} ${code()}`),
    ask: async (conversation = general, count = 1) => {
      const said = chat.say(alice, conversation, "@hilo roll back");
      await expect.poll(() => prompts().length).toBe(count);
      return said;
    },
  };
}

describe.each(PLATFORMS)("on %s", (platform) => {
  test("the prompt stands in the thread, and only a named approver's answer counts, once", async () => {
    const { hilo, chat, alice, bob, carol, dave, ask, answer, prompts, rollbacks, toldWorker } =
      await setUp(platform);
    const gus = chat.addPerson("gus", { guest: true });
    await hilo.start();
    await chat.command(chat.owner, hilo.general, "guests allow @gus");
    const said = await ask();

    const prompt = prompts()[0];
    expect(prompt).toMatchObject({ conversation: said.conversation, thread: said.thread });
    expect(prompt.text).toContain('to: "v41"');
    expect(new Set(prompt.pinged)).toEqual(new Set([carol, dave]));
    for (const person of [alice, bob, chat.owner])
      expect(await chat.click(person, prompt, "Approve")).toContain(NOT_NAMED);
    expect(await answer(bob, "deny")).toContain(NOT_NAMED);
    expect(await answer(gus)).toContain(NOT_YOURS);
    expect(rollbacks()).toEqual([]);

    const replies = await Promise.all([chat.click(carol, prompt, "Approve"), answer(dave)]);
    expect(replies.filter((reply) => reply.includes("has been used"))).toHaveLength(1);
    const outcome = /(carol|dave) approved it. I made the call, with success/;
    await expect.poll(() => prompts()[0]?.text).toMatch(outcome);
    await expect.poll(toldWorker).toMatch(outcome);
    expect(prompts()[0]?.buttons).toEqual([]);
    expect(rollbacks()).toEqual(['{"to":"v41"}']);
    expect(chat.posts.filter(({ conversation }) => conversation !== hilo.general)).toEqual([]);
  });

  test("an approver can type the code in the thread, with no mention", async () => {
    const { hilo, chat, carol, ask, prompts, rollbacks } = await setUp(platform);
    await hilo.start();
    const { thread } = await ask();
    chat.say(carol, hilo.general, /approve \w{8}/.exec(prompts()[0]?.text ?? "")?.[0] ?? "", { thread });
    await expect.poll(rollbacks).toEqual(['{"to":"v41"}']);
  });

  test("membership is checked at the answer", async () => {
    const { hilo, chat, bob, carol, oncall, ask, answer, prompts, rollbacks } = await setUp(platform);
    await hilo.start();
    await ask();
    chat.setGroupMembers(oncall, [bob]);
    await chat.settled();
    expect(await answer(carol)).toContain(NOT_NAMED);
    expect(await answer(bob, "deny")).toBe("bob denied it, so nothing was done.");
    await expect.poll(() => prompts()[0]?.text).toContain("bob denied it");
    expect(rollbacks()).toEqual([]);
  });

  test("a Task that has read more than its thread may asks by DM, and only those who may read that", async () => {
    const { hilo, chat, alice, bob, carol, dave, oncall, ask, answer, prompts, rollbacks } = await setUp(
      platform,
      [READ_BOARD, rollBack("roll_back", "zebra"), ASK],
    );
    chat.setGroupMembers(oncall, [bob, carol]);
    const board = chat.addChannel("board", { private: true, members: [alice, bob, carol] });
    await hilo.start();
    chat.say(alice, board, "The zebra release is secret");
    await hilo.idle();
    await ask(hilo.general, 2);

    const where = prompts().map(({ conversation }) => conversation);
    expect(new Set(where)).toEqual(new Set([chat.dm(bob), chat.dm(carol)]));
    await expect.poll(() => hilo.postsIn(chat.dm(alice)).join()).toContain("waiting for bob or carol");
    expect(await answer(dave)).toContain(NOT_YOURS);
    expect(await (await signIn(await chat.command(dave, board, "console"))).text("/releases")).not.toContain(
      "zebra",
    );
    chat.leave(board, bob);
    await chat.settled();
    expect(await answer(bob)).toContain(NOT_YOURS);

    await answer(carol);
    await expect.poll(() => hilo.postsIn(chat.dm(alice)).join()).toContain("carol approved it. I made");
    await expect.poll(() => prompts().flatMap(({ buttons }) => buttons)).toEqual([]);
    expect(rollbacks()).toHaveLength(1);
    expect(hilo.postsIn(hilo.general).join()).not.toMatch(/zebra|approv/);
  });
});

test("asked in a DM, which no approver reads, the Worker is told why nobody can approve", async () => {
  const { hilo, chat, alice, prompts, toldWorker } = await setUp("slack");
  await hilo.start();
  chat.say(alice, chat.dm(alice), "roll back");
  await expect.poll(toldWorker).toContain("in a channel that an approver reads");
  expect(prompts()).toEqual([]);
});

test("neither another spelling nor a waiver of the tool gets round its approvers", async () => {
  const { hilo, alice, dave, configure, ask, answer, rollbacks } = await setUp("slack", [
    together(rollBack(), rollBack("RollBack")),
    ASK,
  ]);
  configure([dave], { unconfirmed: ["roll_back", "RollBack"] });
  await hilo.start();
  await ask();
  expect(await answer(alice)).toContain(NOT_NAMED);
  expect(rollbacks()).toEqual([]);
  await answer(dave);
  await expect
    .poll(() => hilo.postsIn(hilo.general).join())
    .toContain("I made number 1, with success. I tried number 2, and got an error");
});

test("a prompt that its requester got lapses once an owner has named approvers", async () => {
  const { hilo, alice, dave, configure, ask, answer, rollbacks } = await setUp("slack");
  configure(undefined);
  await hilo.start();
  await ask();
  await hilo.stop();
  configure([dave]);
  await hilo.start();
  expect(await answer(alice)).toContain("it lapsed");
  expect(rollbacks()).toEqual([]);
});

test("an approver who changes the Task becomes a requester, and cannot approve what comes of that", async () => {
  const steps = [rollBack(), ASK, rollBack("roll_back", "v40"), ASK];
  const { hilo, chat, carol, dave, ask, prompts, rollbacks } = await setUp("slack", steps);
  await hilo.start();
  await ask();
  await chat.command(carol, hilo.general, "task T-1 change go back to v40");
  await expect.poll(() => prompts().length).toBe(2);
  const [withdrawn, second] = prompts();
  expect(withdrawn.text).toContain("it was withdrawn");
  expect(second.pinged).toEqual([dave]);
  expect(await chat.click(carol, second, "Approve")).toContain(NOT_NAMED);
  await chat.click(dave, second, "Approve");
  await expect.poll(rollbacks).toEqual(['{"to":"v40"}']);
});

test.each(["its own Task", "a Task that follows from its result"])(
  "an approver whose message has set off a trigger cannot approve the call of %s",
  async (which) => {
    const team = await startWithTriggers("slack");
    const { hilo, chat, bob, general } = team;
    const carol = chat.addPerson("carol");
    const { configure, rollbacks } = await startDeploys(hilo.folder);
    configure([bob, carol]);
    await hilo.restart();
    await team.setUp({ on: "message", words: ["broken"] });
    const rollingBack = inSteps([rollBack(), ASK], FINISH);
    team.router = inSteps([call("task_start", { goal: "Undo v42" })]);
    team.worker = (request) =>
      which === "its own Task" || request.all.includes("Undo v42") ? rollingBack(request) : FINISH;

    chat.say(bob, general, "v42 is broken, go back to v41");
    const prompts = () => chat.posts.filter(({ text }) => text.includes("May I"));
    await expect.poll(prompts).toHaveLength(1);
    const [prompt] = prompts();
    expect(await chat.click(bob, prompt, "Approve")).toContain(NOT_NAMED);
    expect(prompt.pinged).toEqual([carol]);
    await chat.click(carol, prompt, "Approve");
    await expect.poll(rollbacks).toHaveLength(1);
  },
);

test("whoever has set off a trigger is not its second reader either", async () => {
  const team = await startWithTriggers("slack");
  const { hilo, chat, bob, general } = team;
  (await startDeploys(hilo.folder)).configure(undefined);
  await hilo.restart();
  await team.command(chat.owner, "policy second");
  await team.setUp({ on: "message", words: ["broken"] });
  await team.ask(chat.owner, general, []);
  team.worker = inSteps([rollBack(), ASK], FINISH);

  chat.say(bob, general, "v42 is broken, go back to v41");
  const asked = () => chat.posts.filter(({ text }) => text.includes("May I"));
  await expect.poll(asked).toHaveLength(1);
  expect(asked()[0]?.conversation).toBe(chat.dm(chat.owner));
});

test("the console offers it to the approvers alone, and it expires as any release does", async () => {
  const { hilo, chat, alice, carol, ask, answer, prompts, rollbacks } = await setUp("slack");
  await hilo.start();
  await ask();
  const pageOf = async (person: string) =>
    (await signIn(await chat.command(person, hilo.general, "console"))).text("/releases");
  expect(await pageOf(carol)).toContain("v41");
  expect(await pageOf(alice)).not.toContain("v41");
  hilo.clock.advance(HOUR_MS);
  await expect.poll(() => prompts()[0]?.text).toContain("it expired");
  expect(await answer(carol)).toContain("it expired");
  expect(rollbacks()).toEqual([]);
});

test("while Slack cannot list the groups, nobody approves as a member of one, and the prompt stays", async () => {
  const { hilo, chat, carol, ask, answer, rollbacks } = await setUp("slack");
  await hilo.start();
  await ask();
  chat.fault = ({ method }) => (method === "usergroups.list" ? "rejected" : undefined);
  expect(await answer(carol)).not.toContain("approved");
  expect(rollbacks()).toEqual([]);
  chat.fault = undefined;
  expect(await answer(carol)).toContain("carol approved it");
  await expect.poll(rollbacks).toHaveLength(1);
});

test("approvers under a name that the connector lacks do not leave the tool to its requester", async () => {
  const { hilo, chat, alice, dave, configure, prompts, rollbacks, toldWorker } = await setUp("slack", [
    READ_LOGS,
    rollBack("undo"),
    ASK,
  ]);
  const tools = { logs: { path: "/logs" }, undo: { method: "POST", path: "/roll-back" } };
  configure([dave], { tools, unconfirmed: ["undo"] });
  await hilo.start();
  chat.say(alice, hilo.general, "@hilo roll back");

  await expect.poll(toldWorker).toContain("Nothing has been refused");
  expect(toldWorker()).toContain("v42: 500 on /pay");
  expect(toldWorker()).toContain("names approvers for roll_back, but the connector deploys has no such tool");
  expect([prompts(), rollbacks()]).toEqual([[], []]);
  const status = () => chat.command(chat.owner, hilo.general, "status");
  expect(await status()).toContain("has no such tool");
  configure([dave]);
  await expect.poll(status).not.toContain("has no such tool");
});

test("approvers' ids that belong to nobody are named as the cause", async () => {
  const { hilo, chat, alice, configure, prompts, toldWorker } = await setUp("slack");
  configure(["S0NOSUCH1"]);
  await hilo.start();
  chat.say(alice, hilo.general, "@hilo roll back");
  await expect.poll(toldWorker).toContain("those ids belong to no person or group");
  expect(prompts()).toEqual([]);
});

test("the Router knows a connector without a description by its tools, and that a prompt may be for others", async () => {
  const { hilo, chat, alice, carol, ask } = await setUp("slack");
  await hilo.start();
  const { thread } = await ask();
  await hilo.ask(alice, hilo.general, "@hilo carol said yes on the phone", thread);
  const shown = hilo.model.requests.findLast(isTurn)?.all;
  expect(shown).toContain("- deploys: Its tools include roll_back, logs");
  expect(shown).toContain("it may name others");
  expect(await chat.command(carol, hilo.general, "status")).toContain("approval: 1, where I asked you");
});
