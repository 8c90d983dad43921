import { z } from "zod";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { Outbox } from "../../delivery/outbox.ts";
import { OPEN } from "../../ifc/label.ts";
import { RequestError } from "../../support/errors.ts";
import { inline } from "../../support/inline.ts";
import { goalSchema, isForPerson } from "../start-tool.ts";
import { inheritedFrom } from "../task.ts";
import type { Schedule, ScheduleRows } from "./rows.ts";
import type { Scheduler } from "./scheduler.ts";
import { nextRunsInWords, parseTiming } from "./times.ts";

const MAX_PER_PERSON = 50;
const RUNS_SHOWN = 3;

export function scheduleTool(rows: ScheduleRows, scheduler: Scheduler, outbox: Outbox): Tool {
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
      const { directory, clock, store } = run.workspace;
      const [creator] = run.requesters;
      if (!creator || !isForPerson(run)) {
        throw new RequestError("Only a person's own message can make a schedule. Ask them.");
      }
      const timing = parseTiming(when, zone ?? directory.people.get(creator)?.timeZone ?? "UTC", clock.now());
      await directory.resolve([...run.label, run.place.conversation]);

      return run.commit(() => {
        if (rows.all().filter((other) => other.creator === creator).length >= MAX_PER_PERSON) {
          throw new RequestError(`The requester has ${MAX_PER_PERSON} schedules, and must delete one first.`);
        }
        const schedule = rows.insert({
          ...timing,
          goal,
          creator,
          place: run.place,
          inherited: inheritedFrom(run),
        });
        confirm(outbox, schedule);
        store.afterCommit(() => scheduler.arm());
        run.state.answered = "here";
        const times = nextRunsInWords(schedule, RUNS_SHOWN);
        return { text: `Made ${schedule.id}, and confirmed it here with its next runs: ${times}.` };
      });
    },
  });
}

/** Code confirms it, so that no schedule is made unseen and the times shown are the ones stored. */
function confirm(outbox: Outbox, schedule: Schedule): void {
  const { id, place, goal, cron, label } = schedule;
  const buttons = [{ label: "Delete", command: `schedules delete ${id}`, style: "danger" }] as const;
  const post = { kind: "post", role: "aside", place, buttons } as const;
  const times = `${cron === undefined ? "Runs once" : "Next runs"}: ${nextRunsInWords(schedule, RUNS_SHOWN)}`;

  if (outbox.post({ ...post, text: `**${id}** · scheduled\n\n${inline(goal, 300)}\n\n${times}` }, label))
    return;
  outbox.post(
    { ...post, text: `**${id}** · scheduled. Its creator can see it with \`/hilo schedules\`.` },
    OPEN,
  );
}
