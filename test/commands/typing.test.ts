import { describe, expect, test } from "vitest";
import { commandIn } from "../../src/commands/dispatch.ts";
import { PLATFORMS, setUpHilo, startHilo } from "../harness.ts";

test.each([
  ["**/hilo status**", "status"],
  ["@Hilo “/hilo tasks”.", "tasks"],
  ["**`/hilo approve AB12CD34`**", "approve AB12CD34"],
  ['/hilo facts add We say "yes"', 'facts add We say "yes"'],
  ["Hilo, stop", "stop"],
  ["cancel **T-12**", "cancel **T-12**"],
  ["schedules pause `S-3`", "schedules pause `S-3`"],
])("%j is a command", (message, command) => {
  expect(commandIn(message)).toBe(command);
});

test.each(["Hilo", "Hilo, stop the presses", '"stop" is not "cancel"', "cancel **T-12** and T-13"])(
  "%j is for the model",
  (message) => {
    expect(commandIn(message)).toBeUndefined();
  },
);

describe.each(PLATFORMS)("on %s", (platform) => {
  test("a slip is answered with what to type", async () => {
    const { chat, alice, general } = await startHilo(platform);
    const reply = (text: string) => chat.command(alice, general, text);

    expect(await reply("schedule")).toContain("Did you mean `/hilo schedules`?");
    expect(await reply("weather")).not.toContain("Did you mean");
    expect(await reply("cancel")).toContain("as in `/hilo cancel T-12`");
    expect(await reply("skills copy research-brief My Brief")).toContain("with hyphens for spaces");
  });

  test("a fact keeps the names of the people and public channels that it mentions", async () => {
    const hilo = await setUpHilo(platform);
    const { chat, bob, general } = hilo;
    const board = chat.addChannel("board", { private: true, members: [chat.owner] });
    await hilo.start();
    await chat.command(chat.owner, general, `facts add Ask <@${bob}> in <#${general}>, not <#${board}>`);

    const reply = await chat.command(bob, general, "facts");
    expect(reply).toContain("Ask @bob in #general, not");
    expect(reply).not.toContain("board");
  });

  test("an address in a reply leads where it did when it was typed", async () => {
    const { chat, general } = await startHilo(platform);
    await chat.command(
      chat.owner,
      general,
      "facts add Plans (https://example.com/~ops/q3_plan), not [x](y).",
    );

    const reply = await chat.command(chat.owner, general, "facts");
    expect(reply).toContain("(<https://example.com/~ops/q3_plan>), not ");
    expect(reply.replaceAll("\\", "")).toContain("not [x](y).");
  });
});
