import { z } from "zod";
import { escapeMrkdwn } from "./dialect.ts";

/** Real layouts nest about five deep. */
const MAX_DEPTH = 12;

const text = z.string().optional().catch(undefined);

/** Blocks, elements and text objects share these fields. Slack adds kinds often, so none is required. */
const Node = z.looseObject({
  type: text,
  url: text,
  user_id: text,
  channel_id: text,
  name: text,
  range: text,
});

/** Where a block or an element keeps what is shown. */
const CONTENT_FIELDS = ["title", "text", "fields", "elements", "rows", "alt_text", "accessory"];
const INLINE_CONTAINERS = ["rich_text_section", "rich_text_quote", "rich_text_preformatted"];

/** The words of Block Kit blocks, as mrkdwn. */
export function blocksToMrkdwn(raw: unknown, depth = 0): string {
  if (typeof raw === "string") return escapeMrkdwn(raw);
  if (raw === undefined || depth > MAX_DEPTH) return "";
  const read = (child: unknown): string => blocksToMrkdwn(child, depth + 1);
  if (Array.isArray(raw)) return joinLines(raw.map(read));

  const node = Node.safeParse(raw).data;
  if (node === undefined) return "";
  if (node.type === "mrkdwn" && typeof node.text === "string") return node.text;
  if (node.type === "user") return `<@${node.user_id}>`;
  if (node.type === "channel") return `<#${node.channel_id}>`;
  if (node.type === "emoji") return `:${node.name}:`;
  if (node.type === "broadcast") return `<!${node.range}>`;
  if (node.url !== undefined) return linked(node.url, read(node.text));
  if (INLINE_CONTAINERS.includes(node.type ?? "") && Array.isArray(node.elements)) {
    return node.elements.map(read).join("");
  }
  if (node.type === "table" && Array.isArray(node.rows)) {
    return joinLines(node.rows.map((row) => [row].flat().map(read).join(" | ")));
  }
  return joinLines(CONTENT_FIELDS.map((field) => read(node[field])));
}

const Attachment = z.object({
  pretext: text,
  author_name: text,
  title: text,
  title_link: text,
  text,
  footer: text,
  fallback: text,
  fields: z.array(z.object({ title: text, value: z.coerce.string().optional() })).catch([]),
  blocks: z.unknown().optional(),
  from_url: text,
  original_url: text,
  app_unfurl_url: text,
  is_share: z.boolean().optional(),
});

/** The words of a legacy attachment, as mrkdwn. A link's preview has none: its author did not write it. */
export function attachmentToMrkdwn(raw: unknown): string {
  const attachment = Attachment.safeParse(raw).data;
  if (attachment === undefined) return "";
  const previewed = attachment.from_url ?? attachment.original_url ?? attachment.app_unfurl_url;
  if (previewed !== undefined && !attachment.is_share) return "";

  const { title = "", title_link: titleLink } = attachment;
  const body = joinLines([
    attachment.pretext,
    attachment.author_name,
    titleLink === undefined ? title : linked(titleLink, title),
    attachment.text,
    ...attachment.fields.map((field) => [field.title, field.value].filter(Boolean).join(": ")),
    blocksToMrkdwn(attachment.blocks),
    attachment.footer,
  ]);
  return body || (attachment.fallback ?? "");
}

function linked(url: string, label: string): string {
  return `<${escapeMrkdwn(url)}|${label}>`;
}

export function joinLines(lines: readonly (string | undefined)[]): string {
  return lines.filter(Boolean).join("\n");
}
