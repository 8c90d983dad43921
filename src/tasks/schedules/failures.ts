import { outletOf } from "../../agent/run-state.ts";
import type { Outbox } from "../../delivery/outbox.ts";
import type { PauseReason } from "../../store/schema/schedules.ts";
import type { Transaction } from "../../store/store.ts";
import type { Task } from "../task.ts";
import { type Schedule, saveSchedule, scheduleByNumber } from "./rows.ts";

const MAX_FAILURES = 3;

export const PAUSE_REASONS: Record<PauseReason, string> = {
  asked: "someone paused it",
  failures: `its last ${MAX_FAILURES} runs did not finish`,
  access: "its creator no longer has the access that it needs",
};

/** What becomes of a diverted Task must not show in a schedule that its thread can still see. */
export function countsFor(schedule: Schedule, task: Task): boolean {
  return !task.diversion || schedule.inheritance.diversion !== undefined;
}

/** For a Task that has just ended as done or failed. */
export function countOutcome(tx: Transaction, outbox: Outbox, task: Task): void {
  const schedule = scheduleByNumber(tx, task.schedule);
  if (!schedule || !countsFor(schedule, task)) return;
  if (task.state === "failed") countFailure(tx, outbox, schedule);
  else saveSchedule(tx, { ...schedule, failures: 0 });
}

export function countFailure(tx: Transaction, outbox: Outbox, before: Schedule): void {
  const schedule = { ...before, failures: before.failures + 1 };
  if (schedule.failures >= MAX_FAILURES && !schedule.pausedFor) pause(tx, outbox, schedule, "failures");
  else saveSchedule(tx, schedule);
}

export function pause(tx: Transaction, outbox: Outbox, schedule: Schedule, reason: PauseReason): void {
  const { id, place, inheritance } = schedule;
  saveSchedule(tx, { ...schedule, pausedFor: reason });
  const remedy = `Its creator can start it again with \`/hilo schedules resume ${id}\`.`;
  const text = `Schedule ${id} is paused: ${PAUSE_REASONS[reason]}. ${remedy}`;
  outbox.notice(tx, outletOf({ ...inheritance, place }), text);
}
