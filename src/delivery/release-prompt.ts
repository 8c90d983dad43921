import type { Executor } from "../agent/feature.ts";
import type { Place } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { describeLabel, personName } from "../directory/names.ts";
import { Viewer } from "../directory/viewer.ts";
import type { Proposal } from "../ifc/gate.ts";
import { union } from "../ifc/label.ts";
import { MINUTE_MS } from "../support/clock.ts";
import type { Post } from "./post.ts";

/** What an approver decides on, in the chat and in the console alike. */
export interface ReleaseDescription {
  readonly code: string;
  readonly expiresAtMs: number;
  readonly title: string;
  readonly requesters: string;
  readonly drawsOn: string;
  readonly content: string;
  readonly files: NonNullable<Post["files"]>;
}

export function describeRelease(
  directory: Directory,
  executor: Executor,
  { code, expiresAtMs }: Pick<ReleaseDescription, "code" | "expiresAtMs">,
  { effect, label, destination, requesters }: Proposal,
): ReleaseDescription {
  // An approver must know where it goes. So they are told the destination's name, even if they are not in it.
  const names = new Viewer(directory, { flowsTo: union(label, destination) });
  const { text, files = [] } = executor.content(effect);
  return {
    code,
    expiresAtMs,
    title: names.withNames(executor.title(effect, destination)),
    requesters: requesters.map((person) => personName(directory, person)).join(" and "),
    drawsOn: names.withNames(describeLabel(directory, label)),
    content: withVisibleControls(text),
    files,
  };
}

export function releasePrompt(description: ReleaseDescription, dm: Place, nowMs: number): Post {
  const { code, expiresAtMs, title, requesters, drawsOn, content, files } = description;
  const minutes = Math.ceil((expiresAtMs - nowMs) / MINUTE_MS);
  const paragraphs = [
    `**May I ${title}?** It is for ${requesters}, and I wrote it having seen ${drawsOn}. This is exactly what would go:`,
    fenced(content),
    ...(files.length > 0 ? ["The files that would go with it follow this message."] : []),
    `Answer with \`/hilo approve ${code}\` or \`/hilo deny ${code}\`. The code works once, only for you, for ${minutes} min.`,
  ];
  return {
    kind: "post",
    role: "aside",
    place: dm,
    text: paragraphs.join("\n\n"),
    files,
    releaseCode: code,
    buttons: [
      { label: "Approve", command: `approve ${code}`, style: "primary" },
      { label: "Deny", command: `deny ${code}`, style: "danger" },
    ],
  };
}

/** Puts text in a code fence that the text cannot close. There, a link cannot hide its address. */
export function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${text}\n${fence}`;
}

/**
 * Spells out characters that show as nothing, since they could carry text past the approver. A single joiner or
 * variation selector is left alone, because ordinary emoji have them.
 */
function withVisibleControls(text: string): string {
  return text.replaceAll(/\p{Default_Ignorable_Code_Point}+/gu, (run) => {
    if (/^(\u200d|\ufe0f|\ufe0f\u200d)$/.test(run)) return run;
    const codes = Array.from(run, (character) => character.codePointAt(0)?.toString(16).toUpperCase());
    return codes.map((code) => `<U+${code}>`).join("");
  });
}
