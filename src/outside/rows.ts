import { decodeLabel, encodeLabel, type Label } from "../ifc/label.ts";
import { db } from "../store/query.ts";
import type { Queryable, Transaction } from "../store/store.ts";
import { DAY_MS, HOUR_MS } from "../support/clock.ts";

// These rows are only compared with what a Worker asks for. None of them is shown to anyone.

const PERMIT_LIFETIME_MS = 30 * DAY_MS;
/** A schedule has no new request, so its budget comes back with time. */
const VISIT_COUNTS_FOR_MS = HOUR_MS;

const permitsOf = ({ workspace }: Queryable, task: string, kind: "url" | "host") =>
  db
    .selectFrom("web_permits")
    .select(["value", "label"])
    .where((row) => row.and({ workspace, task, kind }));

/** Each with the label that the Worker had when it was released. */
export function releasedHosts(store: Queryable, task: string): { host: string; label: Label }[] {
  return store
    .all(permitsOf(store, task, "host"))
    .map((row) => ({ host: row.value, label: decodeLabel(row.label) }));
}

export function wasFoundBySearch(store: Queryable, task: string, url: string): boolean {
  return store.get(permitsOf(store, task, "url").where("value", "=", url)) !== undefined;
}

export function addPermits(
  tx: Transaction,
  task: string,
  kind: "url" | "host",
  values: readonly string[],
  label: Label,
): void {
  const row = { workspace: tx.workspace, task, kind, label: encodeLabel(label), at_ms: tx.nowMs };
  tx.run(db.deleteFrom("web_permits").where("at_ms", "<", tx.nowMs - PERMIT_LIFETIME_MS));
  for (const value of values) tx.run(db.replaceInto("web_permits").values({ ...row, value }));
}

export function forgetPermits(tx: Transaction, task: string): void {
  tx.run(db.deleteFrom("web_permits").where("workspace", "=", tx.workspace).where("task", "=", task));
}

/** Counts one more visit for a request. Returns false, and counts nothing, if it has had `budget` already. */
export function spendVisit(tx: Transaction, request: string, budget: number): boolean {
  const key = { workspace: tx.workspace, request };
  tx.run(db.deleteFrom("web_visits").where("at_ms", "<", tx.nowMs - VISIT_COUNTS_FOR_MS));
  const visits = db.selectFrom("web_visits").select("at_ms");
  if (tx.all(visits.where((row) => row.and(key))).length >= budget) return false;
  tx.run(db.insertInto("web_visits").values({ ...key, at_ms: tx.nowMs }));
  return true;
}

export function runsAwaitingLogin(store: Queryable): string[] {
  const query = db.selectFrom("handoffs").select("run").where("workspace", "=", store.workspace);
  return store.all(query).map(({ run }) => run);
}

export function addLogin(tx: Transaction, run: string): void {
  tx.run(db.replaceInto("handoffs").values({ run, workspace: tx.workspace }));
}

/** Returns whether the run was waiting for one. */
export function removeLogin(tx: Transaction, run: string): boolean {
  return tx.run(db.deleteFrom("handoffs").where("run", "=", run)).changes > 0;
}
