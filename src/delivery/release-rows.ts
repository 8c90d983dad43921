import type { Selectable } from "kysely";
import type { Origin } from "../agent/feature.ts";
import type { Place } from "../chat/types.ts";
import type { Proposal } from "../ifc/gate.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Records } from "../store/records.ts";
import type { DeliveryTables, ReleaseState } from "../store/schema/delivery.ts";

export interface ReleaseRow {
  readonly code: string;
  readonly state: ReleaseState;
  readonly approver: PersonId;
  /** Kept only until the release is settled. */
  readonly proposal: Proposal | undefined;
  readonly origin: Origin;
  readonly expiresAtMs: number;
}

export interface OpenRelease extends ReleaseRow {
  readonly proposal: Proposal;
}

/** The releases' queries. Writes belong in a commit. */
export class ReleaseRows {
  readonly #records: Records;

  constructor(records: Records) {
    this.#records = records;
  }

  byCode(code: string): ReleaseRow | undefined {
    const row = this.#records.store.get(this.#query().where("code", "=", code));
    return row && toRelease(row);
  }

  inState(state: "pending" | "performing"): OpenRelease[] {
    return this.#records.store
      .all(this.#query().where("state", "=", state))
      .map(toRelease)
      .filter(isOpen);
  }

  isAwaitedByTurn({ conversation, thread }: Place): boolean {
    const query = this.#query().where("state", "=", "pending").where("run_kind", "=", "turn");
    const inThread = query.where("conversation", "=", conversation).where("thread", "=", thread);
    return this.#records.store.get(inThread) !== undefined;
  }

  insert({ code, state, approver, proposal, origin, expiresAtMs }: OpenRelease): void {
    const { store, id } = this.#records;
    store.run(
      store.db.insertInto("releases").values({
        workspace: id,
        code,
        state,
        approver,
        proposal: JSON.stringify(proposal),
        origin: JSON.stringify(origin),
        run: origin.run,
        run_kind: origin.kind,
        ...origin.place,
        expires_ms: expiresAtMs,
      }),
    );
  }

  setState(code: string, state: ReleaseState): void {
    const { store, id } = this.#records;
    const change = state === "performing" ? { state } : { state, proposal: null };
    store.run(
      store.db.updateTable("releases").set(change).where("workspace", "=", id).where("code", "=", code),
    );
  }

  #query() {
    const { store, id } = this.#records;
    return store.db.selectFrom("releases").selectAll().where("workspace", "=", id);
  }
}

export function isOpen(row: ReleaseRow): row is OpenRelease {
  return row.proposal !== undefined;
}

function toRelease(row: Selectable<DeliveryTables["releases"]>): ReleaseRow {
  return {
    code: row.code,
    state: row.state,
    approver: row.approver,
    proposal: row.proposal === null ? undefined : JSON.parse(row.proposal),
    origin: JSON.parse(row.origin),
    expiresAtMs: row.expires_ms,
  };
}
