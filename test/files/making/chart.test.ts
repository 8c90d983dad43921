import sharp from "sharp";
import { expect, test } from "vitest";
import { readSpec } from "../../../src/files/making/chart-spec.ts";
import { machineFonts } from "../../../src/files/making/machine-fonts.ts";
import { TaskFiles } from "../../../src/files/making/task-files.ts";
import { make } from "./scene.ts";

const FOLDER = { "sales.csv": 'city,sum,price,day\nKöln,10,"$1,200",01/02/2026\nWien,30,$5,02/02/2026' };
const cjkFonts = await machineFonts([]);

function chart(changes: object = {}, fonts: Uint8Array[] = []) {
  const encoding = { x: { field: "city" }, y: { field: "sum", type: "quantitative" } };
  const spec = { data: { url: "sales.csv" }, mark: "bar", encoding, ...changes };
  return make("png", JSON.stringify(spec), FOLDER, fonts);
}

async function barPixels(png: Uint8Array) {
  const pixels = await sharp(png).removeAlpha().raw().toBuffer();
  return pixels.toString("latin1").split("\x2b\x6c\xb0").length - 1;
}

test("bars are drawn to the values in the folder's file, and expressions work", async () => {
  const encoding = {
    x: { field: "city" },
    y: { field: "sum", type: "quantitative", scale: { domain: [0, 60] } },
  };

  const plain = await chart({ encoding });
  const doubled = await chart({ encoding, transform: [{ calculate: "datum.sum * 2", as: "sum" }] });

  expect(plain.notes).toEqual([]);
  expect((await sharp(plain.bytes).metadata()).width).toBeGreaterThan(1400);
  expect((await barPixels(doubled.bytes)) / (await barPixels(plain.bytes))).toBeCloseTo(2, 1);
});

test("a long title and long labels are wrapped, and do not stretch the picture", async () => {
  const values = ["Nord", "Sud", "Est", "Ouest"].map((side) => ({
    city: `Société Générale de Transports Frigorifiques du ${side}`,
    sum: 1,
  }));

  const { bytes } = await chart({ title: "Sales rose in every city. ".repeat(6), data: { values } });

  const { width, height } = await sharp(bytes).metadata();
  expect(width).toBeLessThan(1800);
  expect(height).toBeLessThan(1250);
});

test("with format.parse, a date needs a pattern that fits it, and other fields are checked as ever", async () => {
  const parsedBy = (day: string, field = "sum") =>
    chart({
      data: { url: "sales.csv", format: { parse: { day } } },
      encoding: { x: { field: "day", type: "temporal" }, y: { field, type: "quantitative" } },
    });

  expect((await parsedBy("date:'%d/%m/%Y'")).notes).toEqual([]);
  await expect(parsedBy("date")).rejects.toThrow("Write its dates as 2026-03-15");
  await expect(parsedBy("date:'%d.%m.%Y'")).rejects.toThrow('"01/02/2026", which does not fit');
  await expect(parsedBy("date:'%d/%m/%Y'", "price")).rejects.toThrow("Write its numbers as 1234.5");
});

test("months keep the order of the data", async () => {
  const data = { values: ["Jan", "February", "Mar 2026"].map((city, sum) => ({ city, sum })) };
  const sortedBy = (sort?: string) =>
    chart({ data, encoding: { x: { field: "city", sort }, y: { field: "sum", type: "quantitative" } } });

  expect(Buffer.compare((await sortedBy()).bytes, (await sortedBy("y")).bytes)).toBe(0);
});

test.each([
  [{ fold: ["sum", "price"] }, "value"],
  [{ joinaggregate: [{ op: "sum", field: "price", as: "total" }] }, "sum"],
  [{ filter: "datum.sum > 0" }, "price"],
])("behind %j, an amount that is no number is warned of", async (transform, field) => {
  const data = { values: ["1.234,50", 70].map((price) => ({ sum: 1, price })) };

  const { notes } = await chart({
    data,
    transform: [transform],
    encoding: { y: { field, type: "quantitative" } },
  });

  expect(notes).toContainEqual(expect.stringContaining('The field "price" holds "1.234,50"'));
});

test.each([
  ["temporal", ["2026-01-01", "2026-06-01"], { timeUnit: "utcyearmonth", title: "at" }],
  ["temporal", ["2025", "2026"], { timeUnit: "utcyear", title: "at" }],
  ["temporal", ["2026-01-01", "2026-01-02"], { timeUnit: undefined }],
  ["quantitative", [2024, 2026], { axis: { format: "d", tickMinStep: 1 } }],
])("a %s axis of %j is labelled by its periods", (type, times, added) => {
  const x = { field: "at", type };
  const json = JSON.stringify({ data: { values: times.map((at) => ({ at })) }, encoding: { x } });

  expect(readSpec(json, new TaskFiles(new Map())).spec).toHaveProperty("encoding.x", { ...x, ...added });
});

// Two missing glyphs would be the same box, or the same gap.
async function drawsDifferently(a: string, b: string, fonts: Uint8Array[] = []) {
  const titled = (text: string) => chart({ title: { text, font: "No Such Font" } }, fonts);
  return !Buffer.from((await titled(a)).bytes).equals((await titled(b)).bytes);
}

test("text is drawn in Hilo's own fonts", async () => {
  expect(await drawsDifferently("Ж", "₹")).toBe(true);
});

test.skipIf(cjkFonts.length === 0)("with a CJK font on the machine, CJK text is drawn", async () => {
  expect(await drawsDifferently("請", "求", cjkFonts)).toBe(true);
});

test.each([
  [{ title: "売上" }, "No font here has 売 (U+58F2)"],
  [
    { transform: [{ lookup: "city", from: { data: { url: "../a.json" }, key: "k" }, as: "x" }] },
    "no URL or other file",
  ],
  [{ mark: { type: "image", url: "a.png" } }, "cannot hold image marks"],
  [{ encoding: { x: { field: "town" } } }, 'The data has no field "town". It has "city", "sum"'],
  [{ encoding: { x: { field: "price", aggregate: "sum" } } }, 'holds "$1,200". Write its numbers as'],
  [{ encoding: { x: { field: "day", type: "temporal" } } }, 'holds "01/02/2026". Write its dates as'],
  [{ encoding: { x: { field: "sum", type: "temporal" } } }, "count as milliseconds"],
  [{ transform: [{ filter: "datum.sum > 99" }] }, "no data to show"],
  [{ mark: "pie" }, "cannot be drawn"],
  [{ width: 100_000 }, "over 3000 pixels"],
])("a spec with %j is refused", async (changes, error) => {
  await expect(chart(changes)).rejects.toThrow(error);
});

test("Markdown is not a chart", async () => {
  await expect(make("png", "# Sales")).rejects.toThrow("A .png is made from a Vega-Lite spec in JSON.");
});
