import type { Executor } from "../agent/feature.ts";
import type { ToolResult } from "../agent/result.ts";
import type { Run } from "../agent/run.ts";
import { outletOf } from "../agent/run-state.ts";
import type { Button } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { describeLabel, partiesOf } from "../directory/names.ts";
import { admit, type Effect, type Proposal, type Refusal } from "../ifc/gate.ts";
import { union } from "../ifc/label.ts";
import { audit } from "../store/audit.ts";
import type { Transaction } from "../store/store.ts";
import { auditLabel, readRosters } from "./gate-checks.ts";
import type { Outbox } from "./outbox.ts";
import { markdownOf, type Post, type Reaction } from "./post.ts";
import { explainRefusal, optionsAfter, withoutRepeats } from "./refusal.ts";
import { listRefused, unlistDone } from "./refused.ts";

/** What a tool asks of the gate. The runtime adds the run's label and its people, which makes it a `Proposal`. */
export type Intent<E extends Effect> = Pick<
  Proposal<E>,
  "effect" | "destination" | "writesIn" | "rule" | "approvers"
>;

export interface AttemptHooks {
  /** Runs first in the transaction. A result is returned in the place of the effect. */
  hold?(tx: Transaction): ToolResult | undefined;
  /** Runs in the transaction of an effect that was applied, and makes the tool's result. */
  done?(tx: Transaction, text: string): ToolResult;
  /** Adds to the refusal of a call to the outside. */
  readonly refused?: (result: ToolResult) => ToolResult;
}

/** All that a tool can do to the world outside its run. */
export class Effects {
  /** The executors of the two effects that the outbox delivers. */
  readonly post: Executor<Post> = {
    kind: "post",
    title: (_, destination) => `post in ${describeLabel(this.#directory, destination)}`,
    subject: ({ place }) => place.thread,
    content: (effect) => ({ deed: this.#deedOf(effect), text: markdownOf(effect), files: effect.files }),
    apply: (tx, admitted, origin) => {
      const ref = this.#outbox.enqueue(tx, admitted, origin);
      return ref ? `Sent as ${ref}.` : "Sent.";
    },
  };
  readonly reaction: Executor<Reaction> = {
    kind: "reaction",
    title: (_, destination) => `react in ${describeLabel(this.#directory, destination)}`,
    subject: ({ message }) => message,
    content: ({ emoji }) => ({ text: emoji }),
    apply: (tx, admitted, origin) => {
      this.#outbox.enqueue(tx, admitted, origin);
      return "Reacted.";
    },
  };
  readonly #directory: Directory;
  readonly #outbox: Outbox;

  constructor(directory: Directory, outbox: Outbox) {
    this.#directory = directory;
    this.#outbox = outbox;
  }

  /**
   * Asks the gate with the run's label, audits the answer, and has the executor carry the effect out. This
   * commits the step, so a tool returns its result as it is.
   */
  async attempt<E extends Effect>(
    run: Run,
    executor: Executor<E>,
    intent: Intent<E>,
    hooks: AttemptHooks = {},
  ): Promise<ToolResult> {
    const directory = this.#directory;
    const propose = (): Proposal<E> => {
      // The two differ only for an open Worker, whose calls to the outside are open while its posts are not.
      const label = intent.destination.length === 0 ? run.label : run.keptLabel;
      const { people, instigators } = run.authority;
      return { ...intent, label, requesters: people, instigators };
    };

    // The outbox reads a post's rosters anew when it delivers it.
    if (intent.effect.kind === "post") await directory.resolve([...run.keptLabel, ...intent.destination]);
    else await readRosters(directory, propose());

    if ("apply" in executor) {
      return run.commit((tx) => {
        const held = hooks.hold?.(tx);
        if (held) return held;
        const { admitted, refusal } = admit(propose(), directory);
        if (!admitted) return withoutRepeats(run, this.#refuse(tx, run, executor, propose(), refusal));
        const text = run.known.withNames(executor.apply(tx, admitted, run.origin));
        this.#audit(tx, run, executor, admitted.proposal);
        unlistDone(run, executor, admitted.proposal);
        return hooks.done?.(tx, text) ?? { text };
      });
    }

    const { admitted, refusal } = admit(propose(), directory);
    const { refused = (result) => result } = hooks;
    if (!admitted)
      return run.commit((tx) =>
        withoutRepeats(run, refused(this.#refuse(tx, run, executor, propose(), refusal))),
      );
    await run.write((tx) => this.#audit(tx, run, executor, admitted.proposal));
    unlistDone(run, executor, admitted.proposal);
    const { label, ...result } = await executor.perform(admitted, run.origin, run.signal);
    await directory.resolve(label);
    run.see(label);
    return run.commit(() => result);
  }

  /**
   * Confirms something that a tool has done: in the run's thread, or by DM once the run is diverted. It goes
   * under the run's label, whose rosters must have been read. It becomes an entry, so that later turns know.
   * Returns whether it could be sent.
   */
  confirm(tx: Transaction, run: Run, text: string, buttons?: readonly Button[]): boolean {
    const place = outletOf(run.origin);
    if (!place) return false;
    const { cause } = run.inheritance;
    return this.#outbox.post(tx, { kind: "post", role: "notice", place, text, buttons, cause }, run.label);
  }

  #deedOf({ place: { conversation } }: Post): string | undefined {
    const isDm = this.#directory.conversations.isDm(conversation);
    return isDm ? `send this to ${partiesOf(this.#directory, conversation)}` : undefined;
  }

  #refuse<E extends Effect>(
    tx: Transaction,
    run: Run,
    executor: Executor<E>,
    proposal: Proposal<E>,
    refusal: Refusal,
  ): ToolResult {
    const reason = explainRefusal(this.#directory, refusal);
    this.#audit(tx, run, executor, proposal, reason);
    const isListed = listRefused(run, executor, proposal, refusal);
    const caution = refusal.reason === "needs_confirmation" ? executor.caution?.(proposal.effect) : undefined;
    // The title is left out: it names the destination, which the run may know only by its id.
    const lines = [
      `Refused. ${reason}${caution ? ` ${caution}` : ""}`,
      ...optionsAfter(this.#directory, run, proposal, refusal, isListed),
    ];
    return { text: run.known.withNames(lines.join("\n")), isError: true };
  }

  #audit<E extends Effect>(
    tx: Transaction,
    run: Run,
    executor: Executor<E>,
    proposal: Proposal<E>,
    reason?: string,
  ): void {
    const title = executor.title(proposal.effect, proposal.destination);
    const outcome = reason === undefined ? "admitted" : "refused";
    // A diverted Task exists only for its requester, and so do the records of what its Worker does.
    const dm = run.origin.task === undefined ? undefined : run.origin.diversion?.dm;
    audit(tx, {
      event: outcome,
      effect: { title, outcome },
      detail: reason === undefined ? `Admitted: ${title}.` : `Refused: ${title}. ${reason}`,
      label: union(auditLabel(this.#directory, proposal), [
        ...run.keptLabel,
        ...(dm ? [dm.conversation] : []),
      ]),
      run: run.id,
      person: run.authority.people[0],
      place: run.place,
    });
  }
}
