import type { Workspace } from "../agent/workspace.ts";
import type { Place } from "../chat/types.ts";
import { labelName, personName } from "../directory/names.ts";
import { MINUTE_MS } from "../support/clock.ts";
import { executorFor } from "./attempt.ts";
import type { Post } from "./effects.ts";
import type { OpenRelease } from "./release-rows.ts";

/** What an approver decides on, in the chat and in the console alike. */
export interface ReleaseDescription {
  readonly title: string;
  readonly requesters: string;
  readonly drawsOn: string;
  readonly content: string;
  readonly files: NonNullable<Post["files"]>;
}

export function describeRelease(workspace: Workspace, { proposal }: OpenRelease): ReleaseDescription {
  const { directory } = workspace;
  const executor = executorFor(workspace, proposal.effect);
  const { text, files = [] } = executor.content(proposal.effect);
  return {
    title: executor.title(proposal.effect, proposal.destination),
    requesters: proposal.requesters.map((person) => personName(directory, person)).join(" and "),
    drawsOn: labelName(directory, proposal.label),
    content: withVisibleControls(text),
    files,
  };
}

export function releasePrompt(workspace: Workspace, release: OpenRelease, dm: Place): Post {
  const { title, requesters, drawsOn, content, files } = describeRelease(workspace, release);
  const { code } = release;
  const minutes = Math.ceil((release.expiresAtMs - workspace.clock.now()) / MINUTE_MS);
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

/** In a fence that it cannot close, where a link cannot hide its address. */
export function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** Characters that show as nothing could carry text past the approver. One joiner or selector is an emoji's. */
function withVisibleControls(text: string): string {
  return text.replaceAll(/\p{Default_Ignorable_Code_Point}+/gu, (run) => {
    if (/^(\u200d|\ufe0f|\ufe0f\u200d)$/.test(run)) return run;
    return Array.from(run, (character) => `<U+${character.codePointAt(0)?.toString(16).toUpperCase()}>`).join(
      "",
    );
  });
}
