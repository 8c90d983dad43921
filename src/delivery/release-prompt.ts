import type { Field } from "../agent/feature.ts";
import type { Button } from "../chat/types.ts";
import { MINUTE_MS } from "../support/clock.ts";
import { inline } from "../support/inline.ts";
import { fenced } from "./exact-text.ts";
import { markdownLink } from "./post.ts";
import type { EffectDescription, ReleaseDescription } from "./release-description.ts";

// A prompt as Markdown. Whatever a model wrote stands in code, so all that stands outside code is Hilo's own.

export function question({ title }: ReleaseDescription): string {
  return `**May I ${titleText(title)}?**`;
}

/** All of a prompt but its last line: first what would happen, and then why. */
export function promptText(description: ReleaseDescription): string {
  const { request, link, reason, whys, effects } = description;
  const [only, ...others] = effects;
  const what =
    only && others.length === 0
      ? [effectText(question(description), only)]
      : [question(description), ...effects.map((each) => effectText(`**${titleText(each.heading)}**`, each))];
  const context = [
    request && `**For:** ${plain(request)}${link ? ` · [open it](<${link}>)` : ""}`,
    ...whys.map((why) => `**In my own words:** \`${why.replaceAll("`", "'")}\``),
    reason && `**Why I ask:** ${plain(reason)}`,
  ].filter(Boolean);
  return [...what, context.join("\n")].join("\n\n").trimEnd();
}

/** A prompt's last line. `handles` are those of its named approvers, if it has any. */
export function howToAnswer(code: string, leftMs: number, handles?: readonly string[]): string {
  const minutes = Math.ceil(leftMs / MINUTE_MS);
  const answer = `with \`/hilo approve ${code}\` or \`/hilo deny ${code}\`.`;
  if (!handles) return `Answer ${answer} It works once, only for you, for ${minutes} min.`;
  return `${handles.map(plain).join(", ")}: answer with a button, or ${answer} The first named approver to answer decides, within ${minutes} min.`;
}

export function answerButtons(code: string): Button[] {
  return [
    { label: "Approve", command: `approve ${code}`, style: "primary" },
    { label: "Deny", command: `deny ${code}`, style: "danger" },
  ];
}

/** The name of the message that holds the buttons. */
export function promptCard(code: string, conversation: string): string {
  return `prompt ${code} ${conversation}`;
}

function effectText(heading: string, { newReaders, links, text, fields }: EffectDescription): string {
  const above = [
    newReaders && `**Who would newly see it:** ${plain(newReaders)}.`,
    links && `**${links.name}:** ${links.to.map(markdownLink).join(" · ")}`,
  ].filter(Boolean);
  // Straight under its question, a text needs no name.
  if (text && above.length === 0) return [heading, fenced(text), ...fields.map(fieldText)].join("\n");
  const all = text === undefined ? fields : [{ name: "Exactly this", value: text }, ...fields];
  return [heading, ...above, ...all.map(fieldText)].join("\n");
}

/** No name of a person or a channel holds a backtick, so only a model's word becomes code. */
function titleText(title: string): string {
  return plain(title).replaceAll(/\\`(.*?)\\`/g, (_, word: string) => `\`${word.replaceAll("\\", "")}\``);
}

function fieldText({ name, value }: Field): string {
  return value === "" ? `**${name}:** (empty)` : `**${name}:**\n${fenced(value)}`;
}

/** People choose their own names, and those of channels. */
function plain(text: string): string {
  return inline(text, Infinity);
}
