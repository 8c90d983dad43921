import { serve } from "../../sandbox/serve.ts";
import { RequestError } from "../../support/errors.ts";
import type { Block } from "./blocks.ts";
import type { MakeInput, MakeOutput } from "./job.ts";
import { isTable, TaskFiles } from "./task-files.ts";

// A chart then shows dates as they were written, wherever this machine is.
process.env.TZ = "UTC";
// Canvas is given its fonts, so that what was checked for missing glyphs is what draws.
process.env.DISABLE_SYSTEM_FONTS_LOAD = "1";

/** Each writer is loaded only for its format, since loading takes longer than most jobs. */
async function make({ format, source, paper, fonts, ...input }: MakeInput): Promise<MakeOutput> {
  const files = new TaskFiles(input.files);
  const text = (): string => ("content" in source ? source.content : files.text(source.from));

  const fromBlocks = async (write: (blocks: Block[]) => Promise<MakeOutput>): Promise<MakeOutput> => {
    const { readMarkdown } = await import("./markdown.ts");
    const markdown =
      "from" in source && isTable(source.from) ? `![](<${encodeURIComponent(source.from)}>)` : text();
    const { blocks, notes } = await readMarkdown(markdown, files);
    if (blocks.every(({ kind }) => kind === "rule" || kind === "pageBreak")) {
      throw new RequestError("The content is empty.");
    }
    const output = await write(blocks);
    return "missing" in output ? output : { ...output, notes: [...output.notes, ...notes] };
  };

  switch (format) {
    case "png":
      return (await import("./chart.ts")).drawChart(text(), files, fonts);
    case "pdf":
      return fromBlocks(async (blocks) => (await import("./pdf.ts")).writePdf(blocks, paper, fonts));
    case "docx":
      return fromBlocks(async (blocks) => (await import("./word.ts")).writeWord(blocks, paper));
    case "pptx":
      return fromBlocks(async (blocks) => (await import("./slides.ts")).writeSlides(blocks));
    case "xlsx":
      return fromBlocks(async (blocks) => (await import("./workbook.ts")).writeWorkbook(blocks, paper));
    case "csv":
    case "tsv":
      return (await import("./csv.ts")).writeCsv(text());
    default:
      return { bytes: Buffer.from(text()), notes: [] };
  }
}

serve(make);
