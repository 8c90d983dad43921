import * as fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, it } from "vitest";
import { readCsv } from "../../../src/files/documents/csv.ts";

describe("reading a CSV", () => {
  it.each([
    [
      "semicolons and decimal commas",
      "item;sum\nDesk;1.234,50\nLamp;7,5",
      "item,sum\nDesk,1234.50\nLamp,7.5\n",
    ],
    ["quoted thousands", 'item,sum\nDesk,"1,234.50"\nLamp,"2,000"', "item,sum\nDesk,1234.50\nLamp,2000\n"],
    ["Swiss and French groups", "a;b\n1'234.5;1\u202f234,5", "a,b\n1234.5,1234.5\n"],
    ["a mark that another column proves", "units;sum\n1.200;7,50", "units,sum\n1200,7.50\n"],
    ["groups and signs with no fraction", "item;sum\nDesk;−1\u00a0200", "item,sum\nDesk,-1200\n"],
    ["a margin", ";Sales\n;item;sum\n;Desk;3", "item,sum\nDesk,3\n"],
    ["no header", "1,5;2,5\n3,5;4,5", "1.5,2.5\n3.5,4.5\n"],
    ["one column of decimal commas", "sum\n1,5\n2\n2,25", "sum\n1.5\n2\n2.25\n"],
    ["titles and empty rows", "Sales, 2026\nDraft;\n\nitem;sum\n;\nDesk;3", "item,sum\nDesk,3\n"],
    ["Excel's sep line", "sep=;\nitem;sum\nDesk;3", "item,sum\nDesk,3\n"],
    ["a nameless first column", ",sum\n0,3\n1,4", ",sum\n0,3\n1,4\n"],
    [
      "codes and addresses",
      "zip;host;sum\n01067;10.100.200.250;1,5",
      "zip,host,sum\n01067,10.100.200.250,1.5\n",
    ],
    [
      "delimiters and breaks in cells",
      'item;note\nDesk;"oak; big,\nbrown"',
      'item,note\nDesk,"oak; big,\nbrown"\n',
    ],
  ])("understands %s", (_, written, expected) => {
    expect(readCsv(written).text).toBe(expected);
  });

  it("has nothing to say about a clean file", () => {
    const clean = "day,item,sum\n2026-02-01,Desk,1.5\n2026-02-02,Lamp,-3\n";

    expect(readCsv(clean)).toEqual({ text: clean, notes: [] });
  });

  it.each([
    ["item;sum\nDesk;1.234\nLamp;12", 'Column "sum" is ambiguous', "1.234"],
    ["item;sum\nDesk;1,5\nLamp;2.5", 'Column "sum" is ambiguous', '"1,5"'],
    ["day,sum\n01/02/2026,3", "the day or the month may come first", "01/02/2026"],
    ["item,sum\nDesk,n/a\nLamp,4", "not plain numbers", "n/a"],
    ["item,sum\nDesk,$12", "not plain numbers", "$12"],
    ["item,sum\nDesk,3\nTotal,3", "Row 3 may be a total", "Total,3"],
    ["item,sum\nDesk,3\nLamp,1,5\nMat,2", "Row 3 has more cells than the header", "Lamp,1,5"],
  ])("leaves %j as written, and tells of its doubt", (written, note, kept) => {
    const { text, notes } = readCsv(written);

    expect(notes.join("\n")).toContain(note);
    expect(text).toContain(kept);
  });

  it("refuses an open quotation mark, which would swallow the rows after it", () => {
    expect(() => readCsv('item,sum\n"Desk,3\nLamp,4')).toThrow("Row 2 has a quotation mark");
  });

  it("finds the same amounts however a country writes them", () => {
    const cents = fc.array(fc.integer({ min: -1e11, max: 1e11 }), { minLength: 1 });
    const locales = fc.constantFrom("en-US", "en-IN", "de-DE", "de-CH", "fr-FR", "sv-SE");
    const property = fc.property(
      cents,
      locales,
      fc.constantFrom(",", ";", "\t"),
      (all, locale, delimiter) => {
        const amounts = all.map((amount) => amount / 100);
        const rows = amounts.map((amount) => [
          "Desk",
          amount.toLocaleString(locale, { minimumFractionDigits: 2 }),
        ]);

        const { text } = readCsv(Papa.unparse([["item", "sum"], ...rows], { delimiter }));

        const lines = text.trim().split("\n").slice(1);
        expect(lines.map((line) => Number(line.replace("Desk,", "")))).toEqual(amounts);
      },
    );
    return fc.assert(property, { seed: 6, numRuns: 200 });
  });
});
