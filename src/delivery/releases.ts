import type { Executor } from "../agent/feature.ts";
import { causeOfMessage } from "../agent/run-state.ts";
import type { Tool } from "../agent/tool.ts";
import { isRejection } from "../chat/errors.ts";
import type { Place } from "../chat/types.ts";
import type { Viewer } from "../directory/viewer.ts";
import { isReader } from "../ifc/flow.ts";
import { admit, type Effect, type Proposal } from "../ifc/gate.ts";
import type { PersonId } from "../ifc/readers.ts";
import { type Approval, witness } from "../ifc/release.ts";
import { unseal } from "../ifc/sealed.ts";
import type { Envelope } from "../store/entry.ts";
import type { LogChanges } from "../store/log.ts";
import type { ReleaseState } from "../store/schema/delivery.ts";
import type { Settlement } from "../store/schema/log.ts";
import type { Store, Transaction } from "../store/store.ts";
import { MINUTE_MS, SECOND_MS } from "../support/clock.ts";
import { RequestError } from "../support/errors.ts";
import type { Signal } from "../support/signal.ts";
import { readRosters } from "./gate-checks.ts";
import { approvalBy } from "./named-approvers.ts";
import { ofThread } from "./outbox-rows.ts";
import { type AskingNeeds, requestTool } from "./release-asking.ts";
import { describeReleases, type ReleaseDescription } from "./release-description.ts";
import { outcomeWithIds } from "./release-outcome.ts";
import type { ReleaseRequest } from "./release-rows.ts";
import * as rows from "./release-rows.ts";
import { sendPrompt } from "./release-sending.ts";
import { meantByStop, takeBack } from "./release-take-back.ts";
import { ReleaseWork, type WorkNeeds } from "./release-work.ts";

/** How long a Worker's prompt waits for the other Tasks of its request to ask too. */
const GATHER_MS = 10 * SECOND_MS;

const TRY_AGAIN = "I could not check who reads there. Try again in a moment.";
const NOT_YOURS =
  "That code is not one of yours: a code works only for the person who was asked. Nothing was done.";
const NOT_NAMED =
  "Only an approver whom an owner has named can answer this, and nobody who asked for it, set it off or changed its Task. Nothing was done.";

interface Needs extends Omit<AskingNeeds & WorkNeeds, "executorFor"> {
  readonly promptLost: Signal<[code: string]>;
  readonly executors: readonly Executor[];
  readonly logChanges: LogChanges;
}

/** The one way for a person to permit what the gate refused: for exact effects, once. */
export class Releases {
  readonly tool: Tool;
  readonly #needs: AskingNeeds & WorkNeeds;
  readonly #work: ReleaseWork;

  constructor(needs: Needs) {
    this.#needs = { ...needs, executorFor: (effect) => executorAmong(needs.executors, effect) };
    this.#work = new ReleaseWork(this.#needs);
    this.tool = requestTool(this.#needs, this.#work, (code) => this.#follow(code));
    needs.promptLost.listen((code) => this.#giveUp(code));
    needs.logChanges.listen((tx, { before, after }) => {
      if (before?.kind === "message" && !after) this.#withdrawFor(tx, before);
    });
  }

  start(): void {
    const codesIn = (...states: ReleaseState[]): Set<string> =>
      new Set(rows.releasesIn(this.#needs.store, ...states).map(({ code }) => code));
    for (const code of codesIn("gathering", "pending")) this.#follow(code);
    for (const code of codesIn("unreachable")) this.#giveUp(code);
    this.#work.start();
  }

  get pendingCount(): number {
    return new Set(rows.releasesIn(this.#needs.store, "pending").map(({ code }) => code)).size;
  }

  /** The prompts that await this person's answer, and whose whole content they may still read. */
  async awaiting(person: PersonId, viewer: Viewer): Promise<ReleaseDescription[]> {
    const { store, directory } = this.#needs;
    const theirs = rows
      .releasesIn(store, "pending")
      .filter(({ approver }) => (approver ?? person) === person);
    const descriptions = [];
    for (const releases of Map.groupBy(theirs, ({ code }) => code).values()) {
      const opened = [];
      for (const release of releases) {
        const asked = await viewer.openOne(release.asked);
        if (asked) opened.push({ ...release, ...asked });
      }
      const [first, ...others] = opened;
      if (!first || opened.length < releases.length) continue;
      if (first.isNamed && !(await approvalBy(directory, person, first.proposal))) continue;
      await directory.resolve(opened.flatMap(({ proposal }) => proposal.destination));
      descriptions.push(describeReleases(this.#needs, [first, ...others]));
    }
    return descriptions;
  }

  /** Returns what to tell the person. */
  async decide(
    { person, store }: { person: PersonId; store: Store },
    code: string,
    decision: "approve" | "deny",
  ): Promise<string> {
    const { directory } = this.#needs;
    const found = rows.releasesByCode(store, code);
    const [first] = found;
    if (!first || first.state === "gathering" || !(first.isNamed || first.approver === person))
      throw new RequestError(NOT_YOURS);
    if (decision === "approve")
      await Promise.all(proposalsOf(found).map((proposal) => readRosters(directory, proposal)));
    const approval = first.isNamed ? await this.#checkNamed(first, person) : undefined;

    const reply = await store.commit((tx) => this.#record(tx, code, decision, approval));
    if (reply !== undefined) return reply;
    const problems = await this.#work.begin(code);
    return [outcomeWithIds(directory, rows.releasesByCode(store, code)), ...problems].join(" ");
  }

  /** Takes back what a person's `stop` means. Returns whether there was any. */
  stop(tx: Transaction, where: Place, person: PersonId): boolean {
    const asked = meantByStop(tx, where, person);
    takeBack(tx, this.#work, asked);
    return asked.length > 0;
  }

  /** Whoever reads its thread has the code, so who they are is checked now, on fresh rosters and groups. */
  async #checkNamed(release: ReleaseRequest, person: PersonId): Promise<Approval | undefined> {
    const { directory } = this.#needs;
    await directory.reread(release.label);
    if (!directory.isKnown(release.label)) throw new RequestError(TRY_AGAIN);
    if (!isReader(person, release.label, directory)) throw new RequestError(NOT_YOURS);
    const [proposal] = proposalsOf([release]);
    if (!proposal || release.state !== "pending") return undefined;
    directory.groups.invalidate();
    const approval = await approvalBy(directory, person, proposal);
    if (!approval) throw new RequestError(NOT_NAMED);
    return approval;
  }

  /** Returns what to tell the person, unless they have approved it. `approval` is that of a named approver. */
  #record(
    tx: Transaction,
    code: string,
    decision: "approve" | "deny",
    approval?: Approval,
  ): string | undefined {
    const { directory, executorFor } = this.#needs;
    const outcome = (): string => outcomeWithIds(directory, rows.releasesByCode(tx, code));
    const awaited = (): ReleaseRequest[] =>
      rows.releasesByCode(tx, code).filter(({ state }) => state === "pending");
    const [first] = awaited();
    if (!first) return `That code has been used, or is no longer needed. ${outcome()}`;
    const isExpired = tx.nowMs >= first.expiresAtMs;
    if (approval && !isExpired) for (const release of awaited()) this.#sign(tx, release, approval);
    const pending = awaited();
    if (isExpired || decision === "deny") {
      this.#work.settle(tx, pending, isExpired ? "expired" : "denied");
      return outcome();
    }

    const refusalOf = (release: ReleaseRequest): string | undefined =>
      proposalsOf([release]).map((proposal) =>
        executorFor(proposal.effect).isOutdated?.(proposal)
          ? "outdated"
          : admit(proposal, directory).refusal?.reason,
      )[0];
    if (pending.some((release) => refusalOf(release) === "unknown_readers"))
      throw new RequestError(TRY_AGAIN);
    const lapsed = pending.filter((release) => refusalOf(release) !== undefined);
    for (const release of pending) if (!lapsed.includes(release)) rows.setReleaseState(tx, release, "due");
    this.#work.settle(tx, lapsed, "lapsed");
    return undefined;
  }

  #sign(tx: Transaction, release: ReleaseRequest, approval: Approval): void {
    for (const proposal of proposalsOf([release])) {
      const audience = witness(proposal.destination, this.#needs.directory);
      rows.setApprover(tx, release, { ...proposal, release: { ...approval, audience } });
    }
  }

  /** Sends a code's prompt once it has gathered, and ends it when its time is up. */
  #follow(code: string): void {
    const { store, background, lifetimeMs } = this.#needs;
    background.insist("waiting for a release to be answered", async () => {
      const [first] = rows.releasesByCode(store, code);
      if (!first) return;
      let { expiresAtMs } = first;
      const leftMs = (): number => expiresAtMs - background.clock.now();
      if (first.state === "gathering") {
        await background.sleep(leftMs() - lifetimeMs + GATHER_MS);
        if (leftMs() > 0 && first.approver) await this.#sendGathered(code, first.approver);
      }
      // The time runs from when the prompt arrives, so that an outage of the chat does not use it up.
      while (this.#isOnItsWay(code)) {
        await background.sleep(Math.min(leftMs(), MINUTE_MS));
        if (!this.#isOnItsWay(code)) break;
        expiresAtMs = background.clock.now() + lifetimeMs;
        await store.commit((tx) => rows.setExpiry(tx, code, expiresAtMs));
      }
      await background.sleep(leftMs());
      await this.#settleAll(code, ["gathering", "pending"], "expired");
    });
  }

  #isOnItsWay(code: string): boolean {
    const { store } = this.#needs;
    return rows
      .promptsOf(store, code)
      .flatMap(({ place }) => ofThread(store, place))
      .some(({ proposal: { effect } }) => effect.kind === "post" && effect.releaseCode === code);
  }

  async #sendGathered(code: string, approver: PersonId): Promise<void> {
    const { store, directory } = this.#needs;
    const gathered = rows.releasesByCode(store, code).filter(({ state }) => state === "gathering");
    if (gathered.length === 0) return;
    try {
      const dm = await directory.conversations.dmWith(approver);
      const audiences = proposalsOf(gathered).flatMap(({ label, destination }) => [...label, ...destination]);
      await directory.resolve([...audiences, dm.conversation]);
      await store.commit((tx) => sendPrompt(this.#needs, tx, code, [{ place: dm, people: [approver] }]));
    } catch (error) {
      if (!(error instanceof RequestError) && !isRejection(error)) throw error;
      await this.#settleAll(code, ["gathering"], "undelivered");
    }
  }

  /** What a turn asked for is no longer wanted once its request is deleted. A Task goes by its own sources. */
  #withdrawFor(tx: Transaction, request: Envelope): void {
    const prefix = rows.cardPrefix(causeOfMessage(request).id);
    const asked = rows
      .releasesIn(tx, "pending")
      .filter(({ card, origin }) => origin.kind === "turn" && card.startsWith(prefix));
    takeBack(tx, this.#work, asked);
  }

  #giveUp(code: string): void {
    this.#needs.background.insist("ending a release", () =>
      this.#settleAll(code, ["unreachable"], "undelivered"),
    );
  }

  #settleAll(code: string, from: readonly ReleaseState[], to: Settlement): Promise<void> {
    return this.#needs.store.commit((tx) => {
      const releases = rows.releasesByCode(tx, code).filter(({ state }) => from.includes(state));
      this.#work.settle(tx, releases, to);
    });
  }
}

function proposalsOf(releases: readonly ReleaseRequest[]): Proposal[] {
  return releases.flatMap(({ asked }) => (asked ? unseal(asked).proposal : []));
}

function executorAmong(executors: readonly Executor[], { kind }: Effect): Executor {
  const executor = executors.find((candidate) => candidate.kind === kind);
  if (!executor) throw new Error(`No feature has an executor for "${kind}".`);
  return executor;
}
