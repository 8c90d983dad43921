import Database from "better-sqlite3";
import type { Origin } from "../agent/feature.ts";
import type { Workspace } from "../agent/workspace.ts";
import { type MessageId, type Place, UNTHREADED } from "../chat/types.ts";
import { addExchange } from "../directory/streams.ts";
import { type Admitted, admit, labelAtDestination, type Proposal } from "../ifc/gate.ts";
import { type Label, OPEN, union } from "../ifc/label.ts";
import { type Entry, placeKey, placeOf } from "../store/entry.ts";
import { Background } from "../support/background.ts";
import { carry, type Errand, Undeliverable } from "./courier.ts";
import type { ChatEffect, Post } from "./effects.ts";
import { type OutboxRow, OutboxRows } from "./outbox-rows.ts";
import { countParts, partOf, renderPost } from "./parts.ts";
import { reportUndelivered } from "./undelivered.ts";

/** The only way to the chat. Effects wait here as rows, and go out in order within each thread. */
export class Outbox {
  /** Called inside the commit that gives up a release prompt. */
  onPromptLost: ((code: string) => void) | undefined;
  readonly #workspace: Workspace;
  readonly #rows: OutboxRows;
  readonly #background: Background;
  readonly #draining = new Set<string>();

  /** What an earlier process left may have been posted, so it is taken up before anything new is stored. */
  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.#rows = new OutboxRows(workspace);
    this.#background = new Background(workspace.clock, workspace.logger);
    for (const place of this.#rows.places()) this.#drain(place, { isDoubtful: true });
  }

  get waiting(): number {
    return this.#rows.places().reduce((sum, { count }) => sum + count, 0);
  }

  /** Belongs in the commit of the step that made the effect. */
  enqueue({ proposal, effect }: Admitted<ChatEffect>, origin?: Origin): Entry | undefined {
    const isEntry = effect.kind === "post" && effect.role !== "aside";
    const entry = isEntry ? this.#appendEntry(effect, proposal) : undefined;
    this.#rows.insert(proposal, origin, entry?.id);
    this.#workspace.store.afterCommit(() => this.#drain(effect.place, { isDoubtful: false }));
    return entry;
  }

  /** Inside a commit: posts for code, with no requester. Returns whether the gate admitted it. */
  post(post: Post, label: Label, origin?: Origin): boolean {
    const proposal = { effect: post, label, destination: [post.place.conversation], requesters: [] };
    const { admitted } = admit(proposal, this.#workspace.directory);
    if (admitted) this.enqueue(admitted, origin);
    return admitted !== undefined;
  }

  /** Inside a commit. The text holds no words of a model, a tool or a source. */
  notice(place: Place, text: string): void {
    this.post({ kind: "post", role: "notice", place: placeOf(place), text }, OPEN);
  }

  /** Inside a commit: drops what a run has waiting. A call that is on the wire still arrives. */
  cancelFrom(run: string): number {
    const rows = this.#rows.ofRun(run);
    for (const row of rows) this.#drop(row);
    return rows.length;
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }

  /** Until it is posted, an entry keeps the run's label too: the gate may yet refuse it, or its release lapse. */
  #appendEntry(post: Post, { label, release }: Proposal): Entry {
    const { log, chat, clock } = this.#workspace;
    const names = (post.files ?? []).map((file) => `\n(attached: ${file.name})`);
    const entry = log.append({
      ...post.place,
      kind: "reply",
      author: chat.self,
      text: post.text + names.join(""),
      links: post.links,
      label: union(label, [post.place.conversation]),
      atMs: clock.now(),
    });
    if (post.role === "reply" && !release) addExchange(this.#workspace, entry);
    return entry;
  }

  #drain(place: Place, { isDoubtful }: { isDoubtful: boolean }): void {
    const key = placeKey(place);
    if (this.#draining.has(key)) return;
    this.#draining.add(key);
    let isFirstDoubtful = isDoubtful;

    this.#background.insist("delivering", async () => {
      for (let row = this.#rows.next(place); row; row = this.#rows.next(place)) {
        const mayBePosted = isFirstDoubtful;
        // If this row's end cannot be stored, it comes round again.
        isFirstDoubtful = true;
        await this.#deliver(row, mayBePosted);
        isFirstDoubtful = false;
      }
      this.#draining.delete(key);
    });
  }

  async #deliver(row: OutboxRow, isDoubtful: boolean): Promise<void> {
    const { store, chat } = this.#workspace;
    const { effect } = row.proposal;
    try {
      if (effect.kind === "post") return await this.#deliverPost(row, effect, isDoubtful);
      const call = async (): Promise<undefined> => {
        await chat.poster.react(effect.place, effect.message, effect.emoji);
      };
      await this.#carry(row, { call, isDoubtful });
      await store.commit(() => this.#rows.remove(row));
    } catch (error) {
      if (this.#background.signal.aborted || error instanceof Database.SqliteError) throw error;
      const failure = error instanceof Undeliverable ? error : this.#broken(error);
      if (failure.reason === "cancelled") return;
      await reportUndelivered(this.#workspace, this, row, failure, () => this.#drop(row));
    }
  }

  /** Such as a file that is gone. Trying for ever would hold up everything behind it in the thread. */
  #broken(error: unknown): Undeliverable {
    this.#workspace.logger.error({ err: error }, "an effect could not be delivered");
    return new Undeliverable("broken", "it failed on Hilo's side, and only a part of it may have arrived");
  }

  async #deliverPost(row: OutboxRow, post: Post, isDoubtful: boolean): Promise<void> {
    const { store, chat, directory, dataDir } = this.#workspace;
    if (post.card && !isDoubtful && this.#rows.hasLaterCard(row, post.card)) {
      return store.commit(() => this.#rows.remove(row));
    }
    await directory.resolve(row.proposal.destination);
    const texts = row.texts ?? renderPost(this.#workspace, post);
    const card = post.card && this.#rows.cardMessage(post.card);
    const parts = post.card ? 1 : countParts(post, texts);
    let first = row.firstMessage;

    for (let index = row.partsDone; index < parts; index++) {
      const parcel = {
        ...post.place,
        key: `${row.key}-${index}`,
        part: await partOf(dataDir, post, texts, index),
      };
      const message = await this.#carry(row, {
        isDoubtful: isDoubtful && index === row.partsDone,
        parcel: card ? undefined : parcel,
        call: async () => {
          if (!card) return chat.poster.post(parcel);
          await chat.poster.edit(card, parcel);
          return card;
        },
      });
      first ??= message;
      if (index < parts - 1) await store.commit(() => this.#rows.saveProgress(row, texts, index + 1, first));
    }
    await store.commit(() => this.#finish(row, post, first));
  }

  #finish(row: OutboxRow, post: Post, message: MessageId | undefined): void {
    const { log, directory, threads, clock } = this.#workspace;
    this.#rows.remove(row);
    if (message === undefined) return;
    if (post.card) this.#rows.saveCard(post.card, message);
    const entry = row.entry === undefined ? undefined : log.byId(row.entry);
    if (!entry) return;
    // A post at the top of a channel starts a thread of its own.
    const startsThread =
      entry.thread === UNTHREADED &&
      directory.conversations.lastKnown.get(entry.conversation)?.kind === "channel";
    const posted = log.markPosted(entry, {
      message,
      thread: startsThread ? message : entry.thread,
      label: labelAtDestination(row.proposal, directory),
    });
    if (post.role !== "reply") return;
    addExchange(this.#workspace, posted);
    threads.touch(posted, clock.now());
  }

  #drop(row: OutboxRow): void {
    const { log } = this.#workspace;
    this.#rows.remove(row);
    const entry = row.entry === undefined ? undefined : log.byId(row.entry);
    if (entry) log.remove(entry);
  }

  #carry(
    row: OutboxRow,
    errand: Pick<Errand, "call" | "parcel" | "isDoubtful">,
  ): Promise<MessageId | undefined> {
    const isCancelled = (): boolean => !this.#rows.has(row);
    const { proposal, atMs } = row;
    return carry(this.#workspace, this.#background, { ...errand, proposal, storedAtMs: atMs, isCancelled });
  }
}
