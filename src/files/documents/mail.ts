import type { OfficeContentNode as Node } from "officeparser";
import PostalMime, { type Attachment, decodeWords } from "postal-mime";
import { RequestError } from "../../support/errors.ts";
import { safeName } from "../names.ts";
import { type Audio, cited, type Parsed, type ParsedText, type Upload } from "./document.ts";
import { MarkdownWriter } from "./markdown.ts";
import { notesOnLosses, parseTree } from "./office.ts";

type Parse = (upload: Upload) => Promise<Parsed | Audio>;

const SHOWN_HEADERS = new Set(["from", "to", "cc", "bcc", "reply-to", "date", "subject"]);
const NOT_SEEN =
  "Pictures, scans and recordings in it are not shown, and picture does not reach them. A Task can save each attachment with Python's email module, and read that.";

/** An e-mail, and after it each attachment as `parse` reads it. An attached table is a part of its own. */
export async function readMail(bytes: Uint8Array, parse: Parse): Promise<ParsedText> {
  const mail = await PostalMime.parse(bytes);
  const headers = mail.headers
    .filter(({ key }) => SHOWN_HEADERS.has(key))
    .map(({ originalKey, value }) => `${originalKey}: ${decodeWords(value)}`);
  // Where there is HTML, that is what people see. The plain text beside it may only say so.
  const body = mail.html ? await readHtml(mail.html) : { text: mail.text ?? "", notes: [] };
  const [texts, notes] = [[headers.join("\n"), body.text.trim()], body.notes];
  const tables: ParsedText["parts"] = [];

  for (const [index, attachment] of mail.attachments.entries()) {
    // The number keeps apart attachments that have one name.
    const name = `${index + 1} ${safeName(attachment.filename ?? attachment.mimeType)}`;
    const parsed = await readAttachment(name, attachment, parse);
    texts.push(`[Attachment ${name}]`);
    notes.push(...parsed.notes.map((note) => `Attachment ${cited(name)}: ${note}`));
    for (const { title, text } of parsed.parts) {
      if (title !== undefined) tables.push({ title: `${name} ${title}`, text });
      else if (/\.csv$/i.test(name)) tables.push({ title: name.slice(0, -".csv".length), text });
      else texts.push(text.trim());
    }
  }
  if (mail.attachments.length > 0) notes.push(NOT_SEEN);
  return { kind: "drawn", parts: [{ text: `${texts.join("\n\n")}\n` }, ...tables], notes };
}

/** One that cannot be read does not keep the rest from being read. */
async function readAttachment(
  name: string,
  { mimeType: mediaType, content }: Attachment,
  parse: Parse,
): Promise<Pick<ParsedText, "parts" | "notes">> {
  if (/^(image|audio|video)\//.test(mediaType)) return { parts: [], notes: [] };
  try {
    const parsed = await parse({ name, mediaType, bytes: Buffer.from(content as ArrayBuffer) });
    return "parts" in parsed ? parsed : { parts: [], notes: [] };
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return { parts: [], notes: [`It cannot be read. ${error.message}`] };
  }
}

async function readHtml(html: string): Promise<{ text: string; notes: string[] }> {
  // The mark overrules the character set that the HTML names, which it no longer has.
  const tree = await parseTree(Buffer.from(`\ufeff${html}`), "html");
  const text = new MarkdownWriter(tree).write(tree.content.flatMap(withoutLayout));
  return { text, notes: notesOnLosses(tree) };
}

/** Mail is laid out with tables inside tables. Only the innermost can hold data. */
function withoutLayout(node: Node): Node[] {
  const { type, children = [] } = node;
  if (type !== "table" || !children.some(hasTable)) return [node];
  const cells = children.flatMap((row) => row.children ?? []);
  return cells.map((cell) => ({ ...cell, children: cell.children?.flatMap(withoutLayout) }));
}

function hasTable({ type, children = [] }: Node): boolean {
  return type === "table" || children.some(hasTable);
}
