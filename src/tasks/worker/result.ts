import type { Failure } from "../../agent/loop.ts";
import type { Citation } from "../../delivery/sources.ts";
import type { AuditRecord } from "../../store/audit.ts";
import { inline } from "../../support/inline.ts";
import { listEffects } from "../effects.ts";
import type { Task } from "../task.ts";

export type TaskFailure =
  Failure | "time_limit" | "token_limit" | "stalled" | "waited_too_long" | "requester_gone" | "internal";

/** Ends a Worker from wherever it is thrown, or as the reason of an abort. */
export class TaskFailed extends Error {
  override readonly name = "TaskFailed";
  readonly failure: TaskFailure;

  constructor(failure: TaskFailure) {
    super(failure);
    this.failure = failure;
  }
}

export const FAILURE_REASONS: Record<TaskFailure, string> = {
  no_call: "the Worker stopped without giving a result",
  repeating: "the Worker kept repeating the same call",
  step_limit: "it reached its limit of steps",
  time_limit: "it reached its limit of time",
  token_limit: "it reached its limit of tokens",
  stalled: "one of its steps made no progress for too long",
  waited_too_long: "the model could not be reached for a day",
  unavailable: "the model kept failing on it, while it answered others",
  needs_admin: "the model cannot take it, and `hilo doctor` can say why",
  refused: "the model's provider declined it under its content rules",
  rejected: "the model's provider rejected the request",
  too_long: "its brief and notes do not fit the model's window",
  requester_gone: "Hilo no longer works for its requester",
  internal: "Hilo met an internal error, which is in its log",
};

const ABOUT_OPEN_RESEARCH =
  "It needed an approval to follow a link. If more pages are wanted, a new Task for open research (`open_web`) follows any link after one approval.";

const FILES = "Files to attach";

export interface Result {
  readonly isReached: boolean;
  readonly summary: string;
  readonly findings: readonly { readonly text: string; readonly citations: readonly Citation[] }[];
  readonly assumptions: readonly string[];
  readonly openQuestions: readonly string[];
  /** The ref and the name of each. */
  readonly files: readonly string[];
  readonly wasRefusedLink: boolean;
}

/** The text of a result entry: Markdown, with refs for later runs and links for people. */
export function resultText(task: Pick<Task, "id" | "seenVersion">, goal: string, result: Result): string {
  const findings = result.findings.map(({ text, citations }) => {
    const sources = citations.length > 0 ? `sources: ${citations.map(sourceOf).join(", ")}` : "no source";
    return `${text} (${sources})`;
  });
  return [
    `${task.id} ${result.isReached ? "is done" : "failed to reach its goal"} (version ${task.seenVersion}). Goal: ${inline(goal)}`,
    result.summary,
    ...listed("Findings", findings),
    ...listed("Assumptions", result.assumptions),
    ...listed("Open questions", result.openQuestions),
    ...listed(FILES, result.files),
    ...(result.wasRefusedLink ? [ABOUT_OPEN_RESEARCH] : []),
    ...(result.isReached ? [] : [howToRetry(task.id)]),
  ].join("\n\n");
}

/** Whether a result's text has this ref among its files. */
export function listsFile(text: string, ref: string): boolean {
  return text.split(`\n\n${FILES}:\n`)[1]?.split("\n").includes(`- ${ref}`) === true;
}

/** Its channels stay `<#ID>`, as in any entry. */
export function failureText(id: string, goal: string, why: TaskFailure, effects: AuditRecord[]): string {
  const paragraphs = [`${id} failed: ${FAILURE_REASONS[why]}. It has no result. Goal: ${inline(goal)}`];
  if (effects.length > 0) paragraphs.push("It had already gone ahead with:", listEffects(effects, String));
  if (why !== "requester_gone") paragraphs.push(howToRetry(id));
  return paragraphs.join("\n\n");
}

function howToRetry(id: string): string {
  return `It can go on from its last step, with \`/hilo retry ${id}\`.`;
}

function sourceOf({ ref, link }: Citation): string {
  return link === undefined || link === ref ? ref : `${ref} ${link}`;
}

function listed(heading: string, items: readonly string[]): string[] {
  if (items.length === 0) return [];
  return [`${heading}:\n${items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n")}`];
}
