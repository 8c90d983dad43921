import { type Applier, type Executor, NotYet, type Performer } from "../agent/feature.ts";
import { NoRunner } from "../agent/pause.ts";
import type { News, WorkerInbox } from "../agent/inbox-rows.ts";
import type { ToolResult } from "../agent/result.ts";
import { type Origin, outletOf } from "../agent/run-state.ts";
import { admit, type Effect, type Proposal } from "../ifc/gate.ts";
import { OPEN } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import { unseal } from "../ifc/sealed.ts";
import type { Log } from "../store/log.ts";
import type { Mailbox } from "../store/mailbox.ts";
import type { Settlement } from "../store/schema/log.ts";
import type { Store, Transaction } from "../store/store.ts";
import type { Background } from "../support/background.ts";
import { DAY_MS } from "../support/clock.ts";
import { Drain } from "../support/drain.ts";
import { RequestError } from "../support/errors.ts";
import { retry } from "../support/retry.ts";
import { readRosters } from "./gate-checks.ts";
import type { DescriptionNeeds } from "./release-description.ts";
import { type OutcomeNeeds, noteOn, outcomeOf, showOutcome } from "./release-outcome.ts";
import type { ReleaseRequest } from "./release-rows.ts";
import * as rows from "./release-rows.ts";

/** An approved call that has had to wait this long may no longer be wanted. */
const MAX_WAIT_MS = 3 * DAY_MS;

const CUT_SHORT = {
  text: "Hilo restarted during the call. It may or may not have happened.",
  label: OPEN,
  isError: true,
};

export interface WorkNeeds extends DescriptionNeeds, OutcomeNeeds {
  readonly store: Store;
  readonly log: Log;
  readonly self: PersonId;
  readonly mailbox: Mailbox;
  readonly workerInbox: WorkerInbox;
  readonly background: Background;
  refreshCard(tx: Transaction, task: string): void;
}

/** Carries out what has been approved: in order, each effect at most once, and on from there after a crash. */
export class ReleaseWork {
  readonly #needs: WorkNeeds;
  readonly #drain: Drain<string, ReleaseRequest>;

  constructor(needs: WorkNeeds) {
    this.#needs = needs;
    this.#drain = new Drain(needs.background, {
      what: "carrying out a release",
      next: (code) => this.#next(code),
      handle: (release) => this.#handle(release),
    });
  }

  start(): void {
    this.#drain.start(rows.releasesIn(this.#needs.store, "due", "performing").map(({ code }) => code));
  }

  /**
   * For a code that has just been approved, on fresh rosters. It waits for the effects up to the first call to
   * the outside, and resolves to why any of them could no longer be applied.
   */
  async begin(code: string): Promise<string[]> {
    const problems = [];
    try {
      for (let release = this.#next(code); release?.asked; release = this.#next(code)) {
        const { proposal } = unseal(release.asked);
        const executor = this.#needs.executorFor(proposal.effect);
        if (!("apply" in executor)) break;
        problems.push(await this.#apply(release, executor, proposal));
      }
    } finally {
      this.#drain.wake(code);
    }
    return problems.filter((problem) => problem !== undefined);
  }

  /** Ends releases of one code, unless they have moved on meanwhile, and tells whoever waits for them. */
  settle(tx: Transaction, releases: readonly ReleaseRequest[], to: Settlement, result?: News): void {
    const { workerInbox, mailbox, directory } = this.#needs;
    const settled = releases.filter((release) => isUnmoved(tx, release));
    for (const release of settled) {
      const { origin, state, asked } = release;
      rows.setReleaseState(tx, release, to);
      if (state !== "performing") rows.auditRelease(tx, release, to);
      if (origin.kind === "worker" && asked) {
        const { call = "your call", proposal } = unseal(asked);
        const outcome = outcomeOf(directory, [{ ...release, state: to }]);
        const text = `About ${call}\n${outcome}${result ? ` The result:\n${result.text}` : ""}`;
        workerInbox.post(tx, origin.run, { ...result, text, label: result?.label ?? proposal.label });
      }
      // A Task's result may have been waiting for this.
      mailbox.wake(tx, origin.place);
    }
    const [first] = settled;
    if (!first) return;
    showOutcome(this.#needs, tx, first.code);
    this.refreshCards(tx, first.origin);
    if (first.origin.kind === "turn" || first.isNamed) this.#noteForRouter(tx, first);
  }

  /** Call this as a run's releases begin or end, since a card says whether its result is held. */
  refreshCards(tx: Transaction, { kind, diversion, place }: Origin): void {
    if (kind !== "turn" || diversion) return;
    const results = this.#needs.mailbox.inputs(place).filter((input) => input.kind === "result");
    for (const { entry } of results) this.#needs.refreshCard(tx, entry.author);
  }

  /** Neither the prompt nor the thread's message is an entry, and later turns must know how it went. */
  #noteForRouter(tx: Transaction, { code, origin }: ReleaseRequest): void {
    const { log, self, directory } = this.#needs;
    const place = outletOf(origin);
    const releases = rows.releasesByCode(tx, code);
    if (!place || releases.some(({ state }) => rows.OPEN_STATES.includes(state))) return;
    const note = noteOn(directory, releases, place);
    log.append(tx, { ...place, kind: "note", author: self, ...note, atMs: tx.nowMs });
  }

  #next(code: string): ReleaseRequest | undefined {
    const releases = rows.releasesByCode(this.#needs.store, code);
    return releases.find(({ state }) => state === "due" || state === "performing");
  }

  async #handle(release: ReleaseRequest): Promise<void> {
    const { directory, executorFor } = this.#needs;
    if (!release.asked) throw new Error("A release that is not settled has lost its effect.");
    const { proposal } = unseal(release.asked);
    const executor = executorFor(proposal.effect);
    // This process awaits its own calls, so one that is found under way was begun by an earlier process.
    if (release.state === "performing") return this.#finish(release, proposal.effect, CUT_SHORT);
    // A wait for a sign-in can take days, in which an owner may name other approvers.
    if (!(await this.#untilReady(release, executor, proposal.effect)) || executor.isOutdated?.(proposal))
      return this.#needs.store.commit((tx) => this.settle(tx, [release], "lapsed"));
    await readRosters(directory, proposal);
    await directory.require([...proposal.label, ...proposal.destination]);
    if ("apply" in executor) await this.#apply(release, executor, proposal);
    else await this.#perform(release, executor, proposal);
  }

  async #untilReady(
    { origin, expiresAtMs }: ReleaseRequest,
    executor: Executor,
    effect: Effect,
  ): Promise<boolean> {
    const { clock, signal } = this.#needs.background;
    if ("apply" in executor || !executor.untilReady) return true;
    return (await executor.untilReady(effect, origin, signal)) && clock.now() < expiresAtMs + MAX_WAIT_MS;
  }

  async #apply(
    release: ReleaseRequest,
    executor: Applier<Effect>,
    proposal: Proposal,
  ): Promise<string | undefined> {
    const { store, directory } = this.#needs;
    try {
      await store.commit((tx) => {
        if (!isUnmoved(tx, release)) return;
        const { admitted } = admit(proposal, directory);
        const applied = admitted && executor.apply(tx, admitted, release.origin);
        if (applied && executor.returnsId) rows.setMade(tx, release, applied);
        this.settle(tx, [release], admitted ? "approved" : "lapsed");
      });
      return undefined;
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      // The effect could no longer be applied. That undid its transaction, so the release ends in another.
      await store.commit((tx) => this.settle(tx, [release], "lapsed"));
      return error.message;
    }
  }

  async #perform(release: ReleaseRequest, executor: Performer<Effect>, proposal: Proposal): Promise<void> {
    const { store, directory, background } = this.#needs;
    const admitted = await store.commit((tx) => {
      if (!isUnmoved(tx, release)) return undefined;
      const { admitted } = admit(proposal, directory);
      if (!admitted) return this.settle(tx, [release], "lapsed");
      rows.setReleaseState(tx, release, "performing");
      // Audited before the call, so that a Task that is cancelled meanwhile still reports it.
      rows.auditRelease(tx, release, "approved");
      showOutcome(this.#needs, tx, release.code);
      return admitted;
    });
    if (!admitted) return;
    const result = await executor.perform(admitted, release.origin, background.signal).catch(asFailure);
    const begun = { ...release, state: "performing" } as const;
    if (!result) return store.commit((tx) => rows.setReleaseState(tx, begun, "due"));
    background.signal.throwIfAborted();
    await this.#finish(begun, proposal.effect, result);
  }

  /** A run's later effects may rest on a change that has failed, such as a deletion on a copy. They are not done. */
  async #finish(release: ReleaseRequest, effect: Effect, result: News & ToolResult): Promise<void> {
    const { store, background, executorFor } = this.#needs;
    const executor = executorFor(effect);
    const stopsLater = result.isError && !("isReading" in executor && executor.isReading);
    const finish = (tx: Transaction): void => {
      this.settle(tx, [release], result.isError ? "failed" : "approved", result);
      const later = rows.openReleasesOf(tx, release.origin.run).filter(({ code }) => code === release.code);
      if (stopsLater) this.settle(tx, later, "skipped");
    };
    const { clock, signal } = background;
    await retry(() => store.commit(finish), { clock, signal, shouldRetry: () => true });
  }
}

function isUnmoved(tx: Transaction, { code, id, state }: ReleaseRequest): boolean {
  return rows.releasesByCode(tx, code).some((current) => current.id === id && current.state === state);
}

/** Undefined for a call that is still to be made. */
function asFailure(error: unknown): (News & ToolResult) | undefined {
  if (error instanceof NotYet) return undefined;
  return {
    text: error instanceof RequestError || error instanceof NoRunner ? error.message : "The call failed.",
    label: OPEN,
    isError: true,
  };
}
