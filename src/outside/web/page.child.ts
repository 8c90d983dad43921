import { Defuddle } from "defuddle/node";
import { parseHTML } from "linkedom";
import type { Upload } from "../../files/documents/document.ts";
import { decode } from "../../files/documents/text.ts";
import { serve } from "../../sandbox/serve.ts";

/** The page's `name` is its URL. */
async function toMarkdown(page: Upload): Promise<string> {
  const html = decode(page).text;
  // Unlike a browser, linkedom does not supply the elements that a page may leave out.
  const { document } = parseHTML(/<body[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`);
  // With `useAsync`, defuddle calls third parties about some sites.
  const { title, content } = await Defuddle(document, page.name, { markdown: true, useAsync: false });
  return title ? `# ${title}\n\n${content}` : content;
}

serve(toMarkdown);
