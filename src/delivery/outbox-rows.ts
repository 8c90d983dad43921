import type { Selectable } from "kysely";
import type { Origin } from "../agent/feature.ts";
import type { MessageId, Place } from "../chat/types.ts";
import type { Proposal } from "../ifc/gate.ts";
import type { Records } from "../store/records.ts";
import type { DeliveryTables } from "../store/schema/delivery.ts";
import { randomToken } from "../support/random.ts";
import type { ChatEffect } from "./effects.ts";

export interface OutboxRow {
  readonly id: number;
  readonly key: string;
  readonly proposal: Proposal<ChatEffect>;
  readonly origin: Origin | undefined;
  readonly entry: number | undefined;
  readonly texts: string[] | undefined;
  readonly partsDone: number;
  readonly firstMessage: MessageId | undefined;
  readonly atMs: number;
}

/** The outbox's queries. Writes belong in a commit. */
export class OutboxRows {
  readonly #records: Records;

  constructor(records: Records) {
    this.#records = records;
  }

  insert(proposal: Proposal<ChatEffect>, origin: Origin | undefined, entry: number | undefined): void {
    const { store, id, random, clock } = this.#records;
    const sql = `INSERT INTO outbox (workspace, conversation, thread, key, proposal, origin, run, entry, parts_done, at_ms)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?)`;
    const { conversation, thread } = proposal.effect.place;
    const from = origin ? [JSON.stringify(origin), origin.run] : [null, null];
    const content = [randomToken(random, 16), JSON.stringify(proposal)];
    store.statement(sql).run(id, conversation, thread, content, from, entry ?? null, clock.now());
  }

  next({ conversation, thread }: Place): OutboxRow | undefined {
    return this.#select("conversation = ? AND thread = ? ORDER BY id LIMIT 1", conversation, thread)[0];
  }

  ofRun(run: string): OutboxRow[] {
    return this.#select("run = ?", run);
  }

  has(row: OutboxRow): boolean {
    return this.#records.store.statement("SELECT 1 FROM outbox WHERE id = ?").get(row.id) !== undefined;
  }

  /** The threads that have something waiting, and how much. */
  places(): (Place & { count: number })[] {
    const { store, id } = this.#records;
    return store.all(
      store.db
        .selectFrom("outbox")
        .select((row) => ["conversation", "thread", row.fn.countAll<number>().as("count")])
        .where("workspace", "=", id)
        .groupBy(["conversation", "thread"]),
    );
  }

  saveProgress(
    row: OutboxRow,
    texts: string[],
    partsDone: number,
    firstMessage: MessageId | undefined,
  ): void {
    const { store } = this.#records;
    const progress = {
      texts: JSON.stringify(texts),
      parts_done: partsDone,
      first_message: firstMessage ?? null,
    };
    store.run(store.db.updateTable("outbox").set(progress).where("id", "=", row.id));
  }

  remove(row: OutboxRow): void {
    this.#records.store.statement("DELETE FROM outbox WHERE id = ?").run(row.id);
  }

  cardMessage(name: string): MessageId | undefined {
    const { store, id } = this.#records;
    const query = store.db.selectFrom("cards").select("message").where("workspace", "=", id);
    return store.get(query.where("name", "=", name))?.message;
  }

  saveCard(name: string, message: MessageId): void {
    const { store, id } = this.#records;
    store.run(store.db.replaceInto("cards").values({ workspace: id, name, message }));
  }

  hasLaterCard(row: OutboxRow, name: string): boolean {
    const { conversation, thread } = row.proposal.effect.place;
    const condition =
      "conversation = ? AND thread = ? AND id > ? AND proposal ->> '$.effect.card' = ? LIMIT 1";
    return this.#select(condition, conversation, thread, row.id, name).length > 0;
  }

  #select(condition: string, ...values: unknown[]): OutboxRow[] {
    const { store, id } = this.#records;
    const sql = `SELECT * FROM outbox WHERE workspace = ? AND ${condition}`;
    const rows = store.statement<Selectable<DeliveryTables["outbox"]>>(sql).all(id, values);
    return rows.map((row) => ({
      id: row.id,
      key: row.key,
      proposal: JSON.parse(row.proposal),
      origin: row.origin === null ? undefined : JSON.parse(row.origin),
      entry: row.entry ?? undefined,
      texts: row.texts === null ? undefined : JSON.parse(row.texts),
      partsDone: row.parts_done,
      firstMessage: row.first_message ?? undefined,
      atMs: row.at_ms,
    }));
  }
}
