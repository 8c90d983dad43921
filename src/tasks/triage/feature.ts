import type { Feature } from "../../agent/feature.ts";
import { Run } from "../../agent/run.ts";
import { startOfDayMs } from "../../agent/spend.ts";
import type { Workspace } from "../../agent/workspace.ts";
import { type ConversationId, UNTHREADED } from "../../chat/types.ts";
import type { Delivery } from "../../delivery/feature.ts";
import { OPEN } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Entry } from "../../store/entry.ts";
import { Background } from "../../support/background.ts";
import { HOUR_MS, SECOND_MS } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import type { TasksOptions } from "../options.ts";
import { mayActFor } from "../standing.ts";
import { type Batch, Batches } from "./batches.ts";
import { triageTools } from "./tools.ts";
import { runTriage } from "./triage-run.ts";

const SETTING = "triage:";
/** A reply that nobody asked for is of use only while the talk goes on. */
const MAX_AGE_MS = HOUR_MS;

const NOTICES = {
  on: "Triage is on: I now read this channel's messages, and may answer one that does not address me. `/hilo triage off` ends it.",
  off: "Triage is off: I answer here only when I am addressed.",
  lapsed:
    "Triage is off, because whoever switched it on no longer has access here. `/hilo triage on` starts it again.",
};

export function createTriage(workspace: Workspace, delivery: Delivery, options: TasksOptions): Triage {
  return new Triage(workspace, delivery, options);
}

/** The Triage Workers of a workspace: one for each channel that has it on, acting for whoever switched it on. */
export class Triage implements Feature {
  readonly tools: NonNullable<Feature["tools"]> = { triage: triageTools };
  readonly #workspace: Workspace;
  readonly #delivery: Delivery;
  readonly #options: TasksOptions;
  readonly #batches: Batches;
  readonly #background: Background;
  readonly #draining = new Set<ConversationId>();
  #sponsors: Map<ConversationId, PersonId>;

  constructor(workspace: Workspace, delivery: Delivery, options: TasksOptions) {
    this.#workspace = workspace;
    this.#delivery = delivery;
    this.#options = options;
    this.#batches = new Batches(workspace);
    this.#background = new Background(workspace.clock, workspace.logger);
    this.#sponsors = workspace.settings.under(SETTING);
  }

  start(): void {
    for (const conversation of this.#batches.conversations()) this.#drain(conversation);
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }

  /** Inside the commit that stores a message which does not address Hilo. */
  offer(entry: Entry): void {
    if (!this.#sponsors.has(entry.conversation)) return;
    this.#batches.add(entry);
    this.#workspace.store.afterCommit(() => this.#drain(entry.conversation));
  }

  isOn(conversation: ConversationId): boolean {
    return this.#sponsors.has(conversation);
  }

  hasBudget(): boolean {
    const { store, id, clock } = this.#workspace;
    const sql = `SELECT total(input_tokens + output_tokens) AS tokens FROM usage
                 WHERE workspace = ? AND at_ms >= ? AND run_kind = 'triage'`;
    const spent = store.statement<{ tokens: number }>(sql).get(id, startOfDayMs(clock.now()));
    return (spent?.tokens ?? 0) < this.#options.triage_daily_tokens;
  }

  /** The channel is told, since it changes what Hilo does with everyone's messages. */
  async switch(person: PersonId, conversation: ConversationId, to: "on" | "off"): Promise<void> {
    const { directory, store } = this.#workspace;
    const mayAct = await mayActFor(directory, [person], [conversation], conversation).catch(() => false);
    if (directory.conversations.current(conversation)?.kind === "dm") {
      throw new RequestError("Triage is for channels. Here I already read every message.");
    }
    if (!mayAct || !directory.fullMembers.has(person)) {
      throw new RequestError(
        "Triage is switched by a full member who can write here, once I am in the channel.",
      );
    }
    await store.commit(() => {
      if (this.isOn(conversation) === (to === "on")) return;
      this.#setSponsor(conversation, to === "on" ? person : undefined, NOTICES[to]);
      const place = { conversation, thread: UNTHREADED };
      this.#workspace.audit.record({
        event: "changed",
        detail: `Triage is ${to}.`,
        label: [conversation],
        person,
        place,
      });
    });
  }

  #setSponsor(conversation: ConversationId, person: PersonId | undefined, notice: string): void {
    const { settings, store } = this.#workspace;
    settings.set(SETTING + conversation, person);
    this.#delivery.outbox.notice({ conversation, thread: UNTHREADED }, notice);
    store.afterCommit(() => {
      this.#sponsors = settings.under(SETTING);
    });
  }

  #drain(conversation: ConversationId): void {
    if (this.#draining.has(conversation)) return;
    this.#draining.add(conversation);
    this.#background.insist("triage", async () => {
      while (this.#batches.conversations().includes(conversation)) {
        await this.#background.sleep(this.#options.triage_batch_seconds * SECOND_MS);
        const batch = await this.#workspace.store.commit(() => this.#batches.take(conversation));
        if (batch) await this.#handle(batch);
      }
      this.#draining.delete(conversation);
    });
  }

  async #handle(batch: Batch): Promise<void> {
    const { directory, store, runs, clock } = this.#workspace;
    const { conversation } = batch.place;
    const sponsor = this.#sponsors.get(conversation);
    const finish = (): void => {
      this.#batches.finish(batch);
      runs.forget(batch.run);
    };

    const fresh = batch.entries.filter((entry) => clock.now() - entry.atMs < MAX_AGE_MS);
    if (!sponsor || fresh.length === 0 || !this.hasBudget()) return store.commit(finish);
    if (!(await mayActFor(directory, [sponsor], [conversation], conversation))) {
      await store.commit(() => this.#setSponsor(conversation, undefined, NOTICES.lapsed));
      return store.commit(finish);
    }

    const blank = {
      id: batch.run,
      state: { label: OPEN, requesters: [sponsor], isConfined: true },
      steps: [],
    };
    const { signal } = this.#background;
    const setup = { ...(runs.load(batch.run) ?? blank), place: batch.place, signal, onEnd: finish };
    const run = new Run(this.#workspace, { ...setup, kind: "triage" });
    const entries = await run.readable(run.here, fresh);
    if (entries.length > 0) await runTriage(run, entries, () => this.isOn(conversation) && this.hasBudget());
    if (!run.ending) await store.commit(finish);
  }
}
