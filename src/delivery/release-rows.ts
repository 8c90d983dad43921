import type { Selectable } from "kysely";
import type { Origin } from "../agent/run-state.ts";
import type { Place } from "../chat/types.ts";
import type { Proposal } from "../ifc/gate.ts";
import { decodeLabel, encodeLabel, type Label } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import { type Sealed, seal } from "../ifc/sealed.ts";
import { audit } from "../store/audit.ts";
import { placeOf } from "../store/entry.ts";
import { fromJson } from "../store/json.ts";
import { compiled, db } from "../store/query.ts";
import type { DeliveryTables, ReleaseState } from "../store/schema/delivery.ts";
import type { EffectOutcome } from "../store/schema/log.ts";
import type { Queryable, Transaction } from "../store/store.ts";

/** A request for a release, from the moment it is asked for. */
export interface ReleaseRequest {
  readonly code: string;
  readonly state: ReleaseState;
  readonly approver: PersonId;
  /** Kept only until the request is settled. */
  readonly proposal: Sealed<Proposal> | undefined;
  /** What its audit records call the effect, and who may read them. */
  readonly title: string;
  readonly label: Label;
  readonly origin: Origin;
  readonly expiresAtMs: number;
}

const requestsOf = (workspace: string) =>
  db.selectFrom("releases").selectAll().where("workspace", "=", workspace);

const selectAwaited = compiled((workspace: string, { conversation, thread }: Place) =>
  requestsOf(workspace).where((row) => row.and({ state: "pending", conversation, thread, run_kind: "turn" })),
);

export function releaseByCode(store: Queryable, code: string): ReleaseRequest | undefined {
  return store.all(requestsOf(store.workspace).where("code", "=", code)).map(toRequest)[0];
}

export function releasesIn(store: Queryable, state: ReleaseState): ReleaseRequest[] {
  return store.all(requestsOf(store.workspace).where("state", "=", state)).map(toRequest);
}

/** Whether a turn of this thread has asked for a release. One that was diverted asked in private, and does not count. */
export function awaitsRelease(store: Queryable, place: Place): boolean {
  return store.all(selectAwaited(store.workspace, place)).some((row) => !toRequest(row).origin.diversion);
}

export function insertRelease(
  tx: Transaction,
  request: Omit<ReleaseRequest, "proposal">,
  proposal: Proposal,
): void {
  const { code, state, approver, title, origin, expiresAtMs } = request;
  const from = { origin: JSON.stringify(origin), run: origin.run, run_kind: origin.kind };
  const what = { title, label: encodeLabel(request.label), proposal: JSON.stringify(proposal) };
  const row = { workspace: tx.workspace, code, state, approver, expires_ms: expiresAtMs };
  tx.run(db.insertInto("releases").values({ ...row, ...what, ...from, ...placeOf(origin.place) }));
}

export function setReleaseState(
  tx: Transaction,
  code: string,
  { from, to }: Record<"from" | "to", ReleaseState>,
): void {
  const change = to === "performing" ? { state: to } : { state: to, proposal: null };
  const update = db.updateTable("releases").set(change);
  tx.run(update.where((row) => row.and({ workspace: tx.workspace, code, state: from })));
}

export function auditRelease(
  tx: Transaction,
  request: Omit<ReleaseRequest, "proposal">,
  outcome: EffectOutcome,
): void {
  const { title, label, approver: person } = request;
  const { run, place } = request.origin;
  const detail = `Release ${outcome}: ${title}.`;
  audit(tx, { event: "release", effect: { title, outcome }, detail, label, run, person, place });
}

/** Withdraws what a Worker has asked for. Nobody is told: its Task has changed or ended. */
export function withdrawReleases(tx: Transaction, run: string): void {
  const pending = requestsOf(tx.workspace).where("state", "=", "pending").where("run", "=", run);
  for (const request of tx.all(pending).map(toRequest)) {
    setReleaseState(tx, request.code, { from: "pending", to: "cancelled" });
    auditRelease(tx, request, "cancelled");
  }
}

function toRequest(row: Selectable<DeliveryTables["releases"]>): ReleaseRequest {
  const proposal = fromJson<Proposal>(row.proposal);
  return {
    code: row.code,
    state: row.state,
    approver: row.approver,
    title: row.title,
    proposal: proposal && seal(proposal.label, proposal),
    label: decodeLabel(row.label),
    origin: JSON.parse(row.origin),
    expiresAtMs: row.expires_ms,
  };
}
