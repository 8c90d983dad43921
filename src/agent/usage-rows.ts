import { type Insertable, type RawBuilder, sql } from "kysely";
import type { PersonId } from "../ifc/readers.ts";
import { compiled, db } from "../store/query.ts";
import type { AgentTables } from "../store/schema/agent.ts";
import type { Queryable, Transaction } from "../store/store.ts";
import { DAY_MS } from "../support/clock.ts";
import { type Cost, NO_COST } from "./cost.ts";

type UsageRow = Insertable<AgentTables["usage"]>;

const costOf = (workspace: string) =>
  db
    .selectFrom("usage")
    .select([sql<number>`total(charged_tokens)`.as("tokens"), sql<number>`total(dollars)`.as("dollars")])
    .where("workspace", "=", workspace);

const insertUsage = compiled((row: UsageRow) => db.insertInto("usage").values(row));
const sumOfTask = compiled((workspace: string, task: string) => costOf(workspace).where("task", "=", task));

export function addUsage(tx: Transaction, row: Omit<UsageRow, "workspace" | "at_ms">): void {
  tx.run(insertUsage({ ...row, workspace: tx.workspace, at_ms: tx.nowMs }));
}

export function costOfTask(store: Queryable, task: string): Cost {
  return store.get(sumOfTask(store.workspace, task)) ?? NO_COST;
}

export function costOfRun(store: Queryable, run: string): Cost {
  return store.get(costOf(store.workspace).where("run", "=", run)) ?? NO_COST;
}

/** A call's day since 1970. The index is used only for this very expression. */
export const USAGE_DAY: RawBuilder<number> = sql`CAST(at_ms / ${sql.lit(DAY_MS)} AS INTEGER)`;

const costOfDay = (workspace: string, startMs: number) =>
  costOf(workspace).where(USAGE_DAY, "=", Math.floor(startMs / DAY_MS));

export function costOnDay(store: Queryable, startMs: number, runKind?: string): Cost {
  const query = costOfDay(store.workspace, startMs);
  return store.get(runKind === undefined ? query : query.where("run_kind", "=", runKind)) ?? NO_COST;
}

/** Work that serves everyone is under `undefined`. */
export function costByPerson(store: Queryable, dayStartMs: number): Map<PersonId | undefined, Cost> {
  const rows = store.all(costOfDay(store.workspace, dayStartMs).select("person").groupBy("person"));
  return new Map(rows.map(({ person, ...cost }) => [person ?? undefined, cost]));
}
