import type { TaskPause } from "../agent/pause.ts";
import { WAITING_MARK } from "../chat/types.ts";
import type { Diversion } from "../agent/run-state.ts";
import { type Authority, join } from "../ifc/authority.ts";
import { type Label, type Labelled, union } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Wait } from "../store/schema/tasks.ts";
import { DAY_MS } from "../support/clock.ts";
import { RequestError } from "../support/errors.ts";
import {
  cardLabel,
  type HistoryLine,
  isOpen,
  stateInWords,
  type Task,
  type TaskResult,
  waitOf,
} from "./task.ts";

const MAX_VERSIONS = 50;
/** A Task that has lain still for this long asks before it acts. */
const OLD_AFTER_MS = 3 * DAY_MS;

/** What a Worker can put in its Task's history. */
export type Noted = "progress" | "plan" | "question";

/** Everything that can happen to a Task. */
export type Move =
  /** A slot is free for its Worker. */
  | { readonly kind: "claimed" }
  /** Its Worker has been shown every change up to this version. */
  | { readonly kind: "caught_up"; readonly version: number }
  | { readonly kind: "noted"; readonly as: Noted; readonly note: Labelled }
  | { readonly kind: "waits"; readonly for: Wait }
  | { readonly kind: "paused"; readonly pause: TaskPause; readonly wasTold: boolean }
  /** The model that it waited for has replied. */
  | { readonly kind: "model_is_back" }
  /** What it waited for has come. */
  | { readonly kind: "got_news" }
  /** A person gives it the go-ahead, or has it tried again after it has failed. */
  | { readonly kind: "resumed"; readonly person: PersonId }
  | { readonly kind: "changed"; readonly change: Labelled; readonly by: Authority }
  /** `not_reached` is the Worker's own word that it has failed, and `failed` is the runtime's. */
  | { readonly kind: "ended"; readonly as: "done" | "not_reached" | "failed"; readonly result: TaskResult }
  /** Its requester logs in, and so accepts what others have changed. */
  | { readonly kind: "accepted" }
  | { readonly kind: "reported" }
  | { readonly kind: "cancelled"; readonly person: PersonId | undefined }
  /** Its Worker or its result has a label that its thread may not read. */
  | { readonly kind: "diverted"; readonly diversion: Diversion; readonly label: Label }
  /** Every message that it rests on has been deleted. */
  | { readonly kind: "orphaned" };

/** What must be done along with a move, in this order. `Lifecycle` does it. */
export type Action =
  | { readonly kind: "record"; readonly line: Omit<HistoryLine, "atMs"> }
  | { readonly kind: "notice"; readonly text: string }
  | { readonly kind: "report"; readonly result: TaskResult }
  | { readonly kind: "withdraw_releases" | "retire" | "drop_posts" | "refresh_card" | "move_card" }
  | { readonly kind: "take_back_result" | "move_result" | "erase" | "tell_of_retry" };

export interface Transition {
  readonly task: Task;
  readonly actions: readonly Action[];
}

const REFRESH_CARD: Action = { kind: "refresh_card" };
/** Whatever was lent to a Worker, or asked for in its name, ends with its Task. */
const WIND_UP: readonly Action[] = [{ kind: "withdraw_releases" }, { kind: "retire" }, REFRESH_CARD];

/** A Task's whole life. It is pure. A move that cannot be made throws a `RequestError`. */
export function transition(task: Task, move: Move, nowMs: number): Transition {
  switch (move.kind) {
    case "claimed":
      return claim(task, nowMs);
    case "caught_up":
      return { task: { ...task, seenVersion: move.version }, actions: [] };
    case "noted": {
      const line = { kind: move.as, version: task.seenVersion, ...move.note };
      return { task, actions: [{ kind: "record", line }, REFRESH_CARD] };
    }
    case "waits":
      // A change that came during the Worker's last step may be the very answer that it would wait for.
      if (task.seenVersion < task.version) return queue(task, nowMs);
      return { task: { ...enter(task, "waiting", nowMs), waitsFor: move.for }, actions: [REFRESH_CARD] };
    case "paused":
      return pause(task, move, nowMs);
    case "got_news":
      if (task.state !== "waiting" || task.waitsFor === "go_ahead") return { task, actions: [] };
      // A try at the model is still a part of the wait, so the card does not change with each.
      if (task.waitsFor === "model") return { task: { ...task, state: "queued" }, actions: [] };
      return { task: { ...task, state: "queued", waitsFor: undefined }, actions: [REFRESH_CARD] };
    case "model_is_back":
      return { task: { ...task, waitsFor: undefined }, actions: [REFRESH_CARD] };
    case "resumed":
      return task.waitsFor === "go_ahead"
        ? goAhead(task, move.person, nowMs)
        : retry(task, move.person, nowMs);
    case "changed":
      return change(task, move, nowMs);
    case "ended":
      return end(task, move, nowMs);
    case "accepted":
      return accept(task);
    case "reported":
      return { task: { ...task, isUnreported: false }, actions: [REFRESH_CARD] };
    case "cancelled":
      return cancel(task, move.person, nowMs);
    case "diverted":
      return divert(task, move);
    case "orphaned":
      return orphan(task, nowMs);
  }
}

function claim(task: Task, nowMs: number): Transition {
  if (task.state !== "queued" && task.state !== "running") return { task, actions: [] };
  const idleMs = nowMs - task.activeAtMs;
  if (idleMs < OLD_AFTER_MS) {
    const actions = task.waitsFor === "model" ? [] : [REFRESH_CARD];
    return { task: { ...task, state: "running", activeAtMs: nowMs }, actions };
  }

  const choice = `Use \`/hilo task ${task.id} resume\` if it is still wanted, or \`/hilo cancel ${task.id}\`.`;
  const text = `${task.id} has not been worked on for ${Math.floor(idleMs / DAY_MS)} days. ${choice}`;
  return {
    task: { ...task, state: "waiting", waitsFor: "go_ahead" },
    actions: [{ kind: "notice", text }, REFRESH_CARD],
  };
}

const PAUSE_NOTICES: Record<TaskPause, string> = {
  unavailable: "because my model is not answering. It goes on by itself once the model is back",
  needs_admin:
    "because my model's account needs attention. I am telling the owners, and it then goes on by itself",
  budget: "because today's budget is spent. It goes on by itself after midnight UTC",
  share:
    "because whoever asked for it has used their share of today's budget. It goes on by itself after midnight UTC",
  runner: "because no runner is free for its commands and files. It goes on by itself once one is",
};

/** The time since it was claimed is not charged, since an outage can take all of that. */
function pause(task: Task, { pause, wasTold }: Extract<Move, { kind: "paused" }>, nowMs: number): Transition {
  const notice: Action = {
    kind: "notice",
    text: `${WAITING_MARK} ${task.id} waits, ${PAUSE_NOTICES[pause]}.`,
  };
  const waitsFor = waitOf(pause);
  return {
    task: { ...task, state: "waiting", waitsFor, activeAtMs: nowMs },
    actions: [...(wasTold ? [] : [notice]), ...(task.waitsFor === waitsFor ? [] : [REFRESH_CARD])],
  };
}

function goAhead(task: Task, person: PersonId, nowMs: number): Transition {
  const line = { kind: "resumed", version: task.version, person, text: "", label: task.label } as const;
  return { task: enter(task, "queued", nowMs), actions: [{ kind: "record", line }, REFRESH_CARD] };
}

/** Its Worker goes on from its last stored step. A report of the failure that has not gone out yet never does. */
function retry(task: Task, person: PersonId, nowMs: number): Transition {
  if (task.state !== "failed")
    throw new RequestError(
      `${task.id} is ${stateInWords(task)}. This is for a Task that has failed, or that asks whether it is still wanted.`,
    );
  const line = { kind: "retried", version: task.version, person, text: "", label: task.label } as const;
  const anew = { retries: task.retries + 1, runningMs: 0, resultEntry: undefined, isUnreported: false };
  return {
    task: { ...enter(task, "queued", nowMs), ...anew },
    actions: [
      ...(task.isUnreported ? [{ kind: "take_back_result" } as const] : []),
      { kind: "record", line },
      { kind: "tell_of_retry" },
      REFRESH_CARD,
    ],
  };
}

function change(task: Task, { change, by }: Extract<Move, { kind: "changed" }>, nowMs: number): Transition {
  const version = task.version + 1;
  if (version > MAX_VERSIONS)
    throw new RequestError(`${task.id} has been changed too often. Start a new Task.`);
  const isReopened = task.state === "done" && task.isUnreported;
  if (!isOpen(task) && !isReopened)
    throw new RequestError(
      `${task.id} has ended (${task.state}). Start a new Task with ${task.id} as a source.`,
    );

  const moved = task.state === "running" ? task : enter(task, "queued", nowMs);
  // The Worker now follows their words too, so it may do no more than they may.
  const authority = join(task.authority, by);
  return {
    task: { ...moved, version, authority, resultEntry: undefined, isUnreported: false },
    actions: [
      ...(isReopened ? [{ kind: "take_back_result" } as const, setAside(task)] : []),
      { kind: "record", line: { kind: "change", version, person: by.people[0], ...change } },
      // What was asked for under the old version may no longer be wanted.
      { kind: "withdraw_releases" },
      REFRESH_CARD,
    ],
  };
}

/** The others' words are now the requester's own, so the Worker acts for the requester alone again. */
function accept(task: Task): Transition {
  const [person, ...others] = task.authority.people;
  if (others.length === 0) return { task, actions: [] };
  const line = { kind: "accepted", version: task.version, person, text: "", label: task.label } as const;
  return {
    task: { ...task, authority: { ...task.authority, people: [person] } },
    actions: [{ kind: "record", line }],
  };
}

/** A result counts only if the Worker had seen the current version. Otherwise the Worker carries on. */
function end(task: Task, { as, result }: Extract<Move, { kind: "ended" }>, nowMs: number): Transition {
  if (task.state !== "running") return { task, actions: [] };
  if (as !== "failed" && task.seenVersion < task.version) return { task, actions: [setAside(task)] };
  return {
    task: { ...enter(task, as === "done" ? as : "failed", nowMs), isUnreported: true },
    actions: [{ kind: "report", result }, ...WIND_UP],
  };
}

function cancel(task: Task, person: PersonId | undefined, nowMs: number): Transition {
  if (!isOpen(task)) return { task, actions: [] };
  const line = { kind: "cancelled", version: task.version, person, text: "", label: task.label } as const;
  return {
    task: enter(task, "cancelled", nowMs),
    actions: [{ kind: "record", line }, { kind: "drop_posts" }, ...WIND_UP],
  };
}

/** The thread is told once. From then on the Task's state could spell a secret, so its label follows. */
function divert(task: Task, move: Extract<Move, { kind: "diverted" }>): Transition {
  const text = isOpen(task)
    ? `${task.id} continues by DM with whoever asked.`
    : "A Task has finished. Its result goes by DM to whoever asked.";
  // A schedule's run has shown nothing in its channel, so there is nothing to explain there.
  const isNews = !task.diversion && task.trigger === undefined;
  const actions: Action[] = isNews ? [{ kind: "notice", text }] : [];
  // The thread is told when a release that it knows of ends, which from now on could spell a secret.
  if (!task.diversion) actions.push({ kind: "withdraw_releases" }, { kind: "move_card" });
  if (task.isUnreported) actions.push({ kind: "move_result" });
  return { task: { ...task, diversion: move.diversion, label: union(task.label, cardLabel(move)) }, actions };
}

function orphan(before: Task, nowMs: number): Transition {
  const { task, actions } = cancel(before, undefined, nowMs);
  const text = `${task.id} is cancelled, because the messages that it was based on have been deleted.`;
  const notices: Action[] = isOpen(before) || before.isUnreported ? [{ kind: "notice", text }] : [];
  return {
    task: { ...task, isUnreported: false },
    actions: [...notices, ...actions, { kind: "erase" }, REFRESH_CARD],
  };
}

function queue(task: Task, nowMs: number): Transition {
  return { task: enter(task, "queued", nowMs), actions: [REFRESH_CARD] };
}

/** A Task that leaves `running` is charged the time since it was claimed. */
function enter(task: Task, state: Task["state"], nowMs: number): Task {
  const stintMs = task.state === "running" ? Math.max(0, nowMs - task.activeAtMs) : 0;
  return { ...task, state, waitsFor: undefined, runningMs: task.runningMs + stintMs, activeAtMs: nowMs };
}

function setAside({ seenVersion, label }: Task): Action {
  return { kind: "record", line: { kind: "set_aside", version: seenVersion, text: "", label } };
}
