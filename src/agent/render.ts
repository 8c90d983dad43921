import { UNTHREADED } from "../chat/types.ts";
import { audienceName, personName, plainName, withNames } from "../directory/names.ts";
import { mayRead } from "../ifc/flow.ts";
import type { Label } from "../ifc/label.ts";
import type { Entry } from "../store/entry.ts";
import type { Workspace } from "./workspace.ts";

const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/g;

/**
 * Text from people, models and tools as it stands in a prompt. Each of its lines is marked, and only code
 * writes a line that is not, so no text can pass for a header.
 */
export function quote(text: string): string {
  return `> ${text.replaceAll(LINE_BREAK, "\n> ")}`;
}

/** To the minute, in UTC. */
export function formatTime(atMs: number): string {
  return `${new Date(atMs).toISOString().slice(0, 16).replace("T", " ")}Z`;
}

/** The ref of an entry's attachment, counted from 1. */
function attachmentRef(entry: Entry, index: number): string {
  return `${entry.ref}.${index + 1}`;
}

/** A run, or a summary in the making. */
export interface Viewer {
  readonly workspace: Workspace;
  see(label: Label): void;
}

/**
 * The caller has checked that the viewer may read the entry; this labels the viewer with all that it shows.
 * The same entry always gives the same text, so that prompts repeat.
 */
export function renderEntry(viewer: Viewer, entry: Entry, maxChars: number): string {
  const { workspace } = viewer;
  const { directory } = workspace;
  const mayName = (id: string): boolean => seeName(viewer, entry, id);
  viewer.see(entry.label);
  const header = [
    `[${entry.ref}] ${authorOf(workspace, entry)}`,
    audienceName(directory, entry.conversation) + threadTag(entry),
    formatTime(entry.atMs) + (entry.editedAtMs === undefined ? "" : ", edited"),
  ];
  const lines = [header.join(" · ")];

  lines.push(quote(withNames(directory, entry.text.slice(0, maxChars).toWellFormed(), mayName)));
  if (entry.text.length > maxChars) lines.push(`(cut: read ${entry.ref} for the rest)`);
  for (const [index, file] of (entry.attachments ?? []).entries()) {
    lines.push(`(file ${attachmentRef(entry, index)}: ${JSON.stringify(plainName(file.name))})`);
  }
  return lines.join("\n");
}

/**
 * Whether a conversation that an entry links to is named. A public one labels the viewer. A private one would
 * make ordinary answers need a release, so it is named only where the entry's readers cannot outgrow it.
 */
function seeName(viewer: Viewer, entry: Entry, id: string): boolean {
  const { directory } = viewer.workspace;
  if (!mayRead({ destination: entry.label }, [id], directory)) return false;
  if (directory.roster(id)?.surely.allMembers) {
    viewer.see([id]);
    return true;
  }
  return entry.label.includes(id) || directory.conversations.lastKnown.get(entry.conversation)?.kind === "dm";
}

/** Enough to tell apart the threads that run side by side. */
function threadTag({ thread }: Entry): string {
  return thread === UNTHREADED ? "" : ` thread ${thread.slice(-4)}`;
}

export function authorOf({ directory }: Pick<Workspace, "directory">, entry: Entry): string {
  if (entry.kind === "reply") return "Hilo";
  if (entry.kind === "note") return "Note from the runtime";
  if (entry.kind === "result") return `Result of ${entry.author}`;

  const person = directory.people.get(entry.author);
  if (!person) return `${plainName(entry.authorName ?? entry.author)} (not a member)`;
  const name = `${personName(directory, person.id)} (@${plainName(person.handle)}`;
  if (person.isBot) return `${name}, a bot)`;
  return person.standing === "member" ? `${name})` : `${name}, ${person.standing})`;
}
