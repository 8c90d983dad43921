import assert from "node:assert";
import type { Origin } from "../agent/run-state.ts";
import type { Poster } from "../chat/port.ts";
import { type MessageId, type Place, UNTHREADED } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { addExchange } from "../directory/streams.ts";
import { type Admitted, admit, labelAtDestination, type Proposal } from "../ifc/gate.ts";
import { encodeLabel, type Label, OPEN } from "../ifc/label.ts";
import { isStoreFault } from "../store/database.ts";
import { entryById } from "../store/entries.ts";
import { placeKey, placeOf, type SealedEntry } from "../store/entry.ts";
import type { Log } from "../store/log.ts";
import type { Transaction } from "../store/store.ts";
import { takePartIn } from "../store/threads.ts";
import type { Background } from "../support/background.ts";
import { Drain } from "../support/drain.ts";
import { carry, type Errand } from "./courier.ts";
import type { OutboxRow } from "./outbox-rows.ts";
import * as rows from "./outbox-rows.ts";
import { countParts, partOf, renderPost } from "./parts.ts";
import { type ChatEffect, type Post, Undeliverable } from "./post.ts";
import { type ReportNeeds, reportUndelivered } from "./undelivered.ts";

interface Needs extends ReportNeeds {
  readonly poster: Omit<Poster, "whisper">;
  readonly directory: Directory;
  readonly log: Log;
  readonly dataDir: string;
  readonly background: Background;
}

/** The only way to the chat. Effects wait here as rows, and go out in order within each thread. */
export class Outbox {
  readonly #needs: Needs;
  readonly #drain: Drain<Place, OutboxRow>;
  /** The rows that an earlier process may have been posting when it ended. */
  readonly #leftOver: ReadonlySet<number>;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#leftOver = new Set(rows.places(needs.store).map(({ firstId }) => firstId));
    this.#drain = new Drain(needs.background, {
      what: "delivering",
      idOf: placeKey,
      next: (place) => rows.first(needs.store, place),
      // A row that comes round again may have been posted, with only its removal having failed.
      handle: (row, failures) => this.#deliver(row, failures > 0 || this.#leftOver.has(row.id)),
    });
  }

  get waiting(): number {
    return rows.places(this.#needs.store).reduce((sum, { count }) => sum + count, 0);
  }

  start(): void {
    this.#drain.start(rows.places(this.#needs.store).map(placeOf));
  }

  /** Returns the ref of the entry that it became, if it is one. */
  enqueue(tx: Transaction, { proposal, effect }: Admitted<ChatEffect>, origin?: Origin): string | undefined {
    const isAsAdmitted = encodeLabel(proposal.destination) === effect.place.conversation;
    assert(isAsAdmitted, "The gate was asked about another place than the one that this would go to.");
    const isEntry = effect.kind === "post" && effect.role !== "aside";
    const entry = isEntry ? this.#appendEntry(tx, effect, proposal) : undefined;
    rows.insert(tx, proposal, origin, entry?.id);
    tx.afterCommit(() => this.#drain.wake(placeOf(effect.place)));
    return entry?.ref;
  }

  /** Posts for code, which vouches for the label. Returns whether the gate admitted it. */
  post(tx: Transaction, post: Post, label: Label, origin?: Origin): boolean {
    const proposal = { effect: post, label, destination: [post.place.conversation], requesters: [] };
    const { admitted } = admit(proposal, this.#needs.directory);
    if (admitted) this.enqueue(tx, admitted, origin);
    return admitted !== undefined;
  }

  /** The text holds no words of a model, a tool or a source. For a notice about a run, `place` is its outlet. */
  notice(tx: Transaction, place: Place | undefined, text: string): void {
    if (place) this.post(tx, { kind: "post", role: "notice", place: placeOf(place), text }, OPEN);
  }

  /** Shows that Hilo is working until the returned function is called. */
  showWorking(place: Place): () => void {
    return this.#needs.poster.showWorking(place);
  }

  /** Drops what a run has waiting. A call that is on the wire still arrives. */
  cancelFrom(tx: Transaction, run: string): void {
    for (const row of rows.ofRun(tx, run)) this.#drop(tx, row);
  }

  /** Until it is posted, an entry keeps the run's label: the gate may yet refuse it, or its release lapse. */
  #appendEntry(tx: Transaction, post: Post, { label, release }: Proposal): SealedEntry {
    const { log, self, directory } = this.#needs;
    const names = (post.files ?? []).map((file) => `\n(attached: ${file.name})`);
    const content = { text: post.text + names.join(""), links: post.links, label };
    const stamp = { kind: "reply", author: self, atMs: tx.nowMs } as const;
    const entry = log.append(tx, { ...placeOf(post.place), ...content, ...stamp });
    if (post.role === "reply" && !release) addExchange(tx, directory, entry);
    return entry;
  }

  async #deliver(row: OutboxRow, isDoubtful: boolean): Promise<void> {
    const { store, poster, background } = this.#needs;
    const { effect } = row.proposal;
    try {
      if (effect.kind === "post") return await this.#deliverPost(row, effect, isDoubtful);
      const call = async (): Promise<undefined> => {
        await poster.react(effect.place, effect.message, effect.emoji);
      };
      await this.#carry(row, { call, isDoubtful });
      await store.commit((tx) => rows.remove(tx, row));
    } catch (error) {
      if (background.signal.aborted || isStoreFault(error)) throw error;
      const failure = error instanceof Undeliverable ? error : this.#broken(error);
      if (failure.reason === "cancelled") return;
      const { conversation } = effect.place;
      background.logger.warn({ reason: failure.reason, conversation }, failure.message);
      await reportUndelivered(this.#needs, this, row, failure, (tx) => this.#drop(tx, row));
    }
  }

  /** For a fault such as a file that is gone. Trying for ever would hold up the rest of the thread. */
  #broken(error: unknown): Undeliverable {
    this.#needs.background.logger.error({ err: error }, "an effect could not be delivered");
    return new Undeliverable("broken", "it failed on Hilo's side, and only a part of it may have arrived");
  }

  async #deliverPost(row: OutboxRow, post: Post, isDoubtful: boolean): Promise<void> {
    const { store, poster, directory, dataDir } = this.#needs;
    if (post.card && !isDoubtful && rows.hasLaterCard(store, row, post.card)) {
      return store.commit((tx) => rows.remove(tx, row));
    }
    await directory.resolve(row.proposal.destination);
    const texts = row.texts ?? renderPost(poster, directory, post);
    const card = post.card && rows.cardMessage(store, post.card);
    const parts = post.card ? 1 : countParts(post, texts);
    let { firstMessage } = row;

    for (let index = row.partsDone; index < parts; index++) {
      const part = await partOf(dataDir, post, texts, index);
      const parcel = { ...placeOf(post.place), key: `${row.key}-${index}`, part };
      const message = await this.#carry(row, {
        isDoubtful: isDoubtful && index === row.partsDone,
        parcel: card ? undefined : parcel,
        call: () => (card ? poster.edit(card, parcel).then(() => card) : poster.post(parcel)),
      });
      firstMessage ??= message;
      const progress = { texts, partsDone: index + 1, firstMessage };
      if (index < parts - 1) await store.commit((tx) => rows.saveProgress(tx, row, progress));
    }
    await store.commit((tx) => this.#finish(tx, row, post, firstMessage));
  }

  #finish(tx: Transaction, row: OutboxRow, post: Post, message: MessageId | undefined): void {
    const { log, directory } = this.#needs;
    rows.remove(tx, row);
    if (message === undefined) return;
    if (post.card) rows.saveCard(tx, post.card, message);
    const entry = entryById(tx, row.entry);
    if (!entry) return;
    // A post at the top of a channel starts a thread of its own.
    const startsThread =
      entry.thread === UNTHREADED &&
      directory.conversations.lastKnown.get(entry.conversation)?.kind === "channel";
    const posted = log.markPosted(tx, entry, {
      message,
      thread: startsThread ? message : entry.thread,
      label: labelAtDestination(row.proposal, directory),
    });
    if (post.role !== "reply") return;
    addExchange(tx, directory, posted);
    takePartIn(tx, posted);
  }

  #drop(tx: Transaction, row: OutboxRow): void {
    rows.remove(tx, row);
    this.#needs.log.remove(tx, row.entry);
  }

  #carry(
    row: OutboxRow,
    errand: Pick<Errand, "call" | "parcel" | "isDoubtful">,
  ): Promise<MessageId | undefined> {
    const isCancelled = (): boolean => !rows.has(this.#needs.store, row);
    return carry(this.#needs, { ...errand, proposal: row.proposal, storedAtMs: row.atMs, isCancelled });
  }
}
