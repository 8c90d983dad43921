import type { Input } from "../store/mailbox.ts";
import type { Records } from "../store/records.ts";
import { TaskRows } from "../tasks/rows.ts";

/** Whether a turn may read only what its destination may, because no input lends it its requester's own access. */
export function isConfinedBy(records: Records, inputs: readonly Input[]): boolean {
  return !inputs.some((input) => lendsAccess(records, input));
}

/** Nobody addressed Hilo with a note. A result lends no more than its Worker had, whoever steered that. */
function lendsAccess(records: Records, { kind, entry }: Input): boolean {
  if (kind !== "result") return kind !== "note";
  const rows = new TaskRows(records);
  const task = rows.byId(entry.author);
  const worker = task && rows.workerState(task);
  return worker !== undefined && !worker.isConfined && worker.requesters.length === 1;
}
