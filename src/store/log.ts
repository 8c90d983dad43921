import type { ChatMessage, ConversationId, MessageId, Place } from "../chat/types.ts";
import { encodeLabel, type Label } from "../ifc/label.ts";
import { type Random, randomToken } from "../support/random.ts";
import { type Entry, type EntryRow, type NewEntry, toEntries } from "./entry.ts";
import type { Store } from "./store.ts";

/** An addition has no `before`, and a deletion has no `after`. */
export interface LogChange {
  readonly before?: Entry | undefined;
  readonly after?: Entry | undefined;
}

/** One workspace's entries. It checks no readers: whoever shows an entry does. Writes belong in a commit. */
export class Log {
  readonly #store: Store;
  readonly #workspace: string;
  readonly #random: Random;
  readonly #listeners = new Set<(change: LogChange) => void>();
  #horizonMs = 0;

  constructor(store: Store, workspace: string, random: Random) {
    this.#store = store;
    this.#workspace = workspace;
    this.#random = random;
  }

  /** The listener runs inside the transaction that makes the change. Returns how to stop listening. */
  onChange(listener: (change: LogChange) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Retention has deleted the tombstones before this time, so no such message may come in again. */
  refuseBefore(atMs: number): void {
    this.#horizonMs = atMs;
  }

  byId(id: number): Entry | undefined {
    return this.#select("id = ?", id)[0];
  }

  byRef(ref: string): Entry | undefined {
    return this.#select("ref = ?", ref)[0];
  }

  byMessage(conversation: ConversationId, message: MessageId): Entry | undefined {
    return this.#select("conversation = ? AND message = ?", conversation, message)[0];
  }

  /** The latest entries of a thread, oldest first. */
  inThread(place: Place, limit: number, untilMs: number = Number.MAX_SAFE_INTEGER): Entry[] {
    const condition = "conversation = ? AND thread = ? AND at_ms <= ? ORDER BY at_ms DESC, id DESC LIMIT ?";
    return this.#select(condition, place.conversation, place.thread, untilMs, limit).reverse();
  }

  /** The latest entries of a conversation, oldest first. */
  inConversation(conversation: ConversationId, limit: number): Entry[] {
    return this.#select(
      "conversation = ? ORDER BY at_ms DESC, id DESC LIMIT ?",
      conversation,
      limit,
    ).reverse();
  }

  /** The first entries of a stream after a position. */
  inStream(stream: string, after: number, limit: number): Entry[] {
    return this.#select("stream = ? AND position > ? ORDER BY position LIMIT ?", stream, after, limit);
  }

  lastPosition(stream: string): number {
    const sql = "SELECT max(position) AS last FROM entries WHERE workspace = ? AND stream = ?";
    return this.#store.statement<{ last: number | null }>(sql).get(this.#workspace, stream)?.last ?? 0;
  }

  append(entry: NewEntry): Entry {
    const after = { ...entry, ...this.#insert(entry, entry.kind) };
    this.#announce({ after });
    return after;
  }

  /**
   * Stores a platform's message under its conversation's label. A repeat, an older version and a message
   * that was deleted change nothing.
   */
  record(message: ChatMessage): LogChange {
    const row = this.#rows("conversation = ? AND message = ?", message.conversation, message.id)[0];
    if (!row) return message.sentAtMs < this.#horizonMs ? {} : { after: this.append(entryOf(message)) };

    const [before] = toEntries([row]);
    if (!before || (message.editedAtMs ?? 0) <= (before.editedAtMs ?? 0)) return {};
    const { text, editedAtMs, attachments } = entryOf(message);
    return { before, after: this.#update(before, { ...before, text, editedAtMs, attachments }) };
  }

  /**
   * As `record`, less Hilo's own messages. Its replies are entries already, with labels that can be narrower than
   * their conversation's; and its cards, release prompts and command replies must never be.
   */
  recordFromHistory(message: ChatMessage): void {
    if (message.from !== "self") this.record(message);
  }

  /** Gives one of Hilo's replies the message that it became, and the label that it has there. */
  markPosted(entry: Entry, posted: { message: MessageId; thread: string; label: Label }): Entry {
    const { message } = posted;
    // Reading a thread's history may have come across the message first.
    const twin = this.byMessage(entry.conversation, message);
    if (twin) this.remove(twin);
    const sql = "UPDATE entries SET message = NULL WHERE conversation = ? AND message = ? AND workspace = ?";
    this.#store.statement(sql).run(entry.conversation, message, this.#workspace);
    return this.#update(entry, { ...entry, ...posted });
  }

  /** Makes an entry part of the Router's exchanges, once. A stream only grows at its end. */
  addToStream(entry: Entry, stream: string): void {
    if (entry.stream !== undefined) return;
    const sql = "UPDATE entries SET stream = ?, position = ? WHERE id = ? AND stream IS NULL";
    this.#store.statement(sql).run(stream, this.lastPosition(stream) + 1, entry.id);
  }

  /** True the first time only, so that a message wakes Hilo once however often it arrives or is edited. */
  claimAsRequest(entry: Entry): boolean {
    const sql = "UPDATE entries SET was_request = 1 WHERE id = ? AND was_request = 0";
    return this.#store.statement(sql).run(entry.id).changes === 1;
  }

  /** Leaves a tombstone, so that a late copy of the message does not bring it back. */
  remove(entry: Entry): void {
    const before = this.byId(entry.id);
    if (!before) return;
    const emptied = { kind: "deleted", text: "", attachments: null, links: null } as const;
    this.#store.run(this.#store.db.updateTable("entries").set(emptied).where("id", "=", entry.id));
    this.#announce({ before });
  }

  /** A deletion can arrive before its message does. */
  removeMessage(conversation: ConversationId, message: MessageId, atMs: number): void {
    const rows = this.#rows("conversation = ? AND message = ?", conversation, message);
    for (const entry of toEntries(rows)) this.remove(entry);
    if (rows.length > 0) return;
    const label = [conversation];
    this.#insert({ conversation, thread: message, message, author: "", text: "", label, atMs }, "deleted");
  }

  #insert(entry: Omit<NewEntry, "kind">, kind: EntryRow["kind"]): { id: number; ref: string } {
    const insert = this.#store.statement(`
      INSERT INTO entries (workspace, ref, kind, conversation, thread, message, author, author_name,
                           at_ms, edited_ms, text, label, attachments, links)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (ref) DO NOTHING`);
    for (;;) {
      const ref = `e${randomToken(this.#random, 7)}`;
      const { changes, lastInsertRowid } = insert.run(
        [this.#workspace, ref, kind, entry.conversation, entry.thread, entry.message ?? null],
        [entry.author, entry.authorName ?? null, entry.atMs, entry.editedAtMs ?? null],
        [
          entry.text,
          encodeLabel(entry.label),
          attachmentsOf(entry),
          entry.links?.length ? JSON.stringify(entry.links) : null,
        ],
      );
      if (changes === 1) return { id: Number(lastInsertRowid), ref };
    }
  }

  #update(before: Entry, after: Entry): Entry {
    const sql =
      "UPDATE entries SET text = ?, edited_ms = ?, attachments = ?, message = ?, thread = ?, label = ? WHERE id = ?";
    const content = [after.text, after.editedAtMs ?? null, attachmentsOf(after)];
    this.#store
      .statement(sql)
      .run(content, after.message ?? null, after.thread, encodeLabel(after.label), after.id);
    this.#announce({ before, after });
    return after;
  }

  #announce(change: LogChange): void {
    for (const listener of this.#listeners) listener(change);
  }

  #select(condition: string, ...values: unknown[]): Entry[] {
    return toEntries(this.#rows(condition, ...values));
  }

  /** Every message passes here several times, so these queries are prepared text and not built each time. */
  #rows(condition: string, ...values: unknown[]): EntryRow[] {
    const sql = `SELECT * FROM entries WHERE workspace = ? AND ${condition}`;
    return this.#store.statement<EntryRow>(sql).all(this.#workspace, values);
  }
}

function entryOf(message: ChatMessage): NewEntry {
  return {
    kind: message.from === "self" ? "reply" : "message",
    conversation: message.conversation,
    thread: message.thread,
    message: message.id,
    author: message.author,
    authorName: message.authorName,
    text: message.text,
    label: [message.conversation],
    atMs: message.sentAtMs,
    editedAtMs: message.editedAtMs,
    attachments: message.attachments.length > 0 ? message.attachments : undefined,
  };
}

function attachmentsOf({ attachments }: Pick<NewEntry, "attachments">): string | null {
  return attachments ? JSON.stringify(attachments) : null;
}
