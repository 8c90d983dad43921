import { expect, test } from "vitest";
import { whoSees } from "../../src/directory/names.ts";
import { inline } from "../../src/support/inline.ts";
import { call } from "../fakes/model.ts";
import { startScene } from "../journeys/scene.ts";

test("a line is cut between words, unless it has no space near its end", () => {
  expect(inline("Write a short digest. Do not guess", 26)).toBe("Write a short digest. Do…");
  expect(inline(`a ${"長".repeat(20)}`, 6)).toBe("a 長長長長…");
});

test("replies to commands are in people's words", async () => {
  const { hilo, chat, alice, bob, general, board, ask, command } = await startScene("slack");
  const tomorrow = new Date(hilo.clock.now() + 86_400_000).toISOString().slice(0, 16);
  await ask(alice, general, [
    call("trigger", { on: "message", words: ["FIRING"], goal: "Look into it" }),
    call("schedule", { id: "S-1", do: "pause", when: `${tomorrow}Z` }),
  ]);
  expect(await command(alice, "schedules")).toMatch(/paused by alice until .*, and after that listens/);
  expect(await command(alice, "why")).toMatch(/thread of your latest message.*\d\d:\d\d[^.]* I was shown/s);
  expect(await command(alice, "why")).not.toMatch(/For e\w{7}/);
  expect(await command(alice, "remind me at 5")).toContain("mention me");

  const { directory } = hilo.services;
  await directory.resolve([board, chat.dm(alice), chat.dm(bob)]);
  expect(whoSees(directory, [board, chat.dm(alice)])).toBe("alice alone");
  expect(whoSees(directory, [board, chat.dm(bob)])).not.toContain("alone");
});
