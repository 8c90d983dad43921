import { isUtf8 } from "node:buffer";
import { Defuddle } from "defuddle/node";
import { decodeBuffer } from "encoding-sniffer";
import { parseHTML } from "linkedom";

export interface HtmlPage {
  readonly url: string;
  readonly charset: string | undefined;
  readonly bytes: Uint8Array;
}

/** Runs in a child process. */
export async function toMarkdown({ url, charset, bytes }: HtmlPage): Promise<string> {
  const html = decodeBuffer(Buffer.from(bytes), {
    transportLayerEncodingLabel: charset,
    defaultEncoding: isUtf8(bytes) ? "UTF-8" : "windows-1252",
  });
  // Unlike a browser, linkedom does not supply the elements that a page may leave out.
  const { document } = parseHTML(/<body[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`);
  // With `useAsync`, defuddle calls third parties about some sites.
  const { title, content } = await Defuddle(document, url, { markdown: true, useAsync: false });
  return title ? `# ${title}\n\n${content}` : content;
}
