import { type Insertable, sql } from "kysely";
import { compiled, db } from "../store/query.ts";
import type { AgentTables } from "../store/schema/agent.ts";
import type { Queryable, Transaction } from "../store/store.ts";

type UsageRow = Insertable<AgentTables["usage"]>;

const tokensOf = (workspace: string) =>
  db
    .selectFrom("usage")
    .select(sql<number>`total(input_tokens + output_tokens)`.as("tokens"))
    .where("workspace", "=", workspace);

const insertUsage = compiled((row: UsageRow) => db.insertInto("usage").values(row));
const sumOfTask = compiled((workspace: string, task: string) => tokensOf(workspace).where("task", "=", task));

export function addUsage(tx: Transaction, row: Omit<UsageRow, "workspace" | "at_ms">): void {
  tx.run(insertUsage({ ...row, workspace: tx.workspace, at_ms: tx.nowMs }));
}

export function tokensOfTask(store: Queryable, task: string): number {
  return store.get(sumOfTask(store.workspace, task))?.tokens ?? 0;
}

export function tokensSince(store: Queryable, sinceMs: number, runKind?: string): number {
  const query = tokensOf(store.workspace).where("at_ms", ">=", sinceMs);
  return store.get(runKind === undefined ? query : query.where("run_kind", "=", runKind))?.tokens ?? 0;
}
