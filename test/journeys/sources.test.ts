import { describe, expect, test } from "vitest";
import { call, type Script } from "../fakes/model.ts";
import { isTurn, isWorker, linkTo, PLATFORMS, refOf } from "../harness.ts";
import { citing, inSteps, type Scene, startScene } from "./scene.ts";

async function briefIn({ hilo }: Scene) {
  await expect.poll(() => hilo.model.requests.some(isWorker)).toBe(true);
  return hilo.model.requests.find(isWorker)?.prompt ?? "";
}

describe.each(PLATFORMS)("on %s", (platform) => {
  test("a brief has the DM message that was cited, and no other of that DM", async () => {
    const scene = await startScene(platform);
    const dm = scene.chat.dm(scene.alice);
    await scene.ask(scene.alice, dm, [], "the zebra deal is off");
    await scene.ask(
      scene.alice,
      dm,
      [citing(["S3 was 670"], "task_start", { goal: "Redo it" })],
      "S3 was 670",
    );
    const brief = await briefIn(scene);
    expect(brief).toContain("S3 was 670");
    expect(brief).not.toContain("zebra");
  });

  test("a brief has a thread once, however many of its messages are cited", async () => {
    const scene = await startScene(platform);
    const { chat, alice, bob, general } = scene;
    const { thread } = await scene.ask(alice, general, [], "checkout is down");
    const cited = ["pool is full", "rolled back", "all clear"];
    for (const text of ["uncited aside", ...cited]) await scene.hilo.ask(bob, general, text, thread);
    scene.router = inSteps([citing(cited, "task_start", { goal: "Write" })]);
    chat.say(alice, general, "@hilo write it up", { thread });
    expect((await briefIn(scene)).match(/uncited aside/g)).toHaveLength(1);
  });

  test("a hint names the channel to read on in, and gives an id only where the name is ambiguous", async () => {
    const scene = await startScene(platform);
    const { hilo, chat, alice, deals, general } = scene;
    const first = chat.say(alice, deals, "we take SQS");
    await hilo.idle();
    hilo.clock.advance(1000);
    await hilo.ask(alice, deals, "scrap that");
    async function hint() {
      await scene.ask(alice, general, [call("read", { ref: linkTo(hilo, first) })]);
      return hilo.model.requests.findLast(isTurn)?.last;
    }
    expect(await hint()).toContain('read "#deals" with since');
    if (platform === "slack") return;
    chat.addChannel("deals");
    await hilo.restart();
    expect(await hint()).toContain(`read "#${deals}" with since`);
  });

  test("a footer has a title once, and names a cited file unless its readers may not know it", async () => {
    const scene = await startScene(platform);
    const { hilo, chat, alice, general, board } = scene;
    const files = (name: string) => [{ name, mediaType: "text/plain", bytes: Buffer.from("670") }];
    chat.say(alice, general, "first figure");
    chat.say(alice, general, "second figure");
    chat.say(alice, general, "the export", { files: files("spend.txt") });
    chat.say(alice, board, "the plan", { files: files("zebra.txt") });
    await hilo.idle();
    const read = call("read", { ref: "here" });
    const answer: Script = ({ all }) =>
      call("send", {
        to: "here",
        text: "It is 670.",
        sources: [refOf(all, "first figure"), refOf(all, "second figure"), `${refOf(all, "the export")}.1`],
      });
    const [reply = ""] = hilo.repliesTo(await scene.ask(alice, general, [read, answer]));
    expect(reply.match(/#general, alice/g)).toHaveLength(1);
    expect(reply.match(/https:/g)).toHaveLength(3);
    expect(reply).toContain('"spend.txt", alice');

    const passOn: Script = ({ all }) =>
      call("send", { text: "It is agreed.", to: "#general", sources: [`${refOf(all, "the plan")}.1`] });
    await scene.ask(alice, board, [read, passOn, call("request_release")]);
    await scene.command(alice, `approve ${await hilo.releaseCode(alice)}`);
    await hilo.idle();
    expect(hilo.postsIn(general).at(-1)).toContain("It is agreed.");
    expect(hilo.postsIn(general).join()).not.toContain("zebra");
  });
});
