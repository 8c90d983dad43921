import { UNTHREADED } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { handleOf, personName, plainName } from "../directory/names.ts";
import type { Viewer } from "../directory/viewer.ts";
import { mayRead } from "../ifc/flow.ts";
import type { Entry } from "../store/entry.ts";

/** Of one entry among many in a prompt. `read` gives the rest. */
export const MAX_ENTRY_CHARS = 2000;

export const LEFT_OUT = "left out: your provider refuses to read this message";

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

/** "[ref] author · place · time". `viewer` is the one that opened the entry. */
function headerOf(viewer: Viewer, entry: Entry): string {
  return header(viewer, entry, viewer.nameOf(entry.conversation) + threadTag(entry), formatTime(entry.atMs));
}

/** Under a heading that says where the entry stands. It leaves out the conversation, and today's date. */
export function shortHeaderOf(viewer: Viewer, entry: Entry, nowMs: number): string {
  const today = formatTime(nowMs).slice(0, "YYYY-MM-DD ".length);
  return header(viewer, entry, threadTag(entry).trim(), formatTime(entry.atMs).replace(today, ""));
}

function header({ directory }: Viewer, entry: Entry, place: string, time: string): string {
  const edited = entry.editedAtMs === undefined ? "" : ", edited";
  return [`[${entry.ref}] ${authorOf(directory, entry)}`, place, time + edited].filter(Boolean).join(" · ");
}

/** The same entry always gives the same text, so that prompts repeat. */
export function renderEntry(
  viewer: Viewer,
  entry: Entry,
  maxChars: number,
  firstLine: string = headerOf(viewer, entry),
): string {
  const { directory } = viewer;
  const lines = [firstLine];
  if (entry.isRefused) return `${firstLine}\n(${LEFT_OUT})`;

  const text = entry.text.slice(0, maxChars).toWellFormed();
  lines.push(quote(viewer.withNames(text, (id) => isWorthNaming(directory, entry, id))));
  if (entry.text.length > maxChars) lines.push(`(cut: read ${entry.ref} for the rest)`);
  for (const [index, file] of (entry.attachments ?? []).entries()) {
    const hint = file.mediaType.startsWith("audio/") ? ", a recording: read it to hear it" : "";
    lines.push(`(file ${entry.ref}.${index + 1}: ${JSON.stringify(plainName(file.name))}${hint})`);
  }
  return lines.join("\n");
}

/**
 * Naming a channel that an entry links to adds it to the run's label. For a private channel, that would make
 * ordinary answers need a release. So one is named only where that adds nothing: in itself, or in a DM.
 */
function isWorthNaming(directory: Directory, entry: Entry, id: string): boolean {
  if (!mayRead({ destination: entry.label }, [id], directory)) return false;
  const isPublic = directory.roster(id)?.surely.allMembers === true;
  return isPublic || entry.label.includes(id) || directory.conversations.isDm(entry.conversation);
}

/** Enough to tell apart the threads that run side by side. */
function threadTag({ thread }: Entry): string {
  return thread === UNTHREADED ? "" : ` thread ${thread.slice(-4)}`;
}

export function authorOf(directory: Directory, entry: Entry): string {
  if (entry.kind === "reply") return "Hilo";
  if (entry.kind === "note") return "Note from the runtime";
  if (entry.kind === "result") return `Result of ${entry.author}`;

  const person = directory.people.get(entry.author);
  if (!person) return `${plainName(entry.authorName ?? entry.author)} (not a member)`;
  const name = `${personName(directory, person.id)} (${handleOf(directory, person.id)}`;
  if (person.isBot) return `${name}, a bot)`;
  return person.standing === "member" ? `${name})` : `${name}, ${person.standing})`;
}
