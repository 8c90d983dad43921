import type { Executor } from "../agent/feature.ts";
import type { Run } from "../agent/run.ts";
import type { ToolResult } from "../agent/tool.ts";
import type { Workspace } from "../agent/workspace.ts";
import { type Admitted, admit, type Effect, type Proposal, type Refusal } from "../ifc/gate.ts";
import { type Label, union } from "../ifc/label.ts";
import { readRosters } from "./ask-gate.ts";
import { explainRefusal, optionsAfter } from "./refusal.ts";

/** A proposal, less what the runtime supplies. */
export type Draft<E extends Effect> = Pick<Proposal<E>, "effect" | "destination" | "writesIn" | "rule">;

export interface AttemptHooks {
  /** Runs first in the transaction. A result is returned in the place of the effect. */
  hold?(): ToolResult | undefined;
  /** Runs in the transaction of an effect that was applied, and makes the tool's result. */
  done?(text: string): ToolResult;
}

/**
 * How a tool causes an effect: the gate is asked with the run's label, the answer is audited, and the effect's
 * executor carries it out. This commits the step, so a tool returns its result as it is.
 */
export async function attempt<E extends Effect>(
  run: Run,
  draft: Draft<E>,
  hooks: AttemptHooks = {},
): Promise<ToolResult> {
  const { directory, store } = run.workspace;
  const executor = executorFor(run.workspace, draft.effect);
  const propose = (): Proposal => ({ ...draft, label: run.label, requesters: run.requesters });

  // The outbox reads a post's rosters anew when it delivers it.
  if (draft.effect.kind === "post") await directory.resolve([...run.label, ...draft.destination]);
  else await readRosters(directory, propose());

  if ("apply" in executor) {
    return run.commit(() => {
      const held = hooks.hold?.();
      if (held) return held;
      const { admitted, refusal } = admit(propose(), directory);
      if (!admitted) return refuse(run, executor, propose(), refusal);
      const text = executor.apply(admitted, run.origin);
      auditAdmitted(run, executor, admitted);
      return hooks.done?.(text) ?? { text };
    });
  }

  const { admitted, refusal } = admit(propose(), directory);
  if (!admitted) return run.commit(() => refuse(run, executor, propose(), refusal));
  await store.commit(() => {
    run.signal.throwIfAborted();
    auditAdmitted(run, executor, admitted);
  });
  const { label, ...result } = await executor.perform(admitted, run.origin, run.signal);
  await directory.resolve(label);
  run.see(label);
  return run.commit(() => result);
}

export function executorFor({ features }: Workspace, { kind }: Effect): Executor {
  for (const feature of features) {
    const executor = feature.executors?.find((candidate) => candidate.kind === kind);
    if (executor) return executor;
  }
  throw new Error(`No feature has an executor for "${kind}".`);
}

/** A record names the destination too. A DM's name tells only who was written to, which the run chose. */
export function auditLabel({ directory }: Workspace, { label, destination }: Proposal): Label {
  const isDm = (audience: string): boolean => directory.conversations.lastKnown.get(audience)?.kind === "dm";
  return union(
    label,
    destination.filter((audience) => !isDm(audience)),
  );
}

function auditAdmitted(run: Run, executor: Executor, { proposal }: Admitted): void {
  record(run, "admitted", proposal, `Admitted: ${executor.title(proposal.effect, proposal.destination)}.`);
}

function refuse(run: Run, executor: Executor, proposal: Proposal, refusal: Refusal): ToolResult {
  const title = executor.title(proposal.effect, proposal.destination);
  const reason = explainRefusal(run.workspace.directory, refusal);
  record(run, "refused", proposal, `Refused: ${title}. ${reason}`);
  run.state.refused = { proposal, refusal };
  // The title names the destination, which the run may know only by its id, and its label does not cover.
  return { text: [`Refused. ${reason}`, ...optionsAfter(run, proposal, refusal)].join("\n"), isError: true };
}

function record(run: Run, event: "admitted" | "refused", proposal: Proposal, detail: string): void {
  const label = union(auditLabel(run.workspace, proposal), [run.place.conversation]);
  run.workspace.audit.record({
    event,
    detail,
    label,
    run: run.id,
    person: run.requesters[0],
    place: run.place,
  });
}
