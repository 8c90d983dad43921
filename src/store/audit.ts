import { sql } from "kysely";
import type { Place } from "../chat/types.ts";
import { decodeLabel, encodeLabel, type Label } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Clock } from "../support/clock.ts";
import type { Store } from "./store.ts";

export type AuditEvent = "turn" | "admitted" | "refused" | "release" | "undelivered" | "ignored" | "changed";

export interface NewAuditRecord {
  readonly event: AuditEvent;
  /** One plain sentence of what happened and why. It quotes no message and holds no secret. */
  readonly detail: string;
  /** Who may read the record. It covers every conversation that `detail` names. */
  readonly label: Label;
  readonly run?: string | undefined;
  readonly person?: PersonId | undefined;
  readonly place?: Place | undefined;
}

export interface AuditRecord extends NewAuditRecord {
  readonly id: number;
  readonly atMs: number;
}

export interface AuditFilter {
  readonly limit: number;
  readonly event?: AuditEvent | undefined;
  readonly beforeId?: number | undefined;
  readonly place?: Place | undefined;
  readonly run?: string | undefined;
}

export class Audit {
  readonly #store: Store;
  readonly #workspace: string;
  readonly #clock: Clock;

  constructor(store: Store, workspace: string, clock: Clock) {
    this.#store = store;
    this.#workspace = workspace;
    this.#clock = clock;
  }

  /** Belongs in the commit of what it records. */
  record({ event, detail, label, run, person, place }: NewAuditRecord): void {
    const insert = `INSERT INTO audit (workspace, at_ms, event, run, person, conversation, thread, label, detail)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    const provenance = [run ?? null, person ?? null, place?.conversation ?? null, place?.thread ?? null];
    this.#store
      .statement(insert)
      .run(this.#workspace, this.#clock.now(), event, provenance, encodeLabel(label), detail);
  }

  /** Newest first, and not filtered by readers. Give `place` with `run`: only places are indexed. */
  list({ limit, event, beforeId, place, run }: AuditFilter): AuditRecord[] {
    let query = this.#store.db.selectFrom("audit").selectAll().where("workspace", "=", this.#workspace);
    if (beforeId !== undefined) query = query.where("id", "<", beforeId);
    if (event !== undefined) query = query.where("event", "=", sql.lit(event));
    if (run !== undefined) query = query.where("run", "=", run);
    if (place)
      query = query.where("conversation", "=", place.conversation).where("thread", "=", place.thread);

    return this.#store.all(query.orderBy("id", "desc").limit(limit)).map((row) => ({
      id: row.id,
      atMs: row.at_ms,
      event: row.event as AuditEvent,
      detail: row.detail,
      label: decodeLabel(row.label),
      run: row.run ?? undefined,
      person: row.person ?? undefined,
      place:
        row.conversation === null ? undefined : { conversation: row.conversation, thread: row.thread ?? "" },
    }));
  }
}
