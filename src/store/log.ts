import { type Insertable, sql } from "kysely";
import type { ChatMessage, ConversationId, MessageId } from "../chat/types.ts";
import { encodeLabel, type Label, union } from "../ifc/label.ts";
import { unseal } from "../ifc/sealed.ts";
import { randomToken } from "../support/random.ts";
import { Signal } from "../support/signal.ts";
import { dropSource, markEdited } from "./citations.ts";
import { entryById, entryOfMessage, lastPosition, sealEntry } from "./entries.ts";
import type { Entry, Envelope, NewEntry, SealedEntry } from "./entry.ts";
import { toJson } from "./json.ts";
import { compiled, db } from "./query.ts";
import type { LogTables } from "./schema/log.ts";
import type { Transaction } from "./store.ts";

export interface LogChange {
  /** Undefined for an addition. */
  readonly before?: SealedEntry | undefined;
  /** Undefined for a removal. */
  readonly after?: SealedEntry | undefined;
  /** The words that the entry had are no longer its words: it was edited or removed. */
  readonly isRetraction?: boolean;
  /** The Tasks and items that have lost their last source with it. See citations.ts. */
  readonly orphans?: readonly string[];
  /** It is a message that was edited or deleted, and a Task or an item rests on its old words. */
  readonly outdatesHolders?: boolean;
}

/** Listeners run inside the transaction that makes the change. */
export type LogChanges = Pick<Signal<[Transaction, LogChange]>, "listen">;

const ATTACHED = /(?:\n\(attached: .*\))+$/;

type Row = Insertable<LogTables["entries"]>;

const insertEntry = compiled((row: Row) =>
  db
    .insertInto("entries")
    .values(row)
    .onConflict((conflict) => conflict.column("ref").doNothing()),
);
const updateEntry = compiled((id: number, row: Partial<Row>) =>
  db.updateTable("entries").set(row).where("id", "=", id),
);
const selectMessage = compiled((workspace: string, conversation: string, message: string) =>
  db
    .selectFrom("entries")
    .select("id")
    .where((row) => row.and({ workspace, conversation, message })),
);
const setStream = compiled((id: number, stream: string, position: number) =>
  db.updateTable("entries").set({ stream, position }).where("id", "=", id).where("stream", "is", null),
);
const setWasRequest = compiled((id: number) =>
  db
    .updateTable("entries")
    .set({ was_request: 1 })
    .where("id", "=", id)
    .where("was_request", "=", sql.lit(0)),
);

/** Writes one workspace's entries. Whoever holds it chooses their labels. To read them, see entries.ts. */
export class Log {
  readonly changes: Signal<[Transaction, LogChange]> = new Signal();
  /** Retention has deleted the tombstones before this time, so no such message may come in again. */
  horizonMs = 0;

  append(tx: Transaction, entry: NewEntry): SealedEntry {
    const labelled = { ...entry, label: union(entry.label, [entry.conversation]) };
    const after = sealEntry({ ...labelled, ...insert(tx, labelled, entry.kind) });
    this.changes.emit(tx, { after });
    return after;
  }

  /**
   * Stores a platform's message. A repeat, an older version and a message that was deleted change nothing. One that
   * had only been fetched counts as new when it comes in any other way.
   */
  record(tx: Transaction, message: ChatMessage, isFetched = false): LogChange {
    const id = idOfMessage(tx, message.conversation, message.id);
    if (id === undefined) {
      if (message.sentAtMs < this.horizonMs) return {};
      return { after: this.append(tx, { ...entryOf(tx, message), isFetched }) };
    }

    const before = entryById(tx, id);
    if (before?.isFetched && !isFetched) {
      const heard = this.#update(tx, before, { isFetched });
      return { after: this.record(tx, message).after ?? heard };
    }
    if (!before || (message.editedAtMs ?? 0) <= (unseal(before).editedAtMs ?? 0)) return {};
    const { text, editedAtMs, attachments } = entryOf(tx, message);
    return { before, after: this.#update(tx, before, { text, editedAtMs, attachments, isRefused: false }) };
  }

  /** Gives one of Hilo's replies the message that it became, and the label that it has there. */
  markPosted(
    tx: Transaction,
    entry: SealedEntry,
    posted: { message: MessageId; thread: string; label: Label },
  ): SealedEntry {
    // An import, or a deletion that came early, may have made a row for the same message.
    const twin = idOfMessage(tx, entry.conversation, posted.message);
    if (twin !== undefined) {
      this.remove(tx, twin);
      tx.run(db.updateTable("entries").set({ message: null }).where("id", "=", twin));
    }
    return this.#update(tx, entry, posted);
  }

  /** Gives one of Hilo's replies its new words. The lines that name its files stay, as the files do. */
  rewrite(tx: Transaction, entry: SealedEntry, words: Pick<NewEntry, "text" | "label">): void {
    const attached = ATTACHED.exec(unseal(entry).text)?.[0] ?? "";
    const text = words.text.replace(ATTACHED, "") + attached;
    this.#update(tx, entry, {
      text,
      label: union(entry.label, words.label),
      editedAtMs: tx.nowMs,
      isRefused: false,
    });
  }

  /**
   * Empties an entry, and takes it out of the mailbox. A tombstone stays, so that a late copy of the message
   * does not bring it back. Whatever cites the entry stays too: this is for Hilo's own clearing up.
   */
  remove(
    tx: Transaction,
    id: number | undefined,
    toHolders: Pick<LogChange, "orphans" | "outdatesHolders"> = {},
  ): void {
    const before = entryById(tx, id);
    if (!before) return;
    const emptied = { kind: "deleted", text: "", attachments: null, links: null } as const;
    tx.run(db.updateTable("entries").set(emptied).where("id", "=", before.id));
    tx.run(db.deleteFrom("mailbox").where("entry", "=", before.id));
    this.changes.emit(tx, { before, isRetraction: true, ...toHolders });
  }

  /** As `remove`, for words that someone has taken back. What rested on nothing else goes with them. */
  delete(tx: Transaction, entry: Envelope): void {
    const outdatesHolders = outdateHolders(tx, entry);
    this.remove(tx, entry.id, { outdatesHolders, orphans: dropSource(tx, entry.ref) });
  }

  /** A deletion can arrive before its message does, and then leaves only a tombstone. */
  deleteMessage(tx: Transaction, conversation: ConversationId, message: MessageId): void {
    const entry = entryOfMessage(tx, conversation, message);
    if (entry) return this.delete(tx, entry);
    if (idOfMessage(tx, conversation, message) !== undefined) return;
    const tombstone = { conversation, thread: message, message, author: "", text: "", atMs: tx.nowMs };
    insert(tx, { ...tombstone, label: [conversation] }, "deleted");
  }

  #update(tx: Transaction, before: SealedEntry, changes: Partial<Entry>): SealedEntry {
    const entry = { ...unseal(before), ...changes };
    tx.run(updateEntry(entry.id, { ...changeableColumns(entry), is_refused: entry.isRefused ? 1 : 0 }));
    const after = sealEntry(entry);
    const isRetraction = entry.text !== unseal(before).text;
    const outdatesHolders = isRetraction && outdateHolders(tx, entry);
    this.changes.emit(tx, { before, after, isRetraction, outdatesHolders });
    return after;
  }
}

/** Makes an entry part of the Router's exchanges, once. A stream only grows at its end. */
export function addToStream(tx: Transaction, entry: Envelope, stream: string): void {
  if (entry.stream === undefined) tx.run(setStream(entry.id, stream, lastPosition(tx, stream) + 1));
}

/** True the first time only, so that a message wakes Hilo once however often it arrives or is edited. */
export function claimAsRequest(tx: Transaction, entry: Envelope): boolean {
  return tx.run(setWasRequest(entry.id)).changes === 1;
}

/** It stays so until it is edited. */
export function markRefused(tx: Transaction, entry: Envelope): void {
  tx.run(db.updateTable("entries").set({ is_refused: 1 }).where("id", "=", entry.id));
}

/** An item can have more readers than its source, so a model that rewrites a reply must not be able to mark it. */
function outdateHolders(tx: Transaction, { kind, ref }: Envelope): boolean {
  return kind === "message" && markEdited(tx, ref);
}

/** Finds a tombstone too. */
function idOfMessage(tx: Transaction, conversation: ConversationId, message: MessageId): number | undefined {
  return tx.get(selectMessage(tx.workspace, conversation, message))?.id;
}

function insert(tx: Transaction, entry: Omit<NewEntry, "kind">, kind: Row["kind"]) {
  const row = {
    ...changeableColumns(entry),
    workspace: tx.workspace,
    kind,
    conversation: entry.conversation,
    author: entry.author,
    author_name: entry.authorName ?? null,
    at_ms: entry.atMs,
    links: entry.links?.length ? toJson(entry.links) : null,
  };
  for (;;) {
    const ref = `e${randomToken(tx.random, 7)}`;
    const { changes, id } = tx.run(insertEntry({ ...row, ref }));
    if (changes === 1) return { id, ref };
  }
}

function changeableColumns(entry: Omit<NewEntry, "kind">) {
  const { text, thread, message, label, editedAtMs, attachments } = entry;
  const fetched = { is_fetched: entry.isFetched ? 1 : 0 } as const;
  const edited = { edited_ms: editedAtMs ?? null, attachments: toJson(attachments) };
  return { text, thread, message: message ?? null, label: encodeLabel(label), ...edited, ...fetched };
}

/** A reply names what it answers by ref. A quote would outlive the deletion of that message. */
function textOf(tx: Transaction, { conversation, repliesTo, text }: ChatMessage): string {
  if (repliesTo === undefined) return text;
  const answered = entryOfMessage(tx, conversation, repliesTo);
  return `(in reply to ${answered?.ref ?? "an earlier message"}) ${text}`;
}

function entryOf(tx: Transaction, message: ChatMessage): NewEntry {
  return {
    kind: message.from === "self" ? "reply" : "message",
    conversation: message.conversation,
    thread: message.thread,
    message: message.id,
    author: message.author,
    authorName: message.authorName,
    text: textOf(tx, message),
    label: [message.conversation],
    atMs: message.sentAtMs,
    editedAtMs: message.editedAtMs,
    attachments: message.attachments.length > 0 ? message.attachments : undefined,
  };
}
