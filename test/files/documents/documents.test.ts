import { randomBytes } from "node:crypto";
import sharp from "sharp";
import PQueue from "p-queue";
import { describe, expect, it } from "vitest";
import { readDocument } from "../../../src/files/documents/index.ts";
import { docx, paragraph, pdf, wordTable, xlsx } from "./samples.ts";

function read(name: string, bytes: Uint8Array, mediaType = "") {
  return readDocument({ name, mediaType, bytes }, new PQueue(), new AbortController().signal);
}

async function textOf(name: string, bytes: Uint8Array, mediaType = "") {
  const document = await read(name, bytes, mediaType);
  if (document.kind !== "text") throw new Error("It was read as an image.");
  return document.text;
}

describe("reading a document", () => {
  it("numbers a PDF's pages, whatever the file is called, and tells of those with no text", async () => {
    const text = await textOf("download", pdf("Rates for March", "", "VAT is 19 percent"));

    expect(text).toContain("[PDF page 1]\nRates for March");
    expect(text).toContain("[PDF page 3]\nVAT is 19 percent");
    expect(text).toContain("No text on 1 of its pages, first on page 2");
  });

  it("keeps the rows of a Word table", async () => {
    const table = wordTable([
      ["Item", "Price"],
      ["Desk", "120"],
    ]);

    const text = await textOf("offer.docx", docx(paragraph("Our offer") + table));

    expect(text).toBe("Our offer\n\n| Item | Price |\n| Desk | 120 |\n");
  });

  it("gives each sheet of a workbook as CSV, with real dates and numbers", async () => {
    const workbook = xlsx({
      Sales: [
        ["Quarterly report"],
        ["day", "amount"],
        [new Date("2026-02-01"), 1.234],
        [new Date("2026-02-02"), 0.1 + 0.2],
      ],
      Staff: [["name"], ["Ng, Ada"]],
    });

    expect(await textOf("book.xlsx", workbook)).toBe(
      '[Note: Sheet "Sales": Row 1 stood above the table: "Quarterly report".]\n' +
        "[Sheet: Sales]\nday,amount\n2026-02-01,1.234\n2026-02-02,0.3\n\n" +
        '[Sheet: Staff]\nname\n"Ng, Ada"\n',
    );
  });

  it.each([
    ["UTF-8 with a mark", Buffer.from("\ufeffcity;sum\r\nKöln;1,5\r\n")],
    ["UTF-16", Buffer.from("\ufeffcity\tsum\r\nKöln\t1,5\r\n", "utf16le")],
    ["Windows-1252", Buffer.from("city;sum\r\nKöln;1,5\r\n", "latin1")],
  ])("reads a CSV in %s", async (_, bytes) => {
    expect(await textOf("sums.csv", bytes)).toMatch(/\]\ncity,sum\nKöln,1.5\n$/);
  });

  it("believes a declared character set", async () => {
    const bytes = Uint8Array.of(0xe4, 0xe0);

    expect(await textOf("answer.txt", bytes, "text/plain; charset=windows-1251")).toMatch(/да$/);
  });

  it("reads text that begins like a binary format", async () => {
    expect(await textOf("cars.txt", Buffer.from("BMW and Audi"))).toBe("BMW and Audi");
  });

  it("shrinks a 6 MB image to what any model takes", async () => {
    const raw = { width: 2000, height: 1100, channels: 3 } as const;
    const bytes = await sharp(randomBytes(2000 * 1100 * 3), { raw })
      .png()
      .toBuffer();
    expect(bytes.length).toBeGreaterThan(6_000_000);

    const image = await read("photo.png", bytes);

    if (image.kind !== "image") throw new Error("It was read as text.");
    expect(image.base64.length).toBeLessThan(2_000_000);
    expect(await sharp(Buffer.from(image.base64, "base64")).metadata()).toMatchObject({
      format: "jpeg",
      width: 1568,
    });
  });

  it.each([
    ["empty.txt", new Uint8Array(), "It is empty"],
    ["huge.pdf", new Uint8Array(26 * 2 ** 20), "It has 26 MB, and the limit is 25 MB"],
    ["cut.pdf", pdf("Rates").slice(0, 60), "It is damaged"],
    ["cut.png", Buffer.from("89504e470d0a1a0a0000000d49484452000000", "hex"), "It is "],
    ["scan.pdf", pdf(""), "It holds no text"],
    ["old.xls", Buffer.from("d0cf11e0a1b11ae1000000", "hex"), "It is an Office file in the old format"],
    ["data.bin", Uint8Array.of(7, 0, 7, 0), "It is not text"],
  ])("names %s and why it cannot be read", async (name, bytes, reason) => {
    await expect(read(name, bytes)).rejects.toThrow(`The file "${name}" cannot be read. ${reason}`);
  });

  it("stops a small Word file that unpacks to more than its memory limit", async () => {
    const bomb = docx("<w:p/>".repeat(10_000_000));
    expect(bomb.length).toBeLessThan(200_000);

    await expect(read("bomb.docx", bomb)).rejects.toThrow(/"bomb.docx" cannot be read. It .* the limit of/);
  }, 120_000);
});
