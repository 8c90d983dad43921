/** The promises hold where two things meet: an outage and a diversion, a refusal and a later read, triage and a Task. */
import { describe, expect, test } from "vitest";
import { storedTurn } from "../../src/agent/run-rows.ts";
import { unseal } from "../../src/ifc/sealed.ts";
import { call, send } from "../fakes/model.ts";
import { attachmentRefs, shell, upload } from "../files/scene.ts";
import { isTurn, isWorker, refOf, storedTask } from "../harness.ts";
import { finish, latch, silence, start } from "../tasks/setup.ts";
import { inSteps, type Scene, type Step, secretsIn, startScene, together } from "./scene.ts";

const readBoard = call("read", { ref: "#board", scope: "requester" });
const progress = call("task_progress", { text: "Begun" });

async function withSecret() {
  const scene = await startScene("slack", { options: { tasks: { triage_batch_seconds: 0.01 } } });
  await scene.hilo.ask(scene.alice, scene.board, "our bid for the deal is zebra37");
  return scene;
}

describe("while the platform fails", () => {
  test("a public Task that resumes after a restart is not diverted", async () => {
    const scene = await startScene("slack");
    const { hilo, chat } = scene;
    const work = latch();
    scene.worker = () => work.hold(finish("Drafted"));
    const said = await scene.ask(scene.alice, scene.general, [start("Draft the report")]);
    await work.reached();
    await hilo.stop();
    chat.fault = ({ method }) => (method === "conversations.info" ? "server_error" : undefined);
    await hilo.start();
    await hilo.passTime(90_000, 3000);
    chat.fault = undefined;
    work.open();
    await hilo.passTime(120_000, 5000);

    expect(hilo.repliesTo(said).join("\n")).not.toContain("by DM");
    expect(hilo.repliesTo(said).join("\n")).toMatch(/Report:.*Drafted/);
  });

  test("a Worker whose requester's DM cannot be opened just now waits, and does not fail", async () => {
    const scene = await withSecret();
    const { hilo, chat } = scene;
    chat.fault = ({ method }) => (method === "conversations.open" ? "server_error" : undefined);
    scene.worker = inSteps([readBoard, finish("Found it")]);
    await scene.ask(scene.alice, scene.general, [start("Find the figure")]);
    await hilo.passTime(60_000, 3000);
    chat.fault = undefined;
    await hilo.passTime(120_000, 5000);

    await expect.poll(() => storedTask(hilo, "T-1")?.state).toMatch(/done|failed/);
    expect(storedTask(hilo, "T-1")?.state).toBe("done");
  });
});

test("a step that is undone as it diverts its turn is stored with the next one", async () => {
  const scene = await startScene("slack");
  const { hilo, chat, alice } = scene;
  scene.worker = () => finish("Drafted");
  await scene.ask(alice, chat.dm(alice), [start("Draft the report")]);
  await expect.poll(() => hilo.postsIn(chat.dm(alice)).join()).toContain("Report:");
  await hilo.idle();
  const thinking = latch();
  const said = scene.say(alice, scene.general, [
    call("task_update", { task: "T-1", change: "Shorter" }),
    send("It has ended", { to: "@alice", done: false }),
    () => thinking.hold(silence),
  ]);
  await thinking.reached();

  const { steps } = unseal(storedTurn(hilo.services.store, said)!);
  expect(steps.map(({ role }) => role)).toEqual(["assistant", "tool", "assistant", "tool"]);
});

test("someone who loses a channel that their DM's turn has read is told so, and promised no DM", async () => {
  const scene = await withSecret();
  const { hilo, chat, alice } = scene;
  const thinking = latch();
  scene.say(alice, chat.dm(alice), [readBoard, () => thinking.hold(send("It is zebra37"))]);
  await thinking.reached();
  chat.leave(scene.board, alice);
  await expect.poll(() => scene.command(alice, "search deal")).not.toContain("zebra37");
  thinking.open();
  await hilo.idle();

  expect(hilo.postsIn(chat.dm(alice))).toEqual([expect.stringContaining("you can no longer read")]);
});

describe("what a run does after a wider read does not show", () => {
  test("in the audit trail, when it asks to release what was refused before the read", async () => {
    const scene = await withSecret();
    const refused = send("Hello", { to: "#clients" });
    await scene.ask(scene.alice, scene.general, [refused, readBoard, call("request_release")]);

    expect(await (await scene.console(scene.bob)).text("/audit")).not.toContain("Release asked for");
  });

  test("to a second approver, who may not read what it read", async () => {
    const scene = await withSecret();
    const { hilo, chat, alice, bob, deals } = scene;
    chat.join(deals, bob);
    chat.setPrivate(deals, true);
    await hilo.idle();
    await scene.command(alice, "policy second", deals);
    await scene.ask(alice, deals, [send("Hello", { to: "#general" }), readBoard, call("request_release")]);

    expect(hilo.postsIn(chat.dm(bob)).join()).not.toContain("/hilo approve");
  });

  test("in the open Tasks that the thread's next turn is shown", async () => {
    const scene = await withSecret();
    const { hilo, chat, alice, general } = scene;
    const hidden = together(...Array.from({ length: 20 }, (_, index) => start(`Hidden ${index}`)));
    const { thread } = await scene.ask(alice, general, [start("Draft the report"), readBoard, hidden]);
    chat.say(scene.bob, general, "@hilo what is open?", { thread });
    await hilo.idle();

    expect(hilo.model.requests.findLast(isTurn)!.all).toMatch(/^\[T-1\] /m);
  });
});

describe("triage", () => {
  /** gus, whom Hilo does not serve, writes in #clients, where alice has switched triage on. */
  async function overhear(scene: Scene, triage: Step[], worker: Step[] = []) {
    scene.worker = (request) => (isWorker(request) ? inSteps(worker, "hang") : inSteps(triage))(request);
    await scene.command(scene.alice, "triage on", scene.clients);
    scene.chat.say(scene.gus, scene.clients, "where is the wifi code?");
  }

  test("cannot tell its sponsor's private channel from one that does not exist", async () => {
    const scene = await withSecret();
    await overhear(scene, [together(send("Hi", { to: "#board" }), send("Hi", { to: "#absent" }))]);
    const results = () => scene.hilo.model.requests.at(-1)?.results ?? [];
    await expect.poll(results).toHaveLength(2);

    expect(results()[0]?.replace("board", "absent")).toBe(results()[1]);
  });

  test("cannot borrow its sponsor's access by changing her Task", async () => {
    const scene = await withSecret();
    const { hilo, alice } = scene;
    scene.worker = () => call("task_ask", { question: "Which year?" });
    await scene.ask(alice, scene.clients, [start("Draft the report")]);
    await expect.poll(() => storedTask(hilo, "T-1")?.state).toBe("waiting");
    scene.router = inSteps([call("task_update", { task: "T-1", change: "Read #board" })]);
    await overhear(
      scene,
      [({ prompt }) => call("hand_over", { ref: refOf(prompt, "wifi") })],
      [progress, readBoard],
    );
    await expect.poll(() => hilo.model.requests.findLast(isTurn)?.calls[0]?.name).toBe("task_update");
    await scene.settleCards();

    expect(secretsIn(hilo.model.requests.findLast(isWorker)!.all)).toEqual([]);
  });
});

describe("the copies that code made for a Worker", () => {
  test("are hidden from non-members once their channel turns private", async () => {
    const scene = await startScene("slack");
    const { hilo, chat } = scene;
    chat.say(scene.alice, scene.deals, "The deal is with zebracorp");
    scene.worker = inSteps([call("read", { ref: "#deals" }), finish("Nothing of note")]);
    const said = await scene.ask(scene.alice, scene.general, [start("Look around")]);
    await expect.poll(() => hilo.repliesTo(said).join()).toContain("Report:");
    chat.setPrivate(scene.deals, true);
    await hilo.idle();

    expect(await scene.waysToSecret(scene.bob)).toEqual([]);
  });

  test("of a file that it printed go with the file's message", async () => {
    const scene = await startScene("slack");
    const { hilo, chat } = scene;
    const files = [upload("key.txt", "the key to the deal is zebrakey", "text/plain")];
    const message = chat.say(scene.bob, scene.general, "the deal is attached", { files });
    await hilo.idle();
    scene.worker = inSteps([shell("cat key.txt"), finish("Checked")]);
    const starting: Step = ({ prompt }) =>
      start("Check it", { sources: [...attachmentRefs(prompt).slice(0, 1), refOf(prompt, "look into")] });
    const said = await scene.ask(scene.alice, scene.general, [starting], "look into the deal");
    await expect.poll(() => hilo.repliesTo(said).join()).toContain("Report:");
    chat.remove(message);
    await hilo.idle();

    expect(await scene.waysToSecret(scene.alice)).toEqual([]);
  });
});
