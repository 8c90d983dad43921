import { read as readWithSheetJs, write } from "@e965/xlsx";
import { unzipSync, zipSync } from "fflate";
import { parseOffice } from "officeparser";
import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { drawPictures } from "../../../src/files/documents/index.ts";
import { doJob } from "../do-job.ts";
import { textOf } from "./read.ts";
import { docx, edited, openDocument, paragraph, wordTable, xlsx } from "./samples.ts";

const run = (text: string, format = "") =>
  `<w:r><w:rPr>${format}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const styled = (style: number, value: number) => ({ xml: `s="${style}"><v>${value}</v>` });

async function fromMarkdown(markdown: string, format: "docx" | "pptx") {
  const tree = await parseOffice(Buffer.from(markdown), { fileType: "md", extractAttachments: true });
  return (await tree.to(format)).value;
}

describe("reading a Word file", () => {
  it("keeps each row of a table whole, under a merged cell too", async () => {
    const table = wordTable([
      ["Plan", "Setup"],
      ["Basic", "100"],
      ["", "150"],
    ])
      .replace(paragraph("Basic"), '<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>$&')
      .replace(paragraph(""), "<w:tcPr><w:vMerge/></w:tcPr>$&");

    const text = await textOf("offer.docx", docx(paragraph("Our offer_1 *") + table));

    expect(text).toBe("Our offer_1 *\n\n| Plan | Setup |\n| Basic | 100 |\n| Basic | 150 |\n");
  });

  it("marks whatever changes the meaning of its words", async () => {
    const deleted = '<w:del w:author="Bo"><w:r><w:delText>30</w:delText></w:r></w:del>';
    const lines = [
      run("900", "<w:strike/>") + run(" 750 for 10") + run("6", '<w:vertAlign w:val="superscript"/>'),
      "<m:oMath><m:r><m:t>r=4.5</m:t></m:r></m:oMath>",
      `${deleted}<w:ins w:author="Bo">${run("60")}</w:ins>${run(" days")}`,
      `<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>${run("Term")}`,
      `${run("Net")}<w:r><w:footnoteReference w:id="2"/></w:r><w:r><w:commentReference w:id="0"/></w:r>`,
      run("Unseen", "<w:vanish/>"),
    ];
    const level =
      '<w:lvl w:ilvl="0"><w:start w:val="4"/><w:numFmt w:val="decimal"/><w:lvlText w:val="§%1"/></w:lvl>';
    const parts = {
      numbering: `<w:abstractNum w:abstractNumId="0">${level}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
      footnotes: `<w:footnote w:id="2">${paragraph("Without VAT")}</w:footnote>`,
      comments: `<w:comment w:id="0" w:author="Ana">${paragraph("Agreed")}</w:comment>`,
    };

    const text = await textOf("terms.docx", docx(lines.map((line) => `<w:p>${line}</w:p>`).join(""), parts));

    expect(text.split(/\n+/)).toEqual([
      expect.stringContaining("tracked changes"),
      expect.stringContaining("hidden text"),
      "~~900~~ 750 for 10<sup>6</sup>",
      "$r=4.5$",
      "[Deleted by Bo: 30][Inserted by Bo: 60] days",
      "§4 Term",
      "Net [footnote: Without VAT] [Comment by Ana: Agreed]",
      "Unseen",
      "",
    ]);
  });

  it("numbers the clauses that take their numbers from a style, and spells the signs of symbol fonts", async () => {
    const inList = (id: number) => `<w:numPr><w:numId w:val="${id}"/></w:numPr>`;
    const clause = (style: string, runs: string, more = "") =>
      `<w:p><w:pPr><w:pStyle w:val="${style}"/>${more}</w:pPr>${runs}</w:p>`;
    const sign = (font: string, code: string) => `<w:r><w:sym w:font="${font}" w:char="${code}"/></w:r>`;
    const dose = sign("Symbol", "F0B3") + run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g");
    const body = [
      clause("Clause", dose),
      clause("Clause", run("Aside"), inList(0)),
      clause("Bold", sign("Wingdings", "F0FE") + sign("Webdings", "F021")),
    ];
    const level =
      '<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="§%1"/></w:lvl>';
    const parts = {
      numbering: `<w:abstractNum w:abstractNumId="0">${level}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
      styles: `<w:style w:styleId="Clause"><w:pPr>${inList(1)}</w:pPr></w:style><w:style w:styleId="Bold"><w:basedOn w:val="Clause"/></w:style>`,
    };

    const text = await textOf("terms.docx", docx(body.join(""), parts));

    expect(text).toBe("§1 ≥5 μg\n\nAside\n\n§2 ☑[sign f021 of Webdings]\n");
  });

  it("says so where its reader skips a part", async () => {
    const text = await textOf("a.docx", docx(`${paragraph("Before")}<w:altChunk r:id="gone"/>`));

    expect(text).toMatch(/Part of it is missing.*Before/s);
  });

  it("numbers its pictures, and shows one by that number", async () => {
    const create = { width: 30, height: 20, channels: 3, background: "red" } as const;
    const png = await sharp({ create }).png().toBuffer();
    const bytes = await fromMarkdown(`![The plan](data:image/png;base64,${png.toString("base64")})`, "docx");

    const job = { name: "a.docx", mediaType: "", bytes, pictures: [1] };
    const [picture] = await drawPictures(job, doJob);

    expect(await textOf("a.docx", bytes)).toContain("[Picture 1: The plan]");
    expect(await sharp(Buffer.from(picture!.base64, "base64")).metadata()).toMatchObject({ width: 30 });
  });
});

describe("reading OpenDocument text", () => {
  it("keeps the entries of a form, and raised figures", async () => {
    const style =
      '<office:automatic-styles><style:style xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0" style:name="T1" style:family="text"><style:text-properties style:text-position="30% 58%"/></style:style></office:automatic-styles>';
    const words =
      '<text:p><loext:content-control xmlns:loext="urn:x">☒</loext:content-control> 10<text:span text:style-name="T1">6</text:span></text:p>';

    expect(await textOf("a.odt", openDocument("text", words, style))).toBe("☒ 10<sup>6</sup>\n");
  });
});

describe("reading slides", () => {
  it("reads PowerPoint, and marks a hidden slide", async () => {
    const slides = await fromMarkdown("# Launch in June", "pptx");

    const text = await textOf(
      "a.pptx",
      edited(slides, (xml) => xml.replace("<p:sld ", '<p:sld show="0" ')),
    );

    expect(text).toMatch(/^\[Slide 1, hidden\]\n.*Launch in June/);
  });

  it("numbers a slide's list through its sub-bullets, from where it starts, and each text box anew", async () => {
    const item = (text: string, level: number, bullet = "") =>
      `<a:p><a:pPr lvl="${level}">${bullet}</a:pPr><a:r><a:t>${text}</a:t></a:r></a:p>`;
    const box = (...items: string[]) => `<p:sp><p:txBody>${items.join("")}</p:txBody></p:sp>`;
    const numbered = '<a:buAutoNum type="arabicPeriod"/>';
    const boxes = [
      box(
        item("Plan", 0, numbered),
        item("Dot", 1, '<a:buChar char="•"/>'),
        item("Build", 0, numbered),
        item("Inherited", 1),
        item("Inner", 1, numbered),
        item("Ship", 0, numbered),
      ),
      box(item("Anew", 0, numbered), item("Late", 0, '<a:buAutoNum type="arabicPeriod" startAt="7"/>')),
    ];
    const slides = edited(await fromMarkdown("# Steps", "pptx"), (xml) =>
      xml.replace("</p:spTree>", `${boxes.join("")}$&`),
    );

    expect((await textOf("a.pptx", slides)).replaceAll(/\n+/g, "|")).toContain(
      "|1. Plan|  - Dot|2. Build|Inherited|  1. Inner|3. Ship|1. Anew|7. Late|",
    );
  });

  it("reads OpenDocument, with the speaker's notes", async () => {
    const box = (text: string) =>
      `<draw:frame><draw:text-box><text:p>${text}</text:p></draw:text-box></draw:frame>`;
    const page = `<draw:page>${box("Launch")}<presentation:notes>${box("If legal agrees")}</presentation:notes></draw:page>`;

    expect(await textOf("a.odp", openDocument("presentation", page))).toBe(
      "[Slide 1]\nLaunch\n[Speaker notes: If legal agrees]\n",
    );
  });
});

describe("reading a workbook", () => {
  const SALES = [
    ["Report"],
    [],
    ["day", "amount"],
    [new Date("2026-02-01"), 0.1 + 0.2],
    ["Ng, Ada", "1.234,5"],
  ];
  const SALES_CSV = '[Sheet: Sales]\nReport,\n\nday,amount\n2026-02-01,0.3\n"Ng, Ada","1.234,5"\n';
  const book = xlsx({ Sales: SALES });

  it("gives each sheet as CSV, with every value in its place", async () => {
    const text = await textOf("book.xlsx", xlsx({ Sales: SALES, Staff: [["Ada"]] }));

    expect(text).toBe(`${SALES_CSV}\n[Sheet: Staff]\nAda\n`);
  });

  it.each([
    ["cells with no address", edited(book, (xml) => xml.replaceAll(/ r="[A-Z]\d+"/g, ""))],
    ["the old format", write(readWithSheetJs(book, { cellNF: true }), { type: "buffer", bookType: "xls" })],
    [
      "parts outside their usual folder",
      zipSync(
        Object.fromEntries(
          Object.entries(unzipSync(edited(book, (xml) => xml.replaceAll("xl/", "")))).map(([name, part]) => [
            name.replace("xl/", ""),
            part,
          ]),
        ),
      ),
    ],
  ])("reads the same from %s", async (_, bytes) => {
    expect(await textOf("book", bytes)).toContain(SALES_CSV);
  });

  it("gives times, durations, dates from 1904 and postcodes as they are meant", async () => {
    const times = xlsx({
      S: [[styled(2, 44_634.479_166_666_66), styled(3, 1.5625), styled(3, -0.0625), styled(5, 1067)]],
    });

    const text = await textOf(
      "a.xlsx",
      edited(times, (xml) => xml.replace("<sheets>", '<workbookPr date1904="1"/>$&')),
    );

    expect(text).toBe("[Sheet: S]\n2026-03-15 11:30:00,37:30:00,-01:30:00,01067\n");
  });

  it("repeats a merged name but not a merged amount, and tells what a value alone would not show", async () => {
    const rows = [["North", 10, styled(4, 0.19)], ["", "", styled(6, 900)], [{ xml: "><f>B1*2</f>" }]];
    const after =
      '<mergeCells><mergeCell ref="A1:A2"/><mergeCell ref="B1:B2"/></mergeCells><headerFooter><oddHeader>&amp;CDraft</oddHeader></headerFooter>';
    const edit = (xml: string) =>
      xml
        .replace("</sheetData>", (end) => end + after)
        .replace("<sheet ", '$&state="hidden" ')
        .replace('<row r="3"', '$& hidden="1"');
    const comments =
      '<comments><commentList><comment ref="H9"><text><t>Ask Bo</t></text></comment></commentList></comments>';

    const text = await textOf(
      "a.xlsx",
      edited(xlsx({ S: rows }), edit, { "xl/comments/comment1.xml": comments }),
    );

    expect(text).toContain("North,10,0.19\nNorth,,900\n=B1*2,,\n");
    for (const told of [
      /is hidden/,
      /struck-out.*: C2/,
      /never calculated.*: A3/,
      /C1 0.19 as "19%"/,
      /footer: Draft/,
      /H9.*Ask Bo/,
    ])
      expect(text).toMatch(told);
  });

  it("doubts formulas whose saved results are all 0", async () => {
    const text = await textOf("a.xlsx", xlsx({ S: [[7, { xml: "><f>A1*2</f><v>0</v>" }]] }));

    expect(text).toContain("may never have been calculated: B1 =A1*2");
  });

  it("gives the values of OpenDocument, and not their local dress", async () => {
    const cell = (type: string, value: string, shown: string) =>
      `<table:table-cell office:value-type="${type}" office:${value}><text:p>${shown}</text:p></table:table-cell>`;
    const cells =
      cell("float", 'value="1234.567"', "1.234,57") +
      cell("date", 'date-value="2026-03-04"', "04.03.26") +
      cell("time", 'time-value="PT37H30M00S"', "37:30");
    const sheet = `<table:table table:name="S"><table:table-row>${cells}</table:table-row></table:table>`;

    expect(await textOf("a.ods", openDocument("spreadsheet", sheet))).toBe(
      "[Sheet: S]\n1234.567,2026-03-04,37:30:00\n",
    );
  });

  it("keeps each cell of a long .ods in its place, across empty, repeated and grouped rows and sheets", async () => {
    // The padding makes it long without many cells.
    const row = (text: string, attributes = "") =>
      `<table:table-row${attributes}>${" ".repeat(700_000)}<table:table-cell office:value-type="string"><text:p>${text}</text:p></table:table-cell></table:table-row>`;
    const twice = ' table:number-rows-repeated="2"';
    const hidden = row("d", ' table:visibility="collapse"');
    const rows = `${row("a")}<table:table-row${twice}/>${row("b", twice)}<table:table-row-group>${row("c")}${hidden}</table:table-row-group>${row("e")}`;
    const sheets = ["S", "T"].map((name) => `<table:table table:name="${name}">${rows}</table:table>`);

    const text = await textOf("a.ods", openDocument("spreadsheet", sheets.join("")));
    const csv = "a\n\n\nb\nb\nc\nd\ne\n";
    expect(text.slice(text.indexOf("[Sheet: S]"))).toBe(`[Sheet: S]\n${csv}\n[Sheet: T]\n${csv}`);
    expect(text).toContain('"T" has hidden cells, which are shown like the rest: A7.');
  });

  it("says that it is cut where it has more cells than its reader takes", async () => {
    const cell =
      '<table:table-cell table:number-columns-repeated="1000" office:value-type="string"><text:p>x</text:p></table:table-cell>';
    const sheet = `<table:table table:name="S"><table:table-row table:number-rows-repeated="1100">${cell}</table:table-row></table:table>`;

    expect((await textOf("a.ods", openDocument("spreadsheet", sheet))).slice(0, 40)).toContain("It is CUT");
  }, 120_000);
});
