import type { Labelled } from "../agent/feature.ts";
import type { Run } from "../agent/run.ts";
import type { ToolResult } from "../agent/tool.ts";
import type { Workspace } from "../agent/workspace.ts";
import { type Place, UNTHREADED } from "../chat/types.ts";
import { type Admitted, admit } from "../ifc/gate.ts";
import { OPEN, union } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import { witness } from "../ifc/release.ts";
import type { ReleaseState } from "../store/schema/delivery.ts";
import { Background } from "../support/background.ts";
import { RequestError } from "../support/errors.ts";
import { type Random, randomToken } from "../support/random.ts";
import { chooseApprover } from "./approver.ts";
import { readRosters } from "./ask-gate.ts";
import { auditLabel, executorFor } from "./attempt.ts";
import type { Outbox } from "./outbox.ts";
import { canBeReleased } from "./refusal.ts";
import { releasePrompt } from "./release-prompt.ts";
import { isOpen, type OpenRelease, ReleaseRows } from "./release-rows.ts";

type Settled = Exclude<ReleaseState, "pending" | "performing">;

/** Fixed text, so it can be told to the approver, to the thread and to a Worker alike. */
const OUTCOMES: Record<Settled, string> = {
  approved: "The release was approved, and it is done.",
  denied: "The release was denied, so nothing was done.",
  expired: "The release expired, so nothing was done.",
  lapsed: "The release lapsed because things have changed since it was asked for, so nothing was done.",
  undelivered:
    "I could not reach the approver by DM, so nothing was done. Ask again once they can get DMs from me.",
  cancelled: "The release was withdrawn, so nothing was done.",
};

/** The one way for a person to permit what the gate refused: for one exact effect, once. */
export class Releases {
  readonly #workspace: Workspace;
  readonly #outbox: Outbox;
  readonly #lifetimeMs: number;
  readonly #rows: ReleaseRows;
  readonly #background: Background;

  constructor(workspace: Workspace, outbox: Outbox, lifetimeMs: number) {
    this.#workspace = workspace;
    this.#outbox = outbox;
    this.#lifetimeMs = lifetimeMs;
    this.#rows = new ReleaseRows(workspace);
    this.#background = new Background(workspace.clock, workspace.logger);
    outbox.onPromptLost = (code) => this.#settleIfPending(code, "undelivered");
  }

  start(): void {
    for (const release of this.pending()) this.#expireLater(release);
    const text =
      "The release was approved, but Hilo restarted during the call. It may or may not have happened.";
    for (const release of this.#rows.inState("performing")) this.#settleLater(release, { text, label: OPEN });
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }

  /** Not filtered by readers: show each to its approver alone. */
  pending(): OpenRelease[] {
    return this.#rows.inState("pending");
  }

  isAwaitedIn(place: Place): boolean {
    return this.#rows.isAwaitedByTurn(place);
  }

  /** Asks for the run's latest refusal to be lifted, and ends the run's step. */
  async request(run: Run): Promise<ToolResult> {
    const { directory, random, clock } = this.#workspace;
    const { refused } = run.state;
    if (!refused)
      throw new RequestError("Nothing has been refused. Make the call first; it may need no release.");
    await directory.resolve([...refused.proposal.label, ...refused.proposal.destination]);
    if (!canBeReleased(directory, refused.proposal, refused.refusal)) {
      throw new RequestError("No release can lift that refusal. Tell the requester.");
    }
    const approver = chooseApprover(this.#workspace, refused.proposal);
    const dm = { conversation: await directory.conversations.dmWith(approver), thread: UNTHREADED };

    return run.commit(() => {
      const audience = witness(refused.proposal.destination, directory);
      const release: OpenRelease = {
        code: newCode(random),
        state: "pending",
        approver,
        proposal: { ...refused.proposal, release: { approver, audience } },
        origin: run.origin,
        expiresAtMs: clock.now() + this.#lifetimeMs,
      };
      this.#open(release, dm);
      run.state.refused = undefined;
      return { text: "The approver has been asked.", end: { kind: "waiting", for: "release" } };
    });
  }

  /** Returns what to tell the person. */
  async answer(person: PersonId, code: string, decision: "approve" | "deny"): Promise<string> {
    const { directory, store, clock } = this.#workspace;
    const found = this.#rows.byCode(code);
    if (found?.approver !== person) {
      throw new RequestError(
        "That code is not one of yours: a code works only for the person who was asked. Nothing was done.",
      );
    }
    if (found.proposal && decision === "approve") await readRosters(directory, found.proposal);

    const answering = store.commit(() => {
      const release = this.#rows.byCode(code) ?? found;
      if (!isOpen(release) || release.state !== "pending") {
        return release.state === "expired"
          ? OUTCOMES.expired
          : "That code has been used or withdrawn. Nothing more was done.";
      }
      if (clock.now() >= release.expiresAtMs) return this.#settle(release, "expired");
      if (decision === "deny") {
        this.#settle(release, "denied");
        return "You have denied it.";
      }

      const { admitted, refusal } = admit(release.proposal, directory);
      if (refusal?.reason === "unknown_readers")
        return "I could not check who reads there. Try again in a moment.";
      return admitted ? this.#carryOut(release, admitted) : this.#settle(release, "lapsed");
    });
    return answering.catch((error) => this.#lapseIfImpossible(code, error));
  }

  /** An effect that can no longer be applied undoes its own transaction, so its release is settled in another. */
  async #lapseIfImpossible(code: string, error: unknown): Promise<string> {
    if (!(error instanceof RequestError)) throw error;
    await this.#workspace.store.commit(() => this.#settleIfPending(code, "lapsed"));
    return `${OUTCOMES.lapsed} ${error.message}`;
  }

  #settleIfPending(code: string, state: Settled): void {
    const release = this.#rows.byCode(code);
    if (release?.state === "pending" && isOpen(release)) this.#settle(release, state);
  }

  /** Inside a commit: withdraws what a run is waiting for. */
  cancelFrom(run: string): void {
    for (const release of this.pending()) {
      if (release.origin.run === run) this.#settle(release, "cancelled");
    }
  }

  #open(release: OpenRelease, dm: Place): void {
    const { origin, proposal } = release;
    this.#rows.insert(release);
    if (!this.#outbox.post(releasePrompt(this.#workspace, release, dm), proposal.label, origin)) {
      throw new RequestError(
        "The approver could not be reached. Try once more, and then tell the requester.",
      );
    }
    if (origin.place.conversation !== dm.conversation) {
      const whom = origin.requesters.includes(release.approver) ? "you" : "a second reader";
      this.#outbox.notice(origin.place, `This needs an approval first. I have asked ${whom} by DM.`);
    }
    this.#audit(release, "asked for");
    this.#workspace.store.afterCommit(() => this.#expireLater(release));
  }

  #carryOut(release: OpenRelease, admitted: Admitted): string {
    const { store } = this.#workspace;
    const executor = executorFor(this.#workspace, admitted.effect);
    if ("apply" in executor) {
      executor.apply(admitted, release.origin);
      this.#settle(release, "approved");
      return "You have approved it.";
    }
    this.#rows.setState(release.code, "performing");
    // Before the call, so that a Task that is cancelled meanwhile reports it.
    this.#audit(release, "approved");
    store.afterCommit(() =>
      this.#background.run("a released call", async () => {
        const result = await executor
          .perform(admitted, release.origin, this.#background.signal)
          .catch(asResult);
        this.#settleLater(release, {
          ...result,
          text: `The release was approved. The result:\n${result.text}`,
        });
      }),
    );
    return "Approved. It is under way.";
  }

  #settleLater(release: OpenRelease, result: Labelled): void {
    this.#background.insist("storing a released call's result", () =>
      this.#workspace.store.commit(() => this.#settle(release, "approved", result)),
    );
  }

  #settle(release: OpenRelease, state: Settled, result?: Labelled): string {
    const { runs, mailbox } = this.#workspace;
    const { origin, proposal } = release;
    const text = OUTCOMES[state];
    this.#rows.setState(release.code, state);
    const wasPerformed = result !== undefined;
    if (!wasPerformed) this.#audit(release, state);

    const isPostHere =
      proposal.effect.kind === "post" && proposal.destination.includes(origin.place.conversation);
    const speaksForItself = state === "approved" && isPostHere;
    const isWorkers = origin.kind === "worker";
    // The thread was told that someone has been asked, and no model is relied on to take that back.
    const isForThread = state === "undelivered" || (!isWorkers && !speaksForItself);
    if (state !== "cancelled" && isWorkers) runs.notify(origin.run, result ?? { text, label: OPEN });
    if (state !== "cancelled" && isForThread) this.#outbox.notice(origin.place, text);
    // A result may have been waiting for this.
    mailbox.wake(origin.place);
    return text;
  }

  #expireLater({ code, expiresAtMs }: OpenRelease): void {
    const { store, clock } = this.#workspace;
    this.#background.insist("expiring a release", async () => {
      await this.#background.sleep(expiresAtMs - clock.now());
      await store.commit(() => this.#settleIfPending(code, "expired"));
    });
  }

  #audit({ proposal, origin, approver }: OpenRelease, what: string): void {
    const title = executorFor(this.#workspace, proposal.effect).title(proposal.effect, proposal.destination);
    this.#workspace.audit.record({
      event: "release",
      detail: `Release ${what}: ${title}.`,
      label: union(auditLabel(this.#workspace, proposal), [origin.place.conversation]),
      run: origin.run,
      person: approver,
      place: origin.place,
    });
  }
}

/** It ends in a digit, so that no word can be taken for one. */
function newCode(random: Random): string {
  return `${randomToken(random, 7).toUpperCase()}${2 + random(8)}`;
}

function asResult(error: unknown): Labelled {
  return { text: error instanceof RequestError ? error.message : "The call failed.", label: OPEN };
}
