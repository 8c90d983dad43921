import assert from "node:assert";
import { LRUCache } from "lru-cache";
import { type Cause, causeOfMessage, type Origin } from "../agent/run-state.ts";
import type { Poster } from "../chat/port.ts";
import { type MessageId, type Place, UNTHREADED } from "../chat/types.ts";
import { addExchange } from "../directory/streams.ts";
import { type Admitted, admit, labelAtDestination, type Proposal } from "../ifc/gate.ts";
import { encodeLabel, type Label, OPEN } from "../ifc/label.ts";
import { isStoreFault } from "../store/database.ts";
import { entryById, entryOfMessage } from "../store/entries.ts";
import { placeKey, placeOf, type SealedEntry } from "../store/entry.ts";
import type { Transaction } from "../store/store.ts";
import { takePartIn } from "../store/threads.ts";
import { Drain } from "../support/drain.ts";
import { FairQueue } from "../support/fair-queue.ts";
import { Signal } from "../support/signal.ts";
import { deliverAct, renderEdit } from "./acts.ts";
import { type Carried, Courier, type CourierNeeds, type Errand } from "./courier.ts";
import type { Drafts } from "./drafts.ts";
import { causeOfPost, keySecret } from "./keys.ts";
import type { OutboxRow } from "./outbox-rows.ts";
import * as rows from "./outbox-rows.ts";
import { countParts, partOf, renderPost } from "./parts.ts";
import { type ChatEffect, type Edit, type Post, Undeliverable } from "./post.ts";
import { Twins } from "./twins.ts";
import { patienceFor, type ReportNeeds, reportUndelivered } from "./undelivered.ts";

const MAX_GIVEN_UP_CARDS = 1000;
/** Thousands at once would use up the platform's limits, and new answers would have to wait. */
const LEFT_OVER_AT_ONCE = 32;

interface Needs extends ReportNeeds, CourierNeeds {
  readonly poster: Omit<Poster, "whisper">;
  readonly drafts: Drafts;
  readonly dataDir: string;
}

/** Effects for the chat wait here as rows, and go out in order within each thread. */
export class Outbox {
  /** An effect of a run has been stored. */
  readonly queued: Signal<[Origin]> = new Signal();
  readonly #needs: Needs;
  readonly #drain: Drain<Place, OutboxRow>;
  readonly #courier: Courier;
  readonly #twins: Twins;
  readonly #startedAtMs: number;
  /** The rows that an earlier process may have been posting when it ended. */
  readonly #leftOver: ReadonlySet<number>;
  readonly #leftOverQueue = new FairQueue(LEFT_OVER_AT_ONCE);
  /** By key: since when a card that was given up may yet land. Its next state is then posted as its twin. */
  readonly #givenUpCards = new LRUCache<string, number>({ max: MAX_GIVEN_UP_CARDS });

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#courier = new Courier(needs);
    this.#twins = new Twins(needs);
    this.#startedAtMs = needs.background.clock.now();
    this.#leftOver = new Set(rows.places(needs.store).map(({ firstId }) => firstId));
    needs.log.changes.listen((tx, { before, after }) => {
      if (before?.kind === "message" && !after) this.#cancelAnswersTo(tx, before);
      if (before?.kind === "reply" && !after) rows.forgetParts(tx, before.id);
    });
    this.#drain = new Drain(needs.background, {
      what: "delivering",
      idOf: placeKey,
      next: (place) => rows.first(needs.store, place),
      // A row that comes round again may have been posted, with only its removal having failed.
      handle: (row, failures) =>
        this.#leftOver.has(row.id) ? this.#deliverLeftOver(row) : this.#deliver(row, failures > 0),
    });
  }

  get waiting(): number {
    return rows.places(this.#needs.store).reduce((sum, { count }) => sum + count, 0);
  }

  start(): void {
    const { store, background } = this.#needs;
    background.insist("making the secret of keys", () => store.commit(keySecret));
    this.#drain.start(rows.places(store).map(placeOf));
    this.#twins.start();
  }

  /** Returns the ref of the entry that it became, if it is one. */
  enqueue(tx: Transaction, { proposal, effect }: Admitted<ChatEffect>, origin?: Origin): string | undefined {
    const isAsAdmitted = encodeLabel(proposal.destination) === effect.place.conversation;
    assert(isAsAdmitted, "The gate was asked about another place than the one that this would go to.");
    const isEntry = effect.kind === "post" && effect.role !== "aside";
    const entry = isEntry ? this.#appendEntry(tx, effect, proposal) : undefined;
    rows.insert(tx, proposal, origin, entry?.id);
    if (origin) tx.afterCommit(() => this.queued.emit(origin));
    if (entry && origin) this.#needs.drafts.handOver(tx, origin.run, effect.place, entry.id);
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
  notice(tx: Transaction, place: Place | undefined, text: string, cause?: Cause): void {
    if (place) this.post(tx, { kind: "post", role: "notice", place: placeOf(place), text, cause }, OPEN);
  }

  /** How many messages an edit's text takes. */
  lengthOf(edit: Edit): number {
    return renderEdit(this.#needs.poster, edit).length;
  }

  /** Shows that Hilo is working until the returned function is called. */
  showWorking(place: Place): () => void {
    return this.#needs.poster.showWorking(place);
  }

  /** Drops what a run has waiting. A call that is on the wire still arrives. */
  cancelFrom(tx: Transaction, run: string): void {
    for (const row of rows.ofRun(tx, run)) this.#drop(tx, row);
  }

  /** Drops the answers to people's requests that have not begun to arrive, and returns the turns that they came from. */
  cancelAnswers(tx: Transaction, conversation: string, isMeant: (turn: Origin) => boolean): Origin[] {
    return rows.askedIn(tx, conversation).flatMap((row) => {
      const { origin, proposal, partsDone } = row;
      const isAnswer =
        proposal.effect.kind === "post" && proposal.effect.role === "reply" && !proposal.release;
      if (!isAnswer || partsDone > 0 || origin?.kind !== "turn" || !origin.authority.isAsked) return [];
      if (!isMeant(origin)) return [];
      this.#drop(tx, row);
      return origin;
    });
  }

  /**
   * An answer can wait for hours, and may repeat the words that its asker has since taken back. One that answers
   * something else as well still goes out, or that would be left with none.
   */
  #cancelAnswersTo(tx: Transaction, request: SealedEntry): void {
    const prefix = `${causeOfMessage(request).id} send `;
    for (const row of rows.ofThread(tx, request)) {
      const cause = row.origin?.kind === "turn" ? causeOfPost(row.proposal) : undefined;
      if (cause?.id.startsWith(prefix) && !cause.isOneOfSeveral && row.partsDone === 0) this.#drop(tx, row);
    }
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

  #deliverLeftOver(row: OutboxRow): Promise<void> {
    const { directory, background } = this.#needs;
    const deliver = async (): Promise<void> => {
      background.signal.throwIfAborted();
      // A new request needs its channel's roster too, and a backlog must leave it room for that.
      if (this.#leftOver.size > LEFT_OVER_AT_ONCE)
        await directory.conversations.readAhead(row.proposal.effect.place.conversation);
      return this.#deliver(row, true);
    };
    return this.#leftOverQueue.add(deliver, { person: row.origin?.authority.people[0] ?? "" });
  }

  async #deliver(row: OutboxRow, isDoubtful: boolean): Promise<void> {
    const { store, background } = this.#needs;
    const { effect } = row.proposal;
    try {
      if (effect.kind === "post") return await this.#deliverPost(row, effect, isDoubtful);
      await deliverAct(this.#needs, row, effect, (call) =>
        this.#carry(row, { call: () => call().then(() => undefined), isDoubtful }),
      );
    } catch (error) {
      if (background.signal.aborted || isStoreFault(error)) throw error;
      const failure = error instanceof Undeliverable ? error : this.#broken(error);
      if (failure.reason === "cancelled")
        return store.commit((tx) => this.#watchLateCopies(tx, row, failure));
      const { conversation } = effect.place;
      background.logger.warn({ reason: failure.reason, conversation }, failure.message);
      // The row as it now stands says how many of its parts have arrived.
      const latest = rows.first(store, effect.place);
      if (latest?.id !== row.id) return;
      await reportUndelivered(this.#needs, this, latest, failure, (tx) => this.#giveUp(tx, latest, failure));
    }
  }

  /** For a fault such as a file that is gone. Trying for ever would hold up the rest of the thread. */
  #broken(error: unknown): Undeliverable {
    this.#needs.background.logger.error({ err: error }, "an effect could not be delivered");
    return new Undeliverable("broken", "it failed on Hilo's side, and only a part of it may have arrived");
  }

  async #deliverPost(row: OutboxRow, post: Post, isDoubtful: boolean): Promise<void> {
    const { store, poster, drafts, directory, dataDir } = this.#needs;
    if (post.card && !isDoubtful && rows.hasLaterCard(store, row, post.card)) {
      return store.commit((tx) => rows.remove(tx, row));
    }
    await directory.resolve(row.proposal.destination);
    const texts = row.texts ?? renderPost(this.#needs, post);
    const card = post.card && rows.cardMessage(store, post.card);
    const parts = post.card ? 1 : countParts(post, texts);
    if (row.partsDone >= parts) return store.commit((tx) => this.#finish(tx, row, post, row.firstMessage));
    // A notice counts for whoever began its thread, or a flood's notices would take the room that is kept for others.
    const { conversation, thread } = post.place;
    const requester = row.origin?.authority.people[0] ?? entryOfMessage(store, conversation, thread)?.author;
    let { firstMessage } = row;

    for (let index = row.partsDone; index < parts; index++) {
      const part = await partOf(dataDir, post, texts, index);
      const parcel = { ...placeOf(post.place), key: `${row.key}-${index}`, part, requester };
      // A reply's first part gets one attempt at taking the place of its draft, if it has one.
      const drafted = index === 0 ? row.entry : undefined;
      let attempts = 0;
      const call = async (): Promise<MessageId> => {
        if (card) return poster.edit(card, parcel).then(() => card);
        const finished = drafted && ++attempts === 1 ? await drafts.finish(drafted, parcel) : undefined;
        return finished ?? poster.post(parcel);
      };
      const { message, mayHaveTwin } = await this.#carry(row, {
        isDoubtful: isDoubtful && index === row.partsDone,
        parcel: card ? undefined : parcel,
        call,
      });
      firstMessage ??= message;
      await store.commit((tx) => {
        if (drafted) drafts.settle(tx, post.place, drafted, message);
        const sinceMs = this.#givenUpCards.get(row.key) ?? (mayHaveTwin ? row.atMs : undefined);
        if (sinceMs !== undefined && message && !card)
          this.#twins.watch(tx, parcel.key, { place: placeOf(parcel), message, sinceMs });
        if (message && row.entry !== undefined && row.origin && rows.has(tx, row)) {
          const where = { position: index, thread: parcel.thread, message, isFile: part.kind === "file" };
          rows.savePart(tx, row.entry, { ...where, people: row.origin.authority.people }, row.origin.run);
        }
        if (index < parts - 1) rows.saveProgress(tx, row, { texts, partsDone: index + 1, firstMessage });
        else this.#finish(tx, row, post, firstMessage);
      });
    }
  }

  /** An answer of which a part has arrived stays an entry, unless the gate has since refused the rest. */
  #giveUp(tx: Transaction, row: OutboxRow, failure: Undeliverable): void {
    const { effect } = row.proposal;
    this.#watchLateCopies(tx, row, failure);
    if (effect.kind === "post" && effect.card && !this.#givenUpCards.has(row.key))
      this.#givenUpCards.set(row.key, row.atMs);
    if (effect.kind === "post" && row.firstMessage && failure.reason === "rejected")
      this.#finish(tx, row, effect, row.firstMessage);
    else this.#drop(tx, row);
  }

  /** Several attempts can land after all. A card's are left to its next state, which has the same key. */
  #watchLateCopies(tx: Transaction, row: OutboxRow, { mayLand }: Undeliverable): void {
    const { effect } = row.proposal;
    if (mayLand && effect.kind === "post" && !effect.card)
      this.#twins.watch(tx, mayLand.key, { place: placeOf(mayLand), sinceMs: row.atMs });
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
    if (row.entry) this.#needs.drafts.settle(tx, row.proposal.effect.place, row.entry);
  }

  #carry(row: OutboxRow, errand: Pick<Errand, "call" | "parcel" | "isDoubtful">): Promise<Carried> {
    const { key: id, proposal, atMs: storedAtMs } = row;
    const causeMs = causeOfPost(proposal)?.atMs ?? Infinity;
    const askedAtMs = causeMs < this.#startedAtMs ? causeMs : undefined;
    const isCancelled = (): boolean => !rows.has(this.#needs.store, row);
    const about = { id, proposal, storedAtMs, askedAtMs, ...patienceFor(row) };
    return this.#courier.carry({ ...errand, ...about, isCancelled });
  }
}
