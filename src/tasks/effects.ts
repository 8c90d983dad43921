import type { Viewer } from "../directory/viewer.ts";
import { type AuditRecord, auditRecords, type SealedAuditRecord } from "../store/audit.ts";
import type { Queryable } from "../store/store.ts";
import { inline } from "../support/inline.ts";
import type { Task } from "./task.ts";

const MAX_AUDIT_RECORDS = 1000;

/** What a Task has done outside its run, oldest first, by the audit trail. */
export function effectsOf(store: Queryable, { place, run }: Omit<Task, "goal">): SealedAuditRecord[] {
  const outcomes = ["admitted", "approved"] as const;
  return auditRecords(store, { place, run, outcomes, limit: MAX_AUDIT_RECORDS }).reverse();
}

/** A Markdown list, in which repeats are counted. `show` makes a title fit for the list's reader. */
export function listEffects(records: readonly AuditRecord[], show: (title: string) => string): string {
  const byTitle = Map.groupBy(records, ({ effect }) => show(effect?.title ?? ""));
  const times = (count: number): string => (count > 1 ? ` (${count} times)` : "");
  return Array.from(byTitle, ([title, { length }]) => `- ${title}${times(length)}`).join("\n");
}

export function cancelReport(id: string, records: readonly AuditRecord[], viewer: Viewer): string {
  const cancelled = `${id} is cancelled, and whatever it still had waiting to be posted is dropped.`;
  if (records.length === 0) return `${cancelled}\n\nIt had posted and changed nothing that you can see.`;
  const list = listEffects(records, (title) => inline(viewer.withNames(title)));
  return [cancelled, "Cancelling undoes nothing. It had already gone ahead with:", list].join("\n\n");
}
