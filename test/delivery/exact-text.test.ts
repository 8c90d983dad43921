import { expect, test } from "vitest";
import { outline, visible, withTextsApart } from "../../src/delivery/exact-text.ts";

test("ordinary text and emoji are left as they are", () => {
  const text = "Grüße, 世界 👩‍👩‍👧 ❤️\n\n  indented <b>";
  expect(visible(text)).toBe(text);
});

test("no two values look the same, even where blanks and unseen characters do not show", () => {
  const pieces = [
    "a",
    " ",
    "\n",
    "\t",
    "\r",
    "\u00a0",
    "\u200d",
    "\u202e",
    "\0",
    "\ud800",
    "⇥",
    "␣",
    "↵",
    "<U+200D>",
  ];
  const values = pieces.flatMap((a) => ["", ...pieces].flatMap((b) => ["", ...pieces].map((c) => a + b + c)));
  const asSeen = (text: string) =>
    text
      .replaceAll(/[\u200d\u202e\0\r]/g, "")
      .replaceAll(/[\t\u00a0]/g, " ")
      .replaceAll(/ +$/gm, "")
      .replaceAll(/^\n+|\n+$/g, "");
  expect(new Set(values.map((value) => asSeen(visible(value)))).size).toBe(new Set(values).size);
});

test("a text is set apart from its JSON, and a string cannot pass for one that is", () => {
  const json = {
    sql: 'SELECT "a"\nFROM b',
    fake: "(Text 1, below)",
    'odd"key': ["1", 1, { a: null, b: [] }, [{}]],
  };
  expect(withTextsApart((quote) => outline(quote, json).join("\n"))).toEqual({
    text: 'sql: (Text 1, below)\nfake: "(Text 1, below)"\n"odd\\"key":\n  - "1"\n  - 1\n  - a: null\n    b: []\n  - - {}',
    fields: [{ name: "Text 1", value: json.sql }],
  });
});
