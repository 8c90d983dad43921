import * as fc from "fast-check";
import { expect, test } from "vitest";
import { draftTextOf } from "../../src/delivery/draft-text.ts";

const sending = (text: string) => JSON.stringify({ to: "here", text, sources: [] });

test.each([
  ["We ship on **Friday**, at 3.5 times the speed. ", "We ship on **Friday**, at 3.5 times the speed. "],
  ["Edit `config.yaml` at app.ts:12 in v2.10. ", "Edit `config․yaml` at app․ts:12 in v2.10. "],
  ["[a]: //x.example [b]: http:x.example www.x.example ", "[a]: … [b]: … www․x․example "],
  ["Ask @alice or <!here> now", "Ask … or … "],
  ["See [the plan](https://x.example/a), or ![it](https://x.example/i.png) ", "See [the plan], or ![it] "],
  ["At https://x.example, x.example/secret or 10.0.0.1 ", "At … x․example/secret or 10․0․0․1 "],
  ["Try &#64;here or h\\ttp ", "Try … or … "],
  ["结论：下周发布，见 secret.рф 再说", "结论：下周发布，见 secret․рф 再说"],
])("of %j, a draft shows %j", (text, shown) => {
  expect(draftTextOf(sending(text))).toEqual({ text: shown, isWhole: true });
});

test.each([
  '{"to": "#board", "text": "Some words ',
  '{"to": "hereford", "text": "Some words ',
  '{"text": "Some words ", "to": "her',
  '{"to": "here", "te',
  '{"to": "here", "text": 5',
  "]",
  "",
])("%s is no answer for here", (json) => {
  expect(draftTextOf(json)).toBeUndefined();
});

test("however it is cut, a draft only grows, and has no address or mention", () => {
  const pieces = [
    "word",
    " ",
    " ",
    "\n",
    "@",
    "here",
    ".",
    "com",
    "http",
    "://",
    "[",
    "](",
    ")",
    "<",
    "é",
    "😀",
    '"',
    "\\",
  ];
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 20 }), (chosen) => {
    const json = sending(chosen.join(""));
    let shown = "";
    for (let end = 0; end <= json.length; end++) {
      const { text = shown } = draftTextOf(json.slice(0, end)) ?? {};
      expect(text).not.toMatch(/[@<]|:\/\/|\]\(|\w\.\p{L}/u);
      expect(text.isWellFormed()).toBe(true);
      // The parser trims what is unfinished, so the text may fall back to an earlier word for a moment.
      if (!shown.startsWith(text)) expect(text.startsWith(shown)).toBe(true);
      if (text.length > shown.length) shown = text;
    }
  });
  return fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a dotted name in a draft is no host's", () => {
  expect(URL.canParse(`https://${draftTextOf(sending("secret.example "))?.text.trim()}`)).toBe(false);
});
