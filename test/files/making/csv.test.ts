import { expect, test } from "vitest";
import { make } from "./scene.ts";

async function csvOf(text: string) {
  const { bytes, notes } = await make("csv", text);
  return [Buffer.from(bytes).toString(), ...notes];
}

test("a CSV with no formula is saved to the letter", async () => {
  const text = '"a",b\r\n-1.5e-07,+1 (415) 555-0100\r\n@ana,- call (maybe)\r\n=,-$5\r\n';
  expect(await csvOf(text)).toEqual([text]);
});

test("a cell that a spreadsheet would run becomes text, and the Worker is told", async () => {
  expect(await csvOf('a;b\n=1+1;1,5\n"+SUM(1;2)";-3\n@SUM(A1);-a|b!c\n')).toEqual([
    `a;b\n"'=1+1";1,5\n"'+SUM(1;2)";-3\n"'@SUM(A1)";"'-a|b!c"\n`,
    expect.stringContaining("would run 4 of its cells"),
  ]);
});
