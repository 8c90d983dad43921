import type { Selectable } from "kysely";
import type { Inheritance } from "../../agent/run-state.ts";
import { decodeLabel, encodeLabel, type Label } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { type Sealed, seal } from "../../ifc/sealed.ts";
import { placeOf } from "../../store/entry.ts";
import { fromJson, toJson } from "../../store/json.ts";
import { compiled, db } from "../../store/query.ts";
import type { TriggerTables } from "../../store/schema/triggers.ts";
import { setSetting, setting } from "../../store/settings.ts";
import type { Queryable, Transaction } from "../../store/store.ts";
import { cardLabel } from "../task.ts";
import { type Backlog, NEVER_MS, NO_BACKLOG } from "./backlog.ts";
import type { Hook, Plan, Trigger } from "./trigger.ts";

/** Numbers are never used again, so that an old button cannot reach a new trigger. */
const LAST_NUMBER = "schedules:last";

const triggersOf = ({ workspace }: Pick<Queryable, "workspace">) =>
  db.selectFrom("triggers").selectAll().where("workspace", "=", workspace);

const selectByNumber = compiled((workspace: string, number: number) =>
  triggersOf({ workspace }).where("number", "=", number),
);
const selectByHook = compiled((hook: string) =>
  db.selectFrom("triggers").selectAll().where("hook", "=", hook),
);
const updateBacklog = compiled((workspace: string, number: number, backlog: string, due_ms: number) =>
  db
    .updateTable("triggers")
    .set({ backlog, due_ms })
    .where((row) => row.and({ workspace, number })),
);

export function allTriggers(store: Queryable): Trigger[] {
  return store.all(triggersOf(store).orderBy("number")).map(toTrigger);
}

export function triggerByNumber(store: Queryable, number: number | undefined): Trigger | undefined {
  if (number === undefined) return undefined;
  return store.all(selectByNumber(store.workspace, number)).map(toTrigger)[0];
}

/** This looks in all workspaces, since an address does not say whose it is. */
export function workspaceOfHook(store: Queryable, hook: string): string | undefined {
  return store.get(selectByHook(hook))?.workspace;
}

export function triggerOfHook(store: Queryable, hook: string): Trigger | undefined {
  const row = store.get(selectByHook(hook));
  return row?.workspace === store.workspace ? toTrigger(row) : undefined;
}

export function triggersOwingSecret(store: Queryable): Trigger[] {
  return store.all(triggersOf(store).where("is_secret_owed", "=", 1)).map(toTrigger);
}

/** A secret that has taken its place meanwhile is still owed. */
export function markSecretSent(tx: Transaction, { id: hook, encryptedSecret: secret }: Hook): void {
  const update = db.updateTable("triggers").set({ is_secret_owed: 0 });
  tx.run(update.where((row) => row.and({ hook, secret })));
}

export function saveBacklog(tx: Transaction, { number }: Trigger, backlog: Backlog, dueMs: number): void {
  tx.run(updateBacklog(tx.workspace, number, JSON.stringify(backlog), dueMs));
}

/** The one that is due first, of those that are neither paused nor among `except`. */
export function nextTrigger(store: Queryable, except: readonly number[]): Trigger | undefined {
  const query = triggersOf(store).where("paused_for", "is", null).where("number", "not in", except);
  return store.all(query.where("due_ms", "<", NEVER_MS).orderBy("due_ms").limit(1)).map(toTrigger)[0];
}

export function countTriggersOf(store: Queryable, creator: PersonId): number {
  return store.all(triggersOf(store).clearSelect().select("number").where("creator", "=", creator)).length;
}

/** Returns its id. */
export function insertTrigger(
  tx: Transaction,
  goal: string,
  plan: Plan,
  inheritance: Inheritance,
  hook?: Hook,
): string {
  const number = Number(setting(tx, LAST_NUMBER) ?? 0) + 1;
  setSetting(tx, LAST_NUMBER, String(number));
  const row = { workspace: tx.workspace, number, goal, failures: 0, is_failure_told: 0 } as const;
  tx.run(db.insertInto("triggers").values({ ...row, ...columnsOf(plan, inheritance, hook) }));
  return `S-${number}`;
}

/** A new goal must be covered by the label of the trigger's inheritance. */
export function saveTrigger(tx: Transaction, trigger: Trigger, goal?: string): void {
  const update = db.updateTable("triggers").set({
    ...columnsOf(trigger, trigger.inheritance, trigger.hook),
    goal,
    paused_for: trigger.pausedFor ?? null,
    paused_by: trigger.pausedBy ?? null,
    paused_until_ms: trigger.pausedUntilMs ?? null,
    failures: trigger.failures,
    is_failure_told: trigger.isFailureTold ? 1 : 0,
    last_task: trigger.lastTask ?? null,
    backlog: toJson(trigger.backlog),
  });
  tx.run(update.where("workspace", "=", tx.workspace).where("number", "=", trigger.number));
}

export function removeTrigger(tx: Transaction, { number }: Trigger): void {
  tx.run(db.deleteFrom("triggers").where("workspace", "=", tx.workspace).where("number", "=", number));
}

const selectZones = compiled((workspace: string, person: PersonId) =>
  db
    .selectFrom("named_zones")
    .selectAll()
    .where((row) => row.and({ workspace, person }))
    .orderBy("at_ms", "desc"),
);

/** The latest first. */
export function namedZones(store: Queryable, person: PersonId): Sealed<string>[] {
  return store
    .all(selectZones(store.workspace, person))
    .map(({ label, zone }) => seal(decodeLabel(label), zone));
}

export function saveNamedZone(tx: Transaction, person: PersonId, zone: string, label: Label): void {
  const row = { workspace: tx.workspace, person, zone, label: encodeLabel(label), at_ms: tx.nowMs };
  tx.run(db.replaceInto("named_zones").values(row));
}

function columnsOf(plan: Plan, inheritance: Inheritance, hook: Hook | undefined) {
  return {
    event: toJson(plan.event),
    hook: hook?.id ?? null,
    secret: hook?.encryptedSecret ?? null,
    is_secret_owed: hook?.isSecretOwed ? (1 as const) : (0 as const),
    cron: plan.cron ?? null,
    time_zone: plan.timeZone,
    due_ms: plan.dueMs,
    ...placeOf(plan.place),
    stays_in_thread: plan.staysInThread ? (1 as const) : (0 as const),
    reminder: toJson(plan.reminder),
    creator: inheritance.authority.people[0],
    inherited: JSON.stringify(inheritance),
  };
}

function toTrigger(row: Selectable<TriggerTables["triggers"]>): Trigger {
  const inheritance: Inheritance = JSON.parse(row.inherited);
  const label = cardLabel(inheritance);
  return {
    number: row.number,
    id: `S-${row.number}`,
    goal: seal(label, row.goal),
    label,
    cron: row.cron ?? undefined,
    timeZone: row.time_zone,
    dueMs: row.due_ms,
    pausedFor: row.paused_for ?? undefined,
    pausedBy: row.paused_by ?? undefined,
    pausedUntilMs: row.paused_until_ms ?? undefined,
    place: placeOf(row),
    staysInThread: row.stays_in_thread === 1,
    reminder: fromJson(row.reminder),
    creator: row.creator,
    inheritance,
    failures: row.failures,
    isFailureTold: row.is_failure_told === 1,
    lastTask: row.last_task ?? undefined,
    event: fromJson(row.event),
    backlog: fromJson<Backlog>(row.backlog) ?? NO_BACKLOG,
    hook:
      row.hook === null
        ? undefined
        : { id: row.hook, encryptedSecret: row.secret ?? "", isSecretOwed: row.is_secret_owed === 1 },
  };
}
