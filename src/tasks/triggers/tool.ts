import { z } from "zod";
import type { Applier, Feature, Field } from "../../agent/feature.ts";
import { quote } from "../../agent/render.ts";
import type { ToolResult } from "../../agent/result.ts";
import type { Run } from "../../agent/run.ts";
import type { TurnState } from "../../agent/run-state.ts";
import { defineTool } from "../../agent/tool.ts";
import { personName } from "../../directory/names.ts";
import { flows } from "../../ifc/flow.ts";
import { OPEN } from "../../ifc/label.ts";
import { RequestError } from "../../support/errors.ts";
import { inline, shortened } from "../../support/inline.ts";
import { localTime } from "../../support/local-time.ts";
import { goalSchema } from "../start-tool.ts";
import { numberIn } from "../task.ts";
import { type ListedTrigger, noSuchTrigger, type Order, type TriggerAccess } from "./access.ts";
import { type Change, objectionTo, VERBS } from "./changes.ts";
import { pingWarning, withWarning } from "./confirmation.ts";
import { type MakerNeeds, TriggerMaker } from "./making.ts";
import { asReminded } from "./reminder.ts";
import { triggerByNumber } from "./rows.ts";
import { parseEnd, parseTiming } from "./times.ts";
import { eventInWords, timingInWords } from "./words.ts";
import { rememberZone } from "./zones.ts";

const MAX_LISTED = 40;
const MAX_GOAL_CHARS = 200;
const ONLY_SHARED = "These are the ones that everyone here may see.";
const HOW_TO_WIDEN = 'For the requester\'s private ones, do "list_own".';
const HOW_TO_CHANGE =
  'With "id": pass a new "goal", "when" or "zone"; or "do". A trigger\'s "words" and "from" change with trigger, where [] and "anyone" clear them. "pause" with "when" (ISO) resumes by itself then. "take" gives a leaver\'s to an owner. "list" shows its whole goal. "secret" sends a webhook\'s creator a new one.';

const DEEDS: Partial<Record<Change["verb"], string>> = { take: "take over", secret: "replace the secret of" };

/** An argument that was dropped in silence would make a second trigger, or confirm a change that was not made. */
const NO_OTHER_ARGUMENTS = {
  error: (issue: z.core.$ZodRawIssue) =>
    issue.code === "unrecognized_keys"
      ? `This tool takes no ${issue.keys.join(" or ")}. To change a trigger's goal, words or author, call trigger with its id.`
      : undefined,
};

const schema = z.strictObject(
  {
    goal: goalSchema.optional().describe("All that its Worker needs, or a reminder's text"),
    when: z
      .string()
      .trim()
      .max(100)
      .optional()
      .describe('5-field cron, or local ISO time. For "in an hour", give UTC with Z'),
    zone: z.string().optional().describe("IANA, only if named"),
    remind: z.string().optional().describe('"@handle" or "all", to remind: goal is posted as it is'),
    to: z.string().optional().describe("As in send. Default: here"),
    id: z.string().optional(),
    do: z.enum(["list", "list_own", ...VERBS]).optional(),
  },
  NO_OTHER_ARGUMENTS,
);

const eventSchema = z.strictObject(
  {
    on: z.enum(["message", "webhook"]),
    goal: goalSchema.optional(),
    from: z.string().trim().max(200).optional().describe("A person or bot"),
    words: z.array(z.string().trim().max(100)).max(20).optional().describe("Any of these"),
    to: z.string().optional().describe("#channel, if not here"),
    id: z.string().optional(),
  },
  NO_OTHER_ARGUMENTS,
);

type Args = z.infer<typeof schema>;
type EventArgs = z.infer<typeof eventSchema>;
type Turn = Run<TurnState>;

/** Those who can read a trigger see that it was changed, so that is an effect which passes the gate. */
interface Alteration extends Order {
  readonly kind: "schedule_change";
  /** What its approver reads. */
  readonly fields: readonly Field[];
}

/** What the Router can see of triggers, schedules among them, and do to them. */
export function triggerFeature(needs: MakerNeeds & { readonly access: TriggerAccess }): Feature {
  const { store, directory, clock, effects, access } = needs;
  const maker = new TriggerMaker(needs);

  const alterer: Applier<Alteration> = {
    kind: "schedule_change",
    title: ({ change: { verb }, number }) => `${DEEDS[verb] ?? verb} S-${number}`,
    content: ({ fields }) => ({ fields }),
    apply: (tx, { effect, proposal }) =>
      access.apply(tx, proposal.requesters, effect, proposal.release ? OPEN : proposal.label),
  };

  /** All the turn's people must be able to read it. It is opened with the narrowest viewer that may. */
  async function find(run: Turn, id: string): Promise<ListedTrigger> {
    const stored = triggerByNumber(store, numberIn(id, "S"));
    const [permitted] = await run.permitted(stored ? [stored, asReminded(stored) ?? stored] : []);
    const isForAllHere = permitted && (await run.here.allows(permitted.label));
    if (!permitted || (!isForAllHere && run.authority.scope === "here")) throw noSuchTrigger();
    const [found] = await access.list(run.viewer(isForAllHere ? "here" : "requester"), [permitted]);
    if (!found) throw noSuchTrigger();
    return found;
  }

  async function list(run: Turn, id: string | undefined, scope: "here" | "requester"): Promise<ToolResult> {
    const viewer = run.viewer(scope);
    const all = id === undefined ? await access.list(viewer) : [await find(run, id)];
    const isNear = ({ creator, place }: ListedTrigger): number =>
      Number(run.authority.people.includes(creator)) + Number(place.conversation === run.place.conversation);
    const shown = all.toSorted((a, b) => isNear(b) - isNear(a)).slice(0, MAX_LISTED);
    const lines = shown.map(({ goal, plan, status, creator, place, ...trigger }) => {
      const whose = `for ${personName(directory, creator)} in ${viewer.nameOf(place.conversation)}`;
      return `[${trigger.id}] ${plan} · ${status} · ${whose}\n${quote(id ? goal : shortened(goal, MAX_GOAL_CHARS))}`;
    });
    if (all.length > shown.length) lines.push(`(${all.length - shown.length} more are left out.)`);
    const rest = run.authority.scope === "here" ? ONLY_SHARED : `${ONLY_SHARED} ${HOW_TO_WIDEN}`;
    const notes = scope === "requester" ? [HOW_TO_CHANGE] : [rest, HOW_TO_CHANGE];
    return { text: [lines.join("\n") || "There are none.", ...notes].join("\n\n") };
  }

  function changeOf({ do: verb, goal, when, zone, to, remind }: Args, found: ListedTrigger): Change {
    const timeZone = zone ?? found.timeZone;
    if (verb === "pause") return { verb, untilMs: when ? parseEnd(when, timeZone, clock.now()) : undefined };
    if (verb && verb !== "list" && verb !== "list_own") return { verb };
    if (to !== undefined || remind !== undefined)
      throw new RequestError(
        '"to" and "remind" cannot change. Leave them out, or make a new one and delete this one.',
      );
    if (found.event && (when || zone))
      throw new RequestError(`${found.id} has no time. Change its goal, words or author with trigger.`);
    if (!goal && !when && !zone) throw new RequestError(`Nothing was done. ${HOW_TO_CHANGE}`);
    const pattern = when ?? found.cron;
    if (zone && !pattern) throw new RequestError('Give "when" too, as the time in that zone.');
    const timing = pattern && (when || zone) ? parseTiming(pattern, timeZone, clock.now()) : undefined;
    return { verb: "change", goal, timing };
  }

  async function eventChangeOf(
    run: Turn,
    args: EventArgs,
    { id, event, place }: ListedTrigger,
  ): Promise<Change> {
    const { on, goal, from, words, to } = args;
    if (event?.on !== on || to)
      throw new RequestError(
        `What ${id} runs on, and where, cannot change. Make a new one and delete this one.`,
      );
    const filter = await maker.filterOf(run, args, place);
    if (event.on === "message" && (from || words))
      return { verb: "change", goal, event: { ...event, ...filter } };
    if (!goal) throw new RequestError('Nothing was done. Pass a new "goal", "words" or "from".');
    return { verb: "change", goal };
  }

  async function alter(run: Turn, found: ListedTrigger, change: Change, zone?: string): Promise<ToolResult> {
    const { people } = run.authority;
    // Checked here too, so that nobody is asked to approve what could not be done.
    const [objection] = people.flatMap((person) => objectionTo(directory, person, change.verb, found) ?? []);
    if (objection) throw new RequestError(objection);
    const stored = triggerByNumber(store, found.number);
    if (stored && (await run.permitted([stored])).length === 0) return offerButton(run, found, change);
    // Such a reminder has two audiences. The gate is asked about the person reminded, and this covers the other.
    const releasedTo = found.reminder?.releasedTo && [found.place.conversation];
    await directory.resolve(run.label);
    if (releasedTo && !flows(run.label, found.label, directory))
      throw new RequestError(`${found.id} can be changed only where it was made, or with /hilo schedules.`);

    const newGoal = change.verb === "change" ? change.goal : undefined;
    const warning = newGoal && (await pingWarning(needs, run, newGoal, found));
    const order = await access.prepare(found, people[0], change);
    const effect: Alteration = { kind: "schedule_change", ...order, fields: fieldsOf(change, found) };
    return effects.attempt(
      run,
      alterer,
      { effect, destination: releasedTo ?? found.label },
      {
        done(tx, text) {
          const isChange = change.verb === "change";
          if (isChange) rememberZone(tx, run, zone && change.timing?.timeZone, found.reminder?.person);
          const told = `${inline(text, Infinity)}\n\n> ${inline(newGoal ?? found.goal, MAX_GOAL_CHARS)}`;
          if (!effects.confirm(tx, run, withWarning(told, warning))) return { text };
          run.state.answered = "here";
          return { text: `${text} The requester has been told, so stay_silent.` };
        },
      },
    );
  }

  /**
   * For the person reminded, who cannot read where the reminder was made. Its creator would see the change, so a
   * turn that has read this person's DM may not make it. Their own click does.
   */
  function offerButton(run: Turn, { id, goal }: ListedTrigger, { verb }: Change): Promise<ToolResult> {
    const label = verb === "delete" ? "Stop reminding me" : `${verb === "pause" ? "Pause" : "Resume"} it`;
    const until = verb === "pause" ? " It then stays paused until you resume it." : "";
    const text = `Someone else set up ${id}, so please confirm with the button.${until}\n\n> ${inline(goal, MAX_GOAL_CHARS)}`;
    return run.commit((tx) => {
      if (!effects.confirm(tx, run, text, [{ label, command: `schedules ${verb} ${id}` }]))
        throw new RequestError(`The requester must use \`/hilo schedules ${verb} ${id}\`.`);
      run.state.answered = "here";
      return { text: "The requester has been given a button for that, so stay_silent." };
    });
  }

  const tool = defineTool({
    name: "schedule",
    description:
      "Run a Task, or remind someone, later or regularly. With id, change, pause (until when) or delete one, or a trigger; list finds ids. It confirms itself: add stay_silent.",
    schema,
    async run(written, run: Turn) {
      const args = withoutBlanks(written);
      const { id, goal, when } = args;
      if (args.do === "list") return list(run, id, "here");
      if (args.do === "list_own") return list(run, id, "requester");
      requireAsked(run);
      const found = id === undefined ? undefined : await find(run, id);
      if (found) return alter(run, found, changeOf(args, found), args.zone);
      if (args.do) throw new RequestError('That needs an "id". Find it with do: "list".');
      if (!goal || !when) throw new RequestError('A new schedule needs "goal" and "when".');
      return maker.make(run, { ...args, goal, when });
    },
  });

  const eventTool = defineTool({
    name: "trigger",
    description: "Like schedule, on each matching message or webhook. id changes one.",
    schema: eventSchema,
    async run(written, run: Turn) {
      const args = withoutBlanks(written);
      const { id, goal } = args;
      requireAsked(run);
      const found = id === undefined ? undefined : await find(run, id);
      if (found) return alter(run, found, await eventChangeOf(run, args, found));
      if (!goal) throw new RequestError('A new trigger needs "goal".');
      return maker.makeForEvent(run, { ...args, goal });
    },
  });

  return { tools: { turn: [tool, eventTool] }, executors: [maker.executor, alterer] };
}

/** Some models write "" for an argument that they leave out. */
function withoutBlanks<T extends object>(args: T): T {
  return Object.fromEntries(Object.entries(args).filter(([, value]) => value !== "")) as T;
}

function requireAsked({ authority }: Turn): void {
  if (!authority.isAsked)
    throw new RequestError(
      "Only a person's own message can make or change a schedule or a trigger. Ask them.",
    );
}

function fieldsOf(change: Change, { goal, plan, timeZone }: ListedTrigger): Field[] {
  const news =
    change.verb === "change"
      ? {
          "New time": change.timing && timingInWords(change.timing),
          "Then runs": change.event && eventInWords(change.event),
          "New text": change.goal,
        }
      : { Until: change.untilMs === undefined ? undefined : localTime(change.untilMs, timeZone) };
  const fields = Object.entries({ Goal: shortened(goal, MAX_GOAL_CHARS), When: plan, ...news });
  return fields.flatMap(([name, value]) => (value ? { name, value } : []));
}
