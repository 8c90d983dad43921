import mammoth from "mammoth";
import Turndown from "turndown";
import type { ParsedText } from "./document.ts";

export async function readWord(bytes: Uint8Array): Promise<ParsedText> {
  let pictures = 0;
  const convertImage = mammoth.images.imgElement(async () => {
    pictures++;
    return { src: "" };
  });
  const { value: html } = await mammoth.convertToHtml({ buffer: Buffer.from(bytes) }, { convertImage });
  return {
    kind: "prose",
    parts: [{ text: `${toMarkdown(html)}\n` }],
    notes: pictures > 0 ? [`Its pictures (${pictures}) are not read.`] : [],
  };
}

/** Turndown knows no tables, and would put each cell in a paragraph of its own. */
function toMarkdown(html: string): string {
  const turndown = new Turndown({ headingStyle: "atx", bulletListMarker: "-" });
  turndown.escape = (text) => text;
  turndown.addRule("cell", {
    filter: ["td", "th"],
    replacement: (content) => `| ${content.trim().replaceAll(/\s+/g, " ").replaceAll("|", "\\|")} `,
  });
  turndown.addRule("row", { filter: "tr", replacement: (cells) => `${cells}|\n` });
  return turndown.turndown(html);
}
