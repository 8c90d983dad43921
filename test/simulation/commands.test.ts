import { expect, test } from "vitest";
import { startHilo } from "../harness.ts";
import { Dice } from "./dice.ts";
import { commandIn, inside, USAGES, VERBS } from "./internals.ts";

const IDS =
  "T-1 t1 T-0 T-99999999999999999999 S-1 ABCDEFG2 k2345678 e2345678.1 @alice #general <@U1> <#C1> <@>";
const VALUES = "https:// https://example.com/archives/C1/p1 2030-02-31 0000-00-00 -1 1e309 @Hilo /hilo";
const SYNTAX = "constructor __proto__ toString ';-- NEAR( \" % $& ../.. \\ ` ``` * ( [";
const CHARACTERS = "\0 \ud800 \u202e \u200b İ ß 日本語 👩‍👩‍👧";
const WORDS = [
  ...USAGES.flatMap((usage) => usage.match(/[a-z][a-z-]+:?/g) ?? []),
  ...[IDS, VALUES, SYNTAX, CHARACTERS].flatMap((words) => words.split(" ")),
  "x".repeat(1500),
];
const GAPS = [" ", " ", " ", " ", "", "  ", "\n", "\t", "\u00a0", ":", ", "];

function randomCommand(dice: Dice) {
  const verb = dice.one(dice.chance(0.9) ? VERBS : WORDS);
  const words = Array.from({ length: dice.below(5) }, () => dice.one(GAPS) + dice.one(WORDS));
  return (dice.chance(0.1) ? verb.toUpperCase() : verb) + words.join("");
}

test("whatever follows /hilo gets a reply that is no internal error", async () => {
  const hilo = await startHilo("slack");
  const { chat } = hilo;
  const dice = new Dice(1);
  const places = [hilo.general, chat.dm(chat.owner)];

  for (let count = 0; count < 3000; count++) {
    const text = randomCommand(dice);
    const request = {
      person: dice.one([chat.owner, hilo.alice]),
      conversation: dice.one(places),
      thread: "",
      text,
    };
    const reply = await inside(hilo.app, chat.workspace).command(request);
    expect(reply, JSON.stringify(text)).toMatch(/\S/);
    expect(reply, JSON.stringify(text)).not.toContain("failed on my side");
  }
  expect(hilo.model.requests).toEqual([]);
});

test("a message that starts with /hilo is a command, with or without a mention", () => {
  const dice = new Dice(2);
  for (let count = 0; count < 20_000; count++) {
    const command = randomCommand(dice).trim();
    if (command.length > 3900 || command.endsWith("@Hilo")) continue;
    const message = `${dice.one(["", "@Hilo ", "@Hilo: ", " \n"])}/hilo${dice.one([" ", "\n", "  "])}${command}`;
    expect(commandIn(message), JSON.stringify(message)).toBe(command);
  }
});

test("a sentence that only starts with a verb is left to the model", () => {
  const dice = new Dice(3);
  const prose = ["me", "with", "the", "invoices", "for", "March", "please", "いま", "señor"];
  for (let count = 0; count < 5000; count++) {
    const words = Array.from({ length: 1 + dice.below(6) }, () => dice.one(prose));
    const message = `@Hilo ${dice.one(VERBS)} ${words.join(" ")}`;
    expect(commandIn(message), message).toBeUndefined();
  }
});
