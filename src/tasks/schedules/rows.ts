import type { Selectable } from "kysely";
import type { RunState } from "../../agent/runs.ts";
import type { Place } from "../../chat/types.ts";
import type { Label } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Records } from "../../store/records.ts";
import type { PauseReason, ScheduleTables } from "../../store/schema/schedules.ts";
import type { Timing } from "./times.ts";

/** Kept apart from the rows, so that an old button never reaches a new schedule. */
const LAST_NUMBER = "schedules:last";

export interface NewSchedule extends Timing {
  readonly goal: string;
  readonly place: Place;
  readonly creator: PersonId;
  readonly inherited: RunState;
}

export interface Schedule extends NewSchedule {
  readonly number: number;
  /** As people write it: `S-3`. */
  readonly id: string;
  readonly label: Label;
  readonly pausedFor?: PauseReason | undefined;
  /** In a row. */
  readonly failures: number;
  readonly lastTask?: string | undefined;
}

/** The schedules' queries. They check no readers, and writes belong in a commit. */
export class ScheduleRows {
  readonly #records: Records;

  constructor(records: Records) {
    this.#records = records;
  }

  all(): Schedule[] {
    return this.#records.store.all(this.#query().orderBy("number")).map(toSchedule);
  }

  byNumber(number: number | undefined): Schedule | undefined {
    if (number === undefined) return undefined;
    const row = this.#records.store.get(this.#query().where("number", "=", number));
    return row && toSchedule(row);
  }

  /** The one that is due first, of those that are neither paused nor among `except`. */
  next(except: ReadonlySet<number>): Schedule | undefined {
    const query = this.#query().where("paused_for", "is", null).orderBy("due_ms");
    const earliest = this.#records.store.all(query.limit(except.size + 1));
    const row = earliest.find(({ number }) => !except.has(number));
    return row && toSchedule(row);
  }

  insert(wanted: NewSchedule): Schedule {
    const { settings } = this.#records;
    const number = Number(settings.get(LAST_NUMBER) ?? 0) + 1;
    settings.set(LAST_NUMBER, String(number));
    const schedule = { ...wanted, number, id: `S-${number}`, label: wanted.inherited.label, failures: 0 };
    this.save(schedule);
    return schedule;
  }

  save(schedule: Schedule): void {
    const { store, id } = this.#records;
    store.run(
      store.db.replaceInto("schedules").values({
        workspace: id,
        number: schedule.number,
        goal: schedule.goal,
        cron: schedule.cron ?? null,
        time_zone: schedule.timeZone,
        due_ms: schedule.dueMs,
        paused_for: schedule.pausedFor ?? null,
        ...schedule.place,
        creator: schedule.creator,
        inherited: JSON.stringify(schedule.inherited),
        failures: schedule.failures,
        last_task: schedule.lastTask ?? null,
      }),
    );
  }

  remove({ number }: Schedule): void {
    const { store, id } = this.#records;
    store.run(store.db.deleteFrom("schedules").where("workspace", "=", id).where("number", "=", number));
  }

  #query() {
    const { store, id } = this.#records;
    return store.db.selectFrom("schedules").selectAll().where("workspace", "=", id);
  }
}

function toSchedule(row: Selectable<ScheduleTables["schedules"]>): Schedule {
  const inherited: RunState = JSON.parse(row.inherited);
  return {
    number: row.number,
    id: `S-${row.number}`,
    goal: row.goal,
    cron: row.cron ?? undefined,
    timeZone: row.time_zone,
    dueMs: row.due_ms,
    pausedFor: row.paused_for ?? undefined,
    place: { conversation: row.conversation, thread: row.thread },
    creator: row.creator,
    inherited,
    label: inherited.label,
    failures: row.failures,
    lastTask: row.last_task ?? undefined,
  };
}
