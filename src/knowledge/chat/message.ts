import { partOfLines } from "../../agent/paging.ts";
import { formatTime, renderEntry } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import type { Part, Source } from "../../agent/source.ts";
import { ChatError } from "../../chat/errors.ts";
import type { MessageLinks } from "../../chat/port.ts";
import { UNTHREADED } from "../../chat/types.ts";
import type { Viewer } from "../../directory/viewer.ts";
import { type Sealed, seal } from "../../ifc/sealed.ts";
import { conversationEntries, entryOfMessage, threadEntries } from "../../store/entries.ts";
import { type Envelope, placeOf, type SealedEntry } from "../../store/entry.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { MAX_CONTEXT_CHARS } from "./channel.ts";
import type { ReadingNeeds } from "./needs.ts";

const THREAD_ENTRIES = 1000;
const LATEST_ENTRIES = 20;

/** For an entry that is not a message, such as a Task's result, the link leads to its thread. */
export function linkTo(chat: MessageLinks, entry: Envelope): string | undefined {
  const message = entry.message ?? entry.thread;
  return message === "" ? undefined : chat.link(entry, message);
}

/** An entry in full, and then its thread. */
export function entrySource(needs: ReadingNeeds, run: Run, entry: SealedEntry): Sealed<Source> {
  return seal<Source, unknown>(entry.label, {
    label: entry.label,
    link: linkTo(needs.chat, entry),
    place: placeOf(entry),
    async read(viewer, part) {
      const around = await whatSurrounds(needs, run, viewer, entry, part);
      const itself = (await viewer.open([entry])).map((opened) => renderEntry(viewer, opened, Infinity));
      return { text: partOfLines([...itself, ...around], part) };
    },
  });
}

/** A brief has each thread once. A DM is one thread about many matters, so a brief has only what was cited of it. */
async function whatSurrounds(
  needs: ReadingNeeds,
  run: Run,
  viewer: Viewer,
  entry: Envelope,
  { threadsInBrief }: Part,
): Promise<string[]> {
  if (threadsInBrief && entry.thread === UNTHREADED) return ["(The messages around it are left out.)"];
  const thread = `${entry.conversation} ${entry.thread}`;
  if (threadsInBrief?.has(thread)) return [];
  threadsInBrief?.add(thread);
  const rest = await restOfThread(needs, run, viewer, entry);
  return [...rest, ...(await whatFollows(needs, viewer, entry))];
}

/** People correct a message with a new one as often as in its thread. */
async function whatFollows({ store }: ReadingNeeds, viewer: Viewer, entry: Envelope): Promise<string[]> {
  const isLater = ({ kind, thread, atMs }: Envelope): boolean =>
    kind === "message" && thread !== entry.thread && atMs > entry.atMs;
  if (!conversationEntries(store, entry.conversation, LATEST_ENTRIES).some(isLater)) return [];
  const later = `${await channelRef(viewer, entry)} with since "${formatTime(entry.atMs)}"`;
  return [`Its conversation went on, and may have overtaken it. To see, read ${later}.`];
}

async function restOfThread(
  needs: ReadingNeeds,
  run: Run,
  viewer: Viewer,
  entry: Envelope,
): Promise<string[]> {
  const { store, fetcher } = needs;
  const isWhole = await fetcher.thread(run, entry);
  const latest = threadEntries(store, entry, THREAD_ENTRIES);
  const others = await viewer.open(latest.filter(({ id }) => id !== entry.id));
  const lines = others.map((other) => renderEntry(viewer, other, MAX_CONTEXT_CHARS));

  const [oldest] = latest;
  if (oldest && threadEntries(store, entry, 1, oldest.atMs - 1).length > 0) {
    const channel = `${await channelRef(viewer, entry)} with until "${formatTime(oldest.atMs + MINUTE_MS)}"`;
    lines.unshift(`Its start is cut. For that, read ${channel}.`);
  }
  if (!isWhole) lines.unshift("Some of it could not be fetched. Say so in your answer.");
  return lines.length > 0 ? ["# The rest of its thread, oldest first", ...lines] : [];
}

/** How `read` is asked for an entry's conversation: by name, unless that could lead to another. */
async function channelRef(viewer: Viewer, { conversation }: Envelope): Promise<string> {
  const name = viewer.nameOf(conversation);
  const named = await viewer.directory.conversations.named(name.slice(1));
  const [first, ...others] = await viewer.readable(named.map((id) => ({ id, label: [id] })));
  return JSON.stringify(first?.id === conversation && others.length === 0 ? name : `#${conversation}`);
}

/** The entry that a message's link leads to. The platform is asked for one that the log lacks. */
export async function linkedEntry(
  needs: ReadingNeeds,
  run: Run,
  link: string,
): Promise<SealedEntry | undefined> {
  const { store, directory, chat, fetcher } = needs;
  const target = chat.messageAt(link);
  if (!target) return undefined;
  const { conversation, message } = target;
  const stored = entryOfMessage(store, conversation, message);
  if (stored) return stored;

  // An old Discord thread is not known, and tells its channel only when it is fetched.
  const [known] = await directory.conversations.named(conversation);
  if (known && (await run.permitted([{ label: [known] }])).length === 0) return undefined;
  return fetcher.linked(link).catch(async (error: unknown) => {
    // A failure must not tell a hidden conversation from one that does not exist.
    if (!(error instanceof ChatError) || (known && (await run.here.allows([known])))) throw error;
    return undefined;
  });
}
