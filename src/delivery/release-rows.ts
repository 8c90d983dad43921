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

/** The states of a release that is not yet settled. */
export const OPEN_STATES: readonly ReleaseState[] = [
  "gathering",
  "pending",
  "unreachable",
  "due",
  "performing",
];

/** What is asked for, under the label of the run that asks. */
export interface Asked {
  readonly proposal: Proposal;
  /** The model's reason. */
  readonly why?: string | undefined;
  /** The start of the model's call, by which a Worker can tell its results apart. */
  readonly call?: string | undefined;
  /** To the request that the run works on. */
  readonly link?: string | undefined;
}

/** A request for the release of one effect. Those with the same code are asked about, and answered, together. */
export interface ReleaseRequest {
  readonly id: number;
  readonly code: string;
  readonly state: ReleaseState;
  /** Whether an owner has named its approvers. It then has no `approver` until one of them has answered. */
  readonly isNamed: boolean;
  readonly approver: PersonId | undefined;
  /** Kept only until the request is settled. */
  readonly asked: Sealed<Asked> | undefined;
  /** What its audit records call the effect, and who may read them. */
  readonly title: string;
  readonly label: Label;
  readonly origin: Origin;
  /** The name of the message that tells its thread. All that follows from one person's request shares it. */
  readonly card: string;
  readonly expiresAtMs: number;
  /** The id of the Task or trigger that it made. */
  readonly made?: string | undefined;
}

type NewRequest = Omit<ReleaseRequest, "id" | "asked">;

/** Where a prompt stands, and who is asked there. */
export interface Addressee {
  readonly place: Place;
  readonly people: readonly PersonId[];
}

/** The message that holds a prompt's buttons. It is kept until all that the prompt asks about is settled. */
export interface StoredPrompt extends Addressee {
  /** What stands above its last line. */
  readonly text: string;
  readonly label: Label;
  /** What it says has happened so far. */
  readonly outcome: string;
}

const requestsOf = (workspace: string) =>
  db.selectFrom("releases").selectAll().where("workspace", "=", workspace);

const selectAwaited = compiled((workspace: string, { conversation, thread }: Place) =>
  requestsOf(workspace)
    .where((row) => row.and({ conversation, thread, run_kind: "turn" }))
    .where("state", "in", ["pending", "due"]),
);

const selectPendingWith = compiled((workspace: string, approver: PersonId) =>
  requestsOf(workspace).where((row) => row.and({ state: "pending", approver })),
);

/** In the order in which they were asked for. */
export function releasesByCode(store: Queryable, code: string): ReleaseRequest[] {
  return inOrder(store.all(requestsOf(store.workspace).where("code", "=", code)));
}

export function releasesIn(store: Queryable, ...states: readonly ReleaseState[]): ReleaseRequest[] {
  return inOrder(store.all(requestsOf(store.workspace).where("state", "in", states)));
}

export function openReleasesOf(store: Queryable, run: string): ReleaseRequest[] {
  return inOrder(
    store.all(requestsOf(store.workspace).where("state", "in", OPEN_STATES).where("run", "=", run)),
  );
}

/** What the turns of this thread have asked for. One that was diverted asked in private, and does not count. */
export function awaitedIn(store: Queryable, place: Place): ReleaseRequest[] {
  return inOrder(store.all(selectAwaited(store.workspace, place))).filter(({ origin }) => !origin.diversion);
}

/** What someone asked for, wherever that was, and is now to approve. Its prompt is in their DM. */
export function awaitingRequester(store: Queryable, person: PersonId): ReleaseRequest[] {
  const pending = inOrder(store.all(selectPendingWith(store.workspace, person)));
  return pending.filter(({ origin }) => origin.authority.people.includes(person));
}

/** How the names of the cards for one request begin. */
export function cardPrefix(cause: string): string {
  return `approval ${cause} `;
}

export function insertRelease(tx: Transaction, request: NewRequest, { proposal, ...context }: Asked): void {
  const { code, state, approver = null, isNamed, title, origin, card, expiresAtMs } = request;
  const from = { origin: JSON.stringify(origin), run: origin.run, run_kind: origin.kind, card };
  const what = { title, proposal: JSON.stringify(proposal), context: JSON.stringify(context) };
  const row = { workspace: tx.workspace, code, state, expires_ms: expiresAtMs };
  const who = { approver, is_named: isNamed ? 1 : 0 } as const;
  const label = encodeLabel(request.label);
  tx.run(
    db.insertInto("releases").values({ ...row, ...who, ...what, label, ...from, ...placeOf(origin.place) }),
  );
}

export function setReleaseState(tx: Transaction, { id }: ReleaseRequest, state: ReleaseState): void {
  const change = OPEN_STATES.includes(state) ? { state } : { state, proposal: null, context: null };
  tx.run(db.updateTable("releases").set(change).where("id", "=", id));
}

export function setMade(tx: Transaction, { id }: ReleaseRequest, made: string): void {
  tx.run(db.updateTable("releases").set({ made }).where("id", "=", id));
}

/** Records which of its named approvers has answered. */
export function setApprover(tx: Transaction, { id }: ReleaseRequest, proposal: Proposal): void {
  const change = { approver: proposal.release?.approver, proposal: JSON.stringify(proposal) };
  tx.run(db.updateTable("releases").set(change).where("id", "=", id));
}

/** Moves all of a code's releases that are in one open state to another. */
export function moveReleases(tx: Transaction, code: string, from: ReleaseState, to: ReleaseState): void {
  const update = db.updateTable("releases").set({ state: to });
  tx.run(update.where((row) => row.and({ workspace: tx.workspace, code, state: from })));
}

export function setExpiry(tx: Transaction, code: string, atMs: number): void {
  const update = db.updateTable("releases").set({ expires_ms: atMs });
  tx.run(update.where((row) => row.and({ workspace: tx.workspace, code })));
}

export function removeRelease(tx: Transaction, { id }: ReleaseRequest): void {
  tx.run(db.deleteFrom("releases").where("id", "=", id));
}

export function auditRelease(tx: Transaction, request: NewRequest, outcome: EffectOutcome): void {
  const { title, label, approver } = request;
  const { run, place, authority } = request.origin;
  const person = approver ?? authority.people[0];
  const detail = `Release ${outcome}: ${title}.`;
  audit(tx, { event: "release", effect: { title, outcome }, detail, label, run, person, place });
}

/** There are several where named approvers are each asked by DM. */
export function promptsOf(store: Queryable, code: string): Sealed<StoredPrompt, Addressee>[] {
  const prompts = db.selectFrom("release_prompts").selectAll();
  return store.all(prompts.where((each) => each.and({ workspace: store.workspace, code }))).map((row) => {
    const label = decodeLabel(row.label);
    const addressee = { place: placeOf(row), people: JSON.parse(row.people) };
    return seal(label, { ...addressee, text: row.text, label, outcome: row.outcome }, addressee);
  });
}

export function savePrompt(tx: Transaction, code: string, prompt: StoredPrompt): void {
  const { place, people, text, label, outcome } = prompt;
  const to = { ...placeOf(place), people: JSON.stringify(people) };
  const row = { workspace: tx.workspace, code, ...to, text, label: encodeLabel(label), outcome };
  tx.run(db.replaceInto("release_prompts").values(row));
}

/** Without a place, all of them. */
export function removePrompts(tx: Transaction, code: string, place?: Place): void {
  const all = db.deleteFrom("release_prompts").where((row) => row.and({ workspace: tx.workspace, code }));
  tx.run(place ? all.where("conversation", "=", place.conversation) : all);
}

type Row = Selectable<DeliveryTables["releases"]>;

function inOrder(rows: Row[]): ReleaseRequest[] {
  return rows.sort((a, b) => a.id - b.id).map(toRequest);
}

function toRequest(row: Row): ReleaseRequest {
  const { id, code, state, title, card } = row;
  const proposal = fromJson<Proposal>(row.proposal);
  return {
    id,
    code,
    state,
    isNamed: row.is_named === 1,
    approver: row.approver ?? undefined,
    title,
    card,
    asked: proposal && seal(proposal.label, { ...fromJson<Omit<Asked, "proposal">>(row.context), proposal }),
    label: decodeLabel(row.label),
    origin: JSON.parse(row.origin),
    expiresAtMs: row.expires_ms,
    made: row.made ?? undefined,
  };
}
