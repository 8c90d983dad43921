import { formatTime } from "../../agent/render.ts";
import type { Workspace } from "../../agent/workspace.ts";
import type { Outbox } from "../../delivery/outbox.ts";
import type { PauseReason } from "../../store/schema/schedules.ts";
import { Background } from "../../support/background.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import type { Lifecycle } from "../lifecycle.ts";
import { mayActFor } from "../standing.ts";
import { isOpen, type Task } from "../task.ts";
import { briefOf } from "../worker/brief.ts";
import type { Schedule, ScheduleRows } from "./rows.ts";
import { nextDueMs, nextRunsInWords } from "./times.ts";

const MAX_FAILURES = 3;
/** A timer does not notice when the clock is set or the machine sleeps, so the time is read again this often. */
const RECHECK_MS = 5 * MINUTE_MS;

export const PAUSE_REASONS: Record<PauseReason, string> = {
  asked: "someone paused it",
  failures: `its last ${MAX_FAILURES} runs did not finish`,
  access: "its creator no longer has the access that it needs",
};

/** Starts one Task for each due time. It has a timer only while some schedule is not paused. */
export class Scheduler {
  readonly #workspace: Workspace;
  readonly #outbox: Outbox;
  readonly #lifecycle: Lifecycle;
  readonly #rows: ScheduleRows;
  readonly #background: Background;
  /** By number. One whose rosters cannot be read stays here and is tried again, while the others go ahead. */
  readonly #firing = new Set<number>();
  #cancelTimer = (): void => {};

  constructor(workspace: Workspace, outbox: Outbox, lifecycle: Lifecycle, rows: ScheduleRows) {
    this.#workspace = workspace;
    this.#outbox = outbox;
    this.#lifecycle = lifecycle;
    this.#rows = rows;
    this.#background = new Background(workspace.clock, workspace.logger);
    lifecycle.onChange((task) => this.#countOutcome(task));
  }

  /** Call it whenever the earliest due time may have come closer. */
  arm(): void {
    const { clock } = this.#workspace;
    this.#cancelTimer();
    const next = this.#rows.next(this.#firing);
    if (!next || this.#background.signal.aborted) return;
    const delayMs = next.dueMs - clock.now();
    if (delayMs > 0) {
      this.#cancelTimer = clock.after(Math.min(delayMs, RECHECK_MS), () => this.arm());
      return;
    }
    this.#firing.add(next.number);
    this.#background.insist("starting a scheduled Task", async () => {
      await this.#fire(next.number);
      this.#firing.delete(next.number);
      this.arm();
    });
    this.#cancelTimer = clock.after(0, () => this.arm());
  }

  stop(): Promise<void> {
    this.#cancelTimer();
    return this.#background.stop();
  }

  /** The due time moves on in the transaction that starts the Task, so neither a restart nor the clock repeats it. */
  async #fire(number: number): Promise<void> {
    const { directory, store, clock } = this.#workspace;
    const found = this.#rows.byNumber(number);
    if (!found || found.pausedFor) return;
    const hasAccess = await mayActFor(
      directory,
      found.inherited.requesters,
      found.label,
      found.place.conversation,
    );

    await store.commit(() => {
      const schedule = this.#rows.byNumber(number);
      if (!schedule || schedule.pausedFor || schedule.dueMs > clock.now()) return;
      if (!hasAccess) return this.#pause(schedule, "access");

      const task = this.#startTask(schedule);
      // Times that were missed while Hilo was down are covered by this one run.
      const dueMs = nextDueMs(schedule, clock.now());
      if (task && dueMs === undefined) return this.#rows.remove(schedule);
      if (task && dueMs !== undefined) return this.#rows.save({ ...schedule, dueMs, lastTask: task.id });
      this.#countFailure({ ...schedule, dueMs: dueMs ?? clock.now() + RECHECK_MS });
    });
  }

  /** Undefined if its last Task is still open, or if its creator has too many. */
  #startTask(schedule: Schedule): Task | undefined {
    const { id, goal, place, inherited, dueMs, lastTask } = schedule;
    if (lastTask && isOpen(this.#lifecycle.rows.current(lastTask))) return undefined;

    const context = [
      `This is the run of schedule ${id} for ${nextRunsInWords(schedule, 1)}, which is ${formatTime(dueMs)}.`,
      "Do the work once, now. If the goal is a reminder, finish at once with the reminder as your summary.",
      ...(lastTask ? [`The run before this one was ${lastTask}; read it if you need to compare.`] : []),
    ].join(" ");
    const assignment = { goal, context, deliverable: "" };
    const brief = briefOf(this.#workspace.directory, inherited.requesters, assignment, []);
    try {
      const wanted = {
        goal,
        brief,
        place,
        inherited,
        depth: 0,
        wantedAtMs: dueMs,
        schedule: schedule.number,
      };
      return this.#lifecycle.create(wanted);
    } catch (error) {
      if (error instanceof RequestError) return undefined;
      throw error;
    }
  }

  #countOutcome(task: Task): void {
    if (task.state !== "done" && task.state !== "failed") return;
    const schedule = this.#rows.byNumber(task.schedule);
    if (!schedule) return;
    if (task.state === "failed") this.#countFailure(schedule);
    else this.#rows.save({ ...schedule, failures: 0 });
  }

  #countFailure(before: Schedule): void {
    const schedule = { ...before, failures: before.failures + 1 };
    if (schedule.failures >= MAX_FAILURES && !schedule.pausedFor) this.#pause(schedule, "failures");
    else this.#rows.save(schedule);
  }

  #pause(schedule: Schedule, reason: PauseReason): void {
    const { id, place } = schedule;
    this.#rows.save({ ...schedule, pausedFor: reason });
    const remedy = `Its creator can start it again with \`/hilo schedules resume ${id}\`.`;
    this.#outbox.notice(place, `Schedule ${id} is paused: ${PAUSE_REASONS[reason]}. ${remedy}`);
  }
}
