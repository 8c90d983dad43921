import type { Dialect } from "../../chat/markdown/index.ts";

/** Every ping, link and command in Slack's markup starts with `<`, so this defuses them all. */
export function escapeMrkdwn(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function codeBlock(code: string): string {
  return `\`\`\`\n${escapeMrkdwn(code)}\n\`\`\``;
}

export const MRKDWN: Dialect = {
  // Slack may cut a text of over 4,000 characters into several messages, wherever the cut falls.
  limit: 3900,
  marks: { bold: "*", italic: "_", strike: "~" },
  bullet: "• ",
  headingPrefix: () => undefined,
  escape: escapeMrkdwn,
  // Slack has no way to put a backtick in inline code.
  inlineCode: (code) => (code.includes("`") ? escapeMrkdwn(code) : `\`${escapeMrkdwn(code)}\``),
  codeBlock,
  link: (url, label) => `<${escapeMrkdwn(label === undefined ? url : `${url}|${label}`)}>`,
  mention: (person) => `<@${person}>`,
};
