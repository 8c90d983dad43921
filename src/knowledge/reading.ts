import { z } from "zod";
import type { Feature } from "../agent/feature.ts";
import { pageOfLines } from "../agent/paging.ts";
import { renderEntry } from "../agent/render.ts";
import type { Run } from "../agent/run.ts";
import type { Source } from "../agent/source.ts";
import { defineTool } from "../agent/tool.ts";
import type { MessageLinks } from "../chat/port.ts";
import type { Directory } from "../directory/directory.ts";
import type { Viewer } from "../directory/viewer.ts";
import { type Sealed, seal } from "../ifc/sealed.ts";
import { conversationEntries, entryByRef, threadEntries } from "../store/entries.ts";
import { type Envelope, placeOf, type SealedEntry } from "../store/entry.ts";
import type { Queryable } from "../store/store.ts";

interface Needs {
  readonly store: Queryable;
  readonly directory: Directory;
  readonly chat: MessageLinks;
}

const THREAD_ENTRIES = 1000;
const CHANNEL_ENTRIES = 300;
/** Of the entries around the one that was asked for. */
const MAX_CONTEXT_CHARS = 4000;

const readTool = defineTool({
  name: "read",
  description:
    'Read a ref in full: a message with its thread, a file, a Task id, a skill, or "#channel" for its latest.',
  schema: z.object({
    ref: z.string(),
    scope: z.enum(["here", "requester"]).optional(),
    page: z.number().min(1).optional(),
  }),
  async run({ ref, scope, page = 1 }, run) {
    const viewer = run.viewer(scope);
    return (await run.find(ref, [viewer])).read(viewer, Math.floor(page));
  },
});

/** The `read` tool, and entries and channels as things to read. */
export function readingFeature(needs: Needs): Feature {
  return {
    tools: { turn: [readTool], worker: [readTool], triage: [readTool] },
    find(ref, run) {
      const channel = /^<?#([^>]+)>?$/.exec(ref)?.[1];
      if (channel) return findChannel(needs, run, channel);
      const entry = entryByRef(needs.store, ref);
      return entry && entrySource(needs, entry);
    },
  };
}

/** For an entry that is not a message, such as a Task's result, the link leads to its thread. */
export function linkTo(chat: MessageLinks, entry: Envelope): string | undefined {
  const message = entry.message ?? entry.thread;
  return message === "" ? undefined : chat.link(entry, message);
}

function entrySource({ store, chat }: Needs, entry: SealedEntry): Sealed<Source> {
  return seal<Source, unknown>(entry.label, {
    label: entry.label,
    link: linkTo(chat, entry),
    place: placeOf(entry),
    async read(viewer, page) {
      const itself = await rendered(viewer, [entry], Number.POSITIVE_INFINITY);
      const others = threadEntries(store, entry, THREAD_ENTRIES).filter(({ id }) => id !== entry.id);
      const rest = await rendered(viewer, others, MAX_CONTEXT_CHARS);
      if (rest.length > 0) rest.unshift("# The rest of its thread, oldest first");
      return { text: pageOfLines([...itself, ...rest], page) };
    },
  });
}

async function findChannel(needs: Needs, run: Run, name: string): Promise<Sealed<Source> | undefined> {
  const { store, directory } = needs;
  const candidates = (await directory.conversations.named(name)).map((id) => ({ id, label: [id] }));
  // A hidden channel must not stand in the way of a namesake that can be read.
  for (const finder of run.viewers) {
    const [channel] = await finder.readable(candidates);
    if (!channel) continue;
    return seal<Source, unknown>(channel.label, {
      label: channel.label,
      async read(viewer, page) {
        const entries = conversationEntries(store, channel.id, CHANNEL_ENTRIES).toReversed();
        const lines = await rendered(viewer, entries, MAX_CONTEXT_CHARS);
        const title =
          lines.length > 0 ? "# Its latest messages, newest first" : "Hilo has no messages from there.";
        return { text: pageOfLines([title, ...lines], page) };
      },
    });
  }
  return undefined;
}

async function rendered(viewer: Viewer, entries: SealedEntry[], maxChars: number): Promise<string[]> {
  return (await viewer.open(entries)).map((entry) => renderEntry(viewer, entry, maxChars));
}
