import type { ConversationId } from "../chat/types.ts";
import type { Records } from "../store/records.ts";
import { DAY_MS } from "../support/clock.ts";
import type { Model, ModelReply, ModelRequest } from "./model.ts";

/** What a model call is charged to. */
export interface Account {
  /** A kind of run, or `summary` or `check`. */
  readonly kind: string;
  readonly conversation?: ConversationId | undefined;
  readonly task?: string | undefined;
}

export class BudgetError extends Error {
  override readonly name = "BudgetError";
}

/** Every model call of a workspace passes here: the budget before it, and the ledger after. Days are UTC. */
export class Spend {
  readonly model: Model;
  readonly dailyTokens: number;
  readonly #records: Records;
  #dayStartMs = -1;
  #tokensToday = 0;

  constructor(records: Records, model: Model, dailyTokens: number) {
    this.#records = records;
    this.model = model;
    this.dailyTokens = dailyTokens;
  }

  get tokensToday(): number {
    const dayStartMs = startOfDayMs(this.#records.clock.now());
    if (dayStartMs !== this.#dayStartMs) {
      this.#tokensToday = this.#sum("at_ms >= ?", dayStartMs);
      this.#dayStartMs = dayStartMs;
    }
    return this.#tokensToday;
  }

  tokensOfTask(task: string): number {
    return this.#sum("task = ?", task);
  }

  async complete(account: Account, request: ModelRequest): Promise<ModelReply> {
    if (this.tokensToday >= this.dailyTokens) throw new BudgetError("The daily budget is spent.");
    const reply = await this.model.complete(request);
    this.#tokensToday = this.tokensToday + reply.usage.inputTokens + reply.usage.outputTokens;
    this.#record(account, reply);
    return reply;
  }

  /** Not awaited, so that it shares a flush with the step that the reply leads to. */
  #record({ kind, conversation, task }: Account, { model, usage }: ModelReply): void {
    const { store, id, clock, logger } = this.#records;
    const sql = `INSERT INTO usage (workspace, at_ms, run_kind, conversation, task, model,
                                    input_tokens, cached_tokens, output_tokens) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    const account = [id, clock.now(), kind, conversation ?? null, task ?? null];
    const tokens = [usage.inputTokens, usage.cachedTokens, usage.outputTokens];
    store
      .commit(() => store.statement(sql).run(account, model, tokens))
      .catch((error) => logger.error({ err: error }, "usage could not be recorded"));
  }

  #sum(condition: string, value: string | number): number {
    const sql = `SELECT total(input_tokens + output_tokens) AS tokens FROM usage WHERE workspace = ? AND ${condition}`;
    return this.#records.store.statement<{ tokens: number }>(sql).get(this.#records.id, value)?.tokens ?? 0;
  }
}

export function startOfDayMs(atMs: number): number {
  return atMs - (atMs % DAY_MS);
}
