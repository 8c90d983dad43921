// Follows a request through its turns, their Tasks, and the turns that reported those. Each step is opened by the
// viewer, and the trail ends at one that is hidden, so nothing tells what lies behind it.
import { addCosts, type Cost, NO_COST } from "../agent/cost.ts";
import { costOfRun } from "../agent/usage-rows.ts";
import type { Place } from "../chat/types.ts";
import { type Asker, openAudit } from "../commands/asker.ts";
import { type AuditFilter, type AuditRecord, auditRecords } from "../store/audit.ts";
import { entryById } from "../store/entries.ts";
import type { Entry } from "../store/entry.ts";
import type { ListedTask } from "../tasks/access.ts";
import { taskById } from "../tasks/rows.ts";
import { postsOfRun } from "./rows.ts";

/** Of one run. */
const MAX_RECORDS = 500;

export interface RequestTrace {
  /** Oldest first. */
  readonly records: readonly AuditRecord[];
  /** Those of the turns that were to answer the request itself. */
  readonly turns: readonly AuditRecord[];
  readonly tasks: readonly ListedTask[];
  readonly posts: readonly Entry[];
  readonly cost: Cost;
}

export async function traceOf(asker: Asker, request: Entry): Promise<RequestTrace> {
  const { store, viewer } = asker;
  const read = (filter: Omit<AuditFilter, "limit">): Promise<AuditRecord[]> =>
    openAudit(asker, auditRecords(store, { ...filter, limit: MAX_RECORDS }));
  const runs = new Map<string, Place>();
  const addTurnsFor = async (input: Entry): Promise<AuditRecord[]> => {
    const turns = await read({ place: input, input: input.id });
    for (const { run } of turns) if (run) runs.set(run, input);
    return turns;
  };

  const turns = await addTurnsFor(request);
  const records: AuditRecord[] = [];
  const tasks: ListedTask[] = [];
  // The loop also visits the runs that are added on the way.
  for (const [run, place] of runs) {
    const own = await read({ place, run });
    records.push(...own);
    const named = [...new Set(own.flatMap(({ trace }) => trace?.task ?? []))].flatMap(
      (id) => taskById(store, id) ?? [],
    );
    for (const task of await asker.tasks.open(
      viewer,
      named.filter((each) => !runs.has(each.run)).reverse(),
    )) {
      tasks.push(task);
      runs.set(task.run, task.place);
      const result = await viewer.openOne(entryById(store, task.resultEntry));
      if (result) await addTurnsFor(result);
    }
  }

  const ids = [...runs.keys()];
  return {
    records: records.sort((a, b) => a.id - b.id),
    turns,
    tasks,
    posts: (await viewer.open(ids.flatMap((run) => postsOfRun(store, run)))).sort((a, b) => a.id - b.id),
    cost: ids.map((run) => costOfRun(store, run)).reduce(addCosts, NO_COST),
  };
}
