import type { Selectable } from "kysely";
import type { Attachment, MessageId, Place } from "../chat/types.ts";
import { decodeLabel, type Label } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { EntryKind, LogTables } from "./schema/log.ts";

export interface NewEntry extends Place {
  readonly kind: EntryKind;
  /** A person, Hilo itself, or for a result the id of its Task. */
  readonly author: PersonId;
  readonly authorName?: string | undefined;
  readonly text: string;
  readonly label: Label;
  readonly atMs: number;
  readonly editedAtMs?: number | undefined;
  readonly message?: MessageId | undefined;
  readonly attachments?: readonly Attachment[] | undefined;
  /** To a reply's sources. They are for people, and stay out of prompts. */
  readonly links?: readonly string[] | undefined;
}

export interface Entry extends NewEntry {
  readonly id: number;
  readonly ref: string;
  /** Set for an exchange with Hilo: its place in the main conversation or in a private one. */
  readonly stream?: string | undefined;
  readonly position?: number | undefined;
}

/** The stream of the main conversation. A private conversation's stream has the conversation's id. */
export const MAIN = "main";

export type EntryRow = Selectable<LogTables["entries"]>;

/** Tombstones are left out. */
export function toEntries(rows: readonly EntryRow[]): Entry[] {
  const entries: Entry[] = [];
  for (const row of rows) {
    if (row.kind === "deleted") continue;
    entries.push({
      id: row.id,
      ref: row.ref,
      kind: row.kind,
      conversation: row.conversation,
      thread: row.thread,
      message: row.message ?? undefined,
      author: row.author,
      authorName: row.author_name ?? undefined,
      text: row.text,
      label: decodeLabel(row.label),
      atMs: row.at_ms,
      editedAtMs: row.edited_ms ?? undefined,
      attachments: row.attachments === null ? undefined : JSON.parse(row.attachments),
      links: row.links === null ? undefined : JSON.parse(row.links),
      stream: row.stream ?? undefined,
      position: row.position ?? undefined,
    });
  }
  return entries;
}

export function placeKey({ conversation, thread }: Place): string {
  return `${conversation}/${thread}`;
}

/** Drops whatever else an entry, a message or a row carries. */
export function placeOf({ conversation, thread }: Place): Place {
  return { conversation, thread };
}
