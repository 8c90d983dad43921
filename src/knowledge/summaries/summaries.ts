import { userMessage } from "../../agent/model.ts";
import { renderEntry } from "../../agent/render.ts";
import type { Workspace } from "../../agent/workspace.ts";
import { collapse, hasMembersOnly } from "../../ifc/flow.ts";
import { decodeLabel, encodeLabel, type Label, OPEN, union, WORKSPACE } from "../../ifc/label.ts";
import { type Entry, MAIN } from "../../store/entry.ts";
import type { LogChange } from "../../store/log.ts";
import { Background } from "../../support/background.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { SUMMARY_INSTRUCTIONS, summaryPrompt } from "./instructions.ts";
import { MAX_ENTRY_CHARS, ROLLOVER_CHARS, sizeOf, splitAtSize } from "./window.ts";

const MAX_SUMMARY_CHARS = 6000;
/** The latest exchanges stay word for word. */
const KEPT_CHARS = 6000;
const MAX_BATCH_CHARS = 60_000;
/** What is further behind than this is left to search. */
const MAX_BACKLOG_ENTRIES = 1000;
/** Earlier versions are what a summary is rebuilt from when an entry in it is deleted. */
const VERSIONS_KEPT = 4;
const REST_AFTER_FAILURE_MS = 5 * MINUTE_MS;

export interface Summary {
  readonly text: string;
  readonly label: Label;
  /** The last position of its stream that it covers. */
  readonly through: number;
}

/** One rolling summary for each stream, written in the background from what its whole audience may read. */
export class Summaries {
  readonly #workspace: Workspace;
  readonly #background: Background;
  /** The streams that are being summarised, and whether one of their entries has changed meanwhile. */
  readonly #writing = new Map<string, { isSpoiled: boolean }>();
  #restUntilMs = 0;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.#background = new Background(workspace.clock, workspace.logger);
    workspace.log.onChange((change) => this.#forgetChanged(change));
  }

  latest(stream: string): Summary | undefined {
    const { store, id } = this.#workspace;
    const sql =
      "SELECT text, label, through FROM summaries WHERE workspace = ? AND stream = ? ORDER BY through DESC";
    const row = store.statement<{ text: string; label: string; through: number }>(sql).get(id, stream);
    return row && { ...row, label: decodeLabel(row.label) };
  }

  /** Returns at once. Only a turn calls it, so a workspace at rest costs nothing. */
  rollOver(stream: string): void {
    if (this.#writing.has(stream) || this.#workspace.clock.now() < this.#restUntilMs) return;
    this.#writing.set(stream, { isSpoiled: false });
    this.#background.run("a summary", async () => {
      try {
        while (await this.#writeNext(stream));
      } catch (error) {
        this.#restUntilMs = this.#workspace.clock.now() + REST_AFTER_FAILURE_MS;
        throw error;
      } finally {
        this.#writing.delete(stream);
      }
    });
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }

  /** Returns whether there may be more to do. */
  async #writeNext(stream: string): Promise<boolean> {
    const { directory, store } = this.#workspace;
    const previous = this.latest(stream);
    const batch = this.#dueEntries(stream, previous?.through ?? 0);
    const through = batch.at(-1)?.position;
    if (through === undefined) return false;

    const audience = stream === MAIN ? WORKSPACE : stream;
    const reader = { destination: [audience] };
    const entries = await directory.readable(reader, batch);
    const [base] = await directory.readable(reader, previous ? [previous] : []);
    // What could not be checked just now would be missing from every later summary.
    const seen = [...batch, ...(previous ? [previous] : [])].flatMap((item) => item.label);
    if (![audience, ...seen].every((each) => directory.roster(each))) return false;

    let whole = union([audience], base?.label ?? OPEN);
    const viewer = { workspace: this.#workspace, see: (label: Label) => (whole = union(whole, label)) };
    const rendered = entries.map((entry) => renderEntry(viewer, entry, MAX_ENTRY_CHARS));
    const label = hasMembersOnly(audience, directory) ? collapse(whole, directory) : whole;
    const text = entries.length === 0 ? (base?.text ?? "") : await this.#ask(stream, base, rendered);

    return store.commit(() => {
      if (this.#writing.get(stream)?.isSpoiled) return false;
      this.#save(stream, { text, label, through });
      return true;
    });
  }

  #dueEntries(stream: string, after: number): Entry[] {
    const { log } = this.#workspace;
    const from = Math.max(after, log.lastPosition(stream) - MAX_BACKLOG_ENTRIES);
    const backlog = log.inStream(stream, from, MAX_BACKLOG_ENTRIES);
    const size = sizeOf(backlog);
    return size < ROLLOVER_CHARS ? [] : splitAtSize(backlog, Math.min(size - KEPT_CHARS, MAX_BATCH_CHARS));
  }

  async #ask(stream: string, base: Summary | undefined, rendered: string[]): Promise<string> {
    const { message } = await this.#workspace.spend.complete(
      { kind: "summary", conversation: stream === MAIN ? undefined : stream },
      {
        instructions: SUMMARY_INSTRUCTIONS,
        messages: [userMessage(summaryPrompt(base?.text, rendered))],
        tools: [],
        signal: this.#background.signal,
      },
    );
    const text = message.text.trim().slice(0, MAX_SUMMARY_CHARS).toWellFormed();
    if (text === "") throw new Error("The model wrote no summary.");
    return text;
  }

  #save(stream: string, { text, label, through }: Summary): void {
    const { store, id } = this.#workspace;
    const { db } = store;
    store.run(
      db.insertInto("summaries").values({ workspace: id, stream, through, text, label: encodeLabel(label) }),
    );
    const versions = db
      .selectFrom("summaries")
      .select("through")
      .where("workspace", "=", id)
      .where("stream", "=", stream);
    const kept = versions.orderBy("through", "desc").limit(VERSIONS_KEPT);
    store.run(this.#deletion(stream).where("through", "not in", kept));
  }

  /** Words that were deleted or edited away must not live on in a summary. */
  #forgetChanged({ before, after }: LogChange): void {
    if (before?.stream === undefined || before.position === undefined || before.text === after?.text) return;
    this.#workspace.store.run(this.#deletion(before.stream).where("through", ">=", before.position));
    const writing = this.#writing.get(before.stream);
    if (writing) writing.isSpoiled = true;
  }

  #deletion(stream: string) {
    const { store, id } = this.#workspace;
    return store.db.deleteFrom("summaries").where("workspace", "=", id).where("stream", "=", stream);
  }
}
