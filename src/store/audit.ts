import { type Insertable, sql } from "kysely";
import type { Place } from "../chat/types.ts";
import { decodeLabel, encodeLabel, type Label } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import { type Sealed, seal } from "../ifc/sealed.ts";
import { fromJson } from "./json.ts";
import type { LogChange } from "./log.ts";
import { compiled, db } from "./query.ts";
import type { AuditEvent, EffectOutcome, LogTables } from "./schema/log.ts";
import type { Queryable, Transaction } from "./store.ts";

interface Provenance {
  /** Who may read the record. */
  readonly label: Label;
  readonly run?: string | undefined;
  readonly person?: PersonId | undefined;
  readonly place?: Place | undefined;
}

export interface TracedCall {
  readonly name: string;
  /** It was refused, held or not run, or it failed. */
  readonly isError?: true | undefined;
  /** What it returned. */
  readonly refs?: readonly string[];
  readonly words?: { readonly arguments?: string | undefined; readonly outcome?: string | undefined };
}

/** What a record is about, for code to follow. Entries stand as their ids, so each still passes a viewer. */
interface Trace {
  /** What a turn was to answer. */
  readonly inputs?: readonly number[];
  /** What its view held. */
  readonly shown?: readonly number[];
  /** The facts, skills, open Tasks and search hits in its view. */
  readonly refs?: readonly string[];
  readonly summaries?: readonly (readonly [stream: string, through: number])[];
  /** Gone once a message that they rest on is deleted or edited. */
  readonly calls?: readonly TracedCall[] | undefined;
  /** What was wrong with the model. Like any cause of a problem, it is for owners. */
  readonly fault?: string | undefined;
  readonly task?: string;
}

export interface NewAuditRecord extends Provenance {
  readonly event: AuditEvent;
  /**
   * One plain sentence for people, which no code parses. It quotes no message and holds no secret. Channels
   * stand in it as `<#ID>`, so show it through `Viewer.withNames`.
   */
  readonly detail: string;
  readonly trace?: Trace | undefined;
  /** Set on the records of the gate and of releases. The title is a few words, such as "post in <#ID>". */
  readonly effect?: { readonly title: string; readonly outcome: EffectOutcome } | undefined;
}

export interface AuditRecord extends NewAuditRecord {
  readonly id: number;
  readonly atMs: number;
}

export type SealedAuditRecord = Sealed<AuditRecord, Pick<AuditRecord, "id" | "atMs">>;

export interface AuditFilter {
  readonly limit: number;
  readonly event?: AuditEvent | undefined;
  readonly beforeId?: number | undefined;
  readonly place?: Place | undefined;
  /** Give `place` with it: only places are indexed. */
  readonly run?: string | undefined;
  /** The id of an entry that a turn was to answer. Give `place` with it too. */
  readonly input?: number;
  readonly outcomes?: readonly EffectOutcome[];
}

const insertRecord = compiled((row: Insertable<LogTables["audit"]>) => db.insertInto("audit").values(row));
const insertBasis = compiled((entry: number, record: number) =>
  db.insertInto("audit_bases").orIgnore().values({ entry, record }),
);
const takeBases = compiled((entry: number) =>
  db.deleteFrom("audit_bases").where("entry", "=", entry).returning("record"),
);

/** `bases` are the ids of the entries that the calls in its trace rest on. */
export function audit(tx: Transaction, record: NewAuditRecord, bases: readonly number[] = []): void {
  const { event, detail, trace, effect, label, run, person, place } = record;
  const { id } = tx.run(
    insertRecord({
      workspace: tx.workspace,
      at_ms: tx.nowMs,
      event,
      detail,
      trace: trace ? JSON.stringify(trace) : null,
      title: effect?.title ?? null,
      outcome: effect?.outcome ?? null,
      label: encodeLabel(label),
      run: run ?? null,
      person: person ?? null,
      conversation: place?.conversation ?? null,
      thread: place?.thread ?? null,
    }),
  );
  for (const entry of bases) tx.run(insertBasis(entry, id));
}

/** Erases the calls that may repeat words which were deleted or edited away. */
export function eraseCalls(tx: Transaction, { before, isRetraction }: LogChange): void {
  if (!before || !isRetraction) return;
  const erasure = db.updateTable("audit").set({ trace: sql`json_remove(trace, '$.calls')` });
  for (const { record } of tx.all(takeBases(before.id))) tx.run(erasure.where("id", "=", record));
}

/** Every record that matches, newest first, in batches of `filter.limit`. */
export function* auditBatches(store: Queryable, filter: AuditFilter): Generator<SealedAuditRecord[]> {
  let batch = auditRecords(store, filter);
  while (batch.length > 0) {
    yield batch;
    batch = auditRecords(store, { ...filter, beforeId: batch.at(-1)?.id });
  }
}

/** Newest first. */
export function auditRecords(store: Queryable, filter: AuditFilter): SealedAuditRecord[] {
  const { limit, event, beforeId, place, run, input, outcomes } = filter;
  let query = db.selectFrom("audit").selectAll().where("workspace", "=", store.workspace);
  if (beforeId !== undefined) query = query.where("id", "<", beforeId);
  // SQLite uses the partial index of failures only for a literal.
  if (event !== undefined) query = query.where("event", "=", sql.lit(event));
  if (run !== undefined) query = query.where("run", "=", run);
  if (input !== undefined)
    query = query.where(sql<boolean>`${input} IN (SELECT value FROM json_each(trace, '$.inputs'))`);
  if (outcomes) query = query.where("outcome", "in", outcomes);
  if (place) query = query.where("conversation", "=", place.conversation).where("thread", "=", place.thread);

  return store.all(query.orderBy("id", "desc").limit(limit)).map((row) => {
    const { id, at_ms: atMs, conversation, thread, title, outcome } = row;
    const record: AuditRecord = {
      id,
      atMs,
      event: row.event,
      detail: row.detail,
      trace: fromJson(row.trace),
      effect: title === null || outcome === null ? undefined : { title, outcome },
      label: decodeLabel(row.label),
      run: row.run ?? undefined,
      person: row.person ?? undefined,
      place: conversation === null || thread === null ? undefined : { conversation, thread },
    };
    return seal(record.label, record, { id, atMs });
  });
}
