import { sql } from "kysely";
import { isTrigger } from "../agent/budget.ts";
import type { Cost } from "../agent/cost.ts";
import { USAGE_DAY } from "../agent/usage-rows.ts";
import { decodeLabel, labelOf, WORKSPACE } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import { type Sealed, seal } from "../ifc/sealed.ts";
import { entryById } from "../store/entries.ts";
import type { SealedEntry } from "../store/entry.ts";
import { db } from "../store/query.ts";
import { SESSION_MS } from "../store/sign-ins.ts";
import type { Queryable, Transaction } from "../store/store.ts";
import { DAY_MS } from "../support/clock.ts";

interface DayTotal extends Cost {
  /** Counted from the first of the days. */
  readonly day: number;
}

export interface Spent extends DayTotal {
  /** A conversation, or the workspace. */
  readonly audience: string;
  readonly person: PersonId | undefined;
  readonly task: string | undefined;
  /** The schedule or trigger that started that Task. */
  readonly trigger: string | undefined;
}

/** Costs by day, conversation, person and Task. Where they went is sealed, and how much they were is not. */
export function spentSince(store: Queryable, sinceMs: number): Sealed<Spent[], { totals: DayTotal[] }>[] {
  const firstDay = Math.floor(sinceMs / DAY_MS);
  const day = sql<number>`${USAGE_DAY} - ${firstDay}`.as("day");
  const tokens = sql<number>`total(charged_tokens)`.as("tokens");
  const dollars = sql<number>`total(dollars)`.as("dollars");
  const itsTask = db
    .selectFrom("tasks")
    .where("tasks.workspace", "=", store.workspace)
    .where("number", "=", sql<number>`CAST(substr(usage.task, 3) AS INTEGER)`);
  const groups = db
    .selectFrom("usage")
    .select([day, tokens, dollars, "conversation", "person", "task"])
    .select([itsTask.select("label").as("taskLabel"), itsTask.select("schedule").as("schedule")])
    .where("workspace", "=", store.workspace)
    .where(USAGE_DAY, ">=", firstDay)
    .groupBy([USAGE_DAY, "task", "conversation", "person"]);

  // There can be ten thousand Tasks, and far fewer labels to check.
  const byLabel = Map.groupBy(store.all(groups), (row) => `${row.conversation} ${row.taskLabel}`);
  return Array.from(byLabel.values(), (rows) => {
    const audience = rows[0]?.conversation ?? WORKSPACE;
    const spent = rows.map(({ day, tokens, dollars, taskLabel, person, task, schedule }): Spent => {
      // A Task that retention has deleted has no label left to check, so neither it nor its person is named.
      const isNamed = task === null || taskLabel !== null;
      return {
        day,
        tokens,
        dollars,
        audience,
        person: isNamed && person && !isTrigger(person) ? person : undefined,
        task: isNamed && task ? task : undefined,
        trigger: schedule ? `S-${schedule}` : undefined,
      };
    });
    const totals = rows.map(({ day, tokens, dollars }) => ({ day, tokens, dollars }));
    return seal(labelOf(audience, ...decodeLabel(rows[0]?.taskLabel ?? "")), spent, { totals });
  });
}

/** The posts of a run that have arrived. */
export function postsOfRun(store: Queryable, run: string): SealedEntry[] {
  const posts = db.selectFrom("post_parts").select("entry").distinct().where("run", "=", run);
  return store.all(posts.orderBy("entry")).flatMap(({ entry }) => entryById(store, entry) ?? []);
}

/** Of all workspaces. */
export function lastAuditId(store: Queryable): number {
  return store.get(db.selectFrom("audit").select(({ fn }) => fn.max("id").as("id")))?.id ?? 0;
}

/** Of all workspaces. */
export function auditCountsAfter(
  store: Queryable,
  id: number,
): { workspace: string; event: string; count: number }[] {
  const counts = db
    .selectFrom("audit")
    .select(({ fn }) => ["workspace", "event", fn.countAll<number>().as("count")]);
  return store.all(counts.where("id", ">", id).groupBy(["workspace", "event"]));
}

export function wasFormSent(store: Queryable, hash: string): boolean {
  return store.get(db.selectFrom("sent_forms").select("hash").where("hash", "=", hash)) !== undefined;
}

/** It is kept for as long as the session that sent it can last. */
export function markForm(tx: Transaction, hash: string): void {
  tx.run(db.deleteFrom("sent_forms").where("expires_ms", "<=", tx.nowMs));
  tx.run(
    db
      .insertInto("sent_forms")
      .orIgnore()
      .values({ hash, expires_ms: tx.nowMs + SESSION_MS }),
  );
}

export function forgetForm(tx: Transaction, hash: string): void {
  tx.run(db.deleteFrom("sent_forms").where("hash", "=", hash));
}
