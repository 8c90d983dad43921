import { z } from "zod";
import type { TurnState } from "../../agent/run-state.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { Effects } from "../../delivery/effects.ts";
import type { Directory } from "../../directory/directory.ts";
import type { Clock } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import { inline } from "../../support/inline.ts";
import { goalSchema } from "../start-tool.ts";
import { allSchedules, insertSchedule } from "./rows.ts";
import type { Scheduler } from "./scheduler.ts";
import { nextRunsInWords, parseTiming } from "./times.ts";

const MAX_PER_PERSON = 50;
const RUNS_SHOWN = 3;

interface Needs {
  readonly directory: Directory;
  readonly clock: Clock;
  readonly effects: Effects;
  readonly scheduler: Scheduler;
}

export function scheduleTool({ directory, clock, effects, scheduler }: Needs): Tool<TurnState> {
  return defineTool({
    name: "schedule",
    description:
      "Run a Task or reminder here later, or regularly. It posts its own confirmation: add stay_silent. People manage it with /hilo schedules.",
    schema: z.object({
      goal: goalSchema.describe("All that its Worker needs"),
      when: z.string().trim().max(100).describe("5-field cron, or ISO time (local unless it ends in Z)"),
      zone: z.string().optional().describe("IANA; default: the requester's"),
    }),
    async run({ goal, when, zone }, run) {
      const [creator] = run.authority.people;
      if (!run.authority.isAsked)
        throw new RequestError("Only a person's own message can make a schedule. Ask them.");
      const timing = parseTiming(when, zone ?? directory.people.get(creator)?.timeZone ?? "UTC", clock.now());
      await directory.resolve(run.label);

      return run.commit((tx) => {
        if (allSchedules(tx).filter((other) => other.creator === creator).length >= MAX_PER_PERSON) {
          throw new RequestError(`The requester has ${MAX_PER_PERSON} schedules, and must delete one first.`);
        }
        const id = insertSchedule(tx, { ...timing, goal, place: run.place, inheritance: run.inheritance });
        const times = nextRunsInWords(timing, RUNS_SHOWN);

        // Code confirms it, so that no schedule is made unseen and the times shown are the ones stored.
        const runs = `${timing.cron === undefined ? "Runs once" : "Next runs"}: ${times}`;
        const buttons = [{ label: "Delete", command: `schedules delete ${id}`, style: "danger" }] as const;
        if (!effects.confirm(tx, run, `**${id}** · scheduled\n\n${inline(goal, 300)}\n\n${runs}`, buttons))
          throw new RequestError(
            "The requester could not be shown the schedule, so it was not made. Try once more.",
          );
        tx.afterCommit(() => scheduler.arm());
        run.state.answered = "here";
        return {
          text: `Made ${id}, and confirmed it ${run.inheritance.diversion ? "by DM" : "here"} with its next runs: ${times}.`,
        };
      });
    },
  });
}
