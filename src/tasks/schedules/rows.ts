import type { Selectable } from "kysely";
import type { Inheritance } from "../../agent/run-state.ts";
import type { Place } from "../../chat/types.ts";
import type { Label } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { type Sealed, seal } from "../../ifc/sealed.ts";
import { placeOf } from "../../store/entry.ts";
import { db } from "../../store/query.ts";
import type { PauseReason, ScheduleTables } from "../../store/schema/schedules.ts";
import { setSetting, setting } from "../../store/settings.ts";
import type { Queryable, Transaction } from "../../store/store.ts";
import { cardLabel } from "../task.ts";
import type { Timing } from "./times.ts";

/** Numbers are never used again, so that an old button cannot reach a new schedule. */
const LAST_NUMBER = "schedules:last";

export interface Schedule extends Timing {
  readonly number: number;
  /** As people write it: `S-3`. */
  readonly id: string;
  readonly goal: Sealed<string>;
  readonly label: Label;
  readonly place: Place;
  readonly creator: PersonId;
  /** That of the turn which made it. Each of its Tasks starts from this. */
  readonly inheritance: Inheritance;
  readonly pausedFor: PauseReason | undefined;
  /** How many of its runs in a row have not finished. */
  readonly failures: number;
  readonly lastTask: string | undefined;
}

type NewSchedule = Timing & Pick<Schedule, "place" | "inheritance"> & { readonly goal: string };

const schedulesOf = ({ workspace }: Queryable) =>
  db.selectFrom("schedules").selectAll().where("workspace", "=", workspace);

export function allSchedules(store: Queryable): Schedule[] {
  return store.all(schedulesOf(store).orderBy("number")).map(toSchedule);
}

export function scheduleByNumber(store: Queryable, number: number | undefined): Schedule | undefined {
  if (number === undefined) return undefined;
  return store.all(schedulesOf(store).where("number", "=", number)).map(toSchedule)[0];
}

/** The one that is due first, of those that are neither paused nor among `except`. */
export function nextSchedule(store: Queryable, except: readonly number[]): Schedule | undefined {
  const query = schedulesOf(store).where("paused_for", "is", null).where("number", "not in", except);
  return store.all(query.orderBy("due_ms").limit(1)).map(toSchedule)[0];
}

/** Returns its id. */
export function insertSchedule(tx: Transaction, schedule: NewSchedule): string {
  const { goal, cron, timeZone, dueMs, place, inheritance } = schedule;
  const number = Number(setting(tx, LAST_NUMBER) ?? 0) + 1;
  setSetting(tx, LAST_NUMBER, String(number));
  const timing = { cron, time_zone: timeZone, due_ms: dueMs, failures: 0 };
  const [creator] = inheritance.authority.people;
  const origin = { ...placeOf(place), creator, inherited: JSON.stringify(inheritance) };
  tx.run(db.insertInto("schedules").values({ workspace: tx.workspace, number, goal, ...timing, ...origin }));
  return `S-${number}`;
}

export function saveSchedule(tx: Transaction, schedule: Schedule): void {
  const { number, dueMs, pausedFor, failures, lastTask } = schedule;
  const state = { due_ms: dueMs, paused_for: pausedFor ?? null, failures, last_task: lastTask ?? null };
  const update = db.updateTable("schedules").set(state);
  tx.run(update.where("workspace", "=", tx.workspace).where("number", "=", number));
}

export function removeSchedule(tx: Transaction, { number }: Schedule): void {
  tx.run(db.deleteFrom("schedules").where("workspace", "=", tx.workspace).where("number", "=", number));
}

function toSchedule(row: Selectable<ScheduleTables["schedules"]>): Schedule {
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
    place: placeOf(row),
    creator: row.creator,
    inheritance,
    failures: row.failures,
    lastTask: row.last_task ?? undefined,
  };
}
