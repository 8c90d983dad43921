import type { Feature } from "../../agent/feature.ts";
import type { Workspace } from "../../agent/workspace.ts";
import type { Delivery } from "../../delivery/feature.ts";
import type { Reader } from "../../ifc/flow.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { RequestError } from "../../support/errors.ts";
import type { Tasks } from "../feature.ts";
import { numberIn } from "../task.ts";
import { type Schedule, ScheduleRows } from "./rows.ts";
import { PAUSE_REASONS, Scheduler } from "./scheduler.ts";
import { nextDueMs, nextRunsInWords } from "./times.ts";
import { scheduleTool } from "./tool.ts";

interface ListedSchedule extends Schedule {
  /** When it runs next, or why it is paused. */
  readonly status: string;
}

/** Each action returns what to tell the person. To anyone who may not read a schedule, it does not exist. */
export interface Schedules extends Feature {
  list(reader: Reader): Promise<ListedSchedule[]>;
  /** Anyone who can read it may. */
  pause(person: PersonId, id: string): Promise<string>;
  /** It acts for its creator, so only they may. */
  resume(person: PersonId, id: string): Promise<string>;
  /** Its creator may, and so may an owner who can read it. */
  delete(person: PersonId, id: string): Promise<string>;
}

export function createSchedules(workspace: Workspace, { outbox }: Delivery, tasks: Tasks): Schedules {
  const { directory, store, clock, audit } = workspace;
  const rows = new ScheduleRows(workspace);
  const scheduler = new Scheduler(workspace, outbox, tasks.lifecycle, rows);

  async function handle(person: PersonId, id: string, act: (schedule: Schedule) => string): Promise<string> {
    const found = rows.byNumber(numberIn(id, "S"));
    const isReadable = found && (await directory.allows({ people: [person] }, found.label));
    return store.commit(() => {
      const schedule = isReadable && rows.byNumber(found.number);
      if (!schedule)
        throw new RequestError("There is no schedule with that id that you may read. Ids look like S-3.");
      const detail = act(schedule);
      audit.record({ event: "changed", detail, label: schedule.label, person, place: schedule.place });
      store.afterCommit(() => scheduler.arm());
      return detail;
    });
  }

  return {
    tools: { turn: [scheduleTool(rows, scheduler, outbox)] },
    start: () => scheduler.arm(),
    stop: () => scheduler.stop(),

    async list(reader) {
      const schedules = await directory.readable(reader, rows.all());
      return schedules.map((schedule) => ({ ...schedule, status: statusOf(schedule) }));
    },

    pause: (person, id) =>
      handle(person, id, (schedule) => {
        rows.save({ ...schedule, pausedFor: schedule.pausedFor ?? "asked" });
        return `${schedule.id} is paused.`;
      }),

    resume: (person, id) =>
      handle(person, id, (schedule) => {
        if (schedule.creator !== person)
          throw new RequestError(`Only its creator can resume ${schedule.id}.`);
        // Times that passed during the pause are skipped. A single run that was missed is made now.
        const isMissed = schedule.pausedFor !== undefined && schedule.dueMs <= clock.now();
        const dueMs = isMissed ? (nextDueMs(schedule, clock.now()) ?? clock.now()) : schedule.dueMs;
        const resumed = { ...schedule, dueMs, pausedFor: undefined, failures: 0 };
        rows.save(resumed);
        return `${schedule.id} is on, and ${statusOf(resumed)}.`;
      }),

    delete: (person, id) =>
      handle(person, id, (schedule) => {
        if (schedule.creator !== person && !directory.people.isOwner(person)) {
          throw new RequestError(`Only its creator or an owner can delete ${schedule.id}. You can pause it.`);
        }
        rows.remove(schedule);
        return `${schedule.id} is deleted.`;
      }),
  };
}

function statusOf(schedule: Schedule): string {
  if (schedule.pausedFor) return `paused: ${PAUSE_REASONS[schedule.pausedFor]}`;
  return `${schedule.cron === undefined ? "runs once" : "runs next"} on ${nextRunsInWords(schedule, 1)}`;
}
