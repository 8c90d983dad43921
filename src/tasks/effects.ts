import type { Labelled } from "../agent/feature.ts";
import type { Records } from "../store/records.ts";
import { inline } from "../support/inline.ts";
import type { Task } from "./task.ts";

const MAX_AUDIT_RECORDS = 1000;
const HAPPENED = /^(?:Admitted|Release approved): (.*)\.$/s;

/** What a Task has done outside its run, oldest first, by the audit trail. */
export function effectsOf({ audit }: Records, { place, run }: Task): Labelled[] {
  return audit
    .list({ place, run, limit: MAX_AUDIT_RECORDS })
    .reverse()
    .flatMap(({ detail, label }) => {
      const text = HAPPENED.exec(detail)?.[1];
      return text === undefined ? [] : [{ text, label }];
    });
}

/** A Markdown list, in which repeats are counted. */
export function listEffects(effects: readonly Labelled[]): string {
  const lines = [];
  for (const [text, { length }] of Map.groupBy(effects, (effect) => effect.text)) {
    lines.push(length > 1 ? `- ${inline(text)} (${length} times)` : `- ${inline(text)}`);
  }
  return lines.join("\n");
}

export function cancelReport(task: Task, effects: readonly Labelled[], hasDropped: boolean): string {
  const paragraphs = [`${task.id} is cancelled.`];
  if (effects.length === 0) paragraphs.push("I have no effects of it to report.");
  else paragraphs.push("Cancelling undoes nothing. It had already gone ahead with:", listEffects(effects));
  if (hasDropped) paragraphs.push("What was still waiting to be posted has been dropped.");
  return paragraphs.join("\n\n");
}
