import type { Executor } from "../../agent/feature.ts";
import { inheritanceOf } from "../../agent/run-rows.ts";
import type { Cause } from "../../agent/run-state.ts";
import type { Queryable } from "../../store/store.ts";
import type { Lifecycle } from "../lifecycle.ts";
import type { Task } from "../task.ts";
import { type Assignment, openBriefOf } from "../worker/brief.ts";

/** The start of open research. Its destination is the outside: any page that its Worker visits may learn the brief. */
export interface OpenBrief extends Assignment {
  readonly kind: "open_brief";
  /** The refs that it rests on. Its Worker is shown none of them. */
  readonly given: readonly string[];
  readonly cause: Cause | undefined;
}

export function briefExecutor(lifecycle: Lifecycle): Executor<OpenBrief> {
  return {
    kind: "open_brief",
    title: () => "start research on the open web",
    caution: () =>
      "It will follow links freely, so any site could learn these words, but nothing else of the team's.",
    returnsId: true,
    subject: ({ goal }) => goal,
    content: ({ goal, context, deliverable }) => ({
      fields: [
        { name: "Goal", value: goal },
        { name: "Background", value: context },
        { name: "What to deliver", value: deliverable },
      ].filter(({ value }) => value !== ""),
    }),
    apply(tx, { effect, proposal }, { run, place, authority, diversion }) {
      const task = lifecycle.create(tx, {
        goal: effect.goal,
        brief: openBriefOf(effect),
        given: effect.given,
        place,
        inheritance: { label: proposal.label, authority, diversion, cause: effect.cause },
        wantedAtMs: tx.nowMs,
        turn: run,
        startedBy: run,
        isOpenResearch: true,
      });
      return task.id;
    },
  };
}

/** Whether its Worker still has the open label, so that whatever it is told can reach any page. */
export function isOpenResearch(store: Queryable, { run }: Pick<Task, "run">): boolean {
  return inheritanceOf(store, run)?.label.length === 0;
}
