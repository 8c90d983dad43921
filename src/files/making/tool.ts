import { extname } from "node:path/posix";
import { z } from "zod";
import type { Feature } from "../../agent/feature.ts";
import { quote } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import type { WorkerState } from "../../agent/run-state.ts";
import { defineTool } from "../../agent/tool.ts";
import type { Jobs } from "../../sandbox/jobs.ts";
import { RequestError } from "../../support/errors.ts";
import { bringIn } from "../bring-in.ts";
import { commitFolder } from "../commit-folder.ts";
import type { Files } from "../files.ts";
import { isSafePath } from "../names.ts";
import { FORMATS, type Format, type MakeInput } from "./job.ts";
import { machineFonts } from "./machine-fonts.ts";
import { makeFile } from "./run.ts";

const DESCRIPTION = `Make a file for people, in your Task's folder. The name's extension is the format.
- .docx, .pdf, .pptx, .xlsx: from Markdown, with no HTML or math. On a line of its own, ![caption](chart.png) places a picture \
from the folder, and ![caption](data.csv) a whole CSV as a table: never copy rows by hand. <!-- pagebreak --> starts a page.
- .pptx: a first "# Title" and the lines under it are the title slide, and each "##" starts a slide.
- .xlsx: each table is a sheet, named by its caption or heading. 1250.50, $1,250.50, 12.5% and 2026-03-15 become numbers and \
dates. All else stays text, formulas too.
- .png: a chart, from Vega-Lite JSON. "data": {"url": "data.csv"} reads a file of the folder. Give it a title, and axis titles \
with units; size and colours are set for you.
- .md, .txt: saved as written. .csv: too, but a cell that a spreadsheet would run is made text, so make any CSV that you deliver here.
Files in your brief are in the folder under their names. No URL is loaded.`;

const HOW_TO_LOOK: Partial<Record<Format, string[]>> = {
  png: ["Look at it with `read` before you deliver it."],
  pdf: ["Look at it with `read` before you deliver it: `picture` is the page."],
};

const schema = z.object({
  name: z.string().min(1).describe('Such as "report.pdf". A file of that name is replaced'),
  content: z.string().optional(),
  from: z.string().optional().describe("In place of content: the path of a file in the folder that holds it"),
  files: z.array(z.string()).max(20).optional().describe("Refs of more files to bring into the folder"),
  paper: z.enum(["a4", "letter"]).default("a4"),
});

/** `fonts` are the paths that the settings name. */
export function createMaking(files: Files, fonts: readonly string[], jobs: Jobs): Feature {
  const tool = defineTool({
    name: "make_file",
    description: DESCRIPTION,
    schema,
    // Nothing changes until the result is stored, so after a crash the file can simply be made again.
    async run({ name, content, from, files: refs = [], paper }, run: Run<WorkerState>) {
      const job = { format: formatOf(name), source: sourceOf(content, from), paper };
      const folder = files.folderOf(run);
      const arrivals = await bringIn(folder, files, run, content ?? "", refs);
      const input = async () => ({ ...job, files: await folder.contents() });
      const made = await makeFile(input, () => machineFonts(fonts), jobs.for(run)).catch((error: unknown) => {
        if (error instanceof RequestError) return error;
        throw error;
      });
      // A refusal can quote a file's cells, so it is stored as carefully as a result.
      if (made instanceof RequestError) {
        return commitFolder(folder, run, [...arrivals, "No file was made.", quote(made.message)], {
          isError: true,
        });
      }
      await folder.stage(new Map([[name, made.bytes]]), []);
      const advice = HOW_TO_LOOK[job.format] ?? [];
      return commitFolder(folder, run, [...arrivals, ...made.notes.map(quote), ...advice]);
    },
  });
  return { tools: { worker: [tool] } };
}

function formatOf(name: string): Format {
  const format = FORMATS.find((known) => `.${known}` === extname(name).toLowerCase());
  if (format && isSafePath(name) && !name.includes("/")) return format;
  const endings = FORMATS.map((known) => `.${known}`).join(", ");
  throw new RequestError(`Give a short, plain name, with no folder, that ends in one of ${endings}.`);
}

function sourceOf(content: string | undefined, from: string | undefined): MakeInput["source"] {
  if (content && !from) return { content };
  if (from && !content) return { from };
  throw new RequestError("Give either `content` or `from`.");
}
