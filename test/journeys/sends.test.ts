import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { call, send } from "../fakes/model.ts";
import { untilSteady } from "../fakes/traffic.ts";
import { PLATFORMS, refOf, startHilo } from "../harness.ts";
import { startPuppets } from "../outside/puppet.ts";
import { citing, startScene } from "./scene.ts";

describe.each(PLATFORMS)("on %s", (platform) => {
  test("`to` takes a ref in brackets, as the model is shown it", async () => {
    const { hilo, chat, alice, bob, general, ask } = await startScene(platform);
    const question = chat.say(bob, general, "where is the wifi code?");
    await ask(alice, general, [({ prompt }) => send("On the fridge", { to: `[${refOf(prompt, "wifi")}]` })]);
    expect(hilo.repliesTo(question)).toEqual(["On the fridge"]);
  });

  test("a released post links only to the sources that its readers can read", async () => {
    const { hilo, chat, alice, bob, general, deals, board, ask, command } = await startScene(platform);
    await ask(bob, deals, [send("Noted.")], "the lease ends in April");
    chat.say(alice, board, "we move in May");
    const post = citing(["lease ends", "we move in May"], "send", { to: "#general", text: "We are moving" });
    await ask(alice, board, [post, call("request_release")]);
    await command(alice, `approve ${await hilo.releaseCode(alice)}`);
    await hilo.idle();

    const [released, ...others] = hilo.postsIn(general);
    expect(others).toEqual([]);
    expect(released).toContain("We are moving");
    expect(released).toContain(deals);
    expect(released).not.toContain(board);
  });
});

test("a connector call that was released gives the Worker its images", async () => {
  const server = fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-everything/dist/index.js"));
  const everything = { kind: "stdio", command: process.execPath, args: [server], audience: "workspace" };
  const { hilo, startTask } = await startPuppets({ connectors: { everything } });
  const worker = await startTask(hilo.alice, hilo.general);
  await worker.call("connector_call", { connector: "everything", tool: "get-tiny-image", arguments: {} });
  await worker.requestRelease();
  await worker.decide("approve");

  const { all, body } = await worker.next();
  expect(all).toContain("MCP logo");
  expect(JSON.stringify(body).includes("data:image/png")).toBe(true);
});

test("a post that waits from an earlier start goes out only once Hilo hears of changes again", async () => {
  const hilo = await startHilo("slack");
  const { chat } = hilo;
  let attempts = 0;
  chat.fault = ({ kind }) => (kind === "post" && ++attempts ? "rate_limited" : undefined);
  const said = chat.say(hilo.alice, hilo.general, "@hilo hello");
  await expect.poll(() => attempts).toBeGreaterThan(0);
  await hilo.stop();

  const [asked, allowed] = [Promise.withResolvers<void>(), Promise.withResolvers<undefined>()];
  chat.fault = ({ method }) => {
    if (method !== "apps.connections.open") return undefined;
    asked.resolve();
    return allowed.promise;
  };
  const starting = hilo.start();
  await asked.promise;
  // This is longer than the outbox pauses before it looks for a post, and shorter than any time-out.
  for (let seconds = 0; seconds < 8; seconds++) {
    hilo.clock.advance(1000);
    await untilSteady(() => chat.traffic.changes);
  }
  const early = hilo.repliesTo(said);
  allowed.resolve(undefined);
  await starting;

  expect(early).toEqual([]);
  await expect.poll(() => hilo.repliesTo(said)).toEqual(["Noted."]);
});
