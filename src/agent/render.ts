import { UNTHREADED } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { audienceName, personName, plainName, withNames } from "../directory/names.ts";
import { mayRead } from "../ifc/flow.ts";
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

/** The same entry always gives the same text, so that prompts repeat. Its label covers all that it shows. */
export function renderEntry(workspace: Workspace, entry: Entry, maxChars: number): string {
  const { directory } = workspace;
  const mayName = (id: string): boolean => mayNameIn(directory, entry, id);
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
 * Whoever may read an entry knows of any conversation that they could all read. But a run is not labelled with
 * a name, so a private one is given only where the entry's readers cannot outgrow it.
 */
function mayNameIn(directory: Directory, entry: Entry, id: string): boolean {
  if (!mayRead({ destination: entry.label }, [id], directory)) return false;
  const isInDm = directory.conversations.lastKnown.get(entry.conversation)?.kind === "dm";
  return isInDm || entry.label.includes(id) || directory.roster(id)?.surely.allMembers === true;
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
